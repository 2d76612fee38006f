"""Running git in a project."""

import os
import shutil
import subprocess
from pathlib import Path

from pipeline.errors import PageqaError


class Git:
    def __init__(self, folder: Path) -> None:
        if not shutil.which("git"):
            raise PageqaError("git is not installed, and DVC needs it")
        self._folder, self._env = folder, dict(os.environ)
        # Commits must work even where git has not been told who the user is.
        if self.attempt("var", "GIT_COMMITTER_IDENT").returncode:
            for role in ("AUTHOR", "COMMITTER"):
                self._env |= {f"GIT_{role}_NAME": "pageqa", f"GIT_{role}_EMAIL": "pageqa@localhost"}

    def attempt(
        self, *arguments: str, stdin: str = "", **env: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *arguments],
            cwd=self._folder,
            env=self._env | env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *arguments: str, stdin: str = "", **env: str) -> str:
        done = self.attempt(*arguments, stdin=stdin, **env)
        if done.returncode:
            reason = (done.stderr or done.stdout).strip()
            raise PageqaError(f"`git {' '.join(arguments)}` failed in {self._folder}: {reason}")
        return done.stdout.rstrip()
