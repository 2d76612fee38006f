from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.lines import MalformedError
from pipeline.corpus.records import EPOCH
from pipeline.corpus.tables.cells import as_count, as_day, as_id, as_text, as_texts, as_votes
from pipeline.errors import PageqaError

SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:59:00-08:00", "%Y-%m-%d 00:00:00"),
    *("%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%d-%b-%Y", "%A, %B %d, %Y 1:05 PM"),
]
DATES = st.dates(date(1995, 1, 1), date(2040, 1, 1))


@given(DATES)
def test_a_date_is_the_same_day_however_it_is_spelled(day):
    number = (day - EPOCH).days
    seconds, serial = number * 86_400 + 5, number + 25_569
    for value in (
        day,
        seconds,
        seconds * 1000,
        serial,
        f"{serial},5",
        *map(day.strftime, SPELLINGS),
    ):
        assert as_day(value, None) == number, value
    assert as_day(day.strftime("%d/%m/%y 10:00"), "day_first") == number
    assert as_day(day.strftime("%m/%d/%Y"), "month_first") == number


@given(
    DATES,
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m %d %Y", "%m %d, %Y", "%d/%m/%y"]),
)
def test_the_order_of_day_and_month_is_never_guessed(day, spelling):
    if day.day > 12 or day.day == day.month:
        assert as_day(day.strftime(spelling), None) == (day - EPOCH).days
    else:
        with pytest.raises(PageqaError, match=r"tables\.date_order"):
            as_day(day.strftime(spelling), None)


@pytest.mark.parametrize(
    "value",
    ["June 2014", "2014", "5 June", "soon", "31/02/2014", "1" * 200, "2 May 2014 or 3 May 2014"],
)
def test_part_of_a_date_is_not_filled_in(value):
    with pytest.raises(MalformedError):
        as_day(value, None)


@pytest.mark.parametrize(
    "value", [1234, 1234.0, " 1234 ", "+1234", "1,234", "1.234", "1\u202f234", "1234,0", "1,234.00"]
)
def test_a_count_however_it_is_spelled(value):
    assert as_count(value) == as_count("1.234E+03") == 1234


@pytest.mark.parametrize(
    "value",
    [
        -1,
        "-1",
        1.5,
        1.234,
        "1,5",
        "2.000",
        True,
        [1],
        1e999,
        "1.2K",
        "12k people",
        "4 stars",
        "1 or 2",
        "2 days ago",
        "Not helpful (12)",
        "2万人",
        "1.2k likes",
    ],
)
def test_what_is_no_count_is_refused(value):
    with pytest.raises(MalformedError):
        as_count(value)


def test_ids_are_text():
    found = [as_id(value) for value in (7, 7.0, "7.0", " 007 ", "N/A", float("nan"))]
    assert found == ["7", "7", "7", "007", None, None]
    assert as_id("1.2345678E7") == "12345678"
    assert as_id('="007"') == as_id("'007") == "007"
    assert [as_id(Decimal(value)) for value in ("7.000", "1E+3", "9" * 30)] == [
        "7",
        "1000",
        "9" * 30,
    ]
    assert [as_id(value) for value in ("1e12", b"B01", "\u200eB01")] == ["1e12", "B01", "B01"]


@pytest.mark.parametrize("value", ["9.78E+12", "1E+12", "1,5e+15", 2.0**53, "9007199254740992.0"])
def test_an_id_that_lost_digits_is_refused(value):
    with pytest.raises(MalformedError, match="rounded"):
        as_id(value)


@pytest.mark.parametrize(
    ("value", "votes"),
    [
        ("12 people found this helpful", (12, None)),
        ("1,234 people found this helpful.", (1234, None)),
        ("One person found this helpful", (1, None)),
        ("Eine Person fand diese Informationen hilfreich", (1, None)),
        ("A 12 personas les ha parecido esto útil", (12, None)),
        ("12人のお客様がこれが役に立ったと考えています", (12, None)),
        ("Helpful (12)", (12, None)),
        ("3 of 4 people found the following review helpful", (3, 4)),
        ("3 of 4", (3, 4)),
        ("[3, 4]", (3, 4)),
        ("No one found this helpful", (0, None)),
        ("Helpful", (0, None)),
        (Decimal("12.000"), (12, None)),
        ("12.0000", (12, None)),
    ],
)
def test_votes_as_a_page_words_them(value, votes):
    assert as_votes(value) == votes


@pytest.mark.parametrize(
    "value",
    [
        "Reviewed in the United States on June 5, 2024",
        "Reviewed in India 🇮🇳 on 5 June 2024",
        "By May Smith on Jun. 5th, 2024",
        "Rezension aus Deutschland vom 5. Juni 2024",
        "Revisado en España el 5 de junio de 2024",
        "2024年6月5日に日本でレビュー済み",
        "Posted: 2024-06-05 23:10:00 -0400",
        "Posted on 5.6.2024",
        "05-JUN-24 10.11.12.000000 AM",
        "Posted on 05-Jun-2024Verified Purchase",
        "5 июня 2024",
    ],
)
def test_a_date_among_words(value):
    assert as_day(value, None) == (date(2024, 6, 5) - EPOCH).days


def test_a_word_for_nothing_can_be_an_answer():
    assert [as_text(value) for value in ("None", None, float("nan"), 12)] == ["None", "", "", "12"]
    assert as_text("NULL") == as_text("\\N") == ""
    assert as_day("0000-00-00 00:00:00", None) is None


@pytest.mark.parametrize("value", ["240605", "24-06-05"])
def test_a_short_year_that_could_come_first_is_refused(value):
    with pytest.raises(PageqaError, match="four digits"):
        as_day(value, None)


@pytest.mark.parametrize("value", [["a", "b"], '["a", "b"]', "['a', 'b']", "['a'\n 'b']", "a\n\nb"])
def test_a_list_however_it_is_saved(value):
    assert as_texts(value) == ["a", "b"]


@given(st.text() | st.floats() | st.integers())
def test_any_cell_is_read_or_refused(value):
    for convert in (as_id, as_text, as_texts, as_count, lambda cell: as_day(cell, "day_first")):
        try:
            assert isinstance(convert(value), str | int | list | None)
        except (MalformedError, PageqaError) as error:
            assert str(error).startswith(("is ", "may "))
