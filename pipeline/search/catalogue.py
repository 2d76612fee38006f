"""Every search table, in the order that the report shows them."""

from pipeline.files import read_json
from pipeline.layout import SearchPaths
from pipeline.reporting.tables import Table
from pipeline.search import tables
from pipeline.search.study.tables import predictor_table, preference_table


def search_tables(paths: SearchPaths) -> list[Table]:
    category = paths.category
    size, study = read_json(paths.summary("benchmark")), read_json(paths.summary("study"))
    fidelity, analysis = read_json(paths.summary("fidelity")), read_json(paths.analysis)
    title = f"Preferences between explanations on {category}"
    return [
        tables.retrieval_table(category, size, analysis),
        tables.contrast_table(category, analysis),
        tables.fidelity_table(category, fidelity),
        tables.example_table(category, read_json(paths.cases)),
        preference_table(title, study["aspects"], study["outdated"]),
        predictor_table(category, study["aspects"]),
        tables.benchmark_table(category, size),
    ]
