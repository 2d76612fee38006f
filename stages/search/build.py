"""Build a benchmark from reviews and metadata, or read a ready one."""

from pipeline.corpus.sources import Kind, Layout
from pipeline.files import read_json, staged, staged_folder, write_json
from pipeline.search.benchmark.building import build_benchmark
from pipeline.search.benchmark.ready import read_benchmark
from pipeline.search.benchmark.statistics import describe
from pipeline.search.params import BenchmarkParams
from pipeline.search.runs import Judge, write_qrels
from stages.common import Paths, run
from stages.search.paths import SETTINGS, SearchPaths


def main(category: str) -> None:
    corpus, paths = Paths(category), SearchPaths(category)
    params = BenchmarkParams(**read_json(SETTINGS / "benchmark.json"))
    if read_json(corpus.raw / Kind.META / "layout") == Layout.BENCHMARK:
        benchmark = read_benchmark(corpus.raw / Kind.META, params)
    else:
        reviews, products = (
            corpus.artifacts / "ingest" / kind / "rows.parquet"
            for kind in (Kind.REVIEWS, Kind.META)
        )
        benchmark = build_benchmark(reviews, products, params)
        unread = read_json(reviews.with_name("counts.json"))["dropped"]
        benchmark.summary["dropped"] |= unread
    synthetic = read_json(SETTINGS / "synthetic.json")
    with staged_folder(paths.benchmark) as folder, staged(paths.metrics / "benchmark.json") as size:
        benchmark.save(folder)
        for split in benchmark.purchases:
            write_qrels(folder / f"{split}.qrels", Judge(benchmark, split).qrels)
        write_json(size, {"synthetic": synthetic, **describe(benchmark)})


if __name__ == "__main__":
    run(main)
