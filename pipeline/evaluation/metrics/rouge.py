"""ROUGE F1, stemmed, from 0 to 100, against the best of the references."""

from functools import lru_cache

from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from pipeline.dataset.labels import references_of
from pipeline.evaluation.metrics.base import Metric, Prediction
from pipeline.text.sentences import sentences_of
from pipeline.text.words import words_of

ROUGE_METRICS = ("rouge1", "rouge2", "rougeL")


class _Tokenizer:
    """ROUGE is defined with Porter's stemmer, so it keeps rouge-score's and not the project's.

    rouge-score's tokeniser knows only a to z and digits, so here it only stems such words.
    """

    def __init__(self) -> None:
        self._stem = lru_cache(100_000)(DefaultTokenizer(use_stemmer=True).tokenize)

    def tokenize(self, text: str) -> list[str]:
        # Two unknown words are not the same word.
        words = words_of(text.replace("<unk>", " "))
        return [self._stem(word)[0] if word.isascii() else word for word in words]


_TOKENIZER = _Tokenizer()
rouge_tokens = _TOKENIZER.tokenize


class Rouge:
    def __init__(self, metrics: tuple[str, ...] = ROUGE_METRICS) -> None:
        self._scorer = RougeScorer(list(metrics), tokenizer=_TOKENIZER)

    def __call__(self, answer: str, reference: str) -> dict[str, float]:
        scores = self._scorer.score(reference, answer)
        return {metric: 100 * score.fmeasure for metric, score in scores.items()}


# The three metrics and the test of personalisation all score the same pairs.
rouge_scores = lru_cache(100_000)(Rouge())


class Rouge1(Metric):
    key = "rouge1"

    def score(self, prediction: Prediction) -> float:
        references = references_of(prediction.example)
        return max(rouge_scores(prediction.text, each)[self.key] for each in references)


class Rouge2(Rouge1):
    key = "rouge2"


class RougeL(Rouge1):
    key = "rougeL"


class RougeLsum(Metric):
    """Over sentences, as the Perl scorer that the paper used has it."""

    _rouge = Rouge(("rougeLsum",))

    def score(self, prediction: Prediction) -> float:
        text, *references = (
            "\n".join(sentences_of(" ".join(each.split())))
            for each in [prediction.text, *references_of(prediction.example)]
        )
        return max(self._rouge(text, each)["rougeLsum"] for each in references)
