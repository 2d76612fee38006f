"""Tokens as ids and bags of words: the same for training, the test set and new questions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.dataset.params.vectorize import VectorizeParams
from pipeline.dataset.vectors import VECTORS, Example, Texts
from pipeline.dataset.vocabulary import EOS, FIRST_WORD, SPECIALS, UNK, Vocabulary
from pipeline.errors import PageqaError
from pipeline.io.arrow import table_from_rows
from pipeline.text.stop_words import is_content_word

ROWS_AT_ONCE = 10_000
TOKEN_COLUMNS = ("question_tokens", "answer_tokens", "facts_tokens", "history_tokens")


class Vectorizer:
    def __init__(self, vocabulary: Vocabulary, params: VectorizeParams) -> None:
        self._params, self._size = params, len(vocabulary)
        self._ids = {word: id for id, word in enumerate(vocabulary.words) if id >= FIRST_WORD}
        self._bow_places = {word: place for place, word in enumerate(vocabulary.bow_words)}

    def example(self, row: Mapping[str, Any], with_texts: bool) -> Example:
        """`row` is as in examples.parquet. Only a pretrained model needs the texts."""
        known, size = self._ids, self._size
        unknown: dict[str, int] = {}  # This example's own words take the ids past the vocabulary.

        def ids_of(words: list[str]) -> list[int]:
            return [known.get(w) or unknown.setdefault(w, size + len(unknown)) for w in words]

        question = ids_of(row["question_tokens"].split()[: self._params.question_tokens])
        facts = [ids_of(line.split()) for line in row["facts_tokens"][: self._params.facts]]
        history = [ids_of(line.split()) for line in row["history_tokens"]]
        words = row["answer_tokens"].split()
        answer = [known.get(w) or unknown.get(w, UNK) for w in words[: self._params.answer_tokens]]
        if len(answer) == len(words):
            answer.append(EOS)
        lines = [*row["history_tokens"], *row["topic_tokens"]]
        in_history = map(self._bow_places.get, " ".join(lines).split())
        bag = Counter(place for place in in_history if place is not None)
        return Example(
            row["example_id"],
            question,
            answer,
            facts,
            history,
            bow_words=sorted(bag),
            bow_counts=[bag[place] for place in sorted(bag)],
            unknown=list(unknown),
            helpful=row.get("helpful", True),
            upvotes=row.get("upvotes") or 0,
            texts=self._texts(row) if with_texts else None,
        )

    def _texts(self, row: Mapping[str, Any]) -> Texts:
        params = self._params
        question = _first_tokens(row["question"], row["question_tokens"], params.question_tokens)
        answer = _first_tokens(row["answer"], row["answer_tokens"], params.answer_tokens)
        return Texts(question, answer, row["facts"][: params.facts], row["history"])


def vectorize(examples: pa.Table, vocabulary: Vocabulary, params: VectorizeParams) -> pa.Table:
    vectorizer = Vectorizer(vocabulary, params)
    rows = [
        vectorizer.example(row, with_texts=True).as_row(row["split"])
        for batch in examples.to_batches(ROWS_AT_ONCE)
        for row in batch.to_pylist()
    ]
    return table_from_rows(rows, VECTORS)


def _first_tokens(text: str, tokens: str, limit: int) -> str:
    if tokens.count(" ") < limit:
        return text
    from pipeline.text.tokens import pieces_of  # Here, so that generating needs no spaCy.

    return "".join(pieces_of(text)[:limit]).rstrip()


def build_vocabulary(examples: pa.Table, params: VectorizeParams) -> Vocabulary:
    """From the training examples alone."""
    train = examples.filter(pc.equal(examples["split"], "train"))
    questions, answers, facts, history = (train[name].to_pylist() for name in TOKEN_COLUMNS)
    history += train["topic_tokens"].to_pylist()
    facts = [lines[: params.facts] for lines in facts]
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
