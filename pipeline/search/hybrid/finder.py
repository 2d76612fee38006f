"""Searches with `hybrid`, and returns ranked products with their reasons."""

import numpy as np

from pipeline.errors import PageqaError
from pipeline.search.asking import not_personalised, require_searchable
from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.explanations.statements import listed, quoted
from pipeline.search.hybrid.explainer import personal_statements
from pipeline.search.hybrid.ranker import Hybrid, Request
from pipeline.search.hybrid.reasons import BY_ID, OWNED, personal_reason, text_reasons
from pipeline.search.results import ALL_BOUGHT, Product, Results
from pipeline.search.runs import best_items
from pipeline.search.text.matching import Mask, Match
from pipeline.search.text.terms import words_of

NAMED = 3  # A query that suits more products than this equally well names none of them.


def find(hybrid: Hybrid, query: str, user: str | None, top: int) -> Results:
    """Only products that have a word of the query. So there may be fewer than `top`, or none."""
    require_searchable(query, user, top)
    if not words_of(query):
        raise PageqaError(f"{query!r:.60} has no word to search by")
    shop = hybrid.shop
    user_id = shop.users.get((user or "").strip(), NONE)
    request = hybrid.request(query, user_id)
    match, signals, owned = request.match, hybrid.signals(request), shop.owned[user_id]
    scores = hybrid.combined(request, signals)

    hidden = owned[~_are_named(hybrid, request, owned)]
    count = min(top, int(match.found.sum() - match.found[hidden].sum()))
    best = best_items(scores, hidden, count).tolist() if count else []
    # A number is more often part of a name than an id.
    by_id = None if best and query.strip().isdecimal() else shop.place_of(query)
    if by_id is not None:
        best = list(dict.fromkeys([by_id, *best]))[:top]

    products = []
    statements = personal_statements(hybrid, request, signals, best)
    for rank, (item, personal) in enumerate(zip(best, statements, strict=True), 1):
        reasons = [BY_ID] if item == by_id else list(text_reasons(match, item))
        if item in owned:
            reasons.append(OWNED)
        else:
            reasons += [personal_reason(hybrid, statement, item) for statement in personal]
        asin, title, brand, _ = shop.products[item]
        products.append(Product(rank, asin, title, brand, round(float(scores[item]), 4), reasons))
    notes = _notes(match, has_results=bool(best)) if by_id is None else []
    if user is not None and user_id == NONE:
        notes.append(not_personalised(user))
    return Results(query, user, user_id != NONE, notes, products)


def _are_named(hybrid: Hybrid, request: Request, products: Ids) -> Mask:
    """Whether the query singles each out. Whoever types a name wants it, even if they have it."""
    if not len(products):
        return np.zeros(0, bool)
    signals = request.match.signals
    by_text, place = hybrid.combined(request, dict(signals)), len(request.match.found) - NAMED - 1
    runner_up = np.partition(by_text, place)[place] if place >= 0 else -np.inf
    has_most = signals["anywhere"][products] == signals["anywhere"].max()
    return has_most & (by_text[products] > runner_up)


def _notes(match: Match, has_results: bool) -> list[str]:
    if not match.found.any():
        return [f"No product matches {listed(list(map(quoted, match.unknown))) or 'this'}."]
    notes = [
        f"Also searched for {listed(list(map(quoted, guesses)))}, in place of {quoted(word)}."
        for word, guesses in match.guesses.items()
    ]
    if match.unknown:
        notes.append(f"Ignored, as no product has it: {', '.join(match.unknown)}.")
    return notes if has_results else [*notes, ALL_BOUGHT]
