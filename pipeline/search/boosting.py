"""LightGBM, which is optional."""

from importlib import import_module
from typing import Any

from pipeline.errors import PageqaError

# The same trees whatever the number of cores.
REPEATABLE = {"deterministic": True, "force_row_wise": True, "verbosity": -1}


def load_lightgbm(needed_by: str) -> Any:
    try:
        return import_module("lightgbm")
    except (ImportError, OSError) as error:
        raise PageqaError(
            f"{needed_by} needs LightGBM: {error}. Run `pip install lightgbm`, which is the "
            "`search` extra. That needs OpenMP: libgomp1 from apt, or libomp from brew."
        ) from error
