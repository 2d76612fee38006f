"""`pageqa gaps`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Json, StoreFolder
from pageqa.commands.terminal import printable
from pipeline.errors import PageqaError

if TYPE_CHECKING:
    from pipeline.answering.gaps import Gap
    from pipeline.answering.question_log import Entry
    from pipeline.store.reading import Store

MOST_LISTED, SHOWN_WORDINGS, LONGEST_TITLE = 20, 3, 70


def gaps(
    context: typer.Context,
    store: StoreFolder,
    sheet: Annotated[
        Path, typer.Option(metavar="FILE", help="To write, with rows that are ready for `faq`.")
    ] = Path("gaps.csv"),
    days: Annotated[
        int | None, typer.Option(min=1, max=36_500, help="Read only the last so many.")
    ] = None,
    asin: Annotated[str | None, typer.Option(help="Read only this product's questions.")] = None,
    as_json: Json = False,
) -> None:
    """Group the questions that shoppers asked in vain, and show where reviews contradict you."""
    hand_over(context, store)

    from pageqa.folders import StoreFolder
    from pipeline.answering.faq import Faq
    from pipeline.answering.gaps import COLUMNS, TO_FILL, Gaps
    from pipeline.answering.paraphrases import Paraphrases
    from pipeline.answering.responder import Responder
    from pipeline.answering.worksheets import is_unfilled, require_csv, write_worksheet
    from pipeline.io.files import staged
    from pipeline.training.params import RunSettings

    folder, sheet = StoreFolder(store.expanduser()), sheet.expanduser()
    entries = _entries(folder.store(), days, asin)
    require_csv(sheet)
    if sheet.exists() and not is_unfilled(sheet, COLUMNS, TO_FILL):
        raise PageqaError(
            f"{sheet} may hold your answers. Copy them to your faq table and delete it, or name "
            "another file with --sheet."
        )
    responder = Responder(folder.answering(None, None), folder.store, RunSettings())
    loaders = (lambda: responder.models.encoder), (lambda: responder.models.reader)
    finder = Gaps(folder.store(), Faq(folder.store(), *loaders), Paraphrases(*loaders))
    unanswered = finder.unanswered(entries)
    disputed = finder.disputed(entries, lambda query: responder.answer_batch([query])[0])
    # Two rows with one question could be given two answers.
    listed = {each.name for gap in unanswered for each in gap.wordings}
    others = [gap for gap in disputed if gap.wordings[0].name not in listed]
    with staged(sheet) as draft:
        write_worksheet(draft, COLUMNS, (gap.row for gap in [*unanswered, *others]))

    if as_json:
        for gap in [*unanswered, *disputed]:
            print(json.dumps(_as_object(gap)))
        return
    lines = [_summary(entries), *_section("Unanswered or unhelpful", unanswered)]
    lines += _section("Where customers contradict you", disputed)
    print("\n".join(map(printable, lines)))
    if unanswered or disputed:
        print(f"\nFill in `answer` or `decline` in {sheet}, and add those rows to your faq table.")
    else:
        print("There are no gaps.")


def _entries(store: "Store", days: int | None, asin: str | None) -> list["Entry"]:
    from pipeline.answering.question_log import logged_entries, parent_of

    if (entries := logged_entries(store.folder)) is None:
        raise PageqaError(
            f"{store.folder} has no log of questions. `pageqa serve --log-questions` keeps one."
        )
    if days:
        before = (datetime.now(UTC) - timedelta(days)).date().isoformat()
        entries = [each for each in entries if each.day > before]
    if asin:
        parent, names = store.product(asin.strip()).parent, {each.product for each in entries}
        family = {name for name in names if parent_of(store, name) == parent}
        entries = [each for each in entries if each.product in family]
    return entries


def _summary(entries: Sequence["Entry"]) -> str:
    from pipeline.answering.question_log import DECLINED

    declined = sum(each.outcome == DECLINED for each in entries)
    unhelpful = sum(each.unhelpful for each in entries)
    when = f" from {entries[0].day} to {entries[-1].day}" if entries else ""
    return f"Questions{when}: {len(entries):,}. Declined: {declined:,}. Unhelpful: {unhelpful:,}."


def _section(heading: str, gaps: Sequence["Gap"]) -> Iterator[str]:
    """The most asked, gathered under their products."""
    if gaps:
        yield from ["", f"{heading}: {len(gaps):,}"]
    by_product: dict[str, list[Gap]] = {}
    for gap in gaps[:MOST_LISTED]:
        by_product.setdefault(gap.wordings[0].parent, []).append(gap)
    for parent, own in by_product.items():
        yield from ["", f"{parent}  {own[0].title:.{LONGEST_TITLE}}".rstrip()]
        for gap in own:
            yield f"{len(gap.entries):6,}  {gap.wordings[0].question}"
            yield from (f"{'':10}{line}" for line in _details(gap))
    if gaps[MOST_LISTED:]:
        yield from ["", "The sheet has the others."]


def _details(gap: "Gap") -> Iterator[str]:
    row = gap.row
    if gap.other_wordings:
        yield f"Also as: {' • '.join(gap.other_wordings[:SHOWN_WORDINGS])}"
    if gap.dispute:
        shop, customer, tally = gap.dispute
        yield f"Your {'reply' if shop.source == 'shop' else shop.source}: {shop.text}"
        said = " ".join(filter(None, [customer.question, customer.text]))
        yield f"{customer.source.capitalize()} {customer.id}: {said}"
        if tally:
            yield f"Customers who say yes: {tally['yes']}. Who say no: {tally['no']}."
        return
    if row["unhelpful"]:
        yield f"Marked unhelpful: {row['unhelpful']}. {row['shoppers were told']}".rstrip()
    if gap.other_products:
        yield f"Other products that it was asked of: {gap.other_products:,}"


def _as_object(gap: "Gap") -> dict[str, Any]:
    row = {name.replace(" ", "_"): cell for name, cell in gap.row.items()}
    del row["answer"], row["decline"]
    row |= {"asin": gap.asin, "also_asked_as": gap.other_wordings, "dispute": None}
    if gap.dispute:
        shop, customer, tally = gap.dispute
        row["dispute"] = {"shop": asdict(shop), "customer": asdict(customer), "tally": tally}
    return row
