"""The report of either pipeline: one HTML page that needs no other file."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pipeline.evaluation.significance import LEVEL
from pipeline.reporting.glossary import MARKS, Term
from pipeline.reporting.tables import SYNTHETIC, Figure, Table, p_figure

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
Curve = list[tuple[float, float]]


class Ending(NamedTuple):
    """Of one system's training."""

    kept_step: int
    last_step: int
    reason: str


def curve_figure(
    title: str,
    curves: dict[str, Curve],
    x_label: str = "Step",
    endings: dict[str, Ending] | None = None,
) -> Markup:
    kept = {label: ending.kept_step for label, ending in (endings or {}).items()}
    xs = [x for curve in curves.values() for x, _ in curve]
    ys = [y for curve in curves.values() for _, y in curve]
    ticks = {"x_ticks": _ticks(0, max(xs)), "y_ticks": _ticks(min(ys), max(ys))}
    template = TEMPLATES.get_template("curves.svg")
    return Markup(template.render(title=title, curves=curves, x_label=x_label, kept=kept, **ticks))


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers, from at most `low` to at least `high`."""
    high = max(high, low + 0.1)
    unit = 10 ** math.floor(math.log10((high - low) / 6))
    gap = next(unit * size for size in (1, 2, 5, 10, 20) if unit * size * 6 >= high - low)
    return [round(n * gap, 6) for n in range(math.floor(low / gap), math.ceil(high / gap) + 1)]


@dataclass(frozen=True)
class ShownAnswer:
    system: str
    scores: list[float | None]  # In the order of the page's `scores`.
    spans: list[tuple[str, str]]  # Runs of text, each after its class in the style sheet.
    cites: list[int] = field(default_factory=list)  # Places in the example's first list.
    remarks: list[str] = field(default_factory=list)
    is_searched: bool = True  # A control's is not, as it may be the same in every example.


@dataclass(frozen=True)
class ShownExample:
    id: str
    title: str
    origin: str
    lists: list[tuple[str, list[str]]]  # Each under its heading.
    has_history: bool
    answers: list[ShownAnswer]


@dataclass(frozen=True)
class Page:
    title: str
    synthetic: bool
    findings: list[str]
    tables: list[Table]
    terms: dict[str, list[Term]]  # Under each heading.
    examples: list[ShownExample]
    scores: dict[str, int]  # That the examples can be sorted by, with the digits shown.
    colours: dict[str, str]  # What each class of span means.
    examples_note: str
    figures: dict[str, Markup] = field(default_factory=dict)  # By the table that each follows.
    curves: dict[str, dict[str, Curve]] = field(default_factory=dict)  # By title, then by system.
    endings: dict[str, Ending] = field(default_factory=dict)  # By system.

    def render(self) -> str:
        terms = {"Marks": MARKS} | self.terms
        return TEMPLATES.get_template("report.html").render(
            page=self,
            warning=SYNTHETIC if self.synthetic else "",
            terms=terms,
            meanings={term.name: term.meaning for group in terms.values() for term in group},
            charts=[
                curve_figure(title, lines, endings=self.endings)
                for title, lines in self.curves.items()
            ],
            data={
                "examples": list(map(asdict, self.examples)),
                "scores": list(self.scores.items()),
                "curves": [[title, list(lines.items())] for title, lines in self.curves.items()],
            },
        )


def finding(
    metric: str, digits: int, sign: int, leader: dict[str, Any], label_of: Callable[[str], str]
) -> str:
    """`leader` is from `find_leader`."""
    sentences = [
        f"{metric}: {label_of(leader['system'])} is best, at {Figure(leader['mean'], digits)}."
    ]
    for rival, lead in leader["leads"].items():
        if lead["p"] is None:
            continue
        side = "ahead of" if sign * lead["mean"] >= 0 else "behind"
        verdict = "significant" if lead["p"] < LEVEL else "not significant"
        p = p_figure(lead["p"], leader["resamples"])
        sentences.append(
            f"It is {Figure(abs(lead['mean']), digits)} {side} {label_of(rival)}, which is "
            f"{verdict} (p {p if p.relation else f'= {p}'})."
        )
    return " ".join(sentences)
