import logging
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch

from pipeline.errors import PageqaError
from pipeline.io.files import staged_contents
from pipeline.runtime.parallel import parallel_map
from pipeline.training import hardware

ROOT = Path(__file__).parents[1]
WAITING = """
import time
from pipeline.runtime.parallel import parallel_map
for _ in parallel_map(time.sleep, [0, 600, 600]):
    print("started", flush=True)
"""


@pytest.mark.parametrize("tasks", [0, 1, 2, 7])
def test_work_comes_back_in_order_and_a_single_task_starts_no_process(tasks):
    done = list(parallel_map(lambda task: (task, os.getpid()), iter(range(tasks))))
    assert [task for task, _ in done] == list(range(tasks))
    assert all((process == os.getpid()) == (tasks == 1) for _, process in done)


def test_workers_end_with_a_stage_that_is_killed():
    with psutil.Popen([sys.executable, "-c", WAITING], cwd=ROOT, stdout=subprocess.PIPE) as stage:
        stage.stdout.readline()
        assert stage.children()
        stage.kill()
        # Every worker holds this pipe, so it closes only once they have all gone.
        assert stage.communicate(timeout=60)[0] == b""


@pytest.mark.parametrize("own", [{}, {"OMP_WAIT_POLICY": "ACTIVE"}])
def test_a_stages_threads_soon_stop_spinning_unless_the_user_says_otherwise(own):
    plain = {key: value for key, value in os.environ.items() if "OMP_" not in key}
    env = plain | own | {"OMP_DISPLAY_ENV": "VERBOSE"}
    command = [sys.executable, "-c", "import stages, torch"]
    shown = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True).stderr
    assert ("GOMP_SPINCOUNT = '1000'" in shown) == (not own)


def test_a_cuda_build_that_finds_no_gpu_says_so_once(monkeypatch, caplog):
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(logging.getLogger("pageqa"), "propagate", True)
    hardware._say_once.cache_clear()
    with caplog.at_level(logging.INFO, "pageqa"):
        for wanted in ("cpu", "auto", "auto"):
            hardware.pick_device(wanted)
    device, warning = caplog.messages
    assert device.startswith("Device: cpu")
    assert "built for CUDA 13.0" in warning
    with pytest.raises(PageqaError, match="driver may be too old"):
        hardware.pick_device("cuda")


def test_a_folder_that_exists_is_filled_in_place_or_not_at_all(tmp_path):
    before = tmp_path.stat().st_ino
    with pytest.raises(OSError, match="full"), staged_contents(tmp_path, "b") as draft:
        (draft / "a").touch()
        raise OSError("full")
    assert not list(tmp_path.iterdir())
    with staged_contents(tmp_path, "b") as draft:
        (draft / "b").touch()
    assert ([path.name for path in tmp_path.iterdir()], tmp_path.stat().st_ino) == (["b"], before)
