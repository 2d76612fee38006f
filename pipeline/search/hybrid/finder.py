"""Searches with `hybrid`, and returns ranked products with their reasons."""

from collections.abc import Iterator

import numpy as np

from pipeline.errors import PageqaError
from pipeline.search.benchmark.ragged import NONE, Ids
from pipeline.search.explanations.statements import listed, product_name, quoted
from pipeline.search.hybrid.explainer import Influence
from pipeline.search.hybrid.meaning import LEAST_LIKENESS
from pipeline.search.hybrid.ranker import MEANING, Hybrid, Request, best_found
from pipeline.search.hybrid.shop import Shop
from pipeline.search.results import (
    ALL_BOUGHT,
    Entity,
    Product,
    Reason,
    Results,
    not_personalised,
    require_searchable,
)
from pipeline.search.runs import Scores
from pipeline.search.text.matching import Match
from pipeline.search.text.terms import PROSE, Field, typed_words
from pipeline.text.stop_words import STOP_WORDS

NAMED = 3  # A query whose words more products have names none of them,
WHOLE_TITLE = 0.8  # unless it is this share of a title.
REPEAT_PENALTY = 12  # For a variant, after the first.
VARIANTS_PASSED = 200  # At most, to reach another product.
PLACES = {
    Field.TITLE: "Its title matches {names}.",
    Field.BRAND: "Its brand matches {names}.",
    Field.CATEGORY: "Its category matches {names}.",
    Field.DESCRIPTION: "Its description mentions {names}.",
    Field.REVIEW: "Its reviews mention {names}.",
    Field.QUESTION: "Questions about it mention {names}.",
}
LINKS = {
    "same_buyers": "You bought {names}, whose other buyers also bought this.",
    "same_circle": "You bought {names}, and the same kind of shopper buys this.",
    "linked": "You bought {names}, which the shop lists as related to this.",
    "same_links": "You bought {names}, which the shop relates to the same products as this.",
    "same_brand": "You bought {names}, of the same brand.",
    "same_category": "You bought {names}, in a category of the same name.",
    "drem_hgn": "You bought {names}, which DREM-HGN links to this.",
}
BY_ID = Reason("This is its id.", "in_id", None, [])
BY_MEANING = Reason("It is close in meaning to what was asked.", "in_meaning", None, [])
OWNED = Reason("You have bought this before.", "owned", None, [])


def find(hybrid: Hybrid, query: str, user: str | None, top: int) -> Results:
    """Only products that match the query. So there may be fewer than `top`, or none."""
    require_searchable(query, user, top)
    if not typed_words(query):
        raise PageqaError(f"{query!r:.60} has no word to search by")
    shop = hybrid.shop
    user_id = shop.user_id(user)
    request = hybrid.request(query, user_id)
    match, signals, owned = request.match, hybrid.signals(request), request.purchases
    for_anyone, hidden = hybrid.combined(request, request.common), _not_named(match, owned)
    scores = hybrid.added(
        for_anyone, {name: signals[name] for name in signals if name not in request.common}
    )
    scores[owned] = for_anyone[owned]  # Or a purchase would be lifted by its likeness to itself.

    best = _varied(hybrid, request, scores, hidden, top)
    # A number is more often part of a name than an id.
    by_id = None if best and query.strip().isdecimal() else shop.place_of(query)
    if by_id is not None:
        best = list(dict.fromkeys([by_id, *best]))[:top]
        scores[by_id] = scores.max(initial=0)

    products = []
    influence = Influence(hybrid, request, signals, for_anyone, best)
    words = match.words_in(np.array(best, int))
    for column, item in enumerate(best):
        asin, title, brand, _ = shop.listed(item)
        reasons = [BY_ID] if item == by_id else list(text_reasons(match, words[column], title))
        if MEANING in signals and signals[MEANING][item] >= LEAST_LIKENESS:
            reasons.append(BY_MEANING)
        reasons += [OWNED] if item in owned else personal_reasons(shop, influence, column)
        score = round(float(scores[item]), 4)
        products.append(Product(column + 1, asin, title, brand, score, reasons))
    notes = _notes(request, has_results=bool(best)) if by_id is None else []
    if user is not None and user_id == NONE:
        notes.append(not_personalised(user))
    return Results(query, user, user_id != NONE, notes, products)


def _varied(hybrid: Hybrid, request: Request, scores: Scores, hidden: Ids, top: int) -> list[int]:
    """The best. The score falls for each but the first of a name, unless that name was typed."""
    best = best_found(scores, request.found, hidden, top + VARIANTS_PASSED)
    is_repeat = request.match.signals["title_share"][best] < WHOLE_TITLE
    is_repeat[np.unique(hybrid.names.family[best], return_index=True)[1]] = False
    scores[best[is_repeat]] -= REPEAT_PENALTY
    return best[np.argsort(-scores[best], kind="stable")][:top].tolist()


def _not_named(match: Match, owned: Ids) -> Ids:
    """Those that the query does not single out. Whoever types a name wants it, even again."""
    if not len(owned):
        return owned
    coverage = match.signals["anywhere"]
    has_most_words = coverage == coverage.max(initial=0)
    is_named = has_most_words[owned]
    if has_most_words.sum() > NAMED:
        is_named &= match.signals["title_share"][owned] >= WHOLE_TITLE
    return owned[~is_named]


def _notes(request: Request, has_results: bool) -> list[str]:
    match = request.match
    if not request.found.any():
        return [f"No product matches {listed(list(map(quoted, match.unknown))) or 'this'}."]
    notes = [
        f"Also searched for {listed(list(map(quoted, guesses)))}, in place of {quoted(word)}."
        for word, guesses in match.guesses.items()
    ]
    if match.unknown:
        notes.append(f"Ignored, as no product has it: {', '.join(match.unknown)}.")
    return notes if has_results else [*notes, ALL_BOUGHT]


def text_reasons(
    match: Match, matched: dict[Field, list[str]], title: str | None
) -> Iterator[Reason]:
    """Prose is named only for the words that no earlier field has."""
    seen: set[str] = set()
    only_stop_words = STOP_WORDS.issuperset(term.word for term in match.terms)
    if not title:  # Its name is the start of its description.
        matched[Field.DESCRIPTION][:0] = matched.pop(Field.TITLE, [])
    for field, sentence in PLACES.items():
        words = [
            word for word in dict.fromkeys(matched[field]) if field not in PROSE or word not in seen
        ]
        if STOP_WORDS.issuperset(words) and not only_stop_words:
            continue
        seen.update(words)
        if words:
            entities = [Entity(word, user_has=False, item_has=True) for word in words]
            text = sentence.format(names=listed(list(map(quoted, words))))
            yield Reason(text, f"in_{field}", None, entities)


def personal_reasons(shop: Shop, influence: Influence, column: int) -> Iterator[Reason]:
    for relation, cited, *_ in influence.statements(column):
        entities = []
        for purchase in cited:
            asin, title, brand, _ = shop.listed(purchase)
            is_linked = influence.is_linked(relation, purchase, column)
            entities.append(Entity(product_name(asin, title, brand), True, is_linked))
        names = listed([quoted(entity.name) for entity in entities])
        yield Reason(LINKS[relation].format(names=names), relation, None, entities)
