"""Each stage's code dependencies in the dvc.yaml files, written from the import graph."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipeline.errors import PageqaError
from pipeline.files import staged
from pipeline.import_graph import LIBRARY, STAGES, ImportGraph
from pipeline.layout import MAIN_PIPELINE, SEARCH_PIPELINE

_STAGE_COMMAND = re.compile(rf"python -m ({STAGES}\.[\w.]+)")


def require_complete(graph: ImportGraph, pipeline: str) -> None:
    """Refuse to run a pipeline in which an edit to some file would go unnoticed."""
    for name, stage, wanted in _stages(graph, YAML(typ="safe").load(Path(pipeline))):
        missing = [path for path in wanted if path not in stage.get("deps", [])]
        if missing:
            raise PageqaError(
                f"{pipeline}: the stage {name} does not list {missing[0]}. Run `pageqa deps`."
            )


def update_dependencies(write: bool) -> list[str]:
    """Return the stages whose lists were out of date. Their inputs and comments stay."""
    graph, outdated = ImportGraph(), []
    for path in filter(Path.is_file, map(Path, [MAIN_PIPELINE, SEARCH_PIPELINE])):
        document, changed = _yaml().load(path), []
        for name, stage, wanted in _stages(graph, document):
            deps = stage.setdefault("deps", [])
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


def _stages(graph: ImportGraph, document: Any) -> Iterator[tuple[str, Any, list[str]]]:
    """The name, definition and code of each stage that runs a module of stages/."""
    for name, stage in document["stages"].items():
        command = _STAGE_COMMAND.match(str(stage.get("cmd")))
        if not command:
            continue
        code = graph.files([command[1]])
        if name == "configure":  # A registry may name any module of the library.
            code = [Path(LIBRARY), *(path for path in code if not path.is_relative_to(LIBRARY))]
        yield name, stage, [path.as_posix() for path in code]


def _is_code(dep: str) -> bool:
    return dep.partition("/")[0] in (LIBRARY, STAGES)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.preserve_quotes, yaml.width = True, 1000
    return yaml
