"""`pageqa run`, on a real Ray. Most stages here are shell lines that wait for each other."""

import ipaddress
import time
from contextlib import suppress

import psutil
import pytest
from ruamel.yaml import YAML

from pageqa.running.cluster import Shares, share_out
from pipeline.errors import PageqaError
from tests.dvc.project import Project, stages_run

CLEAN = "Data and pipelines are up to date."


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def until(path):
    return f"timeout 120 sh -c 'until [ -e {path} ]; do sleep 0.1; done'"


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def toy(tmp_path):
    """Makes a project from each stage's command, then the stages that it needs."""

    def make(**commands):
        project = Project(tmp_path / "toy")
        project.folder.mkdir()
        project.run("git", "init")
        project.dvc("init")
        project.dvc("config", "core.analytics", "false")
        stages = {
            name: {
                "cmd": f"{command} && echo {name} > {name}",
                "deps": ["params.yaml", *needs],
                "outs": [name],
                "meta": {"uses_device": not needs},
            }
            for name, (command, *needs) in commands.items()
        }
        YAML().dump({"stages": stages}, project / "dvc.yaml")
        (project / "params.yaml").write_text("run: {device: auto}\n")
        return project

    return make


def test_it_leaves_what_dvc_repro_leaves(built, tmp_path):
    built.run("git", "clone", ".", str(tmp_path / "fresh"))
    fresh = Project(tmp_path / "fresh")
    (fresh / "dvc.lock").unlink()
    output = fresh.run("pageqa", "run", "--jobs", "2")
    assert "ran report@Demo" in output and "warning: page is undertrained" in output
    assert (fresh / "dvc.lock").read_text() == (built / "dvc.lock").read_text()
    assert CLEAN in fresh.dvc("status", "dvc.yaml")
    assert "Device: cpu" in (fresh / "artifacts/logs/train@Demo-page-1.log").read_text()
    assert "started" not in fresh.run("pageqa", "run")
    (fresh / "dvc.lock").unlink()
    assert not {name for name in stages_run(fresh.dvc("repro")) if name.startswith("train")}


def test_stages_run_side_by_side_and_a_failure_stops_only_its_branch(toy):
    project = toy(
        left=[f"touch left.on && {until('right.on')}"],
        right=[f"touch right.on && {until('left.on')}"],
        broken=["echo the cause && test -e mended", "left"],
        after=["true", "broken"],
        other=["true", "right"],
    )
    output = project.run("pageqa", "run", "-j", "2", fails=True)
    assert "3 ran" in output and "skipped after" in output and "    the cause" in output
    assert "error: broken failed" in output
    (project / "mended").touch()
    assert "3 unchanged, 2 ran" in project.run("pageqa", "run", "-j", "2")
    assert CLEAN in project.dvc("status")
    assert "nowhere" in project.run("pageqa", "run", "nowhere", fails=True)


def test_it_stays_on_loopback_and_after_a_kill_goes_on_from_the_run_cache(toy):
    project = toy(
        first=["echo >> first.runs"],
        second=[
            "echo $$ > pid.new && mv pid.new pid && until [ -e go ]; do sleep 0.1; done",
            "first",
        ],
    )
    process = project.unforked.start("pageqa", "run")  # A fork would not be its child.
    wait_for((project / "pid").exists)
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    ends = []
    for each in family:
        with suppress(psutil.NoSuchProcess):
            ends += [link.laddr.ip.removeprefix("::ffff:") for link in each.net_connections()]
    assert ends and all(ipaddress.ip_address(end).is_loopback for end in ends)
    process.kill()
    wait_for(lambda: is_gone(int((project / "pid").read_text())))
    (project / "go").touch()
    assert "1 cached, 1 ran" in project.run("pageqa", "run")
    assert (project / "first.runs").read_text() == "\n"
    assert CLEAN in project.dvc("status")


def test_two_nodes_give_each_stage_a_gpu_and_survive_the_loss_of_one(toy, cluster):
    # On the second node, a stage never ends. On the head, it ends once both have begun.
    train = (
        'echo $$ "$CUDA_VISIBLE_DEVICES" > on.$TEST_NODE && until [ $TEST_NODE = head -a -e go ];'
        " do sleep 0.1; done"
    )
    project = toy(one=[train], two=[train], both=['test -z "$CUDA_VISIBLE_DEVICES"', "one", "two"])
    process = project.start("pageqa", "run", "--address", cluster.address, **cluster.env)
    marks = [project / "on.head", project / "on.second"]
    wait_for(lambda: all(mark.exists() and mark.read_text() for mark in marks))
    (_, head_gpu), (lost, second_gpu) = (mark.read_text().split() for mark in marks)
    assert (head_gpu, second_gpu) == ("0", "0")
    cluster.lose_a_node()
    wait_for(lambda: is_gone(int(lost)))
    (project / "go").touch()
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0 and "lost its worker" in output and "3 ran" in output, output
    assert CLEAN in project.dvc("status")


@pytest.mark.parametrize(
    ("nodes", "jobs", "threads", "gpus", "shares"),
    [
        ([{"CPU": 16}], None, None, 1, Shares(16, 1, 0)),
        ([{"CPU": 16}], None, 4, 1, Shares(4, 4, 0)),
        ([{"CPU": 16}], 3, None, 1, Shares(3, 5, 0)),
        ([{"CPU": 8}, {"CPU": 8}], 3, None, 1, Shares(3, 4, 0)),
        ([{"CPU": 16, "GPU": 4}, {}], None, None, 1, Shares(4, 4, 1)),
        ([{"CPU": 16, "GPU": 4}], None, None, 2, Shares(2, 8, 2)),
        ([{"CPU": 16, "GPU": 4}], 2, None, 0, Shares(2, 8, 0)),
    ],
)
def test_cores_and_gpus_are_shared_out(nodes, jobs, threads, gpus, shares):
    assert share_out(nodes, jobs, threads, gpus) == shares


def test_a_lone_training_gets_every_core():
    assert share_out([{"CPU": 16}], None, None, 0, widest=1) == Shares(1, 16, 0)


def test_a_sweep_fails_if_an_experiment_does(toy):
    project = toy(only=["grep -qv cuda params.yaml"])
    project.commit()
    output = project.run("pageqa", "run", "-S", "run.device=cpu,cuda", fails=True)
    assert "failed, and will not be ranked" in output


def test_a_stage_that_no_node_could_run_is_refused():
    with pytest.raises(PageqaError, match="no node has over 1 GPUs"):
        share_out([{"CPU": 4, "GPU": 1}] * 2, None, None, 2)
    with pytest.raises(PageqaError, match="no node has over 4 cores"):
        share_out([{"CPU": 4}] * 2, None, 8, 0)
