"""Asking a project's own code and DVC about its stages."""

import json
import subprocess
import sys
from pathlib import Path

from pipeline.errors import PageqaError
from pipeline.layout import SEARCH_PIPELINE


def run_module(root: Path, *command: str) -> str:
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=root, capture_output=True, text=True
    )
    if done.returncode:
        raise PageqaError(done.stderr.strip().removeprefix("error: "))
    return done.stdout


def stale_stages(root: Path) -> list[str]:
    """Those whose own command, params, code or inputs differ from when they last ran."""
    # Most stages learn of a change only through the settings that these write.
    run_module(root, "stages.configure")
    if (root / SEARCH_PIPELINE).is_file():
        run_module(root, "stages.search.configure")
    return list(json.loads(run_module(root, "dvc", "status", "--json")))
