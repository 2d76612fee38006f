"""New-content F1: what an answer shares with the reference, beyond the question's own words."""

from pipeline.evaluation.metrics.base import Metric, Prediction
from pipeline.evaluation.words import Words, scored_words
from pipeline.text.stop_words import is_content_word
from pipeline.text.words import stem

# Stop words to spaCy, but often the whole point of an answer.
NEGATIONS = {"no": "no"} | dict.fromkeys(["not", "n't", "n’t", "n‘t", "nt"], "not")


class NewContentF1(Metric):
    def score(self, prediction: Prediction) -> float:
        texts = prediction.text, prediction.example["answer"], prediction.example["question"]
        return new_content_f1(*map(scored_words, texts))


def new_content_f1(answer: Words, reference: Words, question: Words) -> float:
    given = _scored_stems(question)
    written, wanted = _scored_stems(answer) - given, _scored_stems(reference) - given
    return 200 * len(written & wanted) / max(1, len(written) + len(wanted))


def _scored_stems(words: Words) -> set[str]:
    kept = (word for word in words if word in NEGATIONS or is_content_word(word))
    return {NEGATIONS.get(word) or stem(word) for word in kept}
