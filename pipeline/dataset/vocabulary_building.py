"""The vocabulary, built from training examples alone."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.dataset.params.vectorize import VectorizeParams
from pipeline.dataset.vocabulary import SPECIALS, Vocabulary
from pipeline.errors import PageqaError
from pipeline.text.stop_words import is_content_word

TOKEN_COLUMNS = ("question_tokens", "answer_tokens", "facts_tokens", "history_tokens")


def build_vocabulary(examples: pa.Table, params: VectorizeParams) -> Vocabulary:
    train = examples.filter(pc.equal(examples["split"], "train"))
    questions, answers, facts, history = (train[name].to_pylist() for name in TOKEN_COLUMNS)
    history += train["topic_tokens"].to_pylist()
    counts = _count_words(chain(questions, answers, *facts, *history))
    frequent = (word for word in _ranked(counts) if counts[word] >= params.min_count)
    words = list(frequent)[: params.vocabulary_size]

    content = set(filter(is_content_word, words))
    if not content:
        raise PageqaError("no content word is frequent enough: lower vectorize.min_count")
    in_history = [word for word in _ranked(_count_words(chain(*history))) if word in content]
    # Without any history the topic model has nothing to learn, but it still needs words.
    bow = (in_history or [word for word in words if word in content])[: params.bow_size]
    return Vocabulary(list(dict.fromkeys([*SPECIALS, *bow, *words])), len(bow))


def _count_words(lines: Iterable[str]) -> Counter[str]:
    """A text counts once, however many examples retrieve it."""
    return Counter(chain.from_iterable(map(str.split, set(lines))))


def _ranked(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))
