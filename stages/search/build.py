"""Build a benchmark from reviews and metadata, or read a ready one."""

from pipeline.corpus.sources import BENCHMARK_READER, TABLES_READER, Kind
from pipeline.io.files import read_json, staged, staged_folder, write_json
from pipeline.layout import Paths, SearchPaths, search_setting
from pipeline.registry import Recipe
from pipeline.search.benchmark.building import build_benchmark, describe
from pipeline.search.benchmark.ready import read_benchmark
from pipeline.search.params import BenchmarkParams
from pipeline.search.runs import Evaluator, write_qrels
from stages.common import run


def main(category: str) -> None:
    corpus, paths = Paths(category), SearchPaths(category)
    params = BenchmarkParams(**read_json(search_setting("benchmark")))
    reader = Recipe.read(corpus.reader).name
    if reader == BENCHMARK_READER:
        benchmark = read_benchmark(corpus.raw(Kind.META), params)
    else:
        reviews, orders, products = map(corpus.ingested, (Kind.REVIEWS, Kind.ORDERS, Kind.META))
        benchmark = build_benchmark(reviews, orders, products, params, reader == TABLES_READER)
        for kind, prefix in {Kind.REVIEWS: "", Kind.ORDERS: "orders_"}.items():
            for reason, count in read_json(corpus.ingest_counts(kind))["dropped"].items():
                benchmark.summary["dropped"][prefix + reason] = count
    synthetic = read_json(search_setting("synthetic"))
    with staged_folder(paths.benchmark) as folder, staged(paths.summary("benchmark")) as size:
        benchmark.save(folder)
        for split in benchmark.purchases:
            write_qrels(folder / f"{split}.qrels", Evaluator(benchmark, split).qrels)
        write_json(size, {"synthetic": synthetic, **describe(benchmark)})


if __name__ == "__main__":
    run(main)
