"""The wording of `hybrid`'s reasons."""

from collections.abc import Iterator

from pipeline.search.explanations.statements import listed, product_name, quoted
from pipeline.search.hybrid.explainer import Influence
from pipeline.search.hybrid.shop import Shop
from pipeline.search.results import Entity, Reason
from pipeline.search.text.matching import Match
from pipeline.search.text.terms import PROSE, Field
from pipeline.text.stop_words import STOP_WORDS

PLACES = {
    Field.TITLE: "Its title matches {names}.",
    Field.BRAND: "Its brand matches {names}.",
    Field.CATEGORY: "Its category matches {names}.",
    Field.DESCRIPTION: "Its description mentions {names}.",
    Field.REVIEW: "Its reviews mention {names}.",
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
OWNED = Reason("You have bought this before.", "owned", None, [])


def text_reasons(match: Match, product: int) -> Iterator[Reason]:
    """Prose is named only for the words that no earlier field has."""
    seen: set[str] = set()
    only_stop_words = STOP_WORDS.issuperset(term.word for term in match.terms)
    for field, sentence in PLACES.items():
        words = match.words_in(field, product)
        if field in PROSE:
            words = [word for word in words if word not in seen]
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
            asin, title, brand, _ = shop.products[purchase]
            is_linked = influence.is_linked(relation, purchase, column)
            entities.append(Entity(product_name(asin, title, brand), True, is_linked))
        names = listed([quoted(entity.name) for entity in entities])
        yield Reason(LINKS[relation].format(names=names), relation, None, entities)
