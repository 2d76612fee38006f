"""A three-way git merge of the installed release into a project.

The merge base is the release that the project was given, and the other side is a commit of the
installed files on top of that. So git sees the user's edits on one side and ours on the other.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.version import Version

from pageqa.project.git import Git
from pageqa.project.new_params import with_new_params, without_retired_lines
from pageqa.project.release import RELEASE_FILE, Release
from pageqa.source import DEMO_PRESET, ROOT, is_checkout, project_files
from pipeline.errors import PageqaError
from pipeline.layout import SEARCH_PIPELINE
from pipeline.params import PARAMS, read_yaml


class Upgrade:
    def __init__(self, root: Path) -> None:
        self._root, self._git = root, Git(root)
        self._check_project()
        self.old, self.new = Release.of_project(root), Release.installed()
        if Version(self.old.version) > Version(self.new.version):
            raise PageqaError(
                f"the project is from pageqa {self.old.version}, and the installed "
                f"{self.new.version} is older. Install a newer one."
            )

    def start_merge(self) -> list[str]:
        """Return the files in conflict. Nothing is committed yet."""
        git = self._git
        params = self._merged_params()
        base = self._base_commit()
        theirs = git.run("commit-tree", self._new_tree(), "-p", base, "-m", self._title(self.new))
        options = ("--no-commit", "--no-ff", "--no-overwrite-ignore")
        message = f"Upgrade to {self._title(self.new)}"
        merged = git.attempt(
            "-c", "merge.directoryRenames=false", "merge", *options, "-m", message, theirs
        )
        if git.attempt("rev-parse", "--verify", "MERGE_HEAD").returncode:
            raise PageqaError(f"git could not start the merge: {merged.stderr.strip()}")
        (self._root / PARAMS).write_bytes(params)
        git.run("add", str(PARAMS))
        return git.run("diff", "--name-only", "--relative", "--diff-filter=U").splitlines()

    def commit(self, message: str) -> None:
        """Of the merge, if one is under way, and of the tracked files that have changed since."""
        git = self._git
        is_merging = not git.attempt("rev-parse", "--verify", "MERGE_HEAD").returncode
        if is_merging or self._changed_files():
            git.run("commit", "--all", "-m", message)

    def _check_project(self) -> None:
        root, git = self._root, self._git
        read_yaml(root / PARAMS)  # This says so if the folder is no project.
        if is_checkout(root):
            raise PageqaError("this is a clone of pageqa itself. Use `git pull`.")
        if root.resolve() == ROOT:
            raise PageqaError("this is the project's own copy. Run the installed `pageqa upgrade`.")
        if git.attempt("ls-files", "--error-unmatch", "dvc.yaml", "pipeline").returncode:
            raise PageqaError(f"git does not track a project in {root.resolve()}. Commit it first.")
        if git.run("rev-parse", "--is-shallow-repository") == "true":
            raise PageqaError("the merge needs the project's history. Run `git fetch --unshallow`.")
        if changed := self._changed_files():
            raise PageqaError(f"commit or stash your changes first:\n{changed}")
        if not git.attempt("rev-parse", "--verify", "MERGE_HEAD").returncode:
            raise PageqaError("a merge is under way. Commit it first, or run `git merge --abort`.")

    def _changed_files(self) -> str:
        return self._git.run("status", "--short", "--untracked-files=no")

    def _merged_params(self) -> bytes:
        """Every value in the file is the user's, so it is merged by key and not by line."""
        own = (self._root / PARAMS).read_bytes()
        old_preset = self._git.attempt("cat-file", "blob", self.old.files[DEMO_PRESET])
        if old_preset.returncode:
            return own
        new_preset = (ROOT / DEMO_PRESET).read_text(encoding="utf-8")
        return without_retired_lines(
            with_new_params(own.decode(), old_preset.stdout, new_preset)
        ).encode()

    def _base_commit(self) -> str:
        """A commit of the old release alone, among the ancestors of HEAD."""
        git, tree = self._git, self._old_tree()
        for line in git.run("log", "--no-show-signature", "--format=%T %H").splitlines():
            if line.startswith(tree):
                return line.split()[1]
        # The history was squashed or amended. This ties the base in, and changes no file.
        base = git.run("commit-tree", tree, "-m", self._title(self.old))
        message = f"Record that the project came from {self._title(self.old)}"
        git.run("merge", "--strategy=ours", "--allow-unrelated-histories", "-m", message, base)
        return base

    def _old_tree(self) -> str:
        """A file whose old content git no longer has is left out. It conflicts, and is not lost."""
        blobs = dict(self.old.files)
        if (self._root / RELEASE_FILE).is_file():
            blobs[RELEASE_FILE] = self._git.run("rev-parse", f"HEAD:./{RELEASE_FILE}")
        found = self._git.run("cat-file", "--batch-check", stdin="\n".join(blobs.values()))
        lost = {line.split()[0] for line in found.splitlines() if line.endswith("missing")}
        return self._tree({name: blob for name, blob in blobs.items() if blob not in lost})

    def _new_tree(self) -> str:
        git, files = self._git, project_files()
        paths = "\n".join(map(str, files.values()))
        ids = git.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths).split()
        record = git.run("hash-object", "-w", "--stdin", stdin=self.new.as_text())
        return self._tree(dict(zip(files, ids, strict=True)) | {RELEASE_FILE: record})

    def _tree(self, blobs: dict[str, str]) -> str:
        git = self._git
        prefix = git.run("rev-parse", "--show-prefix")  # The project may be inside a repository.
        listing = "".join(f"100644 {blob}\t{prefix}{name}\n" for name, blob in blobs.items())
        with TemporaryDirectory() as scratch:
            index = str(Path(scratch, "index"))
            git.run("update-index", "--add", "--index-info", stdin=listing, GIT_INDEX_FILE=index)
            return git.run("write-tree", GIT_INDEX_FILE=index)

    @staticmethod
    def _title(release: Release) -> str:
        return f"pageqa {release.version}"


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
