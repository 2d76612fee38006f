"""`pageqa search` and `pageqa study`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Json
from pageqa.commands.terminal import wrapped
from pageqa.searcher import Searcher
from pipeline.search.results import Product, Reason, Results
from pipeline.store.reading import is_store


def search(
    context: typer.Context,
    query: Annotated[list[str], typer.Argument(show_default=False)],
    user: Annotated[str | None, typer.Option(help="Without one, no ranking is personal.")] = None,
    top: Annotated[int, typer.Option(help="How many products, up to 100.")] = 10,
    as_json: Json = False,
    model: Annotated[Path, typer.Option(metavar="DIR", help="A project or a store.")] = Path(),
    category: Category = None,
    system: Annotated[str | None, typer.Option(help="By default, search.default_system.")] = None,
) -> None:
    """Rank products for a query, and say why."""
    if not is_store(model.expanduser()):
        hand_over(context, model)
    searcher = Searcher(model, category=category, system=system)
    results = searcher.search(" ".join(query), user=user, top=top)
    print(json.dumps(asdict(results)) if as_json else "\n".join(_show(results)))


def _show(results: Results) -> Iterator[str]:
    for note in results.notes:
        yield from wrapped("Note", note)
    # Attention shares hold for the whole ranking, so they are given once.
    first_reasons = results.products[0].reasons if results.products else []
    shared = [reason for reason in first_reasons if reason.share is not None]
    for index, reason in enumerate(shared):
        yield from wrapped("Why" if index == 0 else "", reason.text)
    if results.products and (results.notes or shared):
        yield ""
    for product in results.products:
        yield from wrapped(f"{product.rank}.", _product_line(product))
        if not shared:
            for reason in product.reasons:
                yield from wrapped("", f"- {reason.text}{_support(reason)}")


def _product_line(product: Product) -> str:
    brand = f"({product.brand})" if product.brand else None
    return " ".join(filter(None, [product.asin, product.title, brand]))


def _support(reason: Reason) -> str:
    """For DREM's paths, which need not exist."""
    from pipeline.search.explanations.statements import PATHS

    if reason.relation not in PATHS:
        return ""
    found = sum(entity.user_has and entity.item_has for entity in reason.entities)
    return f" The data shows {found} of {len(reason.entities)}."


def study(
    votes: Annotated[Path, typer.Argument(help="The crowd study's AMT_results.csv.")],
    as_json: Json = False,
) -> None:
    """Recompute the search paper's table of preferences between explanations, with κ."""
    from pipeline.reporting.tables import as_markdown
    from pipeline.search.study.crowd import read_votes
    from pipeline.search.study.preferences import preferences
    from pipeline.search.study.tables import preference_table

    found = {name: preferences([*cases.values()]) for name, cases in read_votes(votes).items()}
    table = preference_table("Preferences between explanations in the crowd study", found)
    print(json.dumps(found) if as_json else as_markdown(table, synthetic=False).rstrip())
