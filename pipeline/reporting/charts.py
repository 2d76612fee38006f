"""Figure 1, the training curves and precision against coverage, as SVG."""

import math
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pipeline.ratings.forms import NOT_RATED
from pipeline.reporting.rating_tables import KIND_LABELS
from pipeline.reporting.results import Results

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
Curve = list[tuple[float, float]]


def survey_figure(results: Results) -> Markup:
    return Markup(
        TEMPLATES.get_template("survey.svg").render(
            results=results,
            shares=results.ratings["survey"]["shares"],
            labels=KIND_LABELS,
            not_rated=NOT_RATED,
        )
    )


def precision_figure(results: Results) -> Markup | None:
    found = results.analysis["precision_curves"]
    curves = {results.label_of(system): curve for system, curve in found.items()}
    title = "Precision of the first evidence, over the surest answers"
    return curve_figure(title, curves, "Coverage") if curves else None


def curve_figure(title: str, curves: dict[str, Curve], x_label: str = "Step") -> Markup:
    xs = [x for curve in curves.values() for x, _ in curve]
    ys = [y for curve in curves.values() for _, y in curve]
    ticks = {"x_ticks": _ticks(0, max(xs)), "y_ticks": _ticks(min(ys), max(ys))}
    template = TEMPLATES.get_template("curves.svg")
    return Markup(template.render(title=title, curves=curves, x_label=x_label, **ticks))


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers, from at most `low` to at least `high`."""
    high = max(high, low + 0.1)
    unit = 10 ** math.floor(math.log10((high - low) / 6))
    gap = next(unit * size for size in (1, 2, 5, 10, 20) if unit * size * 6 >= high - low)
    return [round(n * gap, 6) for n in range(math.floor(low / gap), math.ceil(high / gap) + 1)]
