"""Every metric by its key, in the order of the tables' columns. All of them are computed."""

from functools import partial

from pipeline.evaluation.metrics.entry import CONTRASTS, GENERATION, PERSONALISATION, MetricEntry
from pipeline.registry import Registry

_EVERYWHERE = (GENERATION, PERSONALISATION, CONTRASTS)
_similarity = partial(MetricEntry, tables=(GENERATION,))
_persona = partial(MetricEntry, tables=(PERSONALISATION,), uses_reference=False)
_udist = partial(_persona, digits=4, needs_ids=True)

METRICS = Registry(
    "metric",
    "evaluation.metrics",
    {
        "rouge1": MetricEntry("rouge.Rouge1", "R-1"),
        "rouge2": MetricEntry("rouge.Rouge2", "R-2"),
        "rougeL": MetricEntry("rouge.RougeL", "R-L"),
        "es_extrema": _similarity("similarity.Extrema", "ES-Ext."),
        "es_greedy": _similarity("similarity.Greedy", "ES-Gre."),
        "es_average": _similarity("similarity.Average", "ES-Ave."),
        "persona_coverage": _persona("persona.Coverage", "Coverage", digits=4),
        "udist1": _udist("persona.UDist1", "uDist-1"),
        "udist2": _udist("persona.UDist2", "uDist-2"),
        "udist1_shared": _udist("persona.SharedUDist1", "Shared uDist-1"),
        "udist2_shared": _udist("persona.SharedUDist2", "Shared uDist-2"),
        "uppl": _persona("persona.UPpl", "uPPL", better="lower", reads=("evaluate",)),
        "new_content_f1": MetricEntry("new_content.NewContentF1", "New F1", tables=_EVERYWHERE),
        "length": MetricEntry(
            "length.Length", "Words", better="neither", tables=_EVERYWHERE, uses_reference=False
        ),
    },
)
