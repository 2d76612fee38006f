"""Searches with `hybrid`, and returns ranked products with their reasons."""

import numpy as np

from pipeline.errors import PageqaError
from pipeline.search.asking import not_personalised, require_searchable
from pipeline.search.benchmark.ragged import NONE
from pipeline.search.explanations.statements import listed, quoted
from pipeline.search.hybrid.explainer import personal_statements
from pipeline.search.hybrid.ranker import Hybrid
from pipeline.search.hybrid.reasons import OWNED, personal_reason, text_reasons
from pipeline.search.results import Product, Results
from pipeline.search.runs import best_items
from pipeline.search.text.matching import Match
from pipeline.search.text.terms import Field, words_of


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

    # Whoever types a product's name wants to find it, even if they have it.
    in_title = match.signals[Field.TITLE]
    hidden = owned[(in_title[owned] == 0) | (in_title[owned] < in_title.max(initial=0))]
    found = match.found.copy()
    found[hidden] = False
    count = min(top, int(np.count_nonzero(found)))
    best = best_items(scores, hidden, count).tolist() if count else []

    products = []
    statements = personal_statements(hybrid, request, signals, best)
    for rank, (item, personal) in enumerate(zip(best, statements, strict=True), 1):
        reasons = list(text_reasons(match, item))
        if item in owned:
            reasons.append(OWNED)
        else:
            reasons += [personal_reason(hybrid, statement, item) for statement in personal]
        asin, title, brand, _ = shop.products[item]
        products.append(Product(rank, asin, title, brand, round(float(scores[item]), 4), reasons))
    notes = _notes(match, has_results=bool(best))
    if user is not None and user_id == NONE:
        notes.append(not_personalised(user))
    return Results(query, user, user_id != NONE, notes, products)


def _notes(match: Match, has_results: bool) -> list[str]:
    if not match.found.any():
        return ["No product has any of these words."]
    notes = [
        f"Also searched for {listed(list(map(quoted, guesses)))}, in place of {quoted(word)}."
        for word, guesses in match.guesses.items()
    ]
    if match.unknown:
        notes.append(f"Ignored, as no product has it: {', '.join(match.unknown)}.")
    if not has_results:
        notes.append("This user has already bought every product that matches.")
    return notes
