"""Words and their ids."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pipeline.io.files import read_json, write_json

UNK, BOS, EOS = range(3)
SPECIALS = ("<unk>", "<s>", "</s>")
FIRST_WORD = len(SPECIALS)


@dataclass(frozen=True)
class Vocabulary:
    """The specials, then the bag-of-words words, then the rest.

    So V of Eq. 24 is a slice of the embedding. Ids from `len(self)` up name an example's own
    unknown words, which can only be copied.
    """

    words: list[str]
    bow_size: int

    def __len__(self) -> int:
        return len(self.words)

    @property
    def bow_words(self) -> list[str]:
        return self.words[FIRST_WORD : FIRST_WORD + self.bow_size]

    def spell(self, ids: Iterable[int], unknown: Sequence[str]) -> list[str]:
        return [self.words[id] if id < len(self) else unknown[id - len(self)] for id in ids]

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        return cls(**read_json(path))
