"""The overview on a store of real reviews: `python -m benchmarks.overview STORE`.

It tests whether a user's own history predicts the aspects of their review, and with `--quotes`
prints the quotes for labelling. `make bench` takes its times.
"""

import csv
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import typer
from scipy.stats import wilcoxon

from benchmarks.data import watch
from benchmarks.figures import Figure, latency_figures
from pageqa import Answerer
from pageqa.folders import StoreFolder
from pipeline.answering.models import Models
from pipeline.answering.overview.aspects import Theme, themes_of
from pipeline.answering.overview.opinions import MOST_THEMES
from pipeline.answering.overview.overviews import interest_in
from pipeline.answering.responder import Responder
from pipeline.facts import Fact, Source
from pipeline.store.reading import Store
from pipeline.training.params import RunSettings

FEWEST_REVIEWS, FOLDS, TIMED_REVIEWS = 20, 2, 2000


def popular_products(store: Store) -> Iterator[tuple[str, str, list[Fact]]]:
    for row in store.listing("products", "", 0):
        if row["posts"] < FEWEST_REVIEWS:
            return
        reviews = [
            each for each in store.product_posts(row["asin"]) if each.source == Source.REVIEW
        ]
        if len(reviews) >= FEWEST_REVIEWS:
            yield row["asin"], row["title"], reviews


def order_auc(themes: Sequence[Theme], history: Sequence[Fact], review: Fact) -> float:
    """The chance that an aspect of the review comes before one that it lacks."""
    ordered = sorted(themes, key=lambda theme: -interest_in(theme, history))
    has = [bool(interest_in(theme, [review])) for theme in ordered]
    places = [[at for at, each in enumerate(has) if each == wanted] for wanted in (True, False)]
    pairs = [first < second for first, second in product(*places)]
    return float(np.mean(pairs)) if pairs else np.nan


def held_out_scores(store: Store, models: Models) -> Iterator[tuple[float, float, float]]:
    """With the author's history, another's and none. The aspects are found without the review."""
    random = Random(0)
    for asin, title, reviews in popular_products(store):
        others = (
            [post for post in store.user_posts(each.user_id or "") if post.asin != asin]
            for each in reviews
        )
        # A review that is copied under another edition would give itself away.
        known = [
            (review, history)
            for review, posts in zip(reviews, others, strict=True)
            if (history := [post for post in posts if post.text[:60] != review.text[:60]])
        ]
        random.shuffle(known)
        for held in (known[fold::FOLDS] for fold in range(FOLDS)):
            if len(held) < 2:
                continue
            authors = {review.user_id for review, _ in held}
            rest = [each for each in reviews if each.user_id not in authors]
            themes = [each for each in themes_of(rest, title, models)[:MOST_THEMES] if each.terms]
            for (review, own), (_, other) in zip(held, [*held[1:], held[0]], strict=True):
                own_auc, other_auc, plain = (order_auc(themes, h, review) for h in (own, other, []))
                yield own_auc, other_auc, plain


def timings(scratch: Path, games: Path) -> list[Figure]:
    """Of one product with 2,000 real reviews, while another thread asks about others."""
    scratch.mkdir()
    watch(["pageqa", "index", "store", "--source", str(games.resolve())], scratch)
    store = Store(scratch / "store")
    reviews = (each for _, _, own in popular_products(store) for each in own)
    (scratch / "tables").mkdir()
    with (scratch / "tables/reviews.csv").open("w", newline="", encoding="utf-8") as file:
        rows = (("POPULAR", each.rating, each.text) for each in islice(reviews, TIMED_REVIEWS))
        csv.writer(file).writerows([("asin", "rating", "text"), *rows])
    for name in ("alone", "store"):
        watch(["pageqa", "index", name, "--source", "tables", "--partial"], scratch)
    questions = store.listing("questions", "", 0)
    unasked = iter(Random(0).sample(questions, len(questions)))
    alone, busy = Answerer(scratch / "alone"), Answerer(scratch / "store")

    def timed_answer() -> float:
        asked, start = next(unasked), time.perf_counter()
        busy.answer(asked["question"], asin=asked["asin"])
        return time.perf_counter() - start

    def timed_overview(answerer: Answerer) -> float:
        start = time.perf_counter()
        answerer.overview("POPULAR")
        return time.perf_counter() - start

    alone.answer("Is it fun?", facts=["It is fun.", "It is dull."])  # The models load.
    first, *later = (timed_overview(alone) for _ in range(50))
    restarted = timed_overview(Answerer(scratch / "alone"))
    idle, during = [timed_answer() for _ in range(20)], [0.0]
    with ThreadPoolExecutor(1) as thread:
        making = thread.submit(timed_overview, busy)
        while not making.done():
            during.append(timed_answer())
    return [
        Figure("The first overview of 2,000 reviews", first, "s"),
        Figure("The same, while answering without pause", making.result(), "s"),
        *latency_figures("A stored overview", later),
        Figure("The same, after a restart", 1000 * restarted, "ms"),
        *latency_figures("An answer", idle),
        *latency_figures("An answer while an overview is made", during),
    ]


def main(
    folder: Path,
    quotes: Annotated[
        list[str] | None, typer.Option(help="Print this product's quotes. Repeatable.")
    ] = None,
) -> None:
    if quotes:
        answerer = Answerer(folder)
        for asin in quotes:
            for aspect in answerer.overview(asin).aspects:
                for each in aspect.citations:
                    print(asin, aspect.name, each.side, each.text, sep="\t")
        return
    opened = StoreFolder(folder)
    models = Responder(opened.answering(None, None), opened.store, RunSettings()).models
    scores = np.array(list(held_out_scores(Store(folder), models)))
    own, other, plain = scores[~np.isnan(scores[:, 0])].T
    print(f"{len(own)} reviews. AUC with their author's history: {own.mean():.3f}")
    for name, control in {"another reviewer's": other, "no": plain}.items():
        p = wilcoxon(own, control).pvalue
        print(f"With {name} history: {control.mean():.3f} (p = {p:.2g})")


if __name__ == "__main__":
    typer.run(main)
