"""How an edit to code reaches the stages that import it.

`configure` depends on all code, and writes the digests of each stage's own to a file, on which the
stage depends. DVC rewrites dvc.lock after every stage, so it must not list every module.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipeline.errors import PageqaError
from pipeline.io.files import staged
from pipeline.layout import (
    LIBRARY,
    MAIN_PIPELINE,
    READER_PIPELINE,
    READER_SETTINGS,
    SEARCH_PIPELINE,
    SEARCH_SETTINGS,
    SETTINGS,
    STAGES,
    TYPED_PIPELINE,
    TYPED_SETTINGS,
)
from pipeline.tracking.digests import code_digest
from pipeline.tracking.import_graph import ImportGraph

CODE_FOLDERS = {
    MAIN_PIPELINE: SETTINGS / "code",
    SEARCH_PIPELINE: SEARCH_SETTINGS / "code",
    READER_PIPELINE: READER_SETTINGS / "code",
    TYPED_PIPELINE: TYPED_SETTINGS / "code",
}
CONFIGURE = "configure"
_STAGE_COMMAND = re.compile(rf"python -m ({STAGES}\.[\w.]+)")


def stage_code(graph: ImportGraph, pipeline: str) -> dict[Path, dict[str, str]]:
    """Each stage's file of digests. It refuses a pipeline in which an edit would go unnoticed."""
    stages = YAML(typ="safe").load(Path(pipeline))["stages"]
    for name, wanted in _code_deps(graph, pipeline, stages):
        if missing := [path for path in wanted if path not in stages[name].get("deps", [])]:
            raise PageqaError(
                f"{pipeline}: the stage {name} does not list {missing[0]}. Run `pageqa deps`."
            )
    return {
        _code_file(pipeline, module): {
            path.as_posix(): code_digest(path) for path in graph.files([module])
        }
        for name, module in _modules(stages).items()
        if name != CONFIGURE
    }


def update_dependencies(write: bool) -> list[str]:
    """Return the stages whose lists were out of date. Their inputs and comments stay."""
    graph, outdated = ImportGraph(), []
    for path in filter(Path.is_file, map(Path, CODE_FOLDERS)):
        document, changed = _yaml().load(path), []
        for name, wanted in _code_deps(graph, path.as_posix(), document["stages"]):
            deps = document["stages"][name].setdefault("deps", [])
            if list(filter(_is_code, deps)) != wanted:
                changed.append(f"{path}:{name}")
                for dep in list(filter(_is_code, deps)):
                    deps.remove(dep)
                deps.extend(wanted)
        if changed and write:
            with staged(path) as draft:
                _yaml().dump(document, draft)
        outdated += changed
    return outdated


def _modules(stages: dict[str, Any]) -> dict[str, str]:
    """By stage, for those that run a module of stages/."""
    commands = {name: _STAGE_COMMAND.match(str(stage.get("cmd"))) for name, stage in stages.items()}
    return {name: command[1] for name, command in commands.items() if command}


def _code_deps(
    graph: ImportGraph, pipeline: str, stages: dict[str, Any]
) -> Iterator[tuple[str, list[str]]]:
    modules = _modules(stages)
    for name, module in modules.items():
        if name == CONFIGURE:  # Not stages/ whole, as it holds a dvc.lock.
            own = (path for path in graph.files(modules.values()) if path.is_relative_to(STAGES))
            yield name, [LIBRARY, *(path.as_posix() for path in own)]
        else:
            yield name, [_code_file(pipeline, module).as_posix()]


def _code_file(pipeline: str, module: str) -> Path:
    return CODE_FOLDERS[pipeline] / f"{module.removeprefix(f'{STAGES}.')}.json"


def _is_code(dep: str) -> bool:
    return dep.partition("/")[0] in (LIBRARY, STAGES) or Path(dep).parent in CODE_FOLDERS.values()


def _yaml() -> YAML:
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.preserve_quotes, yaml.width = True, 1000
    return yaml
