import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pageqa.cli import app
from pageqa.project.git import Git
from pipeline.comparing.differences import difference, judged
from pipeline.comparing.output import as_json, comparison_tables, ranking_tables
from pipeline.comparing.revisions import Choice, Revision, compare_revisions, rank_revisions
from pipeline.errors import PageqaError
from pipeline.evaluation import answer_scores
from pipeline.evaluation.answer_scores import AnswerScores, Measure
from pipeline.evaluation.significance import compare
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


@pytest.mark.parametrize("level", [50, 50.5, 51, 60])
@pytest.mark.parametrize("test_set", ["Demo", "search/Demo"])
def test_one_difference_has_the_tables_p_value_and_interval(level, test_set):
    before, after = scores([50], fitted=False), scores([level], 1, fitted=False)
    params = {"evaluate.resamples": 300, "search.evaluate.resamples": 700}
    sides = (Revision("it", params, {test_set: side}) for side in (before, after))
    (row,) = compare_revisions(*sides, DEFAULT).rows
    resamples = 300 if test_set == "Demo" else 700
    expected = compare(after.of("page", "rougeL"), before.of("page", "rougeL"), resamples)
    assert row.found.p == expected.p
    assert (row.found.verdict == "not shown") == (expected.p >= 0.05)
    assert row.found.interval == pytest.approx(expected.interval, abs=0.06)
    assert (
        row.found.interval[0] < expected.interval[0] < expected.interval[1] < row.found.interval[1]
    )


def unfitted(level, questions=200, resamples=1000):
    sides = (scores([n], noise, range(questions)) for noise, n in enumerate([50, level]))
    return difference(*(side.of("page", "rougeL") for side in sides), 1, False, resamples)


def test_the_p_value_is_corrected_for_the_scores_that_moved():
    found, side = unfitted(50.3), scores([50]).of("page", "rougeL")
    same = difference(side, side, 1, False, 1000)
    alone, among = judged([found], 0)[0], judged([found, found, same, found], 0)[0]
    assert 2 * alone.p < among.p <= 3 * alone.p
    assert among.interval[0] < alone.interval[0] < alone.interval[1] < among.interval[1]
    assert judged([found] * 3, 0)[0].p == among.p


@pytest.mark.parametrize(("questions", "level"), [(200, 48), (11, 42), (3, -500)])
def test_many_tests_do_not_put_a_verdict_out_of_reach(questions, level):
    found = judged([unfitted(level, questions, 100), *[unfitted(50, questions, 100)] * 99], 0.1)
    assert [each.verdict for each in found] == ["worse", *["not shown"] * 99]


def test_a_score_is_compared_though_each_side_chose_other_answers_to_count():
    side = scores([50]).of("page", "rougeL").sort_values()
    (found,) = judged([difference(side[80:], side[:120], 1, False, 1000)], 0.1)
    assert found.changes.mean() == pytest.approx(side[:120].mean() - side[80:].mean())
    assert found.verdict == "worse"


def test_answers_to_one_question_count_as_one():
    before, after = (scores([50], n).of("page", "rougeL") for n in (0, 1))

    def doubled(side):
        return pd.concat([side, side.rename(lambda id: f"{id}b", level="example_id")])

    twice = difference(doubled(before), doubled(after), 1, False, 500)
    (twice,), (once,) = judged([twice], 0), judged([difference(before, after, 1, False, 500)], 0)
    assert (twice.p, *twice.interval) == pytest.approx((once.p, *once.interval))


@pytest.mark.slow
def test_retraining_alone_is_seldom_called_a_difference():
    rng, alarms = np.random.default_rng(0), 0
    for trial in range(100):
        sides = [scores(rng.normal(50, 1, 3), 2 * trial + n, range(40)) for n in (0, 1)]
        found = difference(*(side.of("page", "rougeL") for side in sides), 1, True, 200)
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


def test_results_that_are_not_committed_yet_bring_the_command_that_does_it(tmp_path, monkeypatch):
    def compare_command():
        result = CliRunner().invoke(app, ["compare", "--check"])
        assert result.exit_code == 0
        return result

    project = tmp_path / "project"
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    (project / ".dvc").mkdir(parents=True)
    monkeypatch.chdir(project)
    (project / "params.yaml").write_text("categories: [Demo]")
    (project / "dvc.yaml").write_text("stages: {configure: {cmd: echo}}")
    (project / ".gitignore").write_text(".dvc/tmp")
    git = Git(project)
    git.run("init")
    git.run("config", "user.name", "A")
    git.run("config", "user.email", "a@example.com")
    git.run("add", "--all")
    git.run("commit", "-m", "Start")
    (project / "metrics/Demo").mkdir(parents=True)
    scores([50]).write(project / "metrics/Demo/answer_scores.parquet")
    advice = compare_command().stderr
    assert "Commit these results as the baseline" in advice
    subprocess.run(advice.split("`")[1], shell=True, check=True)
    after = compare_command()
    assert "1 identical" in after.stdout and "baseline" not in after.output
