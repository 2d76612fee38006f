"""How near in meaning a few products are to a query that no name fits.

A vector takes milliseconds, so a product gets none until it is shortlisted.
"""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from pipeline.runtime.locks import LOADING
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.runs import Scores, best_items
from pipeline.search.text.matching import SLIGHT_WORDS, Match
from pipeline.search.text.names import Names
from pipeline.text.hub import CONFIG, has_tokenizer_and_weights
from pipeline.text.pretrained import ENCODER, REVISIONS
from pipeline.text.sentence_encoder import SentenceEncoder

BY_WORDS, BY_LIKE_WORDS = 24, 8  # Products on the shortlist.
LEAST_LIKENESS = 0.35  # For one that has no word of the query.


def encoder_at_hand() -> SentenceEncoder | None:
    """The one that answering has fetched, if it has. A search never waits for a download."""
    if not find_spec("transformers"):
        return None
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(ENCODER, CONFIG, revision=REVISIONS[ENCODER])
    if not isinstance(config, str) or not has_tokenizer_and_weights(Path(config).parent):
        return None
    return _encoder()


@cache
def _encoder() -> SentenceEncoder:
    with LOADING.held():
        return SentenceEncoder(ENCODER, "search")


class Meaning:
    def __init__(self, names: Names, describe: Callable[[int], str]) -> None:
        self._names, self._describe = names, describe

    def __call__(self, query: str, match: Match, scores: Scores) -> Scores | None:
        """For the shortlist, and 0 for the rest. `scores` are those by the words alone."""
        if not len(scores) or not (encoder := encoder_at_hand()):
            return None
        by_words = self._best(np.where(match.found, scores, 0), BY_WORDS)
        alike = self._with_like_words(match, encoder)
        alike[by_words] = 0
        shortlist = np.append(by_words, self._best(alike, BY_LIKE_WORDS))
        vectors = encoder.vectors([query, *map(self._describe, shortlist.tolist())])
        likeness = np.zeros(len(scores), np.float32)
        likeness[shortlist] = (vectors[1:] @ vectors[0]).clip(0)
        return likeness * (match.found | (likeness >= LEAST_LIKENESS))

    def _best(self, scores: Scores, count: int) -> Ids:
        """One of each family."""
        best = best_items(scores, np.zeros(0, int), 4 * count)
        best = best[scores[best] > 0]
        _, firsts = np.unique(self._names.family[best], return_index=True)
        return best[np.sort(firsts)[:count]]

    def _with_like_words(self, match: Match, encoder: SentenceEncoder) -> Scores:
        names = self._names
        total = np.zeros(len(names.family), np.float32)
        for word in {term.word for term in match.terms if not term.is_unwanted} - SLIGHT_WORDS:
            best = np.zeros_like(total)
            for other, weight in encoder.neighbours(word).items():
                for id in names.ids([other]):
                    owners = names.owners[names.spans([[other]]).starts]
                    best[owners] = np.maximum(best[owners], weight * names.rarity[id])
            total += best
        return total
