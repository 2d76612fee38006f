"""A model together with its benchmark: made, stored, and asked to rank."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from pipeline.errors import PageqaError
from pipeline.io.files import read_json, write_json
from pipeline.layout import SEARCH_PIPELINE
from pipeline.registry import Recipe
from pipeline.search.benchmark.data import LINKS, RELATIONS, Benchmark
from pipeline.search.benchmark.ragged import NONE, Ids, Ragged
from pipeline.search.latent.base import Model, Request
from pipeline.search.params import ModelParams
from pipeline.search.runs import Scores

SPEC, WEIGHTS = "model.json", "weights.safetensors"
CPU = torch.device("cpu")


class Engine:
    def __init__(self, recipe: Recipe, benchmark: Benchmark, device: torch.device = CPU) -> None:
        self.recipe, self.benchmark, self.device = recipe, benchmark, device
        architecture = recipe.load()
        params = ModelParams(**recipe.params["model"]).without_defaults()
        links = []
        if architecture.learns_from_links:
            links = [name for name in LINKS if len(benchmark.links[name].values)]
        self.with_categories: bool = recipe.options["with_categories"]
        if not self.with_categories:
            links = [name for name in links if name != "category"]
        sizes = {kind: benchmark.count(kind) for kind in ("user", *RELATIONS.values())}
        model = architecture(params, sizes, ("item", "word", *links))
        self.model: Model = model.to(device).eval()

    def tensor(self, ids: Ids) -> Tensor:
        return torch.from_numpy(ids).long()

    def request(self, users: Ids, words: Ids, history: dict[str, Ids] | None = None) -> Request:
        if history is None:
            model = self.model
            history = histories(self.benchmark, users, model.domains, model.history_size)
        entities = {domain: self.tensor(ids) for domain, ids in history.items()}
        return Request(self.tensor(users), self.tensor(words), entities)

    @torch.no_grad()
    def scores(self, request: Request) -> Scores:
        return self.model.score(self.model.intent(request)).cpu().numpy()

    def score_topics(self, users: Ids, queries: Ids) -> Scores:
        return self.scores(self.request(users, self.benchmark.query_words(queries)))

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_bytes(save(self.model.state_dict()))
        write_json(
            folder / SPEC, {"recipe": asdict(self.recipe), "benchmark": self.benchmark.digest}
        )

    @classmethod
    def load(cls, folder: Path, benchmark: Benchmark, device: torch.device = CPU) -> "Engine":
        stored = read_json(folder / SPEC)
        recipe = Recipe(**stored["recipe"])
        if stored["benchmark"] != benchmark.digest:
            raise PageqaError(
                f"the benchmark has changed since {recipe.name} was trained. "
                f"Run `dvc repro {SEARCH_PIPELINE}`."
            )
        engine = cls(recipe, benchmark, device)
        engine.model.load_state_dict(load_file(folder / WEIGHTS))
        return engine


def histories(
    benchmark: Benchmark, users: Ids, domains: Sequence[str], size: int, targets: Ids | None = None
) -> dict[str, Ids]:
    """[users, size] for each domain, from the users' training purchases.

    A target is left out, with its links. Otherwise a model would learn to find it in the history.
    """
    bought = benchmark.bought.padded(users, size + 1)
    if targets is not None:
        bought[bought == targets[:, None]] = NONE
    return histories_of(benchmark, bought, domains, size)


def histories_of(
    benchmark: Benchmark, bought: Ids, domains: Sequence[str], size: int
) -> dict[str, Ids]:
    """For each row of items: the entities that most of its first `size` link to."""
    kept = bought != NONE
    kept &= kept.cumsum(1) <= size
    buyers, items = kept.nonzero()[0], bought[kept]
    by_domain = {}
    for domain in domains:
        owners, entities = buyers, items
        if domain != "item":
            purchases, places, entities = benchmark.links[domain].take(items, size)
            owners = buyers[purchases]
            # One number for each (user, entity) pair, so that `unique` can count them.
            pairs = owners * benchmark.count(RELATIONS[domain]) + entities
            _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
            # The most frequent first. Ties go to the entity that its item lists earlier.
            order = first[np.lexsort([places[first], -counts])]
            owners, entities = owners[order], entities[order]
        rows = Ragged.grouped(owners, entities, len(bought))
        by_domain[domain] = rows.padded(np.arange(len(bought)), size)
    return by_domain
