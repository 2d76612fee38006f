"""Bringing a store into line with a shop's cleaned tables."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from functools import cache

import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.corpus.sources import Kind
from pipeline.errors import PageqaError
from pipeline.io.arrow import row_groups, rows_of
from pipeline.store.catalogue import forget_unused, listed_as, surely_listed_as
from pipeline.store.faq_update import FaqUpdate
from pipeline.store.given import products_meant
from pipeline.store.ids import stored_user
from pipeline.store.ingested import Ingested
from pipeline.store.last_read import Outcome
from pipeline.store.post_update import PostUpdate
from pipeline.store.product_update import ProductUpdate
from pipeline.store.removal import Removed
from pipeline.store.synonyms_update import update_synonyms
from pipeline.store.withdrawal import Scope
from pipeline.store.writing import TO_ERASE, read_setting, save_setting

ENDINGS = "ends_in_mid_line"  # The setting that says so of the last export of each kind.
APPS = "apps"  # The one that names the layouts of each kind, since the last --full.


def update(
    store: sqlite3.Connection, tables: Sequence[Ingested], scope: Scope | None, has_products: bool
) -> list[Outcome]:
    """The counts are of rows that were `added`, `replaced`, `withdrawn` and so on."""
    removed, endings, outcomes = Removed(store), read_setting(store, ENDINGS) or {}, []
    apps = read_setting(store, APPS) or {}
    kinds = Counter(table.kind for table in tables)
    for table in tables:
        if scope is Scope.FULL and (kinds[table.kind] > 1 or not table.counts["rows"]):
            raise PageqaError(f"--full: {table.file} is empty, or is one of several categories")
        is_unusual = table.ends_in_mid_line and endings.get(table.kind) is False
        table.may_be_cut = is_unusual and scope is not Scope.PARTIAL
        earlier = [] if scope is Scope.FULL else apps.get(table.kind, [])
        apps[table.kind] = sorted({*earlier, *([table.layout.name] if table.layout else [])})
        table.has_rivals = len(apps[table.kind]) > 1
        own_scope = Scope.PARTIAL if kinds[table.kind] > 1 else scope
        if table.kind is Kind.ORDERS:
            counts = _add_orders(store, table, removed)
        elif table.kind is Kind.META:
            counts = ProductUpdate(store, table, removed).run(own_scope)
        elif table.kind is Kind.SYNONYMS:
            counts = update_synonyms(store, table, own_scope)
        elif table.kind is Kind.FAQ:
            _require_joined(store, table, removed, has_products)
            counts = FaqUpdate(store, table, removed).run(own_scope)
        else:
            _require_joined(store, table, removed, has_products)
            counts = PostUpdate(store, table, removed, own_scope).run()
        if table.is_export:
            endings[table.kind] = table.ends_in_mid_line
        outcomes.append(
            Outcome(table.file, Counter(table.counts["dropped"]) + counts, table.withdrawn)
        )
    if removed.finish(store):
        save_setting(store, TO_ERASE, True)
    forget_unused(store)
    save_setting(store, ENDINGS, endings)
    save_setting(store, APPS, apps)
    return outcomes


def _require_joined(
    store: sqlite3.Connection, table: Ingested, removed: Removed, has_products: bool
) -> None:
    """Ids that match nothing would make a second product beside each listed one."""
    listed = store.execute("SELECT asin FROM products WHERE state > '' LIMIT 1").fetchone()
    if not listed or not table.is_table:
        return
    rows = pq.read_table(table.table, columns=["asin"], filters=pc.field("left_out").is_null())
    meant = products_meant(store, table)
    names = [meant[name] for name in rows["asin"].unique().to_pylist() if name]
    if table.kind is Kind.FAQ:  # It adds no product, so it may name one that only posts have.
        known = "SELECT 1 FROM products WHERE asin = ?"
        if any(store.execute(known, [name]).fetchone() for name in names):
            return
    if not names or any(listed_as(store, [name]) or removed.has_product(name) for name in names):
        return
    query = "SELECT 1 FROM posts WHERE source = ? LIMIT 1"
    # An update may well come before its new products do.
    if has_products or (len(names) > 1 and not store.execute(query, [table.source]).fetchone()):
        raise PageqaError(
            f"{table.file} names none of the listed products. It has ids such as "
            f"{names[0]!r:.60}, and the products have {listed[0]!r:.60}. Map the same kind of id "
            "to `asin` in both, or give the products a `sku` column of those ids."
        )


def _add_orders(store: sqlite3.Connection, table: Ingested, removed: Removed) -> Counter[str]:
    """One for a product that the store lacks is kept, and counts once the product is there."""

    @cache
    def product_of(name: str) -> tuple[str, bool]:
        asin = surely_listed_as(store, name) or name
        return asin, not store.execute("SELECT 1 FROM products WHERE asin = ?", [asin]).fetchone()

    counts = Counter[str]()
    for rows in row_groups(table.table):
        for user, name in rows_of(rows, "user_id", "asin"):
            if not name:
                continue
            asin, is_unlisted = product_of(name)
            if not user:
                counts["no_user"] += 1
            elif removed.has_user(user) or removed.has_product(asin):
                counts["removed"] += 1
            else:
                query = "INSERT OR IGNORE INTO orders VALUES (?, ?)"
                is_new = store.execute(query, [stored_user(user), asin]).rowcount
                counts["added" if is_new else "unchanged"] += 1
                counts["unlisted"] += is_unlisted
    return counts
