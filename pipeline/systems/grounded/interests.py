"""What a user cares about, from the words and topics of their history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.grounding.words import content_stems, spelt_out_words, stem_of
from pipeline.io.files import read_json, write_json
from pipeline.systems.messages import Aspect
from pipeline.text.sentences import sentences_of

MAX_WORDS, MAX_HISTORIES = 2000, 20_000
FEWEST_HISTORIES = 100  # With fewer, topics would be noise.
MAX_SHARE = 0.25  # A word in more of the histories tells nothing about a user.
FEWEST_WORDS = 3  # A shorter sentence, such as "Hope that helps", is about nothing.
FEWEST_SHARED = 2
TOPIC_WORDS = 15
ASPECTS, ASPECT_WORDS = 3, 5


@dataclass(frozen=True)
class Topics:
    stems: dict[str, int]
    spellings: list[str]  # The commonest word with each stem.
    weights: np.ndarray  # [topics, stems], each row of length 1.

    @classmethod
    def fit(cls, histories: Sequence[Sequence[str]], count: int, seed: int) -> "Topics | None":
        """By non-negative factorisation of the tf-idf of whole histories."""
        from sklearn.decomposition import NMF
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts = sorted({" ".join(history) for history in histories if history})[:MAX_HISTORIES]
        if len(texts) < FEWEST_HISTORIES:
            return None
        counter = TfidfVectorizer(analyzer=_topic_stems, max_df=MAX_SHARE, max_features=MAX_WORDS)
        bags = counter.fit_transform(texts)
        model = NMF(min(count, *bags.shape), init="nndsvda", max_iter=1000, random_state=seed)
        weights = model.fit(bags).components_
        words = Counter(word for text in texts for word in spelt_out_words(text))
        spellings = {stem_of(word): word for word, _ in reversed(words.most_common())}
        stems = list(counter.get_feature_names_out())
        return cls(
            {stem: column for column, stem in enumerate(stems)},
            [spellings[stem] for stem in stems],
            weights / np.linalg.norm(weights, axis=1, keepdims=True).clip(1e-12),
        )

    @classmethod
    def read(cls, path: Path) -> "Topics":
        stored = read_json(path)
        return cls(stored["stems"], stored["spellings"], np.array(stored["weights"]))

    def write(self, path: Path) -> None:
        write_json(path, vars(self) | {"weights": self.weights.round(4).tolist()})

    def top_stems(self, topic: int, count: int) -> list[str]:
        stems = list(self.stems)
        return [stems[at] for at in np.argsort(-self.weights[topic], kind="stable")[:count]]

    def shares(self, stems: Sequence[str]) -> np.ndarray:
        """[topics]. Squaring plays down the topics that a text only brushes."""
        columns = [self.stems[stem] for stem in stems if stem in self.stems]
        strengths = self.weights[:, columns].sum(1) ** 2
        return strengths / max(strengths.sum(), 1e-12)


class Interests:
    def __init__(self, question: str, history: Sequence[str], topics: Topics | None) -> None:
        # The history was retrieved for this question, so what it shares with that is no sign.
        self._asked, self._topics = content_stems(question), topics
        sentences = (content_stems(each) for text in history for each in sentences_of(text))
        self._stems = [
            stem for stems in sentences if self._is_aside(stems) for stem in sorted(stems)
        ]
        self._shares = topics.shares(self._stems) if topics else None
        self._telling = set(self._stems)
        if topics and self._shares is not None:
            main = set(topics.top_stems(int(self._shares.argmax()), TOPIC_WORDS))
            # Any history is nearest to some topic. It must use that topic's words to count.
            self._telling = main if len(main & self._telling) >= FEWEST_WORDS else set()

    def affinity(self, text: str) -> float:
        """The share of the text's words that are on what this user writes about, or else 0."""
        stems = content_stems(text) - self._asked
        shared = len(stems & self._telling)
        return shared / len(stems) if shared >= FEWEST_SHARED else 0.0

    def aspects(self) -> list[Aspect]:
        if not self._topics or self._shares is None:
            return []
        aspects = []
        for topic in np.argsort(-self._shares, kind="stable")[:ASPECTS].tolist():
            if share := round(float(self._shares[topic]), 2):
                top = self._topics.top_stems(topic, ASPECT_WORDS)
                words = [self._topics.spellings[self._topics.stems[stem]] for stem in top]
                aspects.append(Aspect(topic + 1, share, words))
        return aspects

    def _is_aside(self, stems: set[str]) -> bool:
        return len(stems) >= FEWEST_WORDS and not stems & self._asked


def _topic_stems(text: str) -> list[str]:
    return [stem for stem in sorted(content_stems(text)) if stem.isalpha()]
