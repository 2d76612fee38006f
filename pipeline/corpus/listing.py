"""Where a product stands in the shop: its brand, category paths and related products.

Only search reads these, so a value of the wrong shape is left out, and its line is not malformed.
"""

from typing import Any

import pyarrow as pa

from pipeline.corpus.cleaning import clean_text

# From each relation's name in the 2014 and 2023 releases to its name in 2018.
RELATED = {"also_bought": "also_buy", "also_viewed": "also_view", "bought_together": ""}
LISTING = {
    "brand": pa.string(),
    "categories": pa.list_(pa.list_(pa.string())),
    **dict.fromkeys(RELATED, pa.list_(pa.string())),
}


def listing_of(record: dict[str, Any]) -> tuple[Any, ...]:
    brand = optional_text(record.get("brand") or record.get("store"))
    categories = _as_list(record.get("categories") or record.get("category"))
    # The 2014 release has a list of paths. Later releases have one path, as a flat list.
    paths = []
    for path in [categories, *categories]:
        levels = [level for level in map(optional_text, _as_list(path)) if level]
        if levels:
            paths.append(levels)
    related = record["related"] if isinstance(record.get("related"), dict) else record
    related_asins = []
    for name, name_in_2018 in RELATED.items():
        asins = _as_list(related.get(name) or related.get(name_in_2018))
        related_asins.append(list(filter(_is_id, asins)))
    return brand, paths, *related_asins


def optional_text(value: Any) -> str | None:
    return (clean_text(value) or None) if isinstance(value, str) else None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_id(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(value)
