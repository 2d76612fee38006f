import pandas as pd

from pageqa import Answerer
from tests.builders import write_aligned


def test_a_shops_tables_without_votes_reach_an_answer(fresh, tmp_path):
    answers = [
        {"SKU": n % 4, "Question": f"Is part {n} loud?", "Answer": f"No, {n} is quiet."}
        | {"Customer": f"{n % 5}"}
        for n in range(20)
    ]
    reviews = [{"asin": n % 4, "user_id": n % 5, "text": f"Guitar {n} is loud."} for n in range(9)]
    pd.DataFrame(answers).to_csv(tmp_path / "answers.csv", sep=";", index=False)
    pd.DataFrame(reviews).to_parquet(tmp_path / "reviews.parquet")
    fresh.set(data={"source": ".."}, systems=["page"])
    mapping = ("-S", "tables.answers.asin=SKU", "-S", "tables.answers.user_id=Customer")
    fresh.commit()
    fresh.dvc("exp", "run", *mapping, "describe@Demo", "train@Demo-page-1")
    counts = fresh.json("metrics/Demo/dataset.json")
    assert counts["answers_read"] == counts["answers_helpful"] == 20
    found = Answerer(fresh.folder).answer("Is it loud?", asin="3", user="2")
    assert sorted(found.facts) == ["Guitar 3 is loud.", "Guitar 7 is loud."]
    assert "Guitar 2 is loud." in found.history
    assert not found.supported
    assert "Do not trust this: page is undertrained" in " ".join(found.notes)


def test_line_aligned_files_reach_the_tables_which_say_what_needs_ids(fresh, tmp_path):
    fresh.set(data={"source": str(write_aligned(tmp_path))}, systems=["bm25", "page"])
    fresh.dvc("repro")
    assert list(fresh.test_set()[0]["facts"]) == ["a fact.", "it is loud 0"]
    scores = fresh.json("metrics/Demo/scores.json")
    assert {"rougeL", "persona_coverage", "uppl"} <= scores["page_swapped"].keys()
    assert "udist1" not in scores["page"] and "other_answer" not in scores
    assert "unavailable" in (fresh / "metrics/tables/Demo/personalisation.md").read_text().lower()
    assert Answerer(fresh.folder).answer("Loud?", facts=["No."], history=["My guitar."]).aspects
