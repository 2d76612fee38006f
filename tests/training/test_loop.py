import errno
import os
import platform
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch

from pipeline.errors import PageqaError, short_errors
from pipeline.models.registry import SYSTEMS
from pipeline.models.storage import load_model, save_model
from pipeline.training import checkpoint, hardware
from pipeline.training import job as job_module
from pipeline.training.hardware import pick_device
from pipeline.training.job import Examples, Job, train_generator, unigram_nll, why_undertrained
from pipeline.training.params import RunSettings, TrainSettings
from pipeline.training.process_group import ProcessGroup
from pipeline.training.resume import ResumePoint, resumable
from pipeline.training.step import Stepper
from tests.builders import TINY, VOCABULARY, random_examples, tiny_model

pytestmark = pytest.mark.slow

SETTINGS = TrainSettings(
    epochs=3,
    batch_size=4,
    learning_rate=0.02,
    validate_every=3,
    precision="fp32",
    min_improvement=0,
)
REAL_STEP = Stepper.step


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(job_module, "prepare_memory", lambda device: None)
    monkeypatch.chdir(tmp_path)
    data = VOCABULARY, Examples(random_examples(14, 0), random_examples(6, 99))
    return Job("page", SYSTEMS["page"].architecture, TINY.replace(dropout=0.1), SETTINGS, *data)


def train(job, name="state.pt", key="key"):
    run = RunSettings(checkpoint_every=5)
    return train_generator(
        job, ResumePoint(Path(name), key), run, ProcessGroup(torch.device("cpu"))
    )


def train_until_it_fails(job, monkeypatch, fault, expected):
    """`fault(stepper)` strikes at step 7, two steps after a checkpoint."""

    def step(self, examples, number, plateaus):
        if number == 7:
            fault(self)
        return REAL_STEP(self, examples, number, plateaus)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=expected), short_errors():
        patch.setattr(Stepper, "step", step)
        train(job)


def poison(stepper):
    stepper.model.output.bias.data[0] = torch.nan


def exhaust_memory(stepper):
    torch.empty(2**50)


def interrupt(stepper):
    sys.exit("interrupted")


def assert_resumes_to_the_unbroken_result(job, capsys):
    resumed = train(job)
    assert "Resuming from step 5 of 12" in capsys.readouterr().err
    unbroken = train(job, "other.pt")
    torch.testing.assert_close(
        resumed.model.state_dict(), unbroken.model.state_dict(), rtol=0, atol=0
    )
    assert resumed.curve == unbroken.curve


def test_the_weights_kept_are_the_best_on_validation(job):
    model, curve, summary = train(job._replace(train=SETTINGS.replace(epochs=12)))
    best = min(curve, key=lambda point: point["valid_nll"])
    assert best["step"] == summary["best_step"] < summary["steps"] == 48, "it should overfit"
    batch = model.collate(random_examples(6, 99))
    assert model(batch).nll.item() / len(batch.targets) == pytest.approx(
        best["valid_nll"], abs=1e-3
    )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (interrupt, "interrupted"),
        (poison, "at step 7 is not finite. Lower train.learning_rate"),
        (exhaust_memory, "out of memory. Lower train.batch_size"),
    ],
)
def test_after_a_failure_the_last_good_checkpoint_is_resumed(
    job, monkeypatch, capsys, fault, message
):
    train_until_it_fails(job, monkeypatch, fault, message)
    assert_resumes_to_the_unbroken_result(job, capsys)


def test_a_full_disk_leaves_the_last_checkpoint(job, monkeypatch, capsys):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        train_until_it_fails(
            job, patch, lambda _: patch.setattr(os, "fsync", no_space), "disk is full"
        )
    assert not list(Path().glob("*.partial"))
    assert_resumes_to_the_unbroken_result(job, capsys)


def test_a_resume_point_is_keyed_by_its_run_and_outlives_only_a_failure(tmp_path):
    path = tmp_path / "state.pt"
    path.touch()
    with pytest.raises(KeyboardInterrupt), resumable(path, "data", {"rate": 1}) as first:
        raise KeyboardInterrupt
    assert path.exists()
    with (
        resumable(path, "data", {"rate": 1}) as same,
        resumable(path, "data", {"rate": 2}) as other,
    ):
        assert first.key == same.key != other.key
    assert not path.exists()


@pytest.mark.parametrize("change", ["key", "precision", "damage", "rot"])
def test_another_runs_checkpoint_is_never_resumed(job, monkeypatch, capsys, tmp_path, change):
    train_until_it_fails(job, monkeypatch, interrupt, "interrupted")
    if change == "precision":
        job = job._replace(train=SETTINGS.replace(precision="bf16"))
    elif change == "damage":
        os.truncate(tmp_path / "state.pt", 5000)
    elif change == "rot":
        stored = (tmp_path / "state.pt").read_bytes()
        (tmp_path / "state.pt").write_bytes(stored[:9000] + bytes(400) + stored[9400:])
    train(job, key="other" if change == "key" else "key")
    log = capsys.readouterr().err
    assert "training from the start" in log
    assert "Resuming" not in log


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux overcommits in this way")
def test_outgrowing_memory_fails_with_a_message_and_not_by_a_kill():
    # The pages are never touched, so this uses no real memory.
    script = """
import os, torch
from pipeline.training.hardware import memory_advice, prepare_memory
prepare_memory(torch.device("cpu"))
quarter = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4
with memory_advice("Advice."):
    held = [torch.empty(quarter, dtype=torch.uint8) for _ in range(40)]
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "out of memory. Advice." in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_write_that_fails_midway_is_reported_as_a_full_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "staged", lambda path: nullcontext(Path("/dev/full")))
    with pytest.raises(SystemExit, match="disk is full"), short_errors():
        checkpoint.Checkpoint(
            ResumePoint(tmp_path / "state.pt", "key"), 1, torch.device("cpu")
        ).save({"big": torch.ones(10**6)})


def test_the_first_device_there_is_gets_picked(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (pick_device().type, pick_device("cpu").type) == ("mps", "cpu")
    with pytest.raises(PageqaError, match=r"no cuda device\. Set the device to auto, mps, cpu"):
        pick_device("cuda")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_freed_memory_is_used_again_without_new_page_faults():
    script = """
import resource, torch
from pipeline.training.hardware import prepare_memory
def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    bytearray(b"x") * 2**27
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
plain = min(faults() for _ in range(3))
prepare_memory(torch.device("cpu"))
assert min(faults() for _ in range(3)) < plain / 10
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_c_library_without_that_setting_is_no_obstacle(monkeypatch):
    limited = []
    monkeypatch.setattr(hardware.ctypes, "CDLL", lambda name: object())
    monkeypatch.setattr(hardware, "_fail_before_being_killed", lambda: limited.append(True))
    hardware.prepare_memory(torch.device("cpu"))
    assert limited == [True]


def test_it_slows_down_on_a_plateau_then_stops_and_keeps_the_best_weights(job, monkeypatch):
    rates = []

    def step(self, examples, number, plateaus):
        figures = REAL_STEP(self, examples, number, plateaus)
        rates.append(self.optimizer.param_groups[0]["lr"])
        return figures

    monkeypatch.setattr(Stepper, "step", step)
    settings = SETTINGS.replace(epochs=99, decay="plateau", patience=2, min_improvement=10.0)
    trained = train(job._replace(train=settings))
    assert rates == [0.02] * 6 + [0.005] * 3
    assert (trained.summary["steps"], trained.summary["converged"]) == (9, 1)
    assert trained.summary["valid_nll"] == min(point["valid_nll"] for point in trained.curve)


def test_an_undertrained_model_says_so_and_its_weights_remember(job, capsys, tmp_path):
    trained = train(job)
    assert "warning: page is undertrained, as it learnt from only 14" in capsys.readouterr().err
    assert trained.summary["undertrained"] == 1
    save_model(trained.model, VOCABULARY, tmp_path)
    assert load_model(job.architecture, job.model, tmp_path)[0].warning == trained.model.warning


@pytest.mark.parametrize(
    ("steps", "share", "reason"), [(20, 0.5, "only 20 steps"), (500, 0.95, "frequ"), (500, 0.5, "")]
)
def test_the_signs_of_too_little_training(steps, share, reason):
    examples = random_examples(1000)
    nll = share * unigram_nll(examples, examples[:50], len(VOCABULARY))
    found = why_undertrained(tiny_model("tfmr"), examples, examples[:50], steps, nll)
    assert reason in found and bool(found) == bool(reason)
