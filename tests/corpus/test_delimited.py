import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.io.delimited import DELIMITERS, DelimitedFile, find_delimiter

NAMES = ["asin", "question", "answer", "user_id"]
TEXTS = st.text("xy ,;\t|\"'", max_size=12)
TITLES = ["", "sep=;", "Answers, by question", '"asin, question, answer, user_id"', 'A 12" | B']


def as_lines(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().splitlines(keepends=True)


@given(
    delimiter=st.sampled_from(DELIMITERS),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from(TITLES), max_size=3),
    header=st.lists(TEXTS, max_size=4).flatmap(lambda others: st.permutations(NAMES + others)),
    retype=st.sampled_from([str, str.upper, " {} ".format, lambda name: name.replace("_", " ")]),
    rows=st.lists(st.lists(TEXTS, max_size=6), max_size=4),
)
def test_the_delimiter_is_found_whatever_surrounds_the_known_names(
    delimiter, quoting, titles, header, retype, rows
):
    table = as_lines([list(map(retype, header)), *rows], delimiter=delimiter, quoting=quoting)
    assert find_delimiter(titles + table, NAMES) == delimiter


@given(st.sampled_from(DELIMITERS), st.lists(TEXTS, min_size=2, max_size=5))
def test_without_a_known_name_the_first_line_decides(delimiter, header):
    lines = as_lines([header], delimiter=delimiter, quoting=csv.QUOTE_ALL)
    assert find_delimiter(["\n", *lines, "x,y;x|y,,,,,,\n"], NAMES) == delimiter


@given(st.lists(st.text() | TEXTS), st.lists(st.text() | TEXTS))
def test_any_text_gets_a_delimiter(lines, names):
    assert find_delimiter(lines, names) in set(DELIMITERS)


@pytest.mark.parametrize(
    ("header", "names", "delimiter"),
    [
        ("asin", NAMES, ","),
        ("asin;", NAMES, ";"),
        ("asin\tSize (l, w, h)", NAMES, "\t"),
        ("Answer, translated;asin;question;answer", NAMES, ";"),
        ('asin, "question; answer; user_id"', NAMES, ","),
        ("asin,Question; answer; notes,question", NAMES, ","),
        ("SKU, new;Name, long", ["SKU, new", "Name, long"], ";"),
    ],
)
def test_headers_with_no_delimiter_or_several_candidates(header, names, delimiter):
    assert find_delimiter([f"{header}\n"], names) == delimiter


def test_a_long_title_is_passed_over(tmp_path):
    (path := tmp_path / "table.csv").write_text("A title, again\n" * 100 + 'asin;x\n"a\nb";1\nc;2')
    file = DelimitedFile(path, NAMES, lambda row: "asin" in row, 1)
    assert (file.delimiter, file.header) == (";", ["asin", "x"])
    assert list(file) == [(102, ["a\nb", "1"]), (104, ["c", "2"])]
