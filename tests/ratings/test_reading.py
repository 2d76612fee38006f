import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import PageqaError
from pipeline.ratings import reading
from pipeline.ratings.reading import read_sheet, read_sheets

ONE, TWO = "survey-v1-demo-0123456789ab", "survey-v1-demo-ba9876543210"
# As version 1 wrote it, and a rater filled it in. Every later release must read this.
CLEAN = f"""id,question,answer,subjective,experience,aspect
{ONE},Is it nice?,"Très; ""bon"", yes
and more",yes,no,1
{TWO},How big?,Small,0,,
"""
RATED = {ONE: {"subjective": 1, "experience": 0, "aspect": 1}, TWO: {"subjective": 0}}
ANSWERS = (
    "id,informativeness,fluency,relevancy,diversity,persona,overall\nanswers-v1-demo-0123456789ab"
)


def test_whether_an_answer_is_correct_may_be_rated_or_left_out(tmp_path):
    header, id = ANSWERS.splitlines()
    assert read(tmp_path, f"{header},Correct\n{id},5,,,,,,No") == {
        id: {"informativeness": 5, "correct": 0}
    }
    assert read(tmp_path, f"{header}\n{id},5,,,,,") == {id: {"informativeness": 5}}


def read(tmp_path, content):
    path = tmp_path / "mine.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(path)


@given(
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "mac_roman"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["My ratings, id and all"], []], [["sep=;"]]]),
    order=st.permutations(range(7)),
    retype=st.sampled_from([str, str.upper, str.title, " {} ".format]),
)
def test_a_sheet_as_spreadsheets_save_it(
    tmp_path, delimiter, encoding, newline, quoting, title, order, retype
):
    rows = [[*row, "notes"] for row in csv.reader(io.StringIO(CLEAN))]
    header, *body = [[retype(row[index]) for index in order] for row in rows]
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter, quoting=quoting)
    writer.writerows([*title, header, [""] * 7, *reversed(body), []])
    assert read(tmp_path, saved.getvalue().replace("\r\n", newline).encode(encoding)) == RATED


def test_numbers_and_words_as_people_type_them(tmp_path):
    (ratings,) = read(tmp_path, ANSWERS + ',4.0,"5,00", 1 ,n/a,TRUE,-').values()
    assert ratings == {"informativeness": 4, "fluency": 5, "relevancy": 1, "persona": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ANSWERS + ",6", "mine.csv: row 2, informativeness: '6' is not a whole number from 1 to 5"),
        (ANSWERS + ",4,3.5", "row 2, fluency: '3.5' is not"),
        (ANSWERS + ",yes", "'yes' is not a whole number"),
        (ANSWERS + ",1,1,1,1,3", "persona: '3' is not yes or no"),
        (ANSWERS + ",1,1,1,1,1,1,1", "row 2 has more cells than the header"),
        (CLEAN.replace(TWO, ONE), "row 3 rates .* a second time"),
        (CLEAN.replace(TWO, ""), "row 3: '' is not an id from the survey sheet"),
        (CLEAN.replace("-v1-", "-v2-"), "version 2 needs a newer pageqa"),
        (CLEAN.replace("aspect", "aspects"), "one column named `aspect`"),
        (CLEAN.replace("question", "aspect"), "one column named `aspect`"),
        (CLEAN.replace('more"', "more"), "row 2 has too few cells. Is a quote left open"),
        (f'id,subjective,experience,aspect,note\n{ONE},1,1,1,"hm\n{TWO},1,1,1,', "row 2 has later"),
        (f"{ANSWERS},4\n{CLEAN}", "row 3: .* is not an id from the answers sheet"),
        (CLEAN.encode("utf-16"), "no header row .* CSV UTF-8"),
        ("", "no header row"),
        (f"{ONE},Is it?,Yes,1,1,1\n{CLEAN}", "no header row .* above its ratings"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_sheet_is_refused_by_row(tmp_path, content, message):
    with pytest.raises(PageqaError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("text", ['"Small" it is', 'A 12" one', "x" * 200_000], ids=len)
def test_an_odd_text_beside_the_ratings_does_not_matter(tmp_path, text):
    assert read(tmp_path, CLEAN.replace("Small", text)) == RATED


def test_a_tsv_that_quotes_nothing(tmp_path):
    rows = [
        "id\tanswer\tsubjective\texperience\taspect",
        f'{ONE}\t"Big\t1\t0\t1',
        f"{TWO}\tA\t0\t\t",
    ]
    assert read(tmp_path, "\n".join(rows)) == RATED


def test_a_huge_sheet_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SHEET_MIB", 1)
    with pytest.raises(PageqaError, match="over the limit of 1 MiB"):
        read(tmp_path, CLEAN + "\n" * 2**20)


def test_a_folder_may_hold_other_files_but_no_ratings_go_unread(tmp_path):
    (tmp_path / "team").mkdir()
    for name in ("a.csv", "team/b.CSV"):
        (tmp_path / name).write_text(CLEAN, encoding="utf-8")
    for name in ("README.md", ".~lock.a.csv#", "~$a.xlsx", "a.xlsx"):
        (tmp_path / name).write_text("other")
    assert read_sheets(tmp_path) == [RATED, RATED]
    (tmp_path / "blank.csv").write_text(ANSWERS)
    assert read_sheets(tmp_path) == [RATED, RATED]
    for name in ("c.ods", "c.xlsm", "c", "blank.xlsx"):
        (tmp_path / name).touch()
        with pytest.raises(PageqaError, match=f"{name} cannot be read"):
            read_sheets(tmp_path)
        (tmp_path / name).unlink()


def survey(rows, last="1"):
    lines = [f"survey-v1-demo-{row:012},1,0,{last if row == 0 else 1}" for row in range(rows)]
    return "\n".join(["id,subjective,experience,aspect", *lines])


@pytest.mark.parametrize(("name", "copy"), [("a.txt", survey(1, "0")), ("a (1).csv", survey(34))])
def test_a_copy_is_not_a_second_rater(tmp_path, name, copy):
    (tmp_path / "a.csv").write_text(survey(40))
    (tmp_path / "b.csv").write_text(survey(40, "0"))
    assert len(read_sheets(tmp_path)) == 2
    (tmp_path / name).write_text(copy)
    with pytest.raises(PageqaError, match=r"a\.csv.* one person's ratings"):
        read_sheets(tmp_path)
