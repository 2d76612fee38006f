"""Small benchmarks for the tests."""

import gzip

from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.ingest import ingest, ingest_nothing
from pipeline.corpus.sources import Kind
from pipeline.search.benchmark.building import build_benchmark
from pipeline.search.benchmark.ready import read_benchmark
from pipeline.search.latent.engine import Engine
from pipeline.search.params import BenchmarkParams, ModelParams, SearchParams, TrainParams
from pipeline.search.registry import SYSTEMS
from tests.builders import params_with, write_lines

MODEL = ModelParams(dimension=16, heads=2)
TRAIN = TrainParams(
    epochs=6,
    batch_size=128,
    learning_rate=0.5,
    accumulator=1e-5,
    layer_rate_share=0.1,
    noise_samples=32,
)
# Two makers of cases and cables. U0 has bought I0, I1 and I2; validation takes one of U2's.
READY = {
    "users.txt": "U0\nU1\nU2\n",
    "product.txt": "I0\nI1\nI2\nI3\n0123456789\n",
    "query_text.txt": "phone case\nphone cable\nred case\n",
    "brand.txt": "Acme\n\nAT&amp;T\n",
    "category.txt": "Phones\nCases\nCables\nRed\n",
    "related_product.txt": "X0\nX1\nI3\n",
    "brand_p_b.txt": "0\n0\n2\n1\n\n",
    "category_p_c.txt": "0 1\n0 2\n0 1\n0 1 3\n0 2\n",
    "also_bought_p_p.txt": "0 1\n1\n2\n\n\n",
    "also_viewed_p_p.txt": "\n\n\n\n2\n",
    "bought_together_p_p.txt": "\n\n\n\n\n",
    "train.qrels": "U0_0 0 I0 1\nU0_1 0 I1 1\nU0_0 0 I2 1\nU1_0 0 I0 1\nU2_1 0 I1 1\n"
    "U2_1 0 0123456789 1\n",
    "test.qrels": "U0_2 0 I3 1\nU1_2 0 I3 1\n",
}


def write_ready(folder, resave=str.encode, suffix="", **changes):
    folder.mkdir(exist_ok=True)
    for name, text in READY.items():
        data = resave(changes.get(name.split(".")[0], text))
        (folder / f"{name}{suffix}").write_bytes(gzip.compress(data) if suffix else data)
    return folder


def ready(folder, names_as_text=False, **options):
    params = BenchmarkParams(names_as_text=names_as_text)
    return read_benchmark(write_ready(folder, **options), params)


def ingested(folder, reviews, meta):
    """The tables of reviews, orders and products."""
    for kind, records in {Kind.REVIEWS: reviews, Kind.META: meta}.items():
        raw = write_lines(folder / f"{kind}.gz", records)
        ingest(raw, kind, folder / kind, params_with().ingest)
    ingest_nothing(Kind.ORDERS, folder / Kind.ORDERS)
    return [folder / kind for kind in (Kind.REVIEWS, Kind.ORDERS, Kind.META)]


def from_records(folder, reviews, meta, **params):
    return build_benchmark(*ingested(folder, reviews, meta), BenchmarkParams(**params))


def generated_records(folder, release=2018):
    size, files = Size(seed=1, products=120, users=200, reviews=2000, questions=1), []
    for kind in (Kind.REVIEWS, Kind.META):
        write_demo_file(folder / "demo.gz", kind, "Demo", release, size)
        files.append(gzip.decompress((folder / "demo.gz").read_bytes()).splitlines())
    return files


def engine_for(system, model, benchmark, *device):
    params = SearchParams(model=model).model_dump()
    return Engine(SYSTEMS.recipe(system, params), benchmark, *device)
