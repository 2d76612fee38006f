import pandas as pd
import pytest

from pipeline.errors import PageqaError
from pipeline.evaluation.prediction_files import read_predictions
from tests.builders import write_lines

FACTS = {"a": [], "b": []}  # Only `a` has a history.


@pytest.fixture
def read(tmp_path):
    swapped = tmp_path / "swapped.parquet"
    histories = ["swapped", "none", "own_earlier", "swapped_earlier"]
    pd.DataFrame({"split": histories, "example_id": "a"}).to_parquet(swapped)

    def read(lines, name="mine.jsonl", is_pilot=False):
        return read_predictions(write_lines(tmp_path / name, lines), FACTS, swapped, is_pilot)

    return read


def lines(ids, **fields):
    return [{"example_id": id, "answer": "x"} | fields for id in ids]


def runs_of(answers):
    return [tuple(row) for row in answers[["seed", "history", "example_id"]].to_numpy()]


def test_a_file_may_hold_several_seeds_and_histories(read):
    given = []
    for seed in (7, 0):
        given += lines("ab", seed=seed, reference_nll=2.5, yes_chance=0.25)
        given += lines("a", seed=seed, history="Swapped") + lines("ab", seed=seed, history="none")
    answers = read(given)
    each = [("own", "a"), ("own", "b"), ("swapped", "a"), ("none", "a")]
    assert runs_of(answers) == [(seed, *run) for seed in (0, 7) for run in each]
    assert answers.loc[0, ["reference_nll", "yes_chance"]].tolist() == [2.5, 0.25]


def test_a_spreadsheets_cells_are_read_as_json_would_give_them(read, capsys):
    rows = ["Example ID;Answer;History;Seed;Reference NLL;Yes chance"]
    rows += ["a;x;;1,0;２，５;25%", "b;x;own;1;NA;", "a;x; None ;1;2,50E+00;"]
    plain = lines("a", reference_nll=2.5, yes_chance=0.25) + lines("b")
    assert read(rows, "mine.csv").equals(
        read(plain + lines("a", history="none", reference_nll=2.5))
    )
    assert not capsys.readouterr().err


def test_a_file_with_only_other_histories_is_told_why_it_is_refused(read):
    with pytest.raises(PageqaError, match="leave that field out"):
        read(lines("ab", history="none"))


def test_snippets_under_history_and_a_seed_for_each_answer_make_one_run(read, capsys):
    given = lines("a", history=["I own one."], seed=5) + lines("b", history="[]", seed=6)
    assert runs_of(read(given)) == [(1, "own", "a"), (1, "own", "b")]
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        (lines("a", seed=2), "each test example once, with seed 2\n  1 missing: b"),
        (lines("ab"), "mine.jsonl:3: needs a `seed`"),
        (lines("ab", seed=1, history="swapped"), r"`swapped` row of .*\n  1 unknown: 'b' \(line 4"),
        (lines("a", seed=1, history="own_earlier"), "`swapped_earlier` row of .*\n  1 missing: a"),
        (lines("ab", seed=2) + lines("a", seed=1, history="swapped"), "`swapped` .* seed 2"),
        (lines("a", seed=1, history="swaped"), "1 repeated: 'a'"),
        ([lines("a", seed=seed)[0] for seed in range(200)], "over 100 seeds"),
    ],
)
def test_a_run_that_is_not_whole_is_refused(read, more, problem):
    with pytest.raises(PageqaError, match=problem):
        read(lines("ab", seed=1) + more)


def test_a_pilot_needs_the_same_examples_in_every_run(read):
    assert len(read(lines("a") + lines("a", history="swapped"), is_pilot=True)) == 2
    with pytest.raises(PageqaError, match="1 missing: a"):
        read(lines("b") + lines("a", history="swapped"), is_pilot=True)
    with pytest.raises(PageqaError, match="2 missing"):
        read([], is_pilot=True)
