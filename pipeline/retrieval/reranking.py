"""`retrieve.reranker`: a cross-encoder that puts the retriever's best facts in a new order."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline.params import Section
from pipeline.retrieval.base import Reranker, SearchQuery, Snippet
from pipeline.text.cross_encoder import CrossEncoder


class CrossEncoderReranker(Reranker):
    class Params(Section):
        class Retrieve(Section):
            reranker: str

        retrieve: Retrieve

    def score(self, query: SearchQuery, snippets: Sequence[Snippet]) -> np.ndarray:
        return self._model.relevance([(query.text, snippet.in_full) for snippet in snippets])

    def save(self, folder: Path) -> None:
        self._model.save(folder)

    @cached_property
    def _model(self) -> CrossEncoder:
        name = self.params.retrieve.reranker
        return CrossEncoder(name, "retrieve.reranker", self.device, self.root)
