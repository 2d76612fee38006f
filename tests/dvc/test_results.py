import csv

import pandas as pd

from pageqa import Answerer
from pipeline.corpus.demo.files import write_demo_file
from pipeline.corpus.sources import CORPUS_KINDS, published_path
from tests.builders import params_with
from tests.dvc.project import SCORING, TINY, stages_run

LEARNER = """
import json
from pipeline.params import Section
from pipeline.systems.base import System, TrainingLog
from pipeline.systems.messages import Reply

class Learner(System):
    class Params(Section):
        greeting: str = "Hello"

    personalised = True

    def fit(self, data):
        self.longest = max((example.answer.text for example in data.train()), key=len)
        return TrainingLog({"examples": len(data.train())})

    def save(self, folder):
        (folder / "config.json").write_text(json.dumps(self.longest))

    def load(self, folder):
        self.longest = json.loads((folder / "config.json").read_text())

    def answer(self, question):
        text = " ".join([self.params.greeting, self.longest, *question.history[:1]])
        return Reply(text, citations=[0], confidence=0.25)
"""


def test_a_system_with_params_and_a_fitting_step_goes_all_the_way(built, pageqa):
    (built / "pipeline/systems/learner.py").write_text(LEARNER)
    with (built / "pipeline/systems/registry.py").open("a") as registry:
        registry.write('SYSTEMS["mine"] = SystemEntry("learner.Learner", "Mine")\n')
    built.set(systems=["bm25", "tfmr", "page", "mine"])
    built.edit("params.yaml", "\nrun:", "\nmine:\n  greting: Hi\nrun:")
    assert "params.yaml: mine.greting: unknown param" in pageqa("list", "users", fails=True)
    built.edit("params.yaml", "greting", "greeting")
    expected = {"configure", "train@Demo-mine-1", "generate@Demo-mine-1"}
    assert stages_run(built.dvc("repro")) == expected | SCORING

    train = pd.read_parquet("artifacts/Demo/examples.parquet").query("split == 'train'")
    learnt = f"Hi {max(train['answer'], key=len)}"
    assert built.json("metrics/Demo/training/mine-1.json") == {"examples": len(train)}
    assert set(built.answers("mine", "none").values()) == {learnt}
    assert "Mine" in built.table("generation") and "Mine" in built.table("history")
    scored = pd.read_parquet("artifacts/Demo/scored.parquet").query("system == 'mine'")
    assert set(scored["confidence"]) == {0.25}

    pageqa("export", "../model", "--system", "mine")
    for path in (".", "../model"):
        found = Answerer(path, system="mine").answer("Is it?", facts=["Yes."], history=["Mine."])
        assert (found.answer, found.personalised) == (f"{learnt} Mine.", True)


def test_another_seed_trains_only_itself_and_gives_a_spread(built):
    built.set(systems=["page"], seeds=[1, 2])
    ran = stages_run(built.dvc("repro"))
    assert ran == {"configure", "train@Demo-page-2", "generate@Demo-page-2", *SCORING}
    assert len({path.read_text() for path in (built / "metrics/Demo/curves").glob("page-*")}) == 2
    row = built.table("seeds")["PAGE"]
    assert any(float(cell or 0) for name, cell in row.items() if name.endswith(" SD"))


def test_a_filled_sheet_reaches_table_10(built):
    assert built.table("ratings")["PAGE"]["Fluency"] == "not rated"
    with (built / "artifacts/Demo/sheets/answers.csv").open(encoding="utf-8-sig") as blank:
        rows = [row | {"fluency": "4"} for row in csv.DictReader(blank)]
    with (built / "ratings/test.csv").open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    assert stages_run(built.dvc("repro")) == SCORING - {"evaluate@Demo"}
    assert built.table("ratings")["PAGE"]["Fluency"] == "4.0"


def test_a_changed_file_of_word_vectors_is_noticed(built):
    built.set(evaluate={"vectors": "my vectors.txt"})
    assert "my vectors.txt is not a file" in built.dvc("repro", "locate_vectors", fails=True)
    (built / "my vectors.txt").write_text("the 1 0\n")
    built.dvc("repro", "evaluate@Demo")
    assert built.json("metrics/Demo/scores.json")["constant"]["es_average"] > 0
    (built / "my vectors.txt").write_text("zzz 1 0\n")
    assert "has a vector for none of the words" in built.dvc("repro", "evaluate@Demo", fails=True)


def test_the_paper_preset_runs_on_stand_in_files_on_two_nodes(fresh, cluster, tmp_path):
    """Shrunk, and with one model and category."""
    fresh.run("pageqa", "preset", "paper", "--source", str(tmp_path))
    small = {key: TINY[key] for key in ("split", "model", "train", "decode", "evaluate", "run")}
    fresh.set(**small, categories=["Electronics"], systems=["kobe"])
    params = params_with(**TINY)
    for kind in CORPUS_KINDS:
        name = published_path(kind, "Electronics", params.data).name
        write_demo_file(tmp_path / name, kind, "Electronics", 2018, params.demo)
    fresh.env |= cluster.env
    fresh.run("pageqa", "run", "--address", cluster.address)
    assert fresh.table("generation", "Electronics")["KOBE"]["R-1 (paper)"] == "15.0"
    assert "KOBE&#39;s topics" in (fresh / "artifacts/Electronics/report.html").read_text()
