"""The answers that `generate` wrote."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

from pipeline.layout import Paths


def read_answers(paths: Paths, systems: Iterable[str], seeds: Iterable[int]) -> pd.DataFrame:
    return pd.concat(
        pd.read_parquet(paths.answers(f"{system}-{seed}")).assign(system=system, seed=seed)
        for system, seed in product(systems, seeds)
    )
