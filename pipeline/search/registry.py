"""Every search system by name. stages/search/dvc.yaml lists the same names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pipeline.registry import Recipe, Registry, SystemEntry

# Sections and keys of the `search` params.
LATENT = ("train", "model.dimension")
ATTENTION = ("model.heads", "model.history")
DREM = (*LATENT, "model.purchase_weight")
HGN = (*DREM, *ATTENTION, "model.zero_in_domains", "model.gate_query")


@dataclass(frozen=True, kw_only=True)
class SearchEntry(SystemEntry):
    """Its target is a latent model's class, or a function that fits another kind of ranker."""

    needs_text: bool = False
    with_categories: bool = True  # If not, the model is denied that relation.

    @property
    def is_latent(self) -> bool:
        return self.target.startswith("latent.")

    @property
    def is_hybrid(self) -> bool:
        return self.target.startswith("hybrid.")

    @property
    def is_seeded(self) -> bool:
        return bool({"train", "train.seed"} & set(self.reads))

    def recipe(self, name: str, folder: str, params: Mapping[str, Any]) -> Recipe:
        return replace(
            super().recipe(name, folder, params),
            options={"needs_text": self.needs_text, "with_categories": self.with_categories},
            also_loads=[f"{folder}.latent.training"] if self.is_latent else [],
        )


_on_text = partial(SearchEntry, needs_text=True)
_drem = partial(SearchEntry, "latent.drem.Drem", reads=DREM, baseline=False)
_drem_hgn = partial(SearchEntry, "latent.drem.DremHgn", reads=HGN, baseline=False)

SYSTEMS = Registry(
    "system",
    "search",
    {
        "ql": _on_text("rankers.lexical.fit_ql", "QL", reads=("lexical.mu",)),
        "bm25": _on_text("rankers.lexical.fit_bm25", "BM25", reads=("lexical.k", "lexical.b")),
        "lambdamart": _on_text(
            "rankers.lambdamart.fit_lambdamart",
            "LambdaMART",
            reads=("lexical", "lambdamart", "train.seed"),
        ),
        "lse": _on_text("latent.baselines.Lse", "LSE", reads=(*LATENT, "model.window")),
        "hem": SearchEntry("latent.baselines.Hem", "HEM", reads=(*LATENT, "model.query_weight")),
        "zam": SearchEntry(
            "latent.baselines.Zam", "ZAM", reads=(*LATENT, *ATTENTION, "model.query_weight")
        ),
        "drem": _drem("DREM"),
        "drem_hgn": _drem_hgn("DREM-HGN"),
        "drem_no_category": _drem("DREM w/o categories", with_categories=False),
        "drem_hgn_no_category": _drem_hgn("DREM-HGN w/o categories", with_categories=False),
        "hybrid": SearchEntry(
            "hybrid.fitting.fit_hybrid", "Hybrid", reads=("hybrid", "train.seed"), baseline=False
        ),
    },
)
# Those that keep a model, and so can take new queries.
SEARCHING = [name for name, system in SYSTEMS.items() if system.is_latent or system.is_hybrid]
# A hybrid system also ranks as if it knew no user, with the same weights.
NO_USER = {f"{name}_no_user": name for name, system in SYSTEMS.items() if system.is_hybrid}
CONTROLS = {"popularity": "Control: popularity", "overlap": "Control: category-word overlap"}
LABELS = {name: system.label for name, system in SYSTEMS.items()}
LABELS |= {name: f"{LABELS[system]} w/o the user" for name, system in NO_USER.items()} | CONTROLS
