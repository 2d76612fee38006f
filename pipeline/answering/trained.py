"""A trained system, with the params that answering needs."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.dataset.params.chunk import ChunkParams
from pipeline.layout import EXPORT_CONFIG, EXPORT_RETRIEVER, LIBRARY
from pipeline.params import parse_section
from pipeline.registry import Recipe
from pipeline.retrieval.base import Reranker, Retriever
from pipeline.retrieval.params import MAX_SNIPPETS, RetrieveParams
from pipeline.retrieval.registry import RETRIEVERS, reranker_recipe
from pipeline.store.settings import Settings, merged
from pipeline.systems.base import System
from pipeline.systems.registry import SYSTEMS
from pipeline.training.params import RunSettings

_RUNNING_AS = __name__.removesuffix(".answering.trained")


@dataclass(frozen=True)
class Trained:
    category: str
    system: str
    seed: int
    params: Mapping[str, Any]  # By section, as they were in training.
    folder: Path | None  # What the system's `save` wrote. None if it runs unfitted.
    source: Path  # The file that the params came from, to name in an error.

    @property
    def chunk(self) -> ChunkParams:
        return parse_section(ChunkParams, self.params.get("chunk", {}), self.source, "chunk")

    @property
    def retrieve(self) -> RetrieveParams:
        values = self.params.get("retrieve", {})
        return parse_section(RetrieveParams, values, self.source, "retrieve")

    @property
    def retriever_recipe(self) -> Recipe:
        RETRIEVERS.require([self.retrieve.retriever], str(self.source))
        return RETRIEVERS.recipe(
            self.retrieve.retriever, {**self.params, "retrieve": self.retrieve.model_dump()}
        )

    @property
    def system_recipe(self) -> Recipe:
        SYSTEMS.require([self.system], str(self.source))
        return SYSTEMS.recipe(self.system, self.params)

    def load_retriever(self) -> Retriever:
        retriever = self.retriever_recipe.build(source=self.source)
        if self.source.name == EXPORT_CONFIG and self.source.with_name(EXPORT_RETRIEVER).is_dir():
            retriever.load(self.source.with_name(EXPORT_RETRIEVER))
        return retriever

    def load_reranker(self, run: RunSettings) -> Reranker | None:
        recipe = reranker_recipe({"retrieve": self.retrieve.model_dump()})
        return recipe.build(self.source.parent, run.device, source=self.source) if recipe else None

    def load_system(self, run: RunSettings) -> System:
        system = self.system_recipe.build(run, source=self.source)
        if self.folder:
            with names_as_in_training():
                system.load(self.folder)
        return system


def unfitted(
    system: str, params: dict[str, Any], source: Path, settings: Settings | None = None
) -> Trained:
    return with_own_retrieval(Trained("", system, 0, params, None, source), settings or {})


def with_own_retrieval(trained: Trained, settings: Settings) -> Trained:
    """For a system that was not trained on a set number of facts. A store's `settings` win."""
    own = dict(SYSTEMS[trained.system].retrieve)
    if trained.retrieve.retriever != RetrieveParams.model_fields["retriever"].default:
        own.pop("retriever", None)  # Someone chose this one.
    retrieve = merged(trained.retrieve.model_dump(), own, settings.get("retrieve", {}))
    retrieve["facts"] = max(retrieve["facts"], min(retrieve["candidates"], MAX_SNIPPETS))
    return replace(trained, params={**trained.params, "retrieve": retrieve})


@contextmanager
def names_as_in_training() -> Iterator[None]:
    """A pickle names its classes as `pipeline.…`, but outside the stages this code has other names.

    For a moment only, as the caller may have a `pipeline` module of their own.
    """
    ours = {
        LIBRARY + name.removeprefix(_RUNNING_AS): module
        for name, module in list(sys.modules.items())
        if name == _RUNNING_AS or name.startswith(f"{_RUNNING_AS}.")
    }
    before = {name: sys.modules[name] for name in ours if name in sys.modules}
    sys.modules.update(ours)
    try:
        yield
    finally:
        for name in ours.keys() - before.keys():
            del sys.modules[name]
        sys.modules.update(before)
