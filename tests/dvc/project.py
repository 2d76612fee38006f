import csv
import json
import os
import re
import subprocess
import sys
from copy import copy
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from pipeline.params import read_yaml
from tests.builders import merge

CHECKOUT = Path(__file__).parents[2]
SCORING = {"evaluate@Demo", "rate@Demo", "tables@Demo", "report@Demo"}
TINY = {
    "categories": ["Demo"],
    "systems": ["bm25", "tfmr", "page"],
    "demo": {"products": 10, "users": 20, "reviews": 80, "questions": 30},
    "split": {"valid": 6, "test": 6},
    "retrieve": {"facts": 5, "history": 5},
    "vectorize": {"min_count": 2},
    "model": {"hidden_size": 16, "ffn_size": 16},
    "train": {
        "epochs": 99,
        "max_steps": 4,
        "batch_size": 4,
        "validate_every": 2,
        "warmup_steps": 0,
    },
    "decode": {"beam_size": 2, "max_tokens": 6},
    "evaluate": {"resamples": 100},
    "run": {"device": "cpu"},
}


class Project:
    def __init__(self, folder, programs=Path(sys.executable).parent):
        self.folder, self._programs = folder, programs
        self.env = os.environ | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "DVC_SITE_CACHE_DIR": str(folder.parent / "dvc-site"),
            "OMP_NUM_THREADS": "1",
            "PYTHONDONTWRITEBYTECODE": "",  # Or every stage would compile the project anew.
            "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0",
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@localhost"}

    def __truediv__(self, path):
        return self.folder / path

    @property
    def unforked(self):
        """The same project, in which every command starts as a user's does."""
        project = copy(self)
        project.env = self.env | {"FORK_SERVER": ""}
        return project

    def enter(self, name):
        return Project(self / name, self._programs)

    def start(self, *command, **env):
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *command, fails=False):
        process = self.start(*command)
        output, _ = process.communicate(timeout=900)
        assert bool(process.returncode) == fails, output
        return output

    def dvc(self, *arguments, fails=False):
        return self.run("dvc", *arguments, fails=fails)

    def own_pageqa(self, *arguments):
        """Runs the copy of pageqa in this folder, and gives its standard output."""
        command = [sys.executable, "-m", "pageqa", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def metrics_diff(self, *revisions):
        command = ["dvc", "metrics", "diff", "--json", *revisions]
        return json.loads(subprocess.check_output(command, cwd=self.folder, env=self.env))

    def set(self, **changes):
        YAML().dump(merge(read_yaml(self / "params.yaml"), changes), self / "params.yaml")

    def edit(self, path, old, new):
        text = (self / path).read_text(encoding="utf-8")
        assert old in text
        (self / path).write_text(text.replace(old, new), encoding="utf-8")

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--allow-empty", "-m", "Results")

    def json(self, path):
        return json.loads((self / path).read_text())

    def lock(self):
        return YAML(typ="safe").load(self / "dvc.lock")

    def table(self, name, category="Demo"):
        with (self / f"metrics/tables/{category}/{name}.csv").open(encoding="utf-8") as file:
            return {next(iter(row.values())): row for row in csv.DictReader(file)}

    def test_set(self, category="Demo"):
        examples = pd.read_parquet(self / f"artifacts/{category}/examples.parquet")
        return examples[examples["split"] == "test"].to_dict("records")

    def answers(self, system, history="own"):
        written = pd.read_parquet(self / f"artifacts/Demo/answers/{system}-1.parquet")
        return dict(written.loc[written["history"] == history, ["example_id", "answer"]].values)

    def metrics(self):
        return {path: path.read_bytes() for path in (self / "metrics").rglob("*.*")}


def json_lines(output):
    return list(map(json.loads, output.splitlines()))


def stages_run(output):
    return set(re.findall(r"Running stage '(.+)':", output))
