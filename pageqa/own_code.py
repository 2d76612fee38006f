"""A project has its own copy of the code, and an export may. That copy is what must answer.

The installed package hands over to it through the public API and the command line. Those hold
across releases, so this works whichever release the copy came from.
"""

import builtins
import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from pageqa.source import RUNNING_CODE, code_digests
from pipeline.errors import PageqaError, print_note
from pipeline.layout import EXPORT_CODE, EXPORT_CONFIG
from pipeline.store.reading import Store, is_store

PACKAGES = ("pageqa", "pipeline", "stages")
Result = TypeVar("Result")


def own_pageqa(folder: Path) -> ModuleType | None:
    """The `pageqa` package of a project, export or store. None if it is what is running."""
    folder = folder.expanduser().resolve()
    if is_store(folder):
        folder = Store(folder).attached_export() or folder
    is_project = (folder / "params.yaml").is_file()
    is_export = not is_project and (folder / EXPORT_CONFIG).is_file()
    root = folder if is_project else folder / EXPORT_CODE
    if not (is_project or is_export) or not (root / "pipeline/errors.py").is_file():
        return None
    if not (root / "pageqa/__init__.py").is_file():
        raise PageqaError(f"{root / 'pageqa'} is missing. Restore it, as the code needs it.")
    digests = code_digests(root)
    if digests == RUNNING_CODE:
        return None
    # Under a name of its own, it clashes with neither this package nor a user's `pipeline.py`.
    alias = "_pageqa_" + hashlib.sha256(repr((root, digests)).encode()).hexdigest()[:16]
    if alias not in sys.modules:
        if is_export:
            print_note(f"running the code that this export holds, in {root}")
        parent = ModuleType(alias)
        parent.__path__ = [str(root)]
        sys.modules[alias] = parent
        sys.meta_path.insert(0, _AliasFinder(alias))
    return import_module(f"{alias}.pageqa")


@contextmanager
def our_errors(own: ModuleType) -> Iterator[None]:
    """So that callers catch the `PageqaError` that they imported."""
    try:
        yield
    except own.PageqaError as error:
        raise PageqaError(str(error)) from error


def as_ours(kind: type[Result], theirs: Any) -> Result:
    """The copy's dataclass as ours. Fields that only a later release has are left out."""
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_python(asdict(theirs))


class _AliasFinder:
    def __init__(self, alias: str) -> None:
        self._prefix = f"{alias}."

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(self._prefix) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _AliasLoader(name, spec.loader.path)
        return spec


class _AliasLoader(SourceFileLoader):
    """In the modules that it loads, `import pipeline.x` means the copy's own `pipeline`."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        super().exec_module(module)

    def _import(
        self, name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        alias, package = self.name.partition(".")[0], name.partition(".")[0]
        if level or package not in PACKAGES:
            return builtins.__import__(name, scope, local, names, level)
        module = builtins.__import__(f"{alias}.{name}", scope, local, names)
        return module if names else sys.modules[f"{alias}.{package}"]
