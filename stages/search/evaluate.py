"""Score the run files and the controls, and test their differences."""

from pipeline.io.files import read_json, staged, staged_folder, write_json
from pipeline.layout import SearchPaths, search_setting
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.comparison import analyse, first_items, score_topics, topic_rows
from pipeline.search.rankers.base import controls, for_every_user
from pipeline.search.registry import NO_USER, SYSTEMS
from pipeline.search.runs import Evaluator, read_run, write_run
from stages.common import run


def main(category: str) -> None:
    paths = SearchPaths(category)
    benchmark = Benchmark.load(paths.benchmark)
    evaluator = Evaluator(benchmark, "test")
    files = {name: paths.ranking(name) for name in SYSTEMS}
    files |= {name: paths.no_user_ranking(system) for name, system in NO_USER.items()}
    scored, firsts = {}, {}
    with staged_folder(paths.analysis.parent) as folder, staged(paths.summary("scores")) as scores:
        for name, rank in controls(benchmark).items():
            files[name] = folder / f"{name}.run"
            write_run(files[name], evaluator.run(for_every_user(rank)), name)
        for name, file in files.items():
            if file.exists():
                ranked = read_run(file)
                scored[name] = score_topics(evaluator, ranked)
                firsts[name] = first_items(evaluator, ranked)
        resamples = read_json(search_setting("evaluate"))["resamples"]
        write_json(folder / paths.analysis.name, analyse(scored, resamples))
        topic_rows(benchmark, scored, firsts).to_parquet(
            folder / paths.topic_scores.name, index=False
        )
        means = {name: topics.mean().round(4).to_dict() for name, topics in scored.items()}
        write_json(scores, means)


if __name__ == "__main__":
    run(main)
