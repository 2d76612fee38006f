import csv
import json

import pytest
from ruamel.yaml import YAML

from benchmarks.answering import search_latency
from pageqa import PageqaError, Searcher
from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.sources import Kind
from pipeline.params import read_yaml
from tests.dvc.project import stages_run
from tests.search.worlds import write_ready
from tests.server.process import running
from tests.store.shop import write_tables

FILE = "stages/search/dvc.yaml"


def search_stages(output):
    return {name.removeprefix(f"{FILE}:") for name in stages_run(output)}


def test_a_ready_benchmark_from_its_files_to_searches_and_ratings(fresh, tmp_path, command):
    source = str(write_ready(tmp_path / "files"))
    assert f"dvc repro {FILE}" in fresh.run("pageqa", "preset", "cell-phones", "--source", source)
    small = {"model": {"dimension": 8}, "train": {"epochs": 1}, "evaluate": {"resamples": 100}}
    fresh.set(search=small | {"systems": ["bm25", "drem", "drem_hgn", "hybrid"]})
    search = ("search", "--model", fresh.folder, "--system", "drem_hgn")
    assert f"Run `dvc repro {FILE}`" in command(*search, "case", fails=True)
    assert "skipping bm25, as Cell_Phones has no review text" in fresh.dvc("repro", FILE)
    scores = fresh.json("metrics/search/Cell_Phones/scores.json")
    assert list(scores) == ["drem", "drem_hgn", "hybrid", "hybrid_no_user", "popularity", "overlap"]
    assert scores["overlap"] == {"map": 1, "mrr": 1, "ndcg10": 1, "ndcg50": 1}
    assert len(list((fresh / "metrics/search/Cell_Phones/tables").iterdir())) == 3 * 7

    for what, listed in {"users": "U0", "products": "I0", "queries": "case"}.items():
        assert listed in command("list", what, "--model", fresh.folder)
    found = json.loads(command(*search, "--user", "U0", "--json", "Red cases"))
    assert sorted(product["asin"] for product in found["products"]) == ["0123456789", "I3"]
    assert "Its category matches “red”" in command(*search[:3], "--user", "U0", "red", "case")
    assert "% comes from" in command(*search, "--user", "U0", "red", "case")
    assert "The data shows" in command(*search, "--user", "U0", "--system", "drem", "case")
    assert "not personalised" in command(*search, "--user", "\x1b[2J", "case")
    assert "knows no word" in command(*search, "toaster", fails=True)
    assert "not in search.systems" in command(*search, "--system", "hem", "case", fails=True)
    with pytest.raises(PageqaError, match="choose a system from lse"):
        Searcher(fresh.folder, system="bm25")
    median, tail = search_latency(fresh.folder, "Cell_Phones", "drem")
    assert 0 < median.value <= tail.value

    sheet = fresh / "artifacts/Cell_Phones/search/sheets/explanations.csv"
    with sheet.open(encoding="utf-8-sig") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    rows = ["id,informativeness,usefulness,satisfaction", *(f"{id},both,," for id in ids)]
    (fresh / "ratings/mine.csv").write_text("\n".join(rows))
    fresh.set(model={"num_topics": 3})
    ran = search_stages(fresh.dvc("repro", FILE))
    assert ran == {"configure", "study@Cell_Phones", "tables@Cell_Phones"}
    study = fresh.json("metrics/search/Cell_Phones/study.json")
    assert study["aspects"]["informativeness"]["wins"]["tie"] == 2
    predictor = (fresh / "metrics/search/Cell_Phones/tables/predictor.csv").read_text()
    assert '"Correct","2 of 25 cases","not rated"' in predictor
    assert "which has no questions" in fresh.dvc("repro", "acquire@Cell_Phones-qa", fails=True)


def test_a_shops_products_and_orders_train_a_search_that_a_new_product_joins(fresh, tmp_path):
    kinds = [f"Home > {room} > {thing}" for room in ("Desk", "Bed") for thing in ("Lamps", "Mats")]
    products = [("asin", "title", "Vendor", "category")]
    products += [(f"P{n}", f"{kinds[n % 4]} {n}", f"Maker{n % 5}", kinds[n % 4]) for n in range(40)]
    orders = [("customer", "asin")]
    orders += [(f"U{user}", f"P{n}") for user in range(30) for n in range(user % 5, 40, 5)]
    source = write_tables(tmp_path / "shop", products=products, orders=orders)
    small = {"model": {"dimension": 8}, "train": {"epochs": 1}}
    small["benchmark"] = {"test_share": 0.5, "names_as_text": True}
    fresh.set(data={"source": str(source)}, tables={"orders": {"user_id": "customer"}})
    fresh.set(search=small | {"systems": ["drem_hgn", "hybrid"]})
    stage = f"{FILE}:combine@Demo-hybrid"
    fresh.dvc("repro", stage)
    assert fresh.json("metrics/search/Demo/benchmark.json")["names_as_text"]

    write_tables(source, products=[*products, ("NEW", "Sonic WH-1000XM5", "Sonic", "")])
    assert "train@Demo-drem_hgn" not in search_stages(fresh.dvc("repro", stage))
    with running(fresh.folder, tmp_path) as server:
        body = {"query": "wh1000xm5", "user": "U0"}
        found = server.request("POST", "/v1/search", json=body).json()
        assert (found["personalised"], found["products"][0]["asin"]) == (True, "NEW")
        assert "only been trained to search" in server.ask("Is it loud?").json()["detail"]


def test_reviews_without_questions_serve_search_alone(fresh, tmp_path):
    size = Size(seed=1, products=60, users=40, reviews=400, questions=1)
    for kind, name in {Kind.REVIEWS: "Demo.json.gz", Kind.META: "meta_Demo.json.gz"}.items():
        write_demo_file(tmp_path / name, kind, "Demo", 2018, size)
    fresh.set(data={"source": str(tmp_path)})
    fresh.dvc("exp", "run", "-S", "search.lexical.mu=[7]", f"{FILE}:tune@Demo-ql")
    assert fresh.json("metrics/search/Demo/training/ql.json")["mu"] == 7
    assert "has no QA_Demo.json.gz" in fresh.dvc("repro", "acquire@Demo-qa", fails=True)
    write_demo_file(tmp_path / "QA_Demo.json.gz", Kind.QA, "Demo", 2018, size)
    assert stages_run(fresh.dvc("repro", "acquire@Demo-qa")) == {"locate@Demo", "acquire@Demo-qa"}


def test_params_from_before_search_serve_both_pipelines(built):
    values = read_yaml(built / "params.yaml")
    del values["search"]
    YAML().dump(values, built / "params.yaml")
    assert stages_run(built.dvc("repro")) == {"configure"}
    assert "rougeL" in built.dvc("metrics", "show")
    built.dvc("repro", f"{FILE}:configure")
    assert built.json("artifacts/search-settings/drem.json")["params"]["model"]["dimension"] == 100


def test_a_project_that_ignores_the_search_pipeline_hears_nothing_of_it(built):
    assert FILE in built.dvc("status")
    with (built / ".dvcignore").open("a") as ignored:
        print(FILE, file=ignored)
    built.commit()
    built.dvc("status", "--quiet")
    assert "failed" not in built.dvc("metrics", "diff")
