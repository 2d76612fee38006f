"""What a key means if stored params leave it out, where that is not its class's default.

These keys began as switches that were off, and files from then keep their meaning. Every loader of
params.yaml (format 1) and of exports (formats 1 and 2) fills them in, as does `pageqa upgrade`.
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


def with_left_out(section: str, values: Any) -> Any:
    return _filled(values, LEFT_OUT.get(section, {}))


def _filled(values: Any, old: Any) -> Any:
    """What should be a mapping and is not stays as it is, for the section's class to refuse."""
    if not (isinstance(values, Mapping) and isinstance(old, Mapping)):
        return values
    return {**values} | {key: _filled(values.get(key, old[key]), old[key]) for key in old}
