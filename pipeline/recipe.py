"""All that one reader, retriever, system or metric is made from, as plain data.

`configure` writes recipes, and the stages build from them. A stage thus depends on no registry and
on no other entry's code or params, and reruns only when its own recipe changes.
"""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError
from pipeline.files import read_json
from pipeline.params import PARAMS, parse_section


@dataclass(frozen=True)
class Recipe:
    name: str
    target: str  # Its class or function, from the library's root: `retrieval.bm25.Bm25`.
    params: dict[str, Any] = field(default_factory=dict)  # Sections of params.yaml, or parts.
    has_own_section: bool = False  # Its `Params` class is the section of its name, not a group.
    options: dict[str, Any] = field(default_factory=dict)  # Fixed by its line in the registry.
    also_loads: list[str] = field(default_factory=list)  # Modules that the options name.
    code: dict[str, str] = field(default_factory=dict)  # A digest of each file that it imports.

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        return cls(**read_json(path))

    @property
    def modules(self) -> list[str]:
        return [self.target.rpartition(".")[0], *self.also_loads]

    def load(self) -> Any:
        module_name, _, name = self.target.rpartition(".")
        module = import_module(f"{__package__}.{module_name}")
        if not hasattr(module, name):
            raise PageqaError(f"{self.name}: {module.__file__} defines no {name}")
        return getattr(module, name)

    def parsed_params(self, source: Path = PARAMS) -> Any:
        """As an instance of the class's `Params`. `source` is the file to name in an error."""
        declared = self.load().Params
        if self.has_own_section:
            return parse_section(declared, self.params.get(self.name, {}), source, self.name)
        return parse_section(declared, self.params, source)

    def build(self, *arguments: Any, source: Path = PARAMS) -> Any:
        return self.load()(self.parsed_params(source), *arguments, **self.options)
