"""Personalised answers to product questions. The names in `__all__` are the public API."""

from pageqa.answerer import Answerer
from pageqa.searcher import Searcher
from pageqa.source import VERSION
from pipeline.answering.messages import Answer, Citation, Overview, ProductAspect, Query
from pipeline.errors import PageqaError
from pipeline.systems.messages import Aspect

__version__ = VERSION
__all__ = [
    "Answer",
    "Answerer",
    "Aspect",
    "Citation",
    "Overview",
    "PageqaError",
    "ProductAspect",
    "Query",
    "Searcher",
]
