"""Questions to offer a shopper, each of which is known to have an answer."""

from collections.abc import Callable, Hashable
from itertools import islice

from pipeline.answering.messages import Answer
from pipeline.store.reading import Product, Store

MOST_OFFERED, MOST_OWN = 4, 3
MOST_TRIED, CANDIDATES = 6, 60  # Each try takes as long as an answer.
SHORTEST, LONGEST = 12, 70  # Characters.
REMEMBERED = 10_000


class Suggestions:
    def __init__(self) -> None:
        self._answered: dict[Hashable, list[str]] = {}

    def of(
        self, store: Store, product: Product, own: list[str], answer: Callable[[str], Answer]
    ) -> list[str]:
        """The shop's `own` first, and then what shoppers have asked most."""
        key = product, store.product_revision(product.parent), tuple(store.faq(product.parent))
        answered = self._answered.get(key)
        if answered is None:
            asked = filter(_reads_well, store.product_questions(product.parent, CANDIDATES))
            tried = (each for each in islice(asked, MOST_TRIED) if _is_settled(answer(each)))
            answered = list(islice(tried, MOST_OFFERED))
            if len(self._answered) >= REMEMBERED:
                self._answered.clear()
            self._answered[key] = answered
        return list(dict.fromkeys([*own[:MOST_OWN], *answered, *own]))[:MOST_OFFERED]


def _reads_well(question: str) -> bool:
    is_one_question = question.endswith("?") and not set(".?!") & set(question[:-1])
    return is_one_question and SHORTEST <= len(question) <= LONGEST and question[0].isupper()


def _is_settled(answer: Answer) -> bool:
    return answer.supported and not answer.abstained
