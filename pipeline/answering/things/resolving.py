"""From "my console" to the consoles that it may mean. See docs/personal.md."""

import re
from collections.abc import Callable, Sequence

from pipeline.answering.models import Models
from pipeline.answering.things.kinds import Kind, kind_in
from pipeline.answering.things.meaning import Belongings, Meaning, Reference, Thing
from pipeline.answering.things.mentions import Mentions
from pipeline.answering.things.names import distinct, is_model_of
from pipeline.answering.things.owning import is_sort_of, things_of
from pipeline.facts import Fact, Source
from pipeline.systems.messages import Question
from pipeline.text.words import words_of

MOST_THINGS, MOST_REFERENCES = 3, 3
_MINE = re.compile(r"\b(?:(?:my|our) (?=(\w[\w-]*)(?: (\w[\w-]*))?)|mine\b)", re.IGNORECASE)


def meaning_of(
    question: Question, belongings: Callable[[], Belongings], models: Models
) -> Meaning | None:
    """None unless the answer depends on a thing of the asker's that the question does not name."""
    # A title has capitals throughout, so they mark no names.
    facts = [each for each in question.product_facts if each.source != Source.TITLE]
    for found in list(_MINE.finditer(question.text))[:MOST_REFERENCES]:
        word = kind_in(*found.groups(), encoder=models.encoder) if found[1] else ""
        if word is not None:
            reference = Reference(question.text, *found.span(), word)
            if meaning := _meaning(reference, facts, belongings(), models):
                return meaning
    return None


def _meaning(
    reference: Reference, facts: list[Fact], has: Belongings, models: Models
) -> Meaning | None:
    kind = Kind(reference.kind, models.encoder)
    own_texts = [*(post.text for post in has.posts), *has.titles]
    sorts = _sorts(kind, has.posts, facts, models)
    mentions = Mentions(facts, reference, kind, models, own_texts, sorts)
    if not mentions.commonest:
        return None
    owned, hinted = things_of(has, kind, mentions, models)
    # Without the user's words, so that those cannot decide whether there is a verdict.
    plain = Mentions(facts, reference, kind, models)
    asked = (each for each in plain.names(reference.question) if not kind.is_worded_as(each))
    if named := list(filter(mentions.is_of_kind, asked)):
        # The history may say which Xbox "my Xbox" is, and no more than that.
        owned = [each for each in owned if named == [kind.word] and is_model_of(each, kind.word)]
    offered = [] if owned or named else plain.depended_on()
    if not owned and not offered:
        return None
    chosen = distinct(owned or [*filter(mentions.is_answered, hinted), *offered])[:MOST_THINGS]
    things = [Thing(name, mentions.question_on(name)) for name in chosen]
    return Meaning(kind.word, things, bool(owned), mentions.names)


def _sorts(kind: Kind, posts: Sequence[Fact], facts: list[Fact], models: Models) -> list[str]:
    """The ordinary words for a sort of the kind that both the user and the facts use."""
    own, theirs = (
        {word.removesuffix("s") for each in texts for word in words_of(each.in_full)}
        for texts in (posts, facts)
    )
    shared = sorted(own & theirs - {kind.word.lower()}) if kind.is_known else []
    return [word for word in kind.near(shared) if is_sort_of(word, kind.word, models)]
