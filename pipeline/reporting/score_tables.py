"""Tables 3-8, and three that the paper lacks: contrasts, lengths and seeds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pipeline.evaluation.metrics.entry import GENERATION, PERSONALISATION
from pipeline.evaluation.plan import ORACLE
from pipeline.evaluation.significance import LEVEL
from pipeline.reporting.results import UNAVAILABLE, Results
from pipeline.reporting.tables import BRACKETS, Cell, Figure, Table

INTERVALS = f"{BRACKETS}, over the choice of questions and, if there are several, of seeds."
ROUGE = "R-1, R-2, R-L and R-Lsum are ROUGE's F1 scores."
DIFFERS = f"‡: differs from zero at p < {LEVEL}, uncorrected for the number of tests."
VERDICTS = (
    "Verdict acc. is the mean of the recalls of yes and of no, over the answers that give one where"
    " the references agree on one. With verdict is the share of those questions that get one."
    " Verdict AUC needs a system's chance of a yes."
)


def generation_table(results: Results) -> Table:
    analysis, metrics = results.analysis, results.metrics_in(GENERATION)
    systems = [system for system in analysis["estimates"] if system != ORACLE]
    notes = [
        ROUGE,
        dagger_note(results, metrics),
        INTERVALS,
        VERDICTS,
        f"Word vectors: {analysis['vectors']}.",
        *_losses(results),
    ]
    notes += results.without_ids("other_answer is")
    if results.published:
        notes.append("Deng et al. do not name their word vectors, so their ES is on another scale.")
    title = f"Answer generation on the {results.category} test set"
    grid = score_grid(results, systems, metrics, "rouge1")
    return with_best(Table("generation", title, *grid, notes, "Tables 3–5"), results)


def personalisation_table(results: Results) -> Table:
    systems, metrics = list(results.analysis["estimates"]), results.plan.metrics_in(PERSONALISATION)
    notes = [
        dagger_note(results, metrics),
        INTERVALS,
        "Coverage and uPPL are over the answers whose author has a history, and uPPL leaves out"
        " empty ones.",
        "A low uPPL means predictable, not good: bland answers get the lowest, and what people"
        " really wrote (ORACLE) gets a high one. Its † marks a lower figure.",
        "Shared uDist leaves out questions with only one test answer.",
        "Verdict flips (lower is better) is the share of answers to yes/no questions that turn from"
        " yes to no, or back, with another user's history.",
        *results.without_ids("uDist and other_answer are"),
    ]
    if results.published:
        notes.append("The figures of Deng et al. cannot be reproduced exactly from their text.")
        notes.append("They compare uPPL among Transformers only; a † here is over all baselines.")
    title = f"Personalisation on the {results.category} test set"
    grid = score_grid(results, systems, metrics, "persona_coverage")
    return with_best(Table("personalisation", title, *grid, notes, "Tables 6–8"), results)


def dagger_note(results: Results, metrics: Sequence[str]) -> str:
    columns = defaultdict(list)
    for key in filter(results.analysis["best_baselines"].__contains__, metrics):
        columns[results.analysis["best_baselines"][key]].append(results.plan.metrics[key].label)
    if not columns:
        return "No † is given, as no baseline has a score that can be tested."
    rivals = [f"{results.label_of(name)} in {', '.join(each)}" for name, each in columns.items()]
    return f"†: better, at p < {LEVEL}, than the best baseline, which is {'; '.join(rivals)}."


def contrast_tables(results: Results) -> list[Table]:
    return [_contrast_table(results, name, subject) for name, subject in _subjects(results).items()]


def _subjects(results: Results) -> dict[str, str]:
    """By table of contrasts, for those that ran."""
    subjects = {
        "contrasts": results.plan.subject,
        "contrasts_t5": "page_t5",
        "contrasts_grounded": "grounded",
    }
    return {table: name for table, name in subjects.items() if name and results.analysis[table]}


def _contrast_table(results: Results, name: str, system: str) -> Table:
    contrasts, metrics = results.analysis[name], results.plan.metrics
    subject = results.label_of(system)
    rows: list[list[Cell]] = []
    for rival, differences in contrasts.items():
        figures = [difference_figure(differences[key], metrics[key].digits) for key in differences]
        rows.append([results.label_of(rival), *figures])
    shown = next(iter(contrasts.values()))
    header = [f"{subject} minus", *(metrics[key].label for key in shown)]
    title = f"{subject} against each system and control on {results.category}, paired"
    return Table(name, title, header, rows, [DIFFERS, INTERVALS])


def length_table(results: Results) -> Table | None:
    controls, metrics = results.analysis["length_controls"], results.plan.metrics
    if not controls:
        return None
    header = ["System"]
    for key in next(iter(controls.values())):
        header += [f"Control's {metrics[key].label}", f"{metrics[key].label} minus that"]
    rows = []
    for system, found in controls.items():
        row: list[Cell] = [results.label_of(system)]
        for key, pair in found.items():
            row.append(Figure(pair["control"]["mean"], metrics[key].digits))
            row.append(difference_figure(pair["difference"], metrics[key].digits))
        rows.append(row)
    note = (
        "For each answer, the control has as many words: up to half from the question, and the"
        " rest from the stock answer."
    )
    title = f"Each system against a fixed text of its length, on {results.category}"
    return Table("lengths", title, header, rows, [note, DIFFERS, INTERVALS])


def seed_table(results: Results) -> Table | None:
    seeds = results.analysis["seeds"]
    metrics = {key: entry for key, entry in results.plan.metrics.items() if results.shows(key)}
    if max(seeds.values()) < 2:
        return None
    header = ["System", "Seeds"]
    for metric in metrics.values():
        header += [metric.label, f"{metric.label} SD"]
    rows = []
    for system, found in results.analysis["estimates"].items():
        row: list[Cell] = [results.label_of(system), Figure(seeds.get(system), 0)]
        for key, metric in metrics.items():
            row.append(Figure(found[key]["mean"], metric.digits))
            row.append(Figure(found[key]["deviation"], metric.digits + 1))
        rows.append(row)
    title = f"Mean and standard deviation over seeds on {results.category}"
    notes = ["The other tables average each answer's score over the seeds."]
    return Table("seeds", title, header, rows, notes)


def score_grid(
    results: Results, systems: Sequence[str], metrics: Sequence[str], counted: str
) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows. The Answers column counts those for which `counted` is defined."""
    estimates, paper = results.analysis["estimates"], results.published
    header = ["System", "Answers"]
    rows: list[list[Cell]] = [
        [results.label_of(system), Figure(estimates[system][counted]["size"], 0)]
        for system in systems
    ]
    for key in metrics:
        metric = results.plan.metrics[key]
        header.append(metric.label)
        for system, row in zip(systems, rows, strict=True):
            row.append(_score_cell(results, system, key))
        if key in paper.get("metrics", ()):
            header.append(f"{metric.label} (paper)")
            for system, row in zip(systems, rows, strict=True):
                row.append(Figure(paper["scores"].get(system, {}).get(key), metric.digits))
    return header, rows


def with_best(table: Table, results: Results) -> Table:
    """Only systems compete, and only in metrics that score all of them on the same answers."""
    signs = {
        metric.label: metric.sign
        for metric in results.plan.metrics.values()
        if metric.paired and metric.has_best
    }
    return replace(table, signs=signs, competing=frozenset(results.plan.labels.values()))


def _score_cell(results: Results, system: str, key: str) -> Cell:
    metric, found = results.plan.metrics[key], results.analysis["estimates"][system][key]
    if metric.needs_ids and not results.analysis["has_ids"]:
        return UNAVAILABLE
    interval = None if metric.better == "neither" else found["interval"]
    if interval and metric.highest is not None:
        interval = interval[0], min(interval[1], metric.highest)
    return Figure(found["mean"], metric.digits, interval, "†" if found["beats_baselines"] else "")


def difference_figure(found: dict[str, Any], digits: int) -> Figure:
    significant = found["p"] is not None and found["p"] < LEVEL
    return Figure(found["mean"], digits, found["interval"], "‡" if significant else "")


def _losses(results: Results) -> list[str]:
    """A sentence for each control that a subject of the contrasts is behind."""
    metrics, notes = results.plan.metrics, []
    for table, subject in _subjects(results).items():
        for rival, differences in results.analysis[table].items():
            lost = [
                metrics[key].label
                for key, difference in differences.items()
                if metrics[key].sign * (difference["mean"] or 0) < 0
            ]
            is_control = rival not in results.plan.labels
            if lost and is_control:
                notes.append(f"{results.label_of(subject)} is behind {rival} in {', '.join(lost)}.")
    return list(dict.fromkeys(notes))
