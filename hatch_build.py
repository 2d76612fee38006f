"""Builds the wheel so that it installs one name, `pageqa`.

The library goes inside that package, with its imports changed to match. The sources go in as well,
unchanged, for `pageqa init` and `pageqa upgrade` to copy.
"""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY_IMPORT = re.compile(rb"^( *)from pipeline\b", re.MULTILINE)
# These are large, so the library finds the reader among the sources. Only a project trains one.
HELD_ONCE = ("pipeline/reader/shipped/", "pipeline/reader_training/written/")
SHIPPED_READER = b'.with_name("shipped")', b'.parents[2] / "_template/pipeline/reader/shipped"'


class OnePackage(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "editable":  # That puts the checkout itself on the path.
            return
        sys.path.insert(0, self.root)
        from pageqa.source import ROOT, WHEEL_TEMPLATE, code_files, project_files

        package = Path(self._scratch.name)
        for name, source in project_files().items():
            (package / WHEEL_TEMPLATE / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, package / WHEEL_TEMPLATE / name)
        for name, source in code_files(ROOT).items():
            if name.startswith(HELD_ONCE):
                continue
            top, _, rest = name.partition("/")
            target = package / rest if top == "pageqa" else package / "_pipeline" / rest
            content = source.read_bytes()
            if source.suffix == ".py":
                content = LIBRARY_IMPORT.sub(rb"\1from pageqa._pipeline", content)
                content = content.replace(*SHIPPED_READER)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        build_data["force_include"][str(package)] = "pageqa"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
