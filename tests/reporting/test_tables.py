import csv
import html
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pipeline.ratings.forms import SURVEY, Item
from pipeline.ratings.summary import summarise
from pipeline.reporting.catalogue import all_tables
from pipeline.reporting.report import survey_figure
from pipeline.reporting.table_files import write_table
from pipeline.reporting.tables import Table, p_figure


def written(results, folder, synthetic=True):
    for table in all_tables(results):
        write_table(table, folder, synthetic, results.category)
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def rows_in(text):
    return {next(iter(row.values())): row for row in csv.DictReader(text.splitlines(True))}


@pytest.mark.parametrize("synthetic", [True, False])
def test_every_file_says_whether_it_is_synthetic(made_up, tmp_path, synthetic):
    files = written(made_up.results, tmp_path, synthetic)
    assert len(files) == 3 * 11 + 4
    assert all(("synthetic" in text.lower()) == synthetic for text in files.values())


def test_scores_come_with_intervals_daggers_and_losses_to_controls(made_up, tmp_path):
    files = written(made_up.results, tmp_path)
    assert re.search(r"\| PAGE +\| +10 \| +25\.0† \[2[23]\.\d, 2[67]\.\d\]", files["generation.md"])
    assert (
        r"PAGE is behind constant in R-1, R-2, R-L, R-Lsum, New F1, P\@1, Faithful."
        in files["generation.md"]
    )
    assert "the best baseline, which is TFMR in R-1, R-2, R-L," in files["generation.md"]
    page = rows_in(files["generation.csv"])["PAGE"]
    assert float(page["R-1 low"]) < float(page["R-1"]) == 25 < float(page["R-1 high"])
    assert (page["R-1 mark"], "R-1 (paper)" in page) == ("†", False)
    persona = rows_in(files["personalisation.csv"])
    assert (persona["PAGE"]["uPPL mark"], "ORACLE" in persona) == ("", True)
    assert rows_in(files["contrasts.csv"])["Control: constant"]["R-1"] == "-10.0"
    assert rows_in(files["seeds.csv"])["PAGE"]["R-1 SD"] == "0.14"
    assert [row["Left"] for row in rows_in(files["funnel.csv"]).values()] == ["30", "29", "21"]


def test_a_p_value_at_the_floor_of_its_resamples_is_shown_as_a_bound():
    cases = [(2 / 1001, 1000), (4 / 1001, 1000), (2 / 1501, 1500), (2 / 2001, 2000), (None, 100)]
    assert [str(p_figure(*case)) for case in cases] == [
        "≤ 0.002",
        "0.004",
        "≤ 0.002",
        "< 0.001",
        "–",
    ]


def test_the_papers_categories_have_its_figures_beside_ours(made_up, tmp_path):
    files = written(replace(made_up.results, category="Home_and_Kitchen"), tmp_path)
    generation = rows_in(files["generation.csv"])
    assert [row["R-1 (paper)"] for row in generation.values()] == ["15.5", "17.8", ""]
    assert rows_in(files["personalisation.csv"])["ORACLE"]["Coverage (paper)"] == "0.2013"
    assert rows_in(files["personalisation.csv"])["TFMR"]["uDist-1 (paper)"] == "0.5952"
    for kind in ("md", "csv", "tex"):
        assert "cannot be reproduced exactly" in files[f"personalisation.{kind}"]
    assert rows_in(files["dataset.csv"])["#(Q,A)"]["Train (paper)"] == "29867"
    assert rows_in(files["ratings.csv"])["PAGE (paper)"]["Persona (%)"] == "15.8"


def test_users_text_stays_text(made_up, tmp_path):
    files, text = written(made_up.results, tmp_path), made_up.markup
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    cells = re.findall(r"<td[^>]*>(.*)</td>", markdown.render(files["case.md"]))
    assert (html.unescape(cells[2]), "<" in cells[2]) == (" ".join(text.split()), False)
    assert not re.search(r"http://|www\.", files["case.md"])
    assert next(csv.DictReader(files["case.csv"].splitlines(True)))["Text"] == f"'{text}"
    for name in ("case.tex", "topics.tex", "generation.tex"):
        body = files[name].partition("\n")[2]  # The first line asks for a font with the emoji.
        assert not re.search(r"\\input|(?<!\\)(?:[$#_^|]|%.)", body)
    assert all(line.count(" & ") == 2 for line in files["case.tex"].splitlines() if "\\\\" in line)


def test_latex_is_fit_to_paste_into_a_paper(made_up, tmp_path):
    files = written(replace(made_up.results, category="Home_and_Kitchen"), tmp_path)
    full, short = files["generation.tex"], files["generation-short.tex"]
    assert r"\label{tab:home-and-kitchen-generation}" in full
    assert r"PAGE & 10 & \textbf{25.0{\textdagger}} [2" in full
    assert "Control: one fixed answer & 10 & 35.0 [" in full
    assert r"PAGE & 10 & \textbf{25.0{\textdagger}} & " in short
    assert "[2" not in short and "Brackets" not in short
    assert "$-$10.0" in files["contrasts.tex"]
    assert "Tables 3–5" in files["generation.md"]
    for name, text in files.items():
        assert not (name.endswith(".tex") and re.search(r"(Tables?|Figure) \d|[Tt]he paper", text))


def test_latex_spells_what_it_can_and_keeps_other_scripts(tmp_path):
    write_table(Table("t", "T", ["Text"], [["é – Да 防水\x00"]], []), tmp_path, False)
    text = (tmp_path / "t.tex").read_text(encoding="utf-8")
    assert r"\'e {\textendash} Да 防水 \\" in text and text.startswith("% Some text here needs")


def test_latex_joins_no_two_characters_into_one(tmp_path):
    write_table(Table("t", "T", ["Text"], [["a---b ?` !`"]], []), tmp_path, False)
    assert "a-{}-{}-b ?{}` !{}`" in (tmp_path / "t.tex").read_text()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs LaTeX")
def test_the_latex_compiles_whatever_the_text(made_up, tmp_path):
    for start in range(0, 0x2200, 0x200):  # TeX cannot place a table that is many pages long.
        rows = [["".join(map(chr, range(at, at + 64)))] for at in range(start, start + 0x200, 64)]
        write_table(Table(f"from{start}", "T", ["Text"], rows, []), tmp_path, False)
    names = [name for name in written(made_up.results, tmp_path) if name.endswith(".tex")]
    inputs = "".join(rf"\input{{{name}}}\clearpage" for name in names)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    command = ["xelatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, timeout=120)
    assert done.returncode == 0, done.stdout[-1000:]


def test_ratings_are_shown_only_once_given(made_up, tmp_path):
    files = written(made_up.results, tmp_path)
    assert set(list(rows_in(files["ratings.csv"])["PAGE"].values())[2:-2]) == {"not rated"}
    assert "not rated" in files["survey.md"]
    assert survey_figure(made_up.results).count("not rated") == 2

    sheet = {"a": {"fluency": 4, "persona": 1}, "s": dict.fromkeys(SURVEY.scales, 1)}
    ratings = summarise("Demo", [sheet], [Item("a", [], "page")], [Item("s", [])])
    rated = replace(made_up.results, ratings=ratings)
    files = written(rated, tmp_path)
    page = rows_in(files["ratings.csv"])["PAGE"]
    assert (page["Fluency"], page["Persona (%)"], page["Overall"]) == ("4.0", "100.0", "not rated")
    assert rows_in(files["survey.csv"])["Subjective"]["Both (%)"] == "100.0"
    assert "100%" in ElementTree.fromstring(survey_figure(rated)).itertext()


def test_every_table_that_shows_an_undertrained_system_says_so(made_up):
    warned = {
        table.name
        for table in all_tables(made_up.results)
        if any(note.startswith("Warning: TFMR is undertrained") for note in table.notes)
    }
    assert {"generation", "personalisation", "contrasts", "seeds"} <= warned
    assert "dataset" not in warned
