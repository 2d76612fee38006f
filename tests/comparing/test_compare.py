import json

import numpy as np
import pandas as pd
import pytest
import scipy

from pipeline.comparing.differences import difference, judged
from pipeline.comparing.output import as_json, comparison_tables, ranking_tables
from pipeline.comparing.revisions import Choice, Revision, compare_revisions, rank_revisions
from pipeline.errors import PageqaError
from pipeline.evaluation import answer_scores
from pipeline.evaluation.answer_scores import AnswerScores, Measure
from pipeline.reporting.tables import as_markdown

DEFAULT = Choice([], [], 0.1)
MEASURES = {"rougeL": Measure(1, 1, True), "uppl": Measure(-1, 1, False)}


def scores(levels, noise=0, examples=range(200), system="page", fitted=True):
    """A seed for each level. Every revision shares the questions' own difficulty."""
    difficulty = np.random.default_rng(0).normal(0, 10, 1000)[examples]
    rng, ids = np.random.default_rng(noise + 1), list(map(str, examples))
    runs = []
    for seed, level in enumerate(levels):
        values = level + difficulty + rng.normal(0, 2, len(ids))
        run = {"system": system, "seed": seed, "question_id": ids, "example_id": ids}
        runs.append(pd.DataFrame(run | dict.fromkeys(MEASURES, values)))
    return AnswerScores(pd.concat(runs), MEASURES, [system] if fitted else [])


def compared(before, after, choice=DEFAULT):
    sides = Revision("A", {"k": 1}, {"Demo": before}), Revision("B", {"k": 2}, {"Demo": after})
    return compare_revisions(*sides, choice)


@pytest.mark.parametrize(
    ("before", "after", "fitted", "verdict"),
    [
        ([50], [50], True, "not shown"),
        ([50], [48], True, "one seed cannot tell"),
        ([50], [48], False, "worse"),
        ([50], [40], True, "worse"),
        ([50], [60], True, "better"),
        ([50, 50.1, 49.9], [48, 48.1, 47.9], True, "worse"),
        ([47, 50, 53], [45, 48, 51], True, "not shown"),
        ([47, 50, 53], [48], True, "not shown"),
        ([48, 52], [0], True, "worse"),
        ([49, 50, 51], [50, 0, 0], True, "worse"),
        ([35, 50, 65], [25, 40, 55], True, "not shown"),
    ],
)
def test_a_verdict_counts_the_spread_over_seeds(before, after, fitted, verdict):
    found = compared(scores(before, 0, fitted=fitted), scores(after, 1, fitted=fitted))
    assert [row.found.verdict for row in found.rows] == [verdict]
    assert bool(found.regressions) == (verdict == "worse")


def test_a_rise_is_a_regression_where_lower_is_better():
    assert compared(scores([50]), scores([70], 1), Choice([], ["uppl"], 0.1)).regressions


def test_with_no_seeds_to_count_it_is_the_paired_t_test_corrected():
    before, after = (scores([50 + n / 2], n).of("page", "rougeL") for n in (0, 1))
    expected = scipy.stats.ttest_rel(after, before)
    found = difference(before, after, 1, is_fitted=False)
    (alone,) = judged([found], 0)
    assert alone.p == pytest.approx(expected.pvalue)
    assert alone.interval == pytest.approx(tuple(expected.confidence_interval()))
    same = difference(before, before, 1, is_fitted=False)
    assert judged([found, found, found, same], 0)[0].p == pytest.approx(3 * expected.pvalue)


def test_answers_to_one_question_count_as_one():
    before, after = (scores([50], n).of("page", "rougeL") for n in (0, 1))

    def doubled(side):
        return pd.concat([side, side.rename(lambda id: f"{id}b", level="example_id")])

    twice = difference(doubled(before), doubled(after), 1, False)
    assert twice.error == pytest.approx(difference(before, after, 1, False).error)


def test_retraining_alone_is_seldom_called_a_difference():
    rng, alarms = np.random.default_rng(0), 0
    for trial in range(100):
        sides = [scores(rng.normal(50, 1, 3), 2 * trial + n, range(40)) for n in (0, 1)]
        found = difference(*(side.of("page", "rougeL") for side in sides), 1, True)
        alarms += judged([found], 0)[0].verdict != "not shown"
    assert alarms <= 10


def test_it_says_what_it_could_not_compare():
    found = compared(scores([50]), scores([50], 1, range(100, 400)))
    assert "200 and 300 examples, and only the 100 that they share" in found.notes[0]
    assert not compared(scores([50]), scores([0], 1, range(300, 400))).rows
    assert compared(scores([50]), scores([0], system="mine")).notes == [
        "Demo: only A has page.",
        "Demo: only B has mine.",
    ]
    with pytest.raises(PageqaError, match="--metric bleu: choose from rougeL, uppl"):
        compared(scores([50]), scores([50]), Choice([], ["bleu"], 0.1))


def test_markdown_and_json_hold_the_params_and_each_difference():
    found = compared(scores([50]), scores([40], 1))
    params, differences = (as_markdown(table, False) for table in comparison_tables(found, 0.1))
    assert "".join(params.splitlines()[-1].split()) == "|k|1|2|"
    assert "B against A: 1 worse" in differences and "One seed cannot tell" in differences
    assert "< 0.001" in differences
    (row,) = json.loads(json.dumps(as_json(found), allow_nan=False))["differences"]
    assert row["interval"][0] < row["difference"] < row["interval"][1] < -9


def test_a_sweep_is_ranked_against_its_best():
    levels = {"five": 30, "ten": 50, "twenty": 49}
    revisions = [
        Revision(name, {"topics": name, "same": 1}, {"Demo": scores([level], level)})
        for name, level in levels.items()
    ]
    (table,) = ranking_tables(rank_revisions(revisions, DEFAULT), 0.1)
    assert table.header[:4] == ["Rank", "Revision", "topics", "rougeL"]
    assert [(row[2], row[-1]) for row in table.rows] == [
        ("ten", "best"),
        ("twenty", "one seed cannot tell"),
        ("five", "worse"),
    ]


def test_the_file_reads_back_and_refuses_damage_or_a_later_version(tmp_path, monkeypatch):
    written, path = scores([50, 51]), tmp_path / "scores.parquet"
    written.write(path)
    read = AnswerScores.parse(path.read_bytes(), "it")
    assert (read.measures, read.fitted) == (MEASURES, ["page"])
    assert compared(written, read).rows[0].found.verdict == "identical"
    with pytest.raises(PageqaError, match="it is damaged"):
        AnswerScores.parse(path.read_bytes()[:-9], "it")
    monkeypatch.setattr(answer_scores, "FORMAT_VERSION", 0)
    with pytest.raises(PageqaError, match="newer pageqa"):
        AnswerScores.parse(path.read_bytes(), "it")
