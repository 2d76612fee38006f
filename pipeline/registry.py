"""What every registry shares. An entry names its class in text, so listing it imports nothing.

`configure` writes each entry's recipe, and the stages build from those. A stage thus depends on no
other entry's code or params, and reruns only when its own recipe changes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from pipeline.errors import PageqaError
from pipeline.io.files import read_json
from pipeline.params import PARAMS, parse_section


@dataclass(frozen=True)
class Recipe:
    """All that one reader, retriever, system or metric is made from, as plain data."""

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


@dataclass(frozen=True)
class Entry:
    target: str  # `module.Class`, in the registry's folder.
    _: KW_ONLY
    # Shared params, as `section` or `section.key`. With none, it gets the section of its own name.
    reads: tuple[str, ...] = ()

    def recipe(self, name: str, folder: str, params: Mapping[str, Any]) -> Recipe:
        chosen = pick_params(params, self.reads or [name])
        return Recipe(name, f"{folder}.{self.target}", chosen, has_own_section=not self.reads)


@dataclass(frozen=True)
class SystemEntry(Entry):
    """A row of the tables, in either pipeline."""

    label: str
    _: KW_ONLY
    baseline: bool = True  # The others earn a † by beating the best of these.
    runs_unfitted: bool = False  # It can answer with no `fit`, and so outside a project too.
    trained_if: str = ""  # A `section.key` without which it learns nothing, so no seed matters.
    fit_reads: tuple[str, ...] = ()  # Those of `reads` that fitting uses, if it is not all.
    # The `retrieve` params that it answers best with, where no training has fixed them.
    retrieve: Mapping[str, Any] = field(default_factory=dict)

    def is_trained(self, params: Mapping[str, Any]) -> bool:
        section, _, key = self.trained_if.partition(".")
        return bool(params[section][key]) if key else not self.runs_unfitted

    def fitting_recipe(self, name: str, folder: str, params: Mapping[str, Any]) -> Recipe:
        """What the weights depend on. It may be narrower than what answering does."""
        return replace(self, reads=self.fit_reads or self.reads).recipe(name, folder, params)


AnyEntry = TypeVar("AnyEntry", bound=Entry)


class Registry(dict[str, AnyEntry]):
    def __init__(self, kind: str, folder: str, entries: Mapping[str, AnyEntry]) -> None:
        """`folder` is the package that holds the classes, from the library's root."""
        super().__init__(entries)
        self.kind, self.folder = kind, folder

    def require(self, names: Iterable[str], place: str) -> None:
        """`place` is the param or file that gave the names."""
        for name in names:
            if name not in self:
                choices = ", ".join(self)
                raise PageqaError(f"{place}: unknown {self.kind} {name}. Choose from {choices}.")

    def recipe(self, name: str, params: Mapping[str, Any]) -> Recipe:
        return self[name].recipe(name, self.folder, params)

    def recipes(self, params: Mapping[str, Any]) -> list[Recipe]:
        return [self.recipe(name, params) for name in self]


def pick_params(params: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """Those of the `section`s and `section.key`s that `params` has, still nested."""
    picked: dict[str, Any] = {}
    for dotted in keys:
        section, _, key = dotted.partition(".")
        if section not in params:
            continue
        if not key or not isinstance(params[section], Mapping):
            picked[section] = params[section]
        elif key in params[section]:
            picked[section] = picked.get(section, {}) | {key: params[section][key]}
    return picked
