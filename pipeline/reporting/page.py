"""The report of either pipeline: one HTML page that needs no other file."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from markupsafe import Markup

from pipeline.evaluation.significance import LEVEL
from pipeline.reporting.drawing import TEMPLATES, Curve, curve_figure
from pipeline.reporting.glossary import MARKS, Term
from pipeline.reporting.tables import SYNTHETIC, Figure, Table, p_figure


@dataclass(frozen=True)
class ShownAnswer:
    system: str
    scores: list[float | None]  # In the order of the page's `scores`.
    spans: list[tuple[str, str]]  # Runs of text, each after its class in the style sheet.
    cites: list[int] = field(default_factory=list)  # Places in the example's first list.
    remarks: list[str] = field(default_factory=list)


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

    def render(self) -> str:
        terms = {"Marks": MARKS} | self.terms
        return TEMPLATES.get_template("report.html").render(
            page=self,
            warning=SYNTHETIC if self.synthetic else "",
            terms=terms,
            meanings={term.name: term.meaning for group in terms.values() for term in group},
            charts=[curve_figure(title, lines) for title, lines in self.curves.items()],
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
        p = str(p_figure(lead["p"]))
        sentences.append(
            f"It is {Figure(abs(lead['mean']), digits)} {side} {label_of(rival)}, which is "
            f"{verdict} (p {p if p.startswith('<') else f'= {p}'})."
        )
    return " ".join(sentences)
