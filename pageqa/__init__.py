"""Personalised answers to product questions. The names in `__all__` are the public API."""

from pageqa.answerer import Answerer
from pageqa.searcher import Searcher
from pipeline.errors import PageqaError
from pipeline.serving.messages import Answer, Aspect, Query

__all__ = ["Answer", "Answerer", "Aspect", "PageqaError", "Query", "Searcher"]
