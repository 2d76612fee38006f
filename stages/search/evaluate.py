"""Score the run files and the controls, and test their differences."""

from pipeline.files import read_json, staged, staged_folder, write_json
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.comparison import analyse, score_topics
from pipeline.search.rankers.controls import controls
from pipeline.search.rankers.tuning import for_every_user
from pipeline.search.runs import Judge, read_run, write_run
from pipeline.search.systems import SYSTEMS
from stages.common import run
from stages.search.paths import RUN, SETTINGS, SearchPaths


def main(category: str) -> None:
    paths = SearchPaths(category)
    benchmark = Benchmark.load(paths.benchmark)
    judge = Judge(benchmark, "test")
    files = {name: paths.system(name) / RUN for name in SYSTEMS}
    scored = {name: score_topics(judge, read_run(it)) for name, it in files.items() if it.exists()}
    with (
        staged_folder(paths.artifacts / "evaluation") as folder,
        staged(paths.metrics / "scores.json") as scores,
    ):
        for name, rank in controls(benchmark).items():
            ranked = judge.run(for_every_user(rank))
            write_run(folder / f"{name}.run", ranked, name)
            scored[name] = score_topics(judge, ranked)
        resamples = read_json(SETTINGS / "evaluate.json")["resamples"]
        write_json(folder / "analysis.json", analyse(scored, resamples))
        write_json(scores, {name: it.mean().round(4).to_dict() for name, it in scored.items()})


if __name__ == "__main__":
    run(main)
