import shutil
import socket

from safetensors.torch import load_file
from torch.testing import assert_close

from tests.dvc.project import Project

TRAIN = ("repro", "train@Demo-page-1")


def result(project):
    weights = load_file(project / "artifacts/Demo/models/page-1/weights.safetensors")
    # Adam turns a gradient that is zero but for rounding, such as a key bias's, into whole steps.
    matrices = {name: value for name, value in weights.items() if value.dim() > 1}
    curve = (project / "metrics/Demo/curves/page-1.csv").read_text().splitlines()[1:]
    return matrices, [[float(cell) for cell in row.split(",")] for row in curve]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_two_processes_and_two_nodes_match_one_process(built, tmp_path):
    # Each epoch ends with a batch of one, which leaves the second process without an example.
    examples = built.json("metrics/Demo/dataset.json")["splits"]["train"]["examples"]
    built.set(train={"batch_size": examples - 1, "max_steps": 4})
    built.dvc(*TRAIN)
    alone = result(built)

    built.set(train={"processes": 2})
    built.dvc(*TRAIN)
    assert_close(result(built), alone, rtol=0, atol=5e-4)

    built.set(train={"processes": 1, "nodes": 2}, run={"master_port": free_port()})
    built.dvc("repro", "configure")
    other = Project(shutil.copytree(built.folder, tmp_path / "other", symlinks=True))
    helper = other.start("python", "-m", "stages.train", "Demo", "page", "1", NODE_RANK="1")
    try:
        built.dvc(*TRAIN)
        assert helper.wait(60) == 0
    finally:
        helper.terminate()
    assert_close(result(built), alone, rtol=0, atol=5e-4)
