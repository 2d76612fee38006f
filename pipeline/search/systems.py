"""Every search system by name. stages/search/dvc.yaml lists the same names."""

from typing import NamedTuple

LATENT = ("train", "model.dimension")
ATTENTION = ("model.heads", "model.history")
DREM = (*LATENT, "model.purchase_weight")
HGN = (*DREM, *ATTENTION, "model.zero_in_domains", "model.gate_query")
NO_CATEGORY = "_no_category"  # Ends the name of a model that is denied that relation.


class System(NamedTuple):
    label: str
    reads: tuple[str, ...]  # Sections and keys of the `search` params.
    needs_text: bool = False
    baseline: bool = True  # The others earn a † by beating the best of these.


SYSTEMS = {
    "ql": System("QL", ("lexical.mu",), needs_text=True),
    "bm25": System("BM25", ("lexical.k", "lexical.b"), needs_text=True),
    "lambdamart": System("LambdaMART", ("lexical", "lambdamart", "train.seed"), needs_text=True),
    "lse": System("LSE", (*LATENT, "model.window"), needs_text=True),
    "hem": System("HEM", (*LATENT, "model.query_weight")),
    "zam": System("ZAM", (*LATENT, *ATTENTION, "model.query_weight")),
    "drem": System("DREM", DREM, baseline=False),
    "drem_hgn": System("DREM-HGN", HGN, baseline=False),
    "drem_no_category": System("DREM w/o categories", DREM, baseline=False),
    "drem_hgn_no_category": System("DREM-HGN w/o categories", HGN, baseline=False),
}
CONTROLS = {"popularity": "Control: popularity", "overlap": "Control: category-word overlap"}
LABELS = {name: system.label for name, system in SYSTEMS.items()} | CONTROLS
