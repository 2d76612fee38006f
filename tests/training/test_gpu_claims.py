import subprocess
import sys
from contextlib import ExitStack

import pytest

from pipeline.training.hardware import visible_gpus

pytestmark = pytest.mark.slow

CLAIM = """
import sys
from pipeline.training.hardware import claim_gpus
print(*claim_gpus(["0", "1", "2"], int(sys.argv[1])), flush=True)
sys.stdin.read()
"""


def test_processes_take_free_gpus_then_share_and_free_them_when_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with ExitStack() as stack:

        def claim(count):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = subprocess.Popen([sys.executable, "-c", CLAIM, str(count)], **pipes)
            return stack.enter_context(process), process.stdout.readline().split()

        (_, first), (process, second), (_, pair) = claim(1), claim(1), claim(2)
        assert (first, second, pair) == (["0"], ["1"], ["2", "0"])
        process.kill()
        process.wait()
        assert claim(1)[1] == ["1"]
        assert sorted(claim(9)[1]) == ["0", "1", "2"]


def test_gpus_are_known_by_their_ids_on_the_machine(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert visible_gpus(2) == ["0", "1"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3, 1,9")
    assert (visible_gpus(2), visible_gpus(0)) == (["3", "1"], [])
