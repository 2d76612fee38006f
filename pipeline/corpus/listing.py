"""Where a product stands in the shop: its brand, category paths and related products.

Only search reads these, so a value of the wrong shape is left out, and its line is not malformed.
"""

from typing import Any

import pyarrow as pa

from pipeline.corpus.cleaning import clean_text

# Each relation's name in 2014 and 2023, then in 2018.
RELATED = {"also_bought": "also_buy", "also_viewed": "also_view", "bought_together": ""}
LISTING = {
    "brand": pa.string(),
    "categories": pa.list_(pa.list_(pa.string())),
    **dict.fromkeys(RELATED, pa.list_(pa.string())),
}


def listing_of(record: dict[str, Any]) -> tuple[Any, ...]:
    brand = optional_text(record.get("brand") or record.get("store"))
    levels = _as_list(record.get("categories") or record.get("category"))
    # 2014 lists several paths, and later releases the levels of one.
    paths = [list(filter(None, map(optional_text, _as_list(path)))) for path in [levels, *levels]]
    related = record["related"] if isinstance(record.get("related"), dict) else record
    asins = (_as_list(related.get(name) or related.get(other)) for name, other in RELATED.items())
    return brand, list(filter(None, paths)), *(list(filter(_is_id, each)) for each in asins)


def optional_text(value: Any) -> str | None:
    return (clean_text(value) or None) if isinstance(value, str) else None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_id(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(value)
