"""Synthetic products and shoppers, and the text that they give rise to.

An answer joins a fact found in the product's reviews to its author's belonging, favourite aspect
and turns of phrase, all found in their history. Wording is drawn at random, so no model can be
exactly right. Most of a user's reviews are of their favourite maker's products.

A hobbyist answers once, and speaks of a hobby that no retrieved snippet of their history names.
Only a topic model of the whole history can tell which.
"""

from dataclasses import dataclass
from random import Random

from pipeline.corpus.demo import phrases


@dataclass(frozen=True)
class Product:
    asin: str
    name: str
    kind: str
    values: list[str]  # One for each of phrases.ATTRIBUTES.
    style: str
    maker: str

    def fact(self, attribute: int, rng: Random) -> str:
        return rng.choice(phrases.ATTRIBUTES[attribute].statements).format(self.values[attribute])

    def question(self, attribute: int, rng: Random) -> str:
        subject = f"{rng.choice(['the', 'this'])} {self.kind}"
        asked = rng.choice(phrases.ATTRIBUTES[attribute].questions).format(subject)
        return rng.choice(phrases.GREETINGS).format(asked)

    def verdict(self, attribute: int, question: str) -> str:
        """How an answer to that question opens. It is empty for one that wants no yes or no."""
        for ending, values in phrases.YES_FOR.items():
            if ending in question:
                is_so = values is None or self.values[attribute] in values
                return "Yes. " if is_so else "No. "
        return ""


@dataclass(frozen=True)
class Shopper:
    user_id: str
    belonging: str
    aspect: str
    opener: str
    closer: str
    maker: str

    def write(self, fact: str, rng: Random) -> str:
        """A review or an answer that starts from `fact`."""
        if rng.random() < 0.8:
            if not fact.startswith("I "):
                fact = fact[0].lower() + fact[1:]
            fact = f"{self.opener} {fact}"
        nouns, adjectives = phrases.ASPECTS[self.aspect]
        words = rng.sample(nouns, 2) + rng.sample(adjectives, 2)
        chances = [
            (0.8, rng.choice(phrases.USES).format(self.belonging)),
            (0.85, rng.choice(phrases.OPINIONS).format(*words)),
            (0.15, rng.choice(phrases.ASIDES)),
            (0.7, self.closer),
        ]
        extras = [text for chance, text in chances if rng.random() < chance]
        return " ".join([fact, *extras])


def make_product(number: int, rng: Random) -> Product:
    values = [rng.choice(attribute.values) for attribute in phrases.ATTRIBUTES]
    name, kind = _brand(rng), rng.choice(phrases.PRODUCT_KINDS)
    style, maker = rng.choice(phrases.STYLES), rng.choice(phrases.MAKERS)
    return Product(f"B{number:09d}", name, kind, values, style, maker)


def make_shopper(number: int, rng: Random) -> Shopper:
    return Shopper(
        user_id=f"A{number:012d}",
        belonging=f"{_brand(rng)} {rng.choice(phrases.BELONGING_KINDS)}",
        aspect=rng.choice(list(phrases.ASPECTS)),
        opener=rng.choice(phrases.OPENERS),
        closer=rng.choice(phrases.CLOSERS),
        maker=phrases.MAKERS[number % len(phrases.MAKERS)],
    )


def on_hobby(hobby: str, rng: Random) -> str:
    first, second, *others = phrases.HOBBIES[hobby]
    return f"Great for {first} and {second}, with a {rng.choice(others[:2])}."


def _brand(rng: Random) -> str:
    """Most are too rare for the vocabulary, so a model has to copy them."""
    return "".join(rng.choices(phrases.SYLLABLES, k=3)).capitalize()
