"""A project's `hybrid` on disk: its products, their word index, and its weights."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.errors import PageqaError
from pipeline.io.files import read_json
from pipeline.io.sqlite import ReadOnlyDatabase
from pipeline.layout import SEARCH_PIPELINE
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.hybrid.graph import PersonalSignal
from pipeline.search.hybrid.indexing import read_names, shop_of
from pipeline.search.hybrid.ranker import Hybrid
from pipeline.search.hybrid.shop import Listed
from pipeline.search.text.index import WordIndex

PRODUCTS, NAMES, SPEC = "products.json", "names.parquet", "model.json"


class Knowledge(NamedTuple):
    words: str  # The index's file.
    splits: tuple[str, ...]  # Whose purchases it knows.


TRAINING = Knowledge("training_words.sqlite", ("train",))  # For all that is measured.
WHOLE = Knowledge("words.sqlite", ("train", "valid", "test"))  # For shoppers.


def open_hybrid(
    folder: Path, benchmark: Benchmark, drem_hgn: Path | None, device: str, knows: Knowledge
) -> Hybrid:
    """With the default weights. `drem_hgn` is that model's folder, if it was trained."""
    products = [Listed(*row) for row in read_json(folder / PRODUCTS)]
    count = len(products)
    index = WordIndex(ReadOnlyDatabase(folder / knows.words).select, np.arange(count), count)
    taste = _taste(drem_hgn, benchmark, count, device) if drem_hgn else None
    shop = shop_of(benchmark, products, knows.splits)
    return Hybrid(shop, index, read_names(folder / NAMES), taste=taste)


def load_hybrid(
    folder: Path, benchmark: Benchmark, drem_hgn: Path | None, device: str, knows: Knowledge
) -> Hybrid:
    spec = read_json(folder / SPEC)
    for name, now in trained_on(benchmark, drem_hgn).items():
        if spec[name] != now:
            raise PageqaError(
                f"the {name} has changed since hybrid was trained. "
                f"Run `dvc repro {SEARCH_PIPELINE}`."
            )
    hybrid = open_hybrid(folder, benchmark, drem_hgn, device, knows)
    hybrid.weights = spec["weights"]
    return hybrid


def trained_on(benchmark: Benchmark, drem_hgn: Path | None) -> dict[str, object]:
    """What the weights would not suit if it changed."""
    model = read_json(drem_hgn / SPEC) if drem_hgn else None
    return {"benchmark": benchmark.digest, "DREM-HGN model": model}


def _taste(folder: Path, benchmark: Benchmark, products: int, device: str) -> PersonalSignal:
    # Here, so that `hybrid` without DREM-HGN need not wait for torch.
    from pipeline.search.hybrid.taste import Taste
    from pipeline.search.latent.engine import Engine
    from pipeline.training.hardware import pick_device

    return Taste(Engine.load(folder, benchmark, pick_device(device)), products)
