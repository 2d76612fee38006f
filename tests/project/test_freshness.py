"""Which edits make a trained model refuse to answer."""

import json

import pytest

from pageqa.source import ROOT, RUNNING_CODE
from pipeline.errors import PageqaError
from pipeline.tracking.digests import Snapshot
from pipeline.tracking.freshness import NOT_TIED, TrainedWith
from pipeline.tracking.provenance import Provenance

CODE = '''"""A module."""
class Scale:
    """A class."""
    def of(self, x, *, by=None):  # A comment.
        """A method."""
        if x:
            x = {**x, "é": f"{by:>{x}} a"}
        return (x, 1)
'''
DIGEST = "638ac982190d5618900fe9388c451c07258de65864ff7264e12d1e3b4c202ca1"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="code.py"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Snapshot.of(tmp_path / name)

    return save


@pytest.fixture
def trained(tmp_path):
    def with_code(code):
        digests = {path: file.code_digest() for path, file in code.items()}
        Provenance(code=digests).write(tmp_path / "provenance.json")
        return TrainedWith("page", "dvc repro it", [tmp_path / "provenance.json"])

    return with_code


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("A comment", "Another", True),
        ('"""A module."""\n', "", True),
        ("A class", "Another", True),
        ("A method", "Another", True),
        ("(x, 1)", "(\n x,\n 1,\n)", True),
        ('"é"', "'é'", True),
        ("\n", "\r\n", True),
        ("(x, 1)", "(x, 1.0)", False),
        ("(x, 1)", "(x, True)", False),
        ("(x, 1)", "[x, 1]", False),
        ("} a", "}  a", False),
        ("        return", "            return", False),
        ("*, by", "by", False),
        ("if x:", "if x", False),
    ],
)
def test_the_digest_sees_code_but_not_how_it_is_written(saved, old, new, is_same):
    before = saved(CODE).code_digest()
    assert old in CODE
    assert (saved(CODE.replace(old, new)).code_digest() == before) == is_same


def test_the_digest_is_the_same_on_every_python_and_when_it_was_kept(saved, tmp_path):
    assert saved(CODE).code_digest() == saved(CODE).code_digest() == DIGEST
    kept = tmp_path / "__pycache__/code.digest"
    kept.write_text(kept.read_text()[:70])  # As a killed process might leave it.
    assert saved(CODE).code_digest() == DIGEST


def test_all_of_a_data_file_counts(saved):
    assert saved("# A", "prompt.txt").code_digest() != saved("# B", "prompt.txt").code_digest()


@pytest.mark.parametrize(
    "name",
    [
        "models/page",
        "retrieval/bm25",
        "dataset/chunking",
        "corpus/markup",
        "search/latent/drem",
        "systems/mine",
        "systems/mine/params",
    ],
)
def test_a_real_edit_to_what_answers_is_refused_and_a_comment_is_not(saved, trained, name):
    path = f"pipeline/{name}.py"
    record = trained({path: saved(CODE)})
    record.require_code({path: saved(CODE + "# Mine.\n")})
    for running in ({path: saved(CODE + "MINE = 1\n")}, {}):
        with pytest.raises(PageqaError, match=f"{path} has changed since page .* `dvc repro it`"):
            record.require_code(running)


def test_plumbing_and_training_may_change(saved, trained):
    names = ("runtime/progress", "errors", "training/loop", "search/latent/training", "models/page")
    *free, tied = (f"pipeline/{name}.py" for name in names)
    record = trained({path: RUNNING_CODE[path] for path in [*free, tied]})
    with pytest.raises(PageqaError, match=f"^{tied} has changed"):
        record.require_code(dict.fromkeys([*free, tied], saved(CODE)))


def test_every_untied_file_exists():
    assert [each for each in NOT_TIED if not list(ROOT.glob(f"pipeline/{each}"))] == []


def test_an_older_record_is_named_as_that(tmp_path):
    path = tmp_path / "provenance.json"
    path.write_text(json.dumps({"code": {"pipeline/models/page.py": "0"}, "format_version": 1}))
    with pytest.raises(PageqaError, match=r"another version of pageqa.*Run `dvc repro it`"):
        TrainedWith("page", "dvc repro it", [path])
