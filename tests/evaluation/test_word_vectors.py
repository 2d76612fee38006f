import numpy as np
import pytest
import spacy

from pipeline.errors import PageqaError
from pipeline.evaluation.word_vectors import fit_vectors, read_vectors, spacy_vectors
from tests.builders import similarities

WANTED = {"cat", "dog", "7"}
GLOVE = "the 0 0\nCat 9 9\ncat 1 2\n. . . 5 5\nDOG 3 4\nDog 9 9\n7 5 6\n"


@pytest.mark.parametrize(
    "saved",
    [
        GLOVE.encode(),
        ("7 2\n" + GLOVE.replace("\n", " \n")).encode(),
        ("\n" + GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
        (GLOVE.replace(" ", "\t") + "café 1 1").encode("cp1252"),
    ],
)
def test_a_vector_file_as_it_comes(tmp_path, saved):
    (tmp_path / "v.txt").write_bytes(saved)
    found = {word: list(each) for word, each in read_vectors(tmp_path / "v.txt", WANTED).items()}
    assert found == {"cat": [1, 2], "dog": [3, 4], "7": [5, 6]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the 0 0\ncat 1\n", "v.txt:2: too few numbers"),
        ("the 0 0\ncat 1 2 3\n", "v.txt:2: too many numbers"),
        ("cat,1,2\n", "v.txt:1: too few numbers"),
        ("cat 1,5 2\n", "v.txt:1: a value is not a number"),
        ("cat nan 2\n", "v.txt:1: a value is not finite"),
        ("cat" + " 1" * 60_000, "v.txt:1: over 100,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_vector_file_is_refused_by_line(tmp_path, text, message):
    (tmp_path / "v.txt").write_text(text)
    with pytest.raises(PageqaError, match=message):
        read_vectors(tmp_path / "v.txt", WANTED)


def test_vectors_from_a_spacy_package(tmp_path, monkeypatch):
    english = spacy.blank("en")
    english.vocab.set_vector("cat", np.array([1, 2], np.float32))
    english.to_disk(tmp_path / "stored")
    loader = f"import spacy\ndef load(**_): return spacy.load({str(tmp_path / 'stored')!r})"
    (tmp_path / "en_tiny.py").write_text(loader)
    monkeypatch.syspath_prepend(tmp_path)
    assert {w: list(v) for w, v in spacy_vectors("en_tiny", WANTED).items()} == {"cat": [1, 2]}
    with pytest.raises(PageqaError, match="spaCy cannot load json"):
        spacy_vectors("json", WANTED)


def test_fitted_vectors_bring_words_with_the_same_neighbours_together():
    lines = ["my cat eats fish", "my dog eats fish", "this cable is long", "this cord is long"]
    vectors = fit_vectors([tuple(line.split()) for line in lines])
    found = [similarities("cat", word, vectors)["es_average"] for word in ("dog", "cable")]
    assert found == pytest.approx([100, 0], abs=1e-6)
