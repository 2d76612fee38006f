"""What a system's confidence is worth: precision against coverage, and calibration."""

from typing import Any

import numpy as np
import pandas as pd

COVERAGES = np.linspace(0.05, 1, 20)
BINS = np.linspace(0, 1, 6)


def precision_curves(rows: pd.DataFrame) -> dict[str, list[tuple[float, float]]]:
    """By system: the precision of its most confident answers, as their share grows.

    `rows` has `system`, `confidence` and `precision_at_full`. With no confidence, the line is flat.
    """
    curves: dict[str, list[tuple[float, float]]] = {}
    for system, own in rows.dropna(subset="precision_at_full").groupby("system", sort=False):
        confidence = own["confidence"].fillna(0)
        curves[system] = []
        for coverage in COVERAGES:
            least = confidence.quantile(1 - coverage, "higher")
            precision = own.loc[confidence >= least, "precision_at_full"].mean()
            curves[system].append((round(float(coverage), 2), round(float(precision), 4)))
    return curves


def calibration(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """For each system and band of confidence, how often its first evidence was right."""
    known = rows.dropna(subset=["confidence", "precision_at_full"])
    bands = np.digitize(known["confidence"].to_numpy(float), BINS[1:-1])
    return [
        {
            "system": system,
            "band": [round(BINS[band], 1), round(BINS[band + 1], 1)],
            "answers": len(own),
            "confidence": own["confidence"].mean(),
            "precision": own["precision_at_full"].mean(),
        }
        for (system, band), own in known.groupby(["system", bands])
    ]
