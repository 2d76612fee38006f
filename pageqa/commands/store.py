"""`pageqa index` and `pageqa remove`."""

import gc
import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.options import StoreFolder
from pipeline.errors import PageqaError
from pipeline.layout import EXPORT_CONFIG

Names = list[str] | None
SHOWN_IDS = 10
FIRST = ("added", "replaced", "unchanged", "withdrawn", "no_user")
OUTCOMES = {
    "removed": "left out as removed earlier",
    "not_public": "not public",
    "uncurated": "not yet curated (if your shop shows those, set tables.statuses.not-yet=true)",
    "no_product": "about no product",
    "unseen": "of withdrawn products",
    "no_text": "without text",
    "no_answer": "without an answer",
    "no_user": "without a user",
    "unlisted": "of products that the store lacks",
}


def index(
    store: StoreFolder,
    source: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Tables or Amazon's files; or a base URL, or generated."),
    ] = None,
    category: Annotated[str | None, typer.Option(help="Read only this one.")] = None,
    params: Annotated[
        Path | None, typer.Option(metavar="FILE", help="YAML params, such as a column mapping.")
    ] = None,
    assignments: Annotated[
        Names, typer.Option("--set", "-S", metavar="KEY=VALUE", help="One param. Repeatable.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An export to answer with.")
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", help="Answer with the published models again.")
    ] = False,
    full: Annotated[
        bool, typer.Option("--full", help="These tables are all: withdraw what they lack.")
    ] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="These tables are an update: keep what they lack.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    removals_from: Annotated[
        Path | None, typer.Option(metavar="STORE", help="Keep out what was removed from that one.")
    ] = None,
) -> None:
    """Make a shop's store of products and posts, or update it. It remembers its params."""
    from pipeline.runtime.parallel import GC_OBJECTS
    from pipeline.store.indexing import index_store
    from pipeline.store.reading import Store, is_store
    from pipeline.store.withdrawal import Scope

    store = store.expanduser()
    if not source and not is_store(store):
        raise PageqaError(f"{store} is not a store yet, so give --source")
    if model and detach:
        raise PageqaError("give --model or --detach, not both")
    if full and partial:
        raise PageqaError("give --full or --partial, not both")
    if model:
        _require_export(model)
    scope = Scope.FULL if full else Scope.PARTIAL if partial else None
    gc.set_threshold(GC_OBJECTS)
    outcomes = index_store(
        store,
        source,
        category,
        params,
        assignments or [],
        export=model,
        detach=detach,
        scope=scope,
        is_dry_run=dry_run,
        removals_from=removals_from and removals_from.expanduser(),
    )
    for file, counts, ids in outcomes:
        print(f"{file.name}: {_in_words(counts)}")
        if ids:
            more = ", and more" if len(ids) > SHOWN_IDS else ""
            print(f"  Withdrawn: {', '.join(ids[:SHOWN_IDS])}{more}")
    if dry_run:
        print("This was a dry run, so nothing was changed.")
        return
    held = ", ".join(f"{name}: {count:,}" for name, count in Store(store).counts().items())
    print(f"The store now holds {held}. Next: pageqa serve --model {shlex.quote(str(store))}")


def remove(
    store: StoreFolder,
    post: Annotated[Names, typer.Option(metavar="ID", help="A review or an answer.")] = None,
    product: Annotated[Names, typer.Option(metavar="ASIN", help="With all its posts.")] = None,
    user: Annotated[Names, typer.Option(metavar="ID", help="Their posts and orders.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later updates add it again.")] = False,
) -> None:
    """Erase posts, products or users from a store, and keep them out of later updates."""
    from pipeline.answering import question_log
    from pipeline.store import removal
    from pipeline.store.indexing import drop_overviews, remove_from_store

    given = {removal.Target.POST: post, removal.Target.PRODUCT: product, removal.Target.USER: user}
    given = {target: names for target, names in given.items() if names}
    # --post with --product could be meant as that product's post.
    if len(given) != 1:
        raise PageqaError("give one of --post, --product and --user, as often as you like")
    ((target, names),) = given.items()
    names = list(dict.fromkeys(name.strip() for name in names or []))
    if not all(map(str.isprintable, names)):
        raise PageqaError(f"--{target} is not an id")
    store = store.expanduser()
    gone = remove_from_store(store, target, names, undo)
    if undo:
        print("The next `pageqa index` may add that again.")
        return
    drop_overviews(store)
    question_log.forget_removed(store)
    posts, orders = sum(each.posts for each in gone), sum(each.orders for each in gone)
    with_orders = f" and {_counted(orders, 'order')}" if orders else ""
    print(f"Removed {_counted(posts, 'post')}{with_orders}, for good.")


def _require_export(folder: Path) -> None:
    from pipeline.answering.export import read_export

    if not (folder / EXPORT_CONFIG).is_file():
        raise PageqaError(f"--model: {folder} is not an export. `pageqa export` writes one.")
    read_export(folder)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else f'{noun}s'}"


def _in_words(counts: Counter[str]) -> str:
    counts = Counter({name: counts[name] for name in FIRST}) | counts
    parts = [f"{count:,} {OUTCOMES.get(outcome, outcome)}" for outcome, count in counts.items()]
    return ", ".join(parts) or "nothing"
