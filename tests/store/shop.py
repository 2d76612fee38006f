"""A small shop's tables."""

import csv

from pipeline.store.reading import Store

PRODUCTS = [
    ("asin", "title", "description", "url"),
    ("LAMP", "Étoile desk lamp", "<p>The lamp takes an E27 bulb.</p>", "https://shop.test/lamp"),
    ("KETTLE", "Steel kettle", "", ""),
]
REVIEWS = [
    ("asin", "text", "user_id", "date", "id", "rating", "url"),
    (
        "LAMP",
        "Nice box. The cable is long.",
        "ann",
        "2024-06-05",
        "r1",
        "4",
        "https://shop.test/r1",
    ),
    ("LAMP", "The shade is not washable.", "bob", "", "r2", "", ""),
    ("KETTLE", "The kettle whistles like my parrot Zanzibar.", "ann", "", "r3", "2", ""),
]
ANSWERS = [
    ("asin", "question", "answer", "user_id", "asker_id", "id"),
    ("LAMP", "Is it dimmable?", "Yes, it is dimmable.", "cat", "dan", "a1"),
]


def write_tables(folder, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return folder


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def whole_shop(folder):
    return write_tables(folder, products=PRODUCTS, reviews=REVIEWS, answers=ANSWERS)


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def texts(folder, product="LAMP"):
    store = Store(folder)
    return sorted(post.text for post in store.product_posts(store.product(product).parent))
