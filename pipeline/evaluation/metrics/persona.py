"""The paper's three measures of personalisation (section 5.3). Each is NaN where undefined."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from statistics import fmean

from pipeline.evaluation.metrics.base import Background, Metric, Prediction
from pipeline.evaluation.params import EvaluateParams
from pipeline.evaluation.words import Words, scored_words, words_in
from pipeline.params import Section
from pipeline.text.stop_words import is_content_word

EDGE = ""  # Before a text's first word, and after its last.


class Coverage(Metric):
    def __init__(self, params: Section, background: Background) -> None:
        super().__init__(params, background)
        self._coverage = PersonaCoverage(background.training_text)

    def score(self, prediction: Prediction) -> float:
        return self._coverage(scored_words(prediction.text), _history_of(prediction))


class UDist1(Metric):
    size = 1
    fewest_answers = 1

    def score_many(self, predictions: Sequence[Prediction]) -> list[float]:
        """uDist is computed per question, and stored on that question's first row."""
        rows_by_question = defaultdict(list)
        for row, prediction in enumerate(predictions):
            rows_by_question[prediction.example["question_id"]].append(row)
        values = [math.nan] * len(predictions)
        for rows in rows_by_question.values():
            if len(rows) >= self.fewest_answers:
                answers = [scored_words(predictions[row].text) for row in rows]
                values[rows[0]] = distinct_share(answers, self.size)
        return values


class UDist2(UDist1):
    size = 2


class SharedUDist1(UDist1):
    fewest_answers = 2


class SharedUDist2(UDist2):
    fewest_answers = 2


class UPpl(Metric):
    class Params(Section):
        evaluate: EvaluateParams

    def __init__(self, params: Params, background: Background) -> None:
        super().__init__(params, background)
        self._perplexity = UserPerplexity(background.training_text, params.evaluate.history_weight)

    def score(self, prediction: Prediction) -> float:
        return self._perplexity(scored_words(prediction.text), _history_of(prediction))


def _history_of(prediction: Prediction) -> list[Words]:
    return [words_in(line) for line in prediction.example["history_tokens"]]


class PersonaCoverage:
    """Eqs. 48-49, with the idf of Song et al., which Zipf's law gives from a word's rank."""

    def __init__(self, training_text: list[Words]) -> None:
        counts = Counter(chain.from_iterable(training_text))
        ranked = sorted(counts, key=lambda word: (-counts[word], word))
        self._ranks = {word: rank for rank, word in enumerate(ranked, 1)}

    def __call__(self, answer: Words, history: Sequence[Words]) -> float:
        content = set(filter(is_content_word, answer))
        shared = (content.intersection(snippet) for snippet in history)
        means = (fmean(map(self._idf, words)) if words else 0.0 for words in shared)
        return max(means, default=math.nan)

    def _idf(self, word: str) -> float:
        rank = self._ranks.get(word, len(self._ranks) + 1)
        return 1 / (1 + math.log1p(1e6 / rank**1.07))


def distinct_share(answers: Iterable[Words], size: int) -> float:
    """uDist-n of the answers to one question."""
    grams = [words[at : at + size] for words in answers for at in range(len(words) - size + 1)]
    return len(set(grams)) / len(grams) if grams else math.nan


class _Bigrams:
    def __init__(self, texts: Iterable[Words]) -> None:
        self.pairs = Counter(chain.from_iterable(pairwise((EDGE, *text, EDGE)) for text in texts))
        self.words: Counter[str] = Counter()
        self.followers: Counter[str] = Counter()
        for (first, _), count in self.pairs.items():
            self.words[first] += count
            self.followers[first] += 1


class UserPerplexity:
    """uPPL: the training text's bigrams, smoothed by Witten-Bell, mixed with the user's."""

    def __init__(self, training_text: list[Words], history_weight: float) -> None:
        self._general, self._weight = _Bigrams(training_text), history_weight
        # Add-one unigrams, with one more entry for all unseen words.
        self._unigram_total = self._general.words.total() + len(self._general.words) + 1

    def __call__(self, answer: Words, history: Sequence[Words]) -> float:
        if not answer or not history:
            return math.nan
        user, logs = _Bigrams(history), []
        for first, second in pairwise((EDGE, *answer, EDGE)):
            chance = self._general_chance(first, second)
            if user.words[first]:
                own = user.pairs[first, second] / user.words[first]
                chance += self._weight * (own - chance)
            logs.append(math.log(chance))
        return math.exp(-fmean(logs))

    def _general_chance(self, first: str, second: str) -> float:
        general = self._general
        unigram = (general.words[second] + 1) / self._unigram_total
        kinds = general.followers[first] or 1
        return (general.pairs[first, second] + kinds * unigram) / (general.words[first] + kinds)
