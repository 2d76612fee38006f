import pandas as pd

from pipeline.layout import Paths
from pipeline.systems.answer_tables import answer_test_sets
from pipeline.systems.base import System, TrainingData
from pipeline.systems.folds import fit_folds, folds_for, for_main_fit
from pipeline.systems.messages import Reply
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint


class Parrot(System):
    """It answers with every question that it was fitted on."""

    cross_validated = True
    seen = ""

    def fit(self, data):
        self.seen += "".join(example.question.text for example in data.train())

    def save(self, folder):
        (folder / "seen").write_text(self.seen)

    def load(self, folder):
        self.seen = (folder / "seen").read_text()

    def answer(self, question):
        return Reply(self.seen)


def test_no_question_is_answered_by_a_fit_that_saw_its_fold(tmp_path):
    paths, system = Paths("C", tmp_path), Parrot(None, RunSettings())
    paths.model("parrot-1").mkdir(parents=True)
    table = pd.DataFrame({"example_id": list("abcdt"), "split": ["test"] * 4 + ["train"]})
    table = table.assign(fold=pd.array([0, 0, 1, 2, None], "Int32"), question=table["example_id"])
    texts = [
        "answer",
        "answer_tokens",
        "question_tokens",
        "topic_tokens",
        "asin",
        "title",
        "user_id",
    ]
    table = table.assign(**dict.fromkeys(texts, ""))
    for name in ("facts", "facts_tokens", "history", "history_tokens"):
        table[name] = [[]] * 5
    table["facts_details"] = table["history_details"] = [[]] * 5
    table.to_parquet(paths.examples)

    data = TrainingData(
        "", 1, paths, ResumePoint(tmp_path / "resume", ""), folds_for(system, paths)
    )
    system.fit(data)
    assert system.seen == "abcdt"
    fit_folds(lambda: Parrot(None, None), system, data, paths.model("parrot-1"))
    answers = answer_test_sets(system, "parrot-1", paths)["answer"].to_pylist()
    assert answers == ["cdt", "cdt", "abdt", "abct"]

    system.fits_all_folds, system.seen = False, ""
    system.fit(for_main_fit(system, data))
    assert system.seen == "cdt"
    fit_folds(lambda: Parrot(None, None), system, data, paths.model("parrot-2"))
    assert answer_test_sets(system, "parrot-2", paths)["answer"].to_pylist() == answers

    system.cross_validated, system.seen = False, ""
    system.fit(TrainingData("", 1, paths, None, folds_for(system, paths)))
    assert system.seen == "t"
