from random import Random

import pytest
import torch

from pipeline.answering.backtest import COLUMNS
from pipeline.config import load_params
from pipeline.corpus.held_out import split_of
from pipeline.errors import PageqaError
from pipeline.facts import Fact
from pipeline.io.delimited import write_csv
from pipeline.presets import DEMO_PARAMS
from pipeline.reader.encoding import Encoder
from pipeline.reader.labels import Label
from pipeline.reader.stored import DIFFERENCE, StoredReader
from pipeline.reader_training import job, loop
from pipeline.reader_training.calibration import lowest_threshold
from pipeline.reader_training.cases import SETTLES, Case, read_cases, write_cases
from pipeline.reader_training.datasets import written_cases
from pipeline.reader_training.examples import gather
from pipeline.reader_training.pair_table import Pair
from pipeline.reader_training.params import ReaderTraining
from pipeline.reader_training.trials import Trial
from pipeline.systems.messages import Question, Reply
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint
from tests.builders import write_lines
from tests.labelled import write_labelled
from tests.reader.tiny import labelled_product, write_base, write_labels, write_reader
from tests.store.shop import write_tables

CPU, YES, NO, NONE = torch.device("cpu"), (Label.YES,), (Label.NO,), (Label.NONE,)
TRAINED_ON = [asin for number in range(40) if split_of(asin := f"G{number}") == "train"]
PAIRS = [
    Pair("Is there a lid?", text, "", "rated", 1, allowed)
    for text, allowed in [("It has a lid.", YES), ("It has no lid.", NO), ("It came late.", NONE)]
    * 8
]
PARAMS = ReaderTraining(
    epochs=10, batch_size=4, learning_rate=0.01, frozen_layers=1, precision="fp32"
)


@pytest.fixture
def gathered(monkeypatch):
    monkeypatch.setattr("pipeline.reader_training.datasets.written_cases", list)
    return lambda source: gather(source, load_params(DEMO_PARAMS).sections())


def test_the_held_out_products_never_change():
    assert "".join(split_of(f"G{number}")[1] for number in range(20)) == "errarerarraerrrerrrr"


def test_nothing_is_learnt_from_a_reserved_or_held_out_product(tmp_path, gathered):
    write_labels(tmp_path / "labels")
    (tmp_path / "labels/reserved.txt").write_bytes(f"\ufeff{TRAINED_ON[0]}\r\nG1\r\n".encode())
    answers = [(f"G{number}", "Is it red?", f"Yes, it came late {number}.") for number in range(40)]
    write_tables(tmp_path / "shop", answers=[("asin", "question", "answer"), *answers])
    pairs, held_out = gathered(tmp_path)
    for dataset in ("labelled", "past answers"):
        late = (each.text for each in pairs if each.dataset == dataset and "late" in each.text)
        assert {f"G{text.split()[-1][:-1]}" for text in late} == set(TRAINED_ON[1:]) - {"G1"}
    assert {case.asin for case in held_out} == {f"G{n}" for n in range(40)} - {*TRAINED_ON, "G1"}
    write_cases(tmp_path / "cases", held_out)
    assert read_cases(tmp_path / "cases") == held_out


def test_epqas_written_answers_give_the_side(tmp_path, gathered):
    pairs = gathered(write_labelled(tmp_path)).pairs
    fits = [pair for pair in pairs if "fit model" in pair.text]
    assert fits and all(pair.allowed == (NO if "not" in pair.text else YES) for pair in fits)
    assert {pair.allowed for pair in pairs if pair.dataset == "hetPQA"} == {SETTLES}


def test_a_rated_sheet_labels_the_fact_of_each_answer_that_cites_one(tmp_path, gathered):
    rows = [
        ("Yes. One customer says…", "• It is.", "Is it big?", "yes"),
        ("No. One customer says…", "• It is red.", "", "no"),
        ("One customer says…", "• Late.", "", "no"),
        ("Customers disagree.", "• Big.\n• Small.", "", "yes"),
        ("One customer says…", "• Unrated.", "", ""),
    ]
    sheet = [
        (f"check-v1-{number}-90", TRAINED_ON[0], " Is\xa0it large?", answer, cited, asked, "", mark)
        for number, (answer, cited, asked, mark) in enumerate(rows)
    ]
    write_csv(tmp_path / "check.csv", [COLUMNS, *sheet], "utf-8-sig")
    assert {pair.question for pair in gathered(tmp_path).pairs} == {"Is it large?"}
    assert [(pair.fact, set(pair.allowed)) for pair in gathered(tmp_path).pairs] == [
        (Fact("It is.", question="Is it big?"), {Label.YES}),
        (Fact("It is red."), set(Label) - {Label.NO}),
        (Fact("Late."), {Label.NONE, Label.HELPS}),
    ]


def test_bad_data_is_named(tmp_path, gathered):
    with pytest.raises(PageqaError, match="nothing for the reader to learn from"):
        gathered(tmp_path)
    write_lines(
        tmp_path / "labels.jsonl", [labelled_product(0), labelled_product(1) | {"passages": []}]
    )
    with pytest.raises(PageqaError, match=r"labels\.jsonl:2: not a labelled product"):
        gathered(tmp_path)


def test_the_written_scenes_are_about_as_often_no_as_yes():
    labels = [label for case in written_cases() for label in case.labels]
    assert labels.count(YES) > 2000 and 0.8 < labels.count(NO) / labels.count(YES) < 1.25


def test_it_learns_and_a_killed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    base, step = write_base(tmp_path), loop.Trainer._step

    def train(name, killed_at=None):
        network, steps = base.network(), []

        def counted(*arguments):
            steps.append(1)
            if len(steps) == killed_at:
                raise KeyboardInterrupt
            return step(*arguments)

        monkeypatch.setattr(loop.Trainer, "_step", counted)
        trainer = loop.Trainer(network, Encoder(base.tokenizer()), PARAMS, CPU)
        log = trainer.train(PAIRS, Checkpoint(ResumePoint(tmp_path / name, "key"), 4, CPU))
        return network.state_dict(), log, len(steps)

    unbroken, log, steps = train("unbroken")
    assert log[-1]["loss"] < 0.2 < 0.8 < log[0]["loss"]
    assert torch.equal(unbroken["layers.0.up.weight"], base.network().layers[0].up.weight)
    with pytest.raises(KeyboardInterrupt):
        train("broken", killed_at=18)
    resumed, resumed_log, later_steps = train("broken")
    assert (resumed_log, later_steps) == (log, steps - 16)
    assert all(torch.equal(unbroken[name], resumed[name]) for name in unbroken)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_without_labelled_products_it_tunes_the_shipped_reader(tmp_path, monkeypatch, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    shipped, tuned = tmp_path / "shipped", tmp_path / "tuned"
    write_reader(shipped)
    tuned.mkdir()
    monkeypatch.setattr(job, "SHIPPED", shipped)
    for setting in ("prepare_memory", "flush_denormals"):  # They would outlast the test.
        monkeypatch.setattr(job, setting, lambda *_: None)
    job.train_reader(
        PAIRS, PARAMS, RunSettings(device=device), ResumePoint(tmp_path / "c", ""), tuned
    )
    assert StoredReader.open(tuned).card == StoredReader.open(shipped).card
    assert (tuned / DIFFERENCE).stat().st_size > (shipped / DIFFERENCE).stat().st_size


def test_the_threshold_gives_the_share_that_was_wanted_on_new_answers():
    random = Random(0)
    outcomes = [(chance := random.random(), random.random() < chance) for _ in range(5000)]
    assert 0.8 <= lowest_threshold(outcomes, 0.9) <= 0.85
    assert lowest_threshold([(0.9, False)], 0.9) == 1


@pytest.mark.parametrize(
    ("first", "verdict", "expected"),
    [
        (0, "yes", (True, True, True)),
        (2, "no", (False, False, False)),
        (2, "mixed", (True, True, True)),
        (3, None, (True, False, None)),
        (4, "yes", (False, False, True)),
    ],
)
def test_useful_right_and_verdict_follow_the_labels(first, verdict, expected):
    case = Case("labelled", "test", "?", [], [YES, YES, NO, (Label.HELPS,), NONE])
    trial = Trial(case, Question("?", posts=[[Fact("", id=str(at))] for at in range(5)]))
    found = trial.measures(Reply("", ranking=[first], verdict=verdict))
    assert (found["useful"], found["right"], found["verdict"]) == expected
    declined = trial.measures(Reply("", ranking=[first], abstained=True))
    assert (declined["useful"], declined["found"]) == (None, False)
