import pytest

from pipeline.errors import PageqaError
from pipeline.grounding.prior import QuestionPrior

THINGS = ("lamp", "kettle", "chair", "fan", "desk", "rug")


def test_it_learns_which_wordings_get_a_no_and_can_be_stored(tmp_path):
    questions = [
        f"{opening} the {thing}?" for opening in ("Can I wash", "Must I oil") for thing in THINGS
    ]
    prior = QuestionPrior.fit(questions, [question.startswith("Can") for question in questions])
    asked = ["Can I wash the sofa?", "Must I oil the sofa?", ""]
    washing, oiling, nothing = prior.chances(asked)
    assert oiling < nothing < washing
    prior.save(tmp_path / "prior.json")
    assert QuestionPrior.load(tmp_path / "prior.json") == prior


@pytest.mark.parametrize(
    ("questions", "says_yes", "chance"),
    [([], [], 0.5), (["Is it red?"] * 3, [True] * 3, 0.8), (["?", "!"], [True, False], 0.5)],
)
def test_too_few_answers_give_the_smoothed_share(questions, says_yes, chance):
    assert QuestionPrior.fit(questions, says_yes).chances(["Is it?"]) == [pytest.approx(chance)]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format_version": 1, "other": 2}'])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "prior.json").write_text(text)
    with pytest.raises(PageqaError, match=r"prior\.json is damaged"):
        QuestionPrior.load(tmp_path / "prior.json")
