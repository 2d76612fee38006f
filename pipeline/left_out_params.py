"""How params that an earlier release stored are read: keys that they lack, and retired ones.

The keys in `LEFT_OUT` began as switches that were off, and files from then keep their meaning.
Every loader of params.yaml (format 1) and of exports (formats 1 and 2) fills them in, as does
`pageqa upgrade`.
"""

from collections.abc import Mapping
from typing import Any

LEFT_OUT: dict[str, dict[str, Any]] = {
    "demo": {"verdicts": False, "hobbyists": 0},
    "retrieve": {"stemmer": None, "topic_snippets": 0},
    "model": {
        "tie_embeddings": False,
        "topic_background": False,
        "topic_vectors": "shared",
        "topic_warmup": 0.0,
        "topics_first": False,
        "normalise_topics": False,
        "persona_prior": False,
        "persona_keys": "scaled",
        "smooth_gate": True,
    },
    "train": {"min_improvement": 0.0},
    "search": {
        "systems": [
            *("ql", "bm25", "lambdamart", "lse", "hem", "zam", "drem", "drem_hgn"),
            *("drem_no_category", "drem_hgn_no_category"),
        ],
        "default_system": "drem_hgn",
        "benchmark": {"valid_queries": 0, "names_as_text": False},
    },
}
# These set up the models that the reader replaced, whose threshold was on another scale.
RETIRED = (
    "ranker",
    "reader",
    "checker",
    "shortlist",
    "start_from",
    "max_examples",
    "verdict_threshold",
)
RETIRED_THRESHOLD = 0.5


def without_retired(params: Mapping[str, Any]) -> dict[str, Any]:
    """A threshold that was left at the earlier default becomes the reader's own."""
    old = params.get("grounded")
    if not isinstance(old, Mapping) or old.keys().isdisjoint(RETIRED):
        return dict(params)
    kept = {key: value for key, value in old.items() if key not in RETIRED}
    if kept.get("threshold") == RETIRED_THRESHOLD:
        kept["threshold"] = None
    return {**params, "grounded": kept}


def with_left_out(section: str, values: Any) -> Any:
    return _filled(values, LEFT_OUT.get(section, {}))


def _filled(values: Any, old: Any) -> Any:
    """What should be a mapping and is not stays as it is, for the section's class to refuse."""
    if not (isinstance(values, Mapping) and isinstance(old, Mapping)):
        return values
    return {**values} | {key: _filled(values.get(key, old[key]), old[key]) for key in old}
