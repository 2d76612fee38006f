"""Where a product stands in the shop: its brand, category paths and related products.

Only search reads these, so a value of the wrong shape is left out, and its line is not malformed.
"""

import re
from itertools import takewhile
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
# Amazon's categories are short names in Title Case. These mark a feature bullet.
_SMALL_WORDS = "a|an|and|at|by|de|en|for|from|in|of|on|or|over|the|to|under|up|vs|with|without|x"
_BULLET = re.compile(
    rf"^[A-Z\d].*? (?!(?:{_SMALL_WORDS})\b)[a-z]+\b|^.{{80}}|\d% (?!Juice)|: \d|\d x \d"
    r"|^(?:Imported|Synthetic|Made in .*|(?:Machine|Hand) Wash.*|Dishwasher Safe|BPA.Free)$"
)


def listing_of(record: dict[str, Any]) -> tuple[Any, ...]:
    brand = optional_text(record.get("brand") or record.get("store"))
    categories = _as_list(record.get("categories")) or _before_bullets(record)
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


def _before_bullets(record: dict[str, Any]) -> list[Any]:
    """A 2018 path may run on into the product's features, at times after stray closing tags."""
    features = set(map(optional_text, _as_list(record.get("feature"))))

    def is_level(item: Any) -> bool:
        if not isinstance(item, str) or not item.strip():
            return True  # Left out later.
        name = clean_text(item)
        return "</" not in item and name not in features and not _BULLET.search(name[:100])

    path = _as_list(record.get("category"))
    return [*path[:1], *takewhile(is_level, path[1:])]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_id(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(value)
