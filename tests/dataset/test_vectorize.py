import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.dataset.statistics import describe_splits
from pipeline.dataset.vectorize import TOKEN_COLUMNS, build_vocabulary, vectorize
from pipeline.dataset.vectors import read_examples
from pipeline.dataset.vocabulary import EOS, SPECIALS
from pipeline.errors import PageqaError
from tests.builders import params_with

ROWS = [
    ("train", "a", "is it loud ?", "it is loud", ["loud bass"], ["the bass , the bass", "my van"]),
    ("valid", "b", "is it ?", "it is", [], []),
    ("test", "c", "is zorvex loud ?", "zorvex secret van quo", ["quo"], ["bass bass quo"]),
    ("test", "d", "it ?", "it", ["bass"], []),
]
TOKENS = dict(zip(["split", "example_id", *TOKEN_COLUMNS], zip(*ROWS, strict=True), strict=True))
EXAMPLES = pa.table(
    TOKENS
    | {name.removesuffix("_tokens"): TOKENS[name] for name in TOKEN_COLUMNS}
    | {"asin": ["P"] * 4, "helpful": [True] * 4, "upvotes": [3] * 4, "topic_tokens": [[]] * 4}
)


def settings(**changes):
    return params_with(vectorize={"min_count": 1} | changes).vectorize


def vectorized(tmp_path, params):
    vocabulary = build_vocabulary(EXAMPLES, params)
    pq.write_table(vectorize(EXAMPLES, vocabulary, params), tmp_path / "vectors.parquet")
    return vocabulary, read_examples(tmp_path / "vectors.parquet", "test")


def test_the_vocabulary_comes_from_training_and_the_bow_from_its_history():
    vocabulary = build_vocabulary(EXAMPLES, settings())
    assert vocabulary.bow_words == ["bass", "van"]
    assert not {"zorvex", "secret", "quo"} & set(vocabulary.words)
    assert build_vocabulary(EXAMPLES, settings(vocabulary_size=2)).words == [
        *SPECIALS,
        "bass",
        "loud",
    ]
    with pytest.raises(PageqaError, match=r"vectorize\.min_count"):
        build_vocabulary(EXAMPLES, settings(min_count=99))


def test_a_corpus_without_history_still_has_bow_words():
    assert build_vocabulary(
        EXAMPLES.set_column(5, "history_tokens", pa.array([[]] * 4)), settings()
    ).bow_size


def test_unknown_words_get_ids_only_from_the_inputs(tmp_path):
    vocabulary, (example, _) = vectorized(tmp_path, settings())
    assert example.unknown == ["zorvex", "quo"]
    spelled = vocabulary.spell(example.answer, example.unknown)
    assert spelled == ["zorvex", "<unk>", "van", "quo", "</s>"]
    assert (example.bow_words, example.bow_counts) == ([0], [2])


def test_a_cut_answer_does_not_teach_the_model_to_stop(tmp_path):
    _, (long, short) = vectorized(tmp_path, settings(question_tokens=1, answer_tokens=1))
    assert (len(long.question), len(long.answer), len(short.answer)) == (1, 1, 2)
    assert long.answer[-1] != EOS == short.answer[-1]


def test_table_2_by_hand():
    table = EXAMPLES.append_column("user_id", pa.array(["U", "U", "V", None]))
    sources = pa.array([["review"], [], ["title", "review"], ["title"]])
    table = table.append_column("facts_sources", sources)
    assert describe_splits(table.append_column("history_posts", pa.array([2, 0, 3, 0])))[
        "test"
    ] == {
        "examples": 2,
        "question_length": 3,
        "answer_length": 2.5,
        "users": 1,
        "history_posts": 1.5,
        "with_facts": 0.5,
        "with_title_only": 0.5,
        "with_history": 0.5,
        "by_training_users": 0,
    }
