"""The vocabulary, built from training examples alone, and all examples as ids."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
from sklearn.feature_extraction.text import CountVectorizer

from pipeline.config import VectorizeParams
from pipeline.dataset.tokens import is_content_word, pieces_of
from pipeline.dataset.vectors import VECTORS
from pipeline.dataset.vocabulary import EOS, FIRST_WORD, SPECIALS, UNK, Vocabulary
from pipeline.errors import PageqaError
from pipeline.rows import rows_of, table_from_rows

TOKEN_COLUMNS = ("question_tokens", "answer_tokens", "facts_tokens", "history_tokens")


def build_vocabulary(examples: pa.Table, params: VectorizeParams) -> Vocabulary:
    train = examples.filter(pc.equal(examples["split"], "train"))
    questions, answers, facts, history = (train[name].to_pylist() for name in TOKEN_COLUMNS)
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


def vectorize(examples: pa.Table, vocabulary: Vocabulary, params: VectorizeParams) -> pa.Table:
    known = {word: id for id, word in enumerate(vocabulary.words) if id >= FIRST_WORD}
    counter = CountVectorizer(analyzer=str.split, vocabulary=vocabulary.bow_words)
    bags = counter.transform(" ".join(lines) for lines in examples["history_tokens"].to_pylist())
    rows = []
    texts = rows_of(examples, "split", "example_id", *TOKEN_COLUMNS)
    for row, (split, example_id, question, answer, facts, history) in enumerate(texts):
        ids = _ExampleIds(known, len(vocabulary))
        question = ids.of(question.split()[: params.question_tokens])
        facts, history = ([ids.of(line.split()) for line in lines] for lines in (facts, history))
        words = answer.split()
        answer = [known.get(word) or ids.unknown.get(word, UNK) for word in words]
        answer = (
            [*answer, EOS] if len(words) <= params.answer_tokens else answer[: params.answer_tokens]
        )
        bag = slice(*bags.indptr[row : row + 2])
        bow = bags.indices[bag].tolist(), bags.data[bag].tolist()
        rows.append((split, example_id, question, answer, facts, history, *bow, list(ids.unknown)))
    columns = table_from_rows(
        rows, pa.schema(list(VECTORS)[: VECTORS.names.index("helpful")])
    ).columns
    columns += [examples["helpful"], examples["upvotes"].fill_null(0)]
    for name, limit in [("question", params.question_tokens), ("answer", params.answer_tokens)]:
        pairs = rows_of(examples, name, f"{name}_tokens")
        columns.append([_first_tokens(text, tokens, limit) for text, tokens in pairs])
    return pa.Table.from_arrays([*columns, examples["facts"], examples["history"]], schema=VECTORS)


def _first_tokens(text: str, tokens: str, limit: int) -> str:
    return text if tokens.count(" ") < limit else "".join(pieces_of(text)[:limit]).rstrip()


class _ExampleIds:
    """Gives one example's unknown words the ids after the vocabulary's."""

    def __init__(self, known: dict[str, int], size: int) -> None:
        self._known, self._size = known, size
        self.unknown: dict[str, int] = {}

    def of(self, words: list[str]) -> list[int]:
        known, unknown = self._known, self.unknown
        return [
            known.get(word) or unknown.setdefault(word, self._size + len(unknown)) for word in words
        ]


def _count_words(lines: Iterable[str]) -> Counter[str]:
    """A text counts once, however many examples retrieve it."""
    return Counter(chain.from_iterable(map(str.split, set(lines))))


def _ranked(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))
