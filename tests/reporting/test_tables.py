import pytest

from pipeline.reporting.results import generation_table
from pipeline.reporting.tables import write_table

FIGURES = {"rouge1": 20.04, "rouge2": 4, "rougeL": 15.26, "length": 30}


@pytest.mark.parametrize("synthetic", [True, False])
def test_every_format_has_the_figures_and_says_when_they_are_synthetic(tmp_path, synthetic):
    table = generation_table("Video_Games", {"page": FIGURES, "echo_constant": FIGURES})
    write_table(table, tmp_path / "t", synthetic)
    texts = {path.suffix: path.read_text() for path in tmp_path.iterdir()}
    assert set(texts) == {".md", ".csv", ".tex"}
    for text in texts.values():
        assert ("synthetic" in text.lower()) == synthetic
        assert "15.3" in text
    assert "PAGE,20.0,4.0,15.3,30.0," in texts[".csv"]
    assert "_" not in texts[".tex"].replace(r"\_", "")
