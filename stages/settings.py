"""What both `configure` stages do: write a file of settings for each stage to depend on.

A change to params.yaml, a registry or any code then reruns only the stages that it affects.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pipeline.io.files import staged_folder, write_json
from pipeline.registry import Recipe
from pipeline.tracking.dependencies import stage_code
from pipeline.tracking.import_graph import ImportGraph


def write_settings(pipeline: str, folder: Path, settings: Mapping[Path, object]) -> None:
    graph = ImportGraph()
    files = [*settings.items(), *stage_code(graph, pipeline).items()]
    with staged_folder(folder) as draft:
        for path, value in files:
            file = draft / path.relative_to(folder)
            file.parent.mkdir(exist_ok=True)
            write_json(file, _as_json(value, graph))


def _as_json(value: Any, graph: ImportGraph) -> Any:
    """Each recipe gains the digests of its code."""
    if isinstance(value, Recipe):
        value = graph.with_code(value)
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _as_json(item, graph) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item, graph) for item in value]
    return value
