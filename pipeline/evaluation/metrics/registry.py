"""Every metric by its key, in the order of the tables' columns. All of them are computed."""

from functools import partial

from pipeline.evaluation.metrics.entry import (
    CONTRASTS,
    CORRECTNESS,
    GENERATION,
    PERSONALISATION,
    MetricEntry,
)
from pipeline.registry import Registry

_EVERYWHERE = (GENERATION, PERSONALISATION, CONTRASTS)
_similarity = partial(MetricEntry, tables=(GENERATION,))
_persona = partial(MetricEntry, tables=(PERSONALISATION,), uses_reference=False)
_udist = partial(_persona, digits=4, needs_ids=True)
_share = partial(MetricEntry, digits=3, highest=1, tables=(CORRECTNESS,))
_ranking = partial(_share, needs_labels=True)

METRICS = Registry(
    "metric",
    "evaluation.metrics",
    {
        "rouge1": MetricEntry("rouge.Rouge1", "R-1"),
        "rouge2": MetricEntry("rouge.Rouge2", "R-2"),
        "rougeL": MetricEntry("rouge.RougeL", "R-L"),
        "rougeLsum": MetricEntry("rouge.RougeLsum", "R-Lsum"),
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
        "p_at_1": _ranking("ranking.PrecisionAtOne", "P@1", tables=(CORRECTNESS, CONTRASTS)),
        "mrr": _ranking("ranking.ReciprocalRank", "MRR"),
        "precision_at_full": _ranking("ranking.PrecisionAtFull", "Prec., all"),
        "precision_at_half": _ranking("ranking.PrecisionAtHalf", "Prec., surer half", paired=False),
        "precision": _ranking("ranking.Precision", "Prec., answered", paired=False),
        "coverage": _share("ranking.Coverage", "Answered", better="neither", uses_reference=False),
        "verdict_accuracy": _share(
            "verdicts.VerdictAccuracy",
            "Verdict acc.",
            tables=(GENERATION, CORRECTNESS),
            paired=False,
        ),
        "verdict_share": _share(
            "verdicts.VerdictShare",
            "With verdict",
            tables=(GENERATION, CORRECTNESS),
            better="neither",
        ),
        "verdict_flips": _share(
            "verdicts.VerdictFlips",
            "Verdict flips",
            tables=(PERSONALISATION,),
            better="lower",
            uses_reference=False,
            paired=False,
        ),
        "faithfulness": _share(
            "faithfulness.Faithfulness",
            "Faithful",
            tables=(GENERATION, CORRECTNESS, CONTRASTS),
            uses_reference=False,
            needs_model=True,
            reads=("evaluate",),
        ),
        "length": MetricEntry(
            "length.Length", "Words", better="neither", tables=_EVERYWHERE, uses_reference=False
        ),
    },
)
