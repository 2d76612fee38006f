"""The templates, and a line chart as SVG."""

import math
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
Curve = list[tuple[float, float]]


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
