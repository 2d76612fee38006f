"""Which files a module depends on. Every record of code in the project comes from this graph."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import grimp

from pipeline.errors import PageqaError
from pipeline.layout import LIBRARY, STAGES
from pipeline.registry import Recipe
from pipeline.tracking.digests import code_digest, source_files

# These only declare params, and recipes hold the values. Were the files dependencies too, a new
# param for one system would retrain them all.
TRACKED_BY_VALUE = {f"{LIBRARY}.{step}.params" for step in ("models", "training", "search")}


class ImportGraph:
    """Of the project in the working folder. Imports inside functions and relative ones count."""

    def __init__(self) -> None:
        self._own_files: dict[str, list[Path]] = {}
        try:
            self._graph = grimp.build_graph(
                LIBRARY,
                STAGES,
                include_external_packages=True,
                exclude_type_checking_imports=True,
                cache_dir=None,
            )
        except grimp.exceptions.SourceSyntaxError as error:
            raise PageqaError(str(error)) from error

    def files(self, modules: Iterable[str]) -> list[Path]:
        """The modules' own files, those of all that they import, and their data files."""
        found: set[Path] = set()
        for module in self._reachable(modules):
            if module not in self._own_files:
                self._own_files[module] = _own_files(module)
            found.update(self._own_files[module])
        return sorted(found)

    def code_of(self, function: Callable[..., object]) -> dict[str, str]:
        return self._digests([function.__module__])

    def with_code(self, recipe: Recipe) -> Recipe:
        modules = [f"{LIBRARY}.{module}" for module in recipe.modules]
        return replace(recipe, code=self._digests(modules))

    def _digests(self, modules: Iterable[str]) -> dict[str, str]:
        return {path.as_posix(): code_digest(path) for path in self.files(modules)}

    def _reachable(self, modules: Iterable[str]) -> set[str]:
        reached: set[str] = set()
        waiting = list(modules)
        while waiting:
            module = waiting.pop()
            if module in reached or module in TRACKED_BY_VALUE:
                continue
            if module not in self._graph.modules:
                raise PageqaError(
                    f"{_file_of(module)} is missing, or its folder has no __init__.py"
                )
            reached.add(module)
            waiting += self._own_imports(module)
            if "." in module:  # Python imports a module's package first.
                waiting.append(module.rpartition(".")[0])
        return reached

    def _own_imports(self, module: str) -> Iterator[str]:
        for name in self._graph.find_modules_directly_imported_by(module):
            if name.partition(".")[0] in (LIBRARY, STAGES):
                yield name
            elif _file_of(name).is_file():
                raise PageqaError(
                    f"{_file_of(module)} imports {name}, which is outside {LIBRARY}/. Move it "
                    "there, so that DVC sees it change and exports carry it."
                )


def _file_of(module: str) -> Path:
    path = Path(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _own_files(module: str) -> list[Path]:
    """A package's `__init__.py` counts only if it holds more than a docstring."""
    path = _file_of(module)
    if path.name == "__init__.py" and not _has_code(path):
        return []
    return [path, *_data_files(path)]


def _has_code(path: Path) -> bool:
    module = ast.parse(path.read_bytes())
    statements = module.body
    return bool(statements[1:] if ast.get_docstring(module) else statements)


def _data_files(module_file: Path) -> Iterator[Path]:
    """Files and folders beside a module that are not code, and that it names in a string."""
    neighbours = [
        path
        for path in module_file.parent.glob("[!._]*")
        if path.suffix != ".py" and not (path / "__init__.py").exists()
    ]
    if not neighbours:
        return
    nodes = ast.walk(ast.parse(module_file.read_bytes()))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant))
    texts = {text for text in strings if isinstance(text, str)}
    named = {part for text in texts for part in text.split("/")}
    for path in neighbours:
        has_own_stem = path.stem == module_file.stem and path.suffix in texts  # `with_suffix`
        if path.name in named or has_own_stem:
            yield from source_files(path) if path.is_dir() else [path]
