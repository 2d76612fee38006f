"""From queries to answers, along the path that the test set takes."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import torch

from pipeline.dataset.vectorize import vectorize
from pipeline.dataset.vectors import Example, examples_of
from pipeline.decoding.answers import decode, pieces_of_answer
from pipeline.decoding.topics import telling_words
from pipeline.models.batch import to_device
from pipeline.serving.evidence import Evidence, Retriever
from pipeline.serving.index import Index
from pipeline.serving.manifest import Trained
from pipeline.serving.messages import Answer, Aspect, Query
from pipeline.serving.support import is_supported
from pipeline.training.hardware import pick_device

ASPECTS, ASPECT_WORDS = 3, 5
LEAST_SHARE = 0.01


class Responder:
    def __init__(self, trained: Trained, index: Callable[[], Index], device: str) -> None:
        self._manifest = manifest = trained.manifest
        model, self._vocabulary = trained.load()
        self._model = model.to(pick_device(device))
        self.retriever = Retriever(index, manifest.chunk.snippet_tokens, manifest.retrieve)

    @torch.inference_mode()
    def __call__(self, queries: Sequence[Query]) -> list[Answer]:
        """As one batch."""
        model, found = self._model, list(map(self.retriever, queries))
        table = vectorize(_as_examples(found), self._vocabulary, self._manifest.vectorize)
        examples = model.in_own_tokens(examples_of(table))
        written = decode(model, examples, self._manifest.decode)
        texts = (
            "".join(pieces_of_answer(model, ids, example.unknown, self._vocabulary)).strip()
            for ids, example in zip(written, examples, strict=True)
        )
        return list(map(self._answer, queries, found, texts, self._aspects(examples)))

    def _answer(self, query: Query, found: Evidence, text: str, aspects: list[Aspect]) -> Answer:
        reads_history = self._model.parts.personalised
        facts, history = list(found.facts.values()), list(found.history.values()) * reads_history
        supported, notes = is_supported(found.question, text, facts), []
        if not reads_history:
            notes.append(f"Not personalised: {self._manifest.system} reads no history.")
        elif not history and query.user and not query.history:
            notes.append(f"Not personalised: user {query.user} is unknown, or has no history.")
        elif not history:
            notes.append("Not personalised: no user or history was given.")
        if not supported:
            cause = "no fact bears this answer out" if facts else "there are no facts to draw on"
            notes.append(f"Unsupported: {cause}, so it may be made up.")
        asked = found.question, text, query.asin, query.user
        return Answer(*asked, facts, history, aspects, bool(history), supported, notes)

    def _aspects(self, examples: list[Example]) -> list[list[Aspect]]:
        model, words = self._model, self._vocabulary.bow_words
        if not model.parts.topics:
            return [[] for _ in examples]
        shares, topic_words = model.topics(to_device(model.collate(examples), model.device))
        places = telling_words(topic_words)[:, :ASPECT_WORDS].tolist()
        return [
            [
                Aspect(topic + 1, round(own[topic], 3), [words[at] for at in places[topic]])
                for topic in sorted(range(len(own)), key=own.__getitem__, reverse=True)[:ASPECTS]
                if example.bow_words and own[topic] >= min(LEAST_SHARE, max(own))
            ]
            for example, own in zip(examples, shares.tolist(), strict=True)
        ]


def _as_examples(found: list[Evidence]) -> pa.Table:
    """Rows like those of examples.parquet, with no answer yet."""
    blank = dict.fromkeys(["split", "example_id", "answer", "answer_tokens"], "")
    rows = [
        blank
        | {"question": question, "question_tokens": tokens, "helpful": True, "upvotes": 0}
        | {"facts": list(facts.values()), "facts_tokens": list(facts)}
        | {"history": list(history.values()), "history_tokens": list(history)}
        for question, tokens, facts, history in found
    ]
    return pa.Table.from_pylist(rows)
