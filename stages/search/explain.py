"""Measure the explanations' fidelity, and draw the cases that people are asked to compare."""

from pipeline.io.files import read_json, staged, write_json
from pipeline.layout import SearchPaths, search_setting
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.explanations.explainers import explainer_for
from pipeline.search.explanations.fidelity import measure_fidelity
from pipeline.search.explanations.graph import Graph
from pipeline.search.hybrid.explainer import Purchases
from pipeline.search.hybrid.storage import TRAINING, load_hybrid
from pipeline.search.latent.engine import Engine
from pipeline.search.study.sheets import draw_cases
from stages.common import run

COMPARED = ("drem", "drem_hgn")


def main(category: str) -> None:
    paths = SearchPaths(category)
    benchmark = Benchmark.load(paths.benchmark)
    explainers = {}
    for name in COMPARED:
        if folder := paths.trained(name):
            explainer = explainer_for(Engine.load(folder, benchmark))
            assert explainer
            explainers[name] = explainer
    has_both = len(explainers) == len(COMPARED)
    most = read_json(search_setting("study"))["cases"] if has_both else 0
    measured = {name: measure_fidelity(each, benchmark) for name, each in explainers.items()}
    if folder := paths.trained("hybrid"):
        hybrid = load_hybrid(folder, benchmark, paths.trained("drem_hgn"), "cpu", TRAINING)
        measured["hybrid"] = measure_fidelity(Purchases(hybrid, benchmark), benchmark)
    with staged(paths.summary("fidelity")) as fidelity, staged(paths.cases) as cases:
        write_json(fidelity, measured)
        write_json(cases, draw_cases(explainers, Graph(benchmark), most))


if __name__ == "__main__":
    run(main)
