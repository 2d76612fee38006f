"""Figure 1, and precision against coverage, as SVG."""

from markupsafe import Markup

from pipeline.ratings.forms import NOT_RATED
from pipeline.reporting.drawing import TEMPLATES, curve_figure
from pipeline.reporting.rating_tables import KIND_LABELS
from pipeline.reporting.results import Results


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
    title = "Precision of the first evidence, over the most confident answers"
    return curve_figure(title, curves, "Coverage") if curves else None
