import json
from dataclasses import replace

import pytest

from pageqa import Answerer
from pipeline.answering import question_log
from pipeline.answering.question_log import QuestionLog, logged_entries
from tests.store.shop import on_disk, read_sheet, write_tables

FAQ = ("asin", "question", "answer", "decline")


@pytest.fixture
def ask(store, tmp_path, monkeypatch):
    """As a shopper does, of a server that keeps questions."""
    monkeypatch.chdir(tmp_path)
    answerer, log = Answerer(store.folder), QuestionLog(store.folder)

    def run(question, asin="LAMP", is_unhelpful=False, **options):
        answer = answerer.answer(question, asin=asin, **options)
        id = log.record(answer)
        assert not is_unhelpful or log.mark_unhelpful(id)
        return answer

    return run


@pytest.fixture
def gaps(store, command):
    def run(*options):
        found = map(json.loads, command("gaps", store.folder, "--json", *options).splitlines())
        return {(each["asin"], each["question"]): each for each in found}

    return run


def test_the_log_holds_nothing_of_who_asked(ask, store):
    answer = ask("Is the cable long? Write to jo.sample@example.com", user="user-8841")
    QuestionLog(store.folder).record(replace(answer, taken_as=["PlayStation 4"]))
    first, second = logged_entries(store.folder)
    assert first.question == "Is the cable long? Write to [email]" and not second.reply
    assert b"jo.sample" not in on_disk(store.folder) and b"8841" not in on_disk(store.folder)
    assert (store.folder / question_log.LOG_FILE).stat().st_mode & 0o77 == 0
    assert not QuestionLog(store.folder).mark_unhelpful("unknown")


def test_the_oldest_entries_go_and_a_removal_erases_every_quote(ask, store, command, monkeypatch):
    monkeypatch.setattr(question_log, "MOST_ENTRIES", 2)
    ask("Is it red?")
    assert "Zanzibar" in ask("Does the kettle whistle?", "KETTLE").answer
    ask("Is it blue?")
    command("remove", store.folder, "--post", "r3")
    questions = [each.question for each in logged_entries(store.folder)]
    assert questions == ["Does the kettle whistle?", "Is it blue?"]
    assert b"Zanzibar" not in on_disk(store.folder)


def test_questions_are_grouped_by_product_and_meaning(ask, gaps):
    for question in ("Is it waterproof?", "is it WATERPROOF", "Is this waterproof?", "Is it red?"):
        ask(question)
    ask("Is it waterproof?", "KETTLE")
    ask("Is the cable long?", is_unhelpful=True)
    ask("Is it dimmable?")
    ask("???")
    found = gaps()
    assert [each["declined"] for each in found.values()] == [3, 1, 0, 1]
    assert len(found) == 4 and len(gaps("--asin", "kettle", "--days", "2")) == 1
    waterproof = found["LAMP", "Is it waterproof?"]
    assert waterproof["also_asked_as"] == ["Is this waterproof?"]
    assert waterproof["other_products"] == 1
    assert "The cable is long" in found["LAMP", "Is the cable long?"]["shoppers_were_told"]


def test_a_filled_sheet_is_a_faq_that_closes_its_gaps(ask, gaps, index, command, store, tmp_path):
    for question in ("=Is it waterproof?", "Is it legal?", "Is it red?"):
        ask(question)
    assert "Unanswered or unhelpful: 3" in command("gaps", store.folder)
    waterproof, legal, red = read_sheet(tmp_path / "gaps.csv")
    assert waterproof["question"] == "'=Is it waterproof?"
    rows = [waterproof | {"answer": "It is not."}, legal | {"decline": "x"}, red]
    table = [list(red), *(row.values() for row in rows)]
    assert "2 added, 1 without an answer" in index(faq=table)
    assert ask("Is it legal?").abstained and list(gaps()) == [("LAMP", "Is it red?")]

    assert "It is not." in ask("Is it waterproof?", is_unhelpful=True).answer
    assert gaps()["LAMP", "Is it waterproof?"]["unhelpful"] == 1
    index(faq=[FAQ, ("LAMP", "Is it waterproof?", "Only against splashes.", "")])
    assert len(gaps()) == 1

    write_tables(tmp_path, gaps=table)
    assert "may hold your answers" in command("gaps", store.folder, fails=True)


def test_a_contradiction_is_listed_until_the_description_is_corrected(ask, gaps, index):
    index(products=[("asin", "description"), ("LAMP", "The shade is washable.")])
    ask("Is the shade washable?")
    (dispute,) = (each["dispute"] for each in gaps().values())
    assert (dispute["shop"]["source"], dispute["customer"]["id"]) == ("description", "r2")
    index(products=[("asin", "description"), ("LAMP", "The shade is not washable.")])
    assert not gaps()


def test_it_says_how_to_get_a_log(store, command):
    assert "--log-questions" in command("gaps", store.folder, fails=True)
