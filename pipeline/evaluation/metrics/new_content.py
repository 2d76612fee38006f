"""New-content F1: what an answer shares with the reference, beyond the question's own words."""

from functools import lru_cache

from nltk.stem.porter import PorterStemmer

from pipeline.dataset.tokens import is_content_word
from pipeline.evaluation.metrics.base import Metric, Prediction
from pipeline.evaluation.words import Words, words_of

# Stop words to spaCy, but often the whole point of an answer.
NEGATIONS = {"no": "no"} | dict.fromkeys(["not", "n't", "n’t", "n‘t", "nt"], "not")
_stem = lru_cache(100_000)(PorterStemmer().stem)


class NewContentF1(Metric):
    def score(self, prediction: Prediction) -> float:
        reference, question = prediction.example["answer"], prediction.example["question"]
        return new_content_f1(words_of(prediction.text), words_of(reference), words_of(question))


def new_content_f1(answer: Words, reference: Words, question: Words) -> float:
    given = content_stems(question)
    written, wanted = content_stems(answer) - given, content_stems(reference) - given
    return 200 * len(written & wanted) / max(1, len(written) + len(wanted))


def content_stems(words: Words) -> set[str]:
    kept = (word for word in words if word in NEGATIONS or is_content_word(word))
    return {NEGATIONS.get(word) or _stem(word) for word in kept}
