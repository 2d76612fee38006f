"""The small models that the parts of answering share. Each loads when it is first used."""

from functools import cached_property
from typing import TYPE_CHECKING

from pipeline.retrieval.base import Retriever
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

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return getattr(self._retriever, "encoder", None) or SentenceEncoder(ENCODER, "grounded")

    @property
    def reader(self) -> "FactReader":
        return self.grounded.reader

    @cached_property
    def grounded(self) -> "Grounded":
        from pipeline.systems.grounded.system import Grounded  # It needs torch.

        if isinstance(self._system, Grounded):
            return self._system
        return Grounded(Grounded.Params(grounded=GroundedParams()), self._system.run)
