"""Measure the explanations' fidelity, and draw the cases that people are asked to compare."""

from pipeline.files import read_json, staged, write_json
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.explanations.explainers import explainer_for
from pipeline.search.explanations.fidelity import measure_fidelity
from pipeline.search.explanations.graph import Graph
from pipeline.search.latent.engine import Engine
from pipeline.search.study.cases import draw_cases
from stages.common import run
from stages.search.paths import RUN, SETTINGS, SearchPaths

COMPARED = ("drem", "drem_hgn")


def main(category: str) -> None:
    paths = SearchPaths(category)
    benchmark = Benchmark.load(paths.benchmark)
    graph, folders = Graph(benchmark), {name: paths.system(name) for name in COMPARED}
    explainers = {
        name: explainer
        for name, folder in folders.items()
        if (folder / RUN).exists() and (explainer := explainer_for(Engine.load(folder, benchmark)))
    }
    most = read_json(SETTINGS / "study.json")["cases"] if len(explainers) == len(COMPARED) else 0
    with (
        staged(paths.metrics / "fidelity.json") as fidelity,
        staged(paths.artifacts / "cases.json") as cases,
    ):
        write_json(fidelity, {name: measure_fidelity(it, graph) for name, it in explainers.items()})
        write_json(cases, draw_cases(explainers, graph, most))


if __name__ == "__main__":
    run(main)
