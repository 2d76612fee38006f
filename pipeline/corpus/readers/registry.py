"""Every reader by name. The last one here that finds its files in `data.source` reads them."""

from pipeline.registry import Entry, Registry

READERS = Registry(
    "reader",
    "corpus.readers",
    {
        "amazon": Entry("amazon.Amazon", reads=("data.release", "data.five_core")),
        "benchmark": Entry("benchmark.SearchBenchmark"),
        "aligned": Entry("aligned.LineAligned"),
        "product_qa": Entry("product_qa.ProductQa", reads=("split.seed", "split.folds")),
        "tables": Entry("tables.OwnTables", reads=("tables",)),
    },
)
