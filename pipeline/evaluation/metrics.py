"""The metrics by name."""

from typing import NamedTuple


class Metric(NamedTuple):
    label: str
    digits: int = 1
    sign: int = 1  # 1 if more is better, -1 if less is, and 0 if neither.


METRICS = {
    "rouge1": Metric("R-1"),
    "rouge2": Metric("R-2"),
    "rougeL": Metric("R-L"),
    "es_extrema": Metric("ES-Ext."),
    "es_greedy": Metric("ES-Gre."),
    "es_average": Metric("ES-Ave."),
    "persona_coverage": Metric("Coverage", 4),
    "udist1": Metric("uDist-1", 4),
    "udist2": Metric("uDist-2", 4),
    "udist1_shared": Metric("Shared uDist-1", 4),
    "udist2_shared": Metric("Shared uDist-2", 4),
    "uppl": Metric("uPPL", sign=-1),
    "new_content_f1": Metric("New F1"),
    "length": Metric("Words", sign=0),
}
PERSONA = ("persona_coverage", "udist1", "udist2", "udist1_shared", "udist2_shared", "uppl")
AGAINST_REFERENCE = tuple(name for name in METRICS if name not in (*PERSONA, "length"))
NEED_IDS = ("udist1", "udist2", "udist1_shared", "udist2_shared")
