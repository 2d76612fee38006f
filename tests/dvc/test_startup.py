"""A project in which search has not run."""

import pytest
from ruamel.yaml import YAML

from pipeline.layout import NOT_RUN, SEARCH_LOCK, SEARCH_PIPELINE
from pipeline.params import read_yaml
from tests.dvc.project import Project, stages_run


@pytest.fixture
def project(tmp_path):
    outside = Project(tmp_path)
    outside.run("pageqa", "init", "project")
    return outside.enter("project")


def test_an_experiment_does_not_warn_of_its_outputs_and_search_still_runs(project):
    assert project.run("git", "status", "--porcelain") == ""
    stages = read_yaml(project / "dvc.yaml")["stages"]
    YAML().dump({"stages": {"configure": stages["configure"]}}, project / "dvc.yaml")
    project.dvc("repro")
    project.commit()
    output = project.dvc("exp", "run", "-S", "model.num_topics=20")
    assert stages_run(output) == {"configure"}
    assert "WARNING" not in output

    target = f"{SEARCH_PIPELINE}:configure"
    assert stages_run(project.dvc("exp", "run", target)) == {target}
    project.run("pageqa", "preset", "games")
    locked = read_yaml(project / SEARCH_LOCK)["stages"]
    assert locked["configure"]["cmd"] == "python -m stages.search.configure"
    assert locked["build@Video_Games"]["cmd"] == NOT_RUN
    assert "build@Demo" not in locked
