"""From "my console" to the consoles that it may mean. See docs/personal.md."""

import re
from itertools import islice

from pipeline.answering.models import Models
from pipeline.answering.things.kinds import Kind, kind_in
from pipeline.answering.things.meaning import Belongings, Meaning, Reference, Thing
from pipeline.answering.things.mentions import Mentions
from pipeline.answering.things.names import distinct, is_model_of
from pipeline.answering.things.owning import is_sort_of, things_of
from pipeline.facts import Fact, Source
from pipeline.text.words import words_of

MOST_THINGS, MOST_REFERENCES = 3, 3
# Nothing in a history says which "my new phone" is, or "my son's phone".
_UNKNOWN = r"(?P<unknown>(?:\w+['’]s|new|newer|next|other|old|older|second|spare) )?"
_MINE = re.compile(rf"\b(?:(?:my|our) {_UNKNOWN}(?=(\w[\w-]*)(?: (\w[\w-]*))?)|mine\b)", re.I)
# Nor may a history outweigh "i have a switch", which has no capital to show its name.
_STATES_OWN = re.compile(r"\b(?:i|we)(?:['’]ve)? (?:just )?(?:have|own|got|bought) an? ", re.I)


def refers_to_own(question: str) -> bool:
    return bool(_MINE.search(question))


def meaning_of(question: str, facts: list[Fact], has: Belongings, models: Models) -> Meaning | None:
    """None unless the answer depends on which thing the asker has."""
    facts = [each for each in facts if each.source != Source.TITLE]  # Its capitals mark no names.
    for found in islice(_MINE.finditer(question), MOST_REFERENCES):
        word = kind_in(found[2], found[3], models.encoder) if found[2] else ""
        if word is not None:
            reference = Reference(question, *found.span(), word)
            known = Belongings([], {}) if found["unknown"] or _STATES_OWN.search(question) else has
            if meaning := _meaning(reference, facts, known, models):
                return meaning
    return None


def _meaning(
    reference: Reference, facts: list[Fact], has: Belongings, models: Models
) -> Meaning | None:
    kind = Kind(reference.kind, models.encoder)
    # Without the user's words, so that those cannot decide whether there is a verdict.
    plain = Mentions(facts, reference, kind, models)
    names = [each for each in plain.names(reference.question) if not kind.is_worded_as(each)]
    named = [each for each in names if each == kind.word or plain.is_of_kind(each)]
    is_family = named == [kind.word]  # A history may say which Xbox "my Xbox" is, and no more.
    if (named and not is_family) or (names and _STATES_OWN.search(reference.question)):
        has, named, is_family = Belongings([Fact(reference.question)], {}), names, False
    own_texts = [*(post.text for post in has.posts), *has.titles.values()]
    mentions = plain
    if own_texts:
        sorts = _sorts(kind, has, facts, models)
        mentions = Mentions(facts, reference, kind, models, own_texts, sorts)
    if not mentions.commonest:
        return None
    owned, hinted = things_of(has, kind, mentions, models, certain=[] if is_family else named)
    owned = distinct([each for each in owned if not is_family or is_model_of(each, kind.word)])
    if owned:
        # What is said of a Wii may not hold for a Wii U, so it is shown, but as that.
        unnamed = [name for name in owned if not mentions.spellings(name)]
        others = [each for each in mentions.commonest if any(is_model_of(n, each) for n in unnamed)]
        hinted = []
    else:
        others = [] if named else plain.depended_on()
        hinted = distinct(list(filter(mentions.is_of_kind, hinted))) if others else []
    chosen = [*owned, *distinct([*hinted, *others])]
    things = [Thing(name, mentions.question_on(name), name in owned) for name in chosen]
    is_settled, shown = len(chosen) == len(owned) <= MOST_THINGS, things[:MOST_THINGS]
    taken_as = [*owned, *hinted][:MOST_THINGS]
    return Meaning(kind.word, shown, taken_as, is_settled, mentions.names) if shown else None


def _sorts(kind: Kind, has: Belongings, facts: list[Fact], models: Models) -> list[str]:
    """The ordinary words for a sort of the kind that both the user and the facts use."""
    own, theirs = (
        {word.removesuffix("s") for each in texts for word in words_of(each.in_full)}
        for texts in (has.posts, facts)
    )
    shared = sorted(own & theirs - {kind.word.lower()}) if kind.is_known else []
    return [word for word in kind.near(shared) if is_sort_of(word, kind.word, models)]
