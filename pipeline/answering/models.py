"""The small models that the parts of answering share. Each loads when it is first used."""

from functools import cached_property
from typing import TYPE_CHECKING, cast

from pipeline.retrieval.base import Retriever
from pipeline.retrieval.semantic import Semantic
from pipeline.systems.base import System
from pipeline.systems.grounded.params import GroundedParams
from pipeline.text.pretrained import ENCODER
from pipeline.text.sentence_encoder import SentenceEncoder

if TYPE_CHECKING:
    from pipeline.reader.reading import FactReader
    from pipeline.systems.grounded.system import Grounded


class Models:
    """The system's and the retriever's own where they have them, or else the default ones."""

    def __init__(self, system: System, retriever: Retriever) -> None:
        self._system, self._retriever = system, retriever

    @property
    def has_encoder(self) -> bool:
        """Whether it needs no download of its own. Thresholds on its cosines fit no other."""
        retriever = self._retriever
        return isinstance(retriever, Semantic) and retriever.params.retrieve.encoder == ENCODER

    @cached_property
    def encoder(self) -> SentenceEncoder:
        if self.has_encoder:
            return cast(Semantic, self._retriever).encoder
        return SentenceEncoder(ENCODER, "grounded")

    @property
    def reader(self) -> "FactReader":
        return self.grounded.reader

    @cached_property
    def grounded(self) -> "Grounded":
        from pipeline.systems.grounded.system import Grounded  # It needs torch.

        if isinstance(self._system, Grounded):
            return self._system
        return Grounded(Grounded.Params(grounded=GroundedParams()), self._system.run)
