import pytest

from tests.dvc.project import SCORING, Project, stages_run

AFFECTED = {"configure", "train@Demo-page-1", "generate@Demo-page-1", *SCORING}
LINKS = {"locate@Demo", "locate_vectors"}
CHANGE = ("-S", "model.num_topics=20", "--name", "twenty")


def assert_only_topic_systems_ran(output):
    # Without its git-ignored links, a temporary workspace has to make them again.
    assert {"train@Demo-page-1", "generate@Demo-page-1"} <= stages_run(output) - LINKS <= AFFECTED


def test_num_topics_reruns_only_topic_systems_and_dvc_shows_the_change(built):
    assert_only_topic_systems_ran(built.unforked.dvc("exp", "run", *CHANGE))
    changed = built.metrics_diff()
    assert changed["metrics/Demo/training/page-1.json"]["parameters"]["diff"] > 0
    assert not changed.get("metrics/Demo/training/tfmr-1.json")
    shown = built.dvc("exp", "show", "--only-changed", "--csv")
    assert "model.num_topics" in shown
    assert "twenty" in shown
    plots = built.dvc("plots", "show")
    assert "ERROR" not in plots
    assert "WARNING" not in plots
    last_point = (built / "metrics/Demo/curves/page-1.csv").read_text().split(",")[-1].strip()
    assert last_point in (built / "dvc_plots/index.html").read_text()


def test_a_clone_that_pulls_from_a_remote_trains_nothing(built, tmp_path):
    built.dvc("remote", "add", "--default", "storage", str(tmp_path / "storage"))
    built.dvc("push", "--run-cache")
    built.commit()
    built.run("git", "clone", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    clone.dvc("pull", "--run-cache", "--allow-missing")
    assert stages_run(clone.dvc("repro")) == LINKS


@pytest.mark.parametrize("mode", ["--temp", "--queue"])
def test_an_experiment_outside_the_workspace_does_the_same(built, mode):
    before = built.metrics()
    output = built.dvc("exp", "run", mode, *CHANGE)
    if mode == "--queue":
        # A queued experiment must run the code as it was when queued.
        (built / "pipeline/models/page.py").write_text("raise SystemExit('the workspace was used')")
        output = built.dvc("exp", "run", "--run-all")
        built.run("git", "checkout", "pipeline")
    assert_only_topic_systems_ran(output)
    assert built.metrics() == before
    changed = built.metrics_diff("HEAD", "twenty")
    assert changed["metrics/Demo/training/page-1.json"]["parameters"]["diff"] > 0
