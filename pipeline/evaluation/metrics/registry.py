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
        "rouge1": MetricEntry(
            "rouge.Rouge1",
            "R-1",
            about="ROUGE-1: words shared with the reference, as an F1 from 0 to 100.",
        ),
        "rouge2": MetricEntry(
            "rouge.Rouge2", "R-2", about="ROUGE-2: pairs of words shared with the reference."
        ),
        "rougeL": MetricEntry(
            "rouge.RougeL",
            "R-L",
            about="ROUGE-L: the longest sequence of words shared with the reference.",
        ),
        "rougeLsum": MetricEntry(
            "rouge.RougeLsum", "R-Lsum", about="ROUGE-L by sentence, as Deng et al. report it."
        ),
        "es_extrema": _similarity(
            "similarity.Extrema",
            "ES-Ext.",
            about="Likeness to the reference, by the extremes of the word vectors.",
        ),
        "es_greedy": _similarity(
            "similarity.Greedy",
            "ES-Gre.",
            about="Likeness to the reference, by each word's closest match.",
        ),
        "es_average": _similarity(
            "similarity.Average",
            "ES-Ave.",
            about="Likeness to the reference, by the mean word vector.",
        ),
        "persona_coverage": _persona(
            "persona.Coverage",
            "Coverage",
            about="Words shared with the user's history, with rare ones counting more.",
            digits=4,
        ),
        "udist1": _udist(
            "persona.UDist1",
            "uDist-1",
            about="How much the words differ between users who answer one question.",
        ),
        "udist2": _udist("persona.UDist2", "uDist-2", about="The same for pairs of words."),
        "udist1_shared": _udist(
            "persona.SharedUDist1",
            "Shared uDist-1",
            about="uDist-1, over the questions with several test answers.",
        ),
        "udist2_shared": _udist(
            "persona.SharedUDist2",
            "Shared uDist-2",
            about="uDist-2, over the questions with several test answers.",
        ),
        "uppl": _persona(
            "persona.UPpl",
            "uPPL",
            about="Perplexity under the user's word pairs. Low means predictable, and not "
            "good: bland answers get the lowest.",
            better="lower",
            has_best=False,
            reads=("evaluate",),
        ),
        "new_content_f1": MetricEntry(
            "new_content.NewContentF1",
            "New F1",
            about="Content words shared with the reference that the question lacks.",
            tables=_EVERYWHERE,
        ),
        "p_at_1": _ranking(
            "ranking.PrecisionAtOne",
            "P@1",
            about="How often the first evidence answers the question, if any does.",
            tables=(CORRECTNESS, CONTRASTS),
        ),
        "mrr": _ranking(
            "ranking.ReciprocalRank",
            "MRR",
            about="One over the rank of the first evidence that answers the question.",
        ),
        "precision_at_full": _ranking(
            "ranking.PrecisionAtFull",
            "Prec., all",
            about="How often the first evidence answers, over all questions.",
        ),
        "precision_at_half": _ranking(
            "ranking.PrecisionAtHalf",
            "Prec., more confident half",
            about="The same, over the half in which the system is more confident.",
            paired=False,
        ),
        "precision": _ranking(
            "ranking.Precision",
            "Prec., answered",
            about="The same, over the questions that the system answers.",
            paired=False,
        ),
        "coverage": _share(
            "ranking.Coverage",
            "Answered",
            about="The share of questions that the system does not decline.",
            better="neither",
            uses_reference=False,
        ),
        "verdict_accuracy": _share(
            "verdicts.VerdictAccuracy",
            "Verdict acc.",
            about="How often its yes or no is the references'. Chance is 0.5.",
            tables=(GENERATION, CORRECTNESS),
            paired=False,
        ),
        "verdict_auc": _share(
            "verdicts.VerdictAuc",
            "Verdict AUC",
            about="How often it gives a true yes a higher chance than a true no. Chance is 0.5.",
            tables=(GENERATION, CORRECTNESS),
            paired=False,
        ),
        "verdict_share": _share(
            "verdicts.VerdictShare",
            "With verdict",
            about="The share of yes/no questions to which it says yes or no.",
            tables=(GENERATION, CORRECTNESS),
            better="neither",
        ),
        "verdict_flips": _share(
            "verdicts.VerdictFlips",
            "Verdict flips",
            about="How often its yes or no changes with the user alone. It should be 0.",
            tables=(PERSONALISATION,),
            better="lower",
            uses_reference=False,
            paired=False,
        ),
        "faithfulness": _share(
            "faithfulness.Faithfulness",
            "Faithful",
            about="The share of its claims that its evidence entails.",
            tables=(GENERATION, CORRECTNESS, CONTRASTS),
            uses_reference=False,
            needs_model=True,
            reads=("evaluate",),
        ),
        "length": MetricEntry(
            "length.Length",
            "Words",
            about="Words in an answer. Length alone moves every other score.",
            better="neither",
            tables=_EVERYWHERE,
            uses_reference=False,
        ),
    },
)
