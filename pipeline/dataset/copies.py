"""Whether one text repeats another. Texts here are keys, as `text_key` gives them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from operator import itemgetter

import ahocorasick

from pipeline.dataset.answers import key_length

RUN_WORDS = 4
# Two texts by one person are copies if they share this much of the shorter one's runs.
COPIED_SHARE = 2 / 3
# A run in this many of an author's different answers is their greeting or signature.
BOILERPLATE_ANSWERS = 10
_SALUTATION = re.compile(r"^(?:hi|hello|hey|dear|thanks|thank you|hallo|bonjour|hola) \S+ ")

Run = tuple[str, ...]


def runs_of(key: str) -> Iterable[Run]:
    words = key.split() if key.isascii() or key_length(key) >= RUN_WORDS else []
    return zip(words, words[1:], words[2:], words[3:], strict=False)


class Phrases:
    """Finds any number of phrases, as whole words, in one pass over a text."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._automaton = ahocorasick.Automaton()
        for phrase in phrases:
            self._automaton.add_word(f" {phrase} ", phrase)
        self._automaton.make_automaton()

    def found_in(self, key: str) -> list[str]:
        if not self._automaton:
            return []
        return [phrase for _, phrase in self._automaton.iter(f" {key} ")]


class OwnAnswers:
    """One author's different answers. No indexed run is in many, so a seller costs little."""

    def __init__(self, keys: Collection[str]) -> None:
        self._keys = keys
        self._versions = [(key, set(runs_of(key))) for key in keys]
        self._boilerplate: set[Run] = set()
        self._by_run: dict[Run, list[int]] | None = None  # Most authors have too few to index.
        self._all_boilerplate: Phrases | None = None
        if len(keys) >= BOILERPLATE_ANSWERS:
            self._leave_out_boilerplate()
            self._by_run = defaultdict(list)
            for place, (_, runs) in enumerate(self._versions):
                for run in runs:
                    self._by_run[run].append(place)

    def copied_by(self, key: str) -> set[str]:
        runs, versions = set(runs_of(key)), self._versions
        copied = {key} if key in self._keys else set()
        if self._by_run is not None:
            runs -= self._boilerplate
            places = set(chain.from_iterable(self._by_run.get(run, ()) for run in runs))
            versions = [versions[place] for place in places]
        for answer, theirs in versions:
            shared = len(runs & theirs)
            if shared and shared >= COPIED_SHARE * min(len(runs), len(theirs)):
                copied.add(answer)
        if self._all_boilerplate:
            copied.update(self._all_boilerplate.found_in(key))
        return copied

    def _leave_out_boilerplate(self) -> None:
        whole, self._versions = self._versions, []
        # One answer, sent to many people by name, is still one answer.
        by_body = {_SALUTATION.sub("", key): runs for key, runs in sorted(whole, key=itemgetter(0))}
        counts = Counter(chain.from_iterable(by_body.values()))
        self._boilerplate = {run for run in counts if counts[run] >= BOILERPLATE_ANSWERS}
        for key, runs in whole:
            own, inner = runs - self._boilerplate, self._inner_runs(key)
            self._versions.append((key, own))
            # A copy may leave the greeting out, and with it the runs that reach into it.
            if 0 < len(inner) < len(own):
                self._versions.append((key, inner))
        # With no run of its own, an answer is copied only word for word.
        self._all_boilerplate = Phrases(
            key for key, runs in whole if runs and runs <= self._boilerplate
        )

    def _inner_runs(self, key: str) -> set[Run]:
        """Those that share no word with any boilerplate."""
        runs = list(runs_of(key))
        own = [place for place, run in enumerate(runs) if run not in self._boilerplate]
        reach, places = RUN_WORDS - 1, set(own)
        return {
            runs[place]
            for place in own
            if places.issuperset(range(max(0, place - reach), min(len(runs), place + reach + 1)))
        }
