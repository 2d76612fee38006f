"""Progress with time left: a bar on a terminal, and a line now and then in a log."""

import sys
from typing import Any

from tqdm import tqdm

LOG_SECONDS = 30


class _LogLines:
    """Gives each redraw of a bar its own line."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


def progress(label: str, total: float | None, unit: str, **options: Any) -> tqdm:
    if sys.stderr.isatty():
        options |= {"delay": 1, "dynamic_ncols": True}
    else:
        options |= {
            "file": _LogLines(),
            "ncols": 0,
            "delay": LOG_SECONDS,
            "mininterval": LOG_SECONDS,
            "miniters": 1,
        }
    return tqdm(desc=label, total=total, unit=unit, unit_scale=unit == "B", **options)
