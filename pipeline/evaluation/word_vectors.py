"""Word vectors for the embedding similarities: fitted, from a spaCy package, or from a file."""

import re
from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import spacy
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from pipeline.errors import PageqaError
from pipeline.evaluation.words import Words

Vectors = dict[str, np.ndarray]
FITTED_WORDS, FITTED_SIZE, WINDOW = 50_000, 100, 4
MAX_LINE_CHARS = 100_000
ADVICE = "evaluate.vectors takes an unpacked text file, with a word and its numbers on each line"


def load_vectors(source: Path | str | None, text: list[Words], wanted: Collection[str]) -> Vectors:
    """From a file, from the spaCy package of this name, or fitted on `text`."""
    if source is None:
        return fit_vectors(text)
    if isinstance(source, Path):
        vectors = read_vectors(source, wanted)
    else:
        vectors = spacy_vectors(source, wanted)
    if not vectors:
        raise PageqaError(
            f"evaluate.vectors: {Path(source).name} has a vector for none of the words"
        )
    return vectors


def fit_vectors(texts: list[Words]) -> Vectors:
    """The SVD of positive pointwise mutual information, between words up to WINDOW apart."""
    frequent = Counter(chain.from_iterable(texts)).most_common(FITTED_WORDS)
    word_ids = {word: index for index, (word, _) in enumerate(frequent)}
    size = len(word_ids)
    gap = [-1] * WINDOW  # So that no window spans two texts.
    padded = ([word_ids.get(word, -1) for word in text] + gap for text in texts)
    ids = np.fromiter(chain.from_iterable(padded), np.int32)
    counts = sparse.csr_array((size, size))
    for distance in range(1, WINDOW + 1):
        pairs = np.stack([ids[:-distance], ids[distance:]])
        pairs = pairs[:, (pairs >= 0).all(0)]
        counts += sparse.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), (size, size))
    matrix = (counts + counts.T).tocoo()
    totals = matrix.sum(1)
    pmi = np.log(matrix.data * totals.sum() / totals[matrix.row] / totals[matrix.col])
    matrix.data = pmi.clip(0)
    left, singular_values, _ = randomized_svd(
        matrix.tocsr(), min(FITTED_SIZE, size), random_state=0
    )
    return dict(zip(word_ids, left * np.sqrt(singular_values), strict=True))


def spacy_vectors(package: str, wanted: Collection[str]) -> Vectors:
    try:
        vocab = spacy.util.load_model_from_package(package).vocab
    except (AttributeError, OSError, TypeError, ValueError) as error:
        raise PageqaError(f"evaluate.vectors: spaCy cannot load {package}: {error}") from error
    return {word: np.asarray(vocab.get_vector(word)) for word in wanted if vocab.has_vector(word)}


def read_vectors(path: Path, wanted: Collection[str]) -> Vectors:
    """GloVe's or word2vec's text. A word takes its lower-case entry, or else its first entry."""
    vectors: Vectors = {}
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARS), ""), 1):
            if len(line) == MAX_LINE_CHARS:
                raise PageqaError(f"{path.name}:{number}: over {MAX_LINE_CHARS:,} characters")
            head = line.split(maxsplit=1)
            if not head or (size and head[0].lower() not in wanted):
                continue
            fields = line.split()
            if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):
                continue  # word2vec's counts of words and dimensions.
            size = size or len(fields) - 1
            try:
                word, vector = _entry(fields, size)
            except ValueError as error:
                raise PageqaError(f"{path.name}:{number}: {error}. {ADVICE}.") from None
            if word.lower() in wanted and (word.islower() or word.lower() not in vectors):
                vectors[word.lower()] = vector
    return vectors


def _entry(fields: list[str], size: int) -> tuple[str, np.ndarray]:
    """Some of GloVe's words have spaces in them, so the numbers are counted from the end."""
    if not 0 < size < len(fields):
        raise ValueError("too few numbers")
    if len(fields) > size + 1 and re.fullmatch(r"-?\d[\d.e+-]*", fields[-size - 1]):
        raise ValueError("too many numbers")
    try:
        vector = np.array(fields[-size:], np.float64)
    except ValueError:
        raise ValueError("a value is not a number") from None
    if not np.isfinite(vector).all():
        raise ValueError("a value is not finite")
    return " ".join(fields[:-size]), vector
