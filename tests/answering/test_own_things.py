"""What "my console" means, with the real models."""

import pytest

from pipeline.answering.things.names import could_be, distinct, is_same

TITLES = {
    "WHEEL": "Racing Wheel",
    "PS3": "Sony PlayStation 3 320GB Console, Black",
    "GAME": "Kart Rally 2 - PlayStation 3",
    "STAND": "Cooling Stand for PS3",
    "QUIZ": "Who Wants to Be a Winner Xbox 360",
    "PEDALS": "Racing Pedals",
}
REVIEWS = ["Works great on my PS4.", "It does not work on the PS3.", "My son loves it."]
TABLES = {
    "products": [("asin", "title"), *TITLES.items()],
    "reviews": [
        ("asin", "user_id", "text"),
        *(("WHEEL", f"buyer{at}", text) for at, text in enumerate(REVIEWS)),
        ("GAME", "writer", "It looks fine on my PS3."),
        ("PS3", "returner", "It arrived dead. I sent it back for a refund."),
        ("PEDALS", "a", "Works great on my PS4, but the cable is short."),
        ("PEDALS", "b", "It does not work on the PS3."),
        *(
            ("PEDALS", user, f"The cable is {word} long.")
            for user, word in enumerate(["very", "so", "nice and"])
        ),
        ("PEDALS", "f", "Works great on my Wii."),
    ],
    "orders": [
        ("asin", "user_id"),
        ("PS3", "owner"),
        ("GAME", "player"),
        ("STAND", "player"),
        ("QUIZ", "player"),
    ],
    "faq": [
        ("asin", "question", "answer"),
        ("PEDALS", "Will it work with my PS3?", "Yes, it now does."),
    ],
}
ASKED = "Will it work with my console?"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "asker", "thing", "verdict"),
    [
        (ASKED, {"history": ["I have a PlayStation 4"]}, "PlayStation 4", "yes"),
        (ASKED, {"history": ["i have a ps3"]}, "ps3", "no"),
        (ASKED, {"user": "owner"}, "Sony PlayStation 3", "no"),
        ("Will it work OK with my console?", {"user": "owner"}, "Sony PlayStation 3", "no"),
        (ASKED, {"user": "writer"}, "PS3", "no"),
        (ASKED, {"user": "owner", "history": ["I sold my PS3 and bought a PS4."]}, "PS4", "yes"),
        (ASKED, {"history": ["My brother has a PS3.", "I play on my PS4."]}, "PS4", "yes"),
        (ASKED, {"history": ["I own a Wii U."]}, "Wii U", None),
        ("Does it work with mine?", {"history": ["I have a PS4 and a Honda."]}, "PS4", "yes"),
    ],
)
def test_the_answer_is_for_the_thing_that_the_user_has(shop, asked, asker, thing, verdict):
    found = shop[1].answer(asked, asin="WHEEL", **asker)
    assert (found.taken_as, found.verdict, found.question) == ([thing], verdict, asked)
    assert found.answer.startswith(f"For your {thing}: {verdict or 'no answer'}")
    assert found.personalised and found.abstained == (verdict is None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "asker",
    [
        {},
        {"user": "player"},
        {"user": "returner"},
        {"history": ["I am saving up for a PS4.", "I have an iPhone 12."]},
    ],
)
def test_where_nothing_settles_it_each_is_answered_and_it_asks_which(shop, asker):
    found = shop[1].answer(ASKED, asin="WHEEL", **asker)
    assert found.verdict is None and found.tally is None
    assert found.taken_as == ["PS3"] * ("user" in asker)  # It comes first, for the game's buyer.
    assert "For the PS4: yes." in found.answer and "For the PS3: no." in found.answer
    assert "Which console do you have?" in found.answer


@pytest.mark.slow
def test_the_owner_of_two_gets_both_answers(shop):
    found = shop[1].answer(ASKED, asin="WHEEL", user="owner", history=["I have a PS4."])
    assert found.verdict is None and found.taken_as == ["Sony PlayStation 3", "PS4"]
    assert [each.side for each in found.citations] == ["no", "yes"]


@pytest.mark.slow
@pytest.mark.parametrize("asked", ["Will it work with my PS4?", "Will my son like it?"])
def test_nothing_else_about_a_user_changes_an_answer(shop, asked):
    plain, own = (shop[1].answer(asked, asin="WHEEL", user=user) for user in (None, "owner"))
    assert (own.answer, own.verdict, own.taken_as) == (plain.answer, "yes", [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked",
    [
        f"I just got a Dreamcast. {ASKED}",
        "i have a switch, will it work with my console?",
        "Will it work with my new console?",
        "Will it work with my son's console?",
    ],
)
def test_a_history_does_not_outweigh_the_question(shop, asked):
    found = shop[1].answer(asked, asin="WHEEL", user="owner")
    assert found.verdict is None and "your Sony" not in found.answer


@pytest.mark.slow
def test_the_shops_answer_on_the_thing_comes_first_and_other_parts_keep_their_facts(shop):
    found = shop[1].answer(f"{ASKED} Is the cable long?", asin="PEDALS", user="owner")
    assert "For your Sony PlayStation 3: the shop says: “Yes" in found.answer
    assert "“Is the cable long?”: Yes." in found.answer


@pytest.mark.slow
def test_what_is_said_of_a_family_is_shown_as_that(shop):
    found = shop[1].answer(ASKED, asin="PEDALS", history=["I have a Wii U."])
    assert found.verdict is None and "For the Wii: yes." in found.answer


@pytest.mark.parametrize(
    ("name", "thing", "same", "possible"),
    [
        ("PS4", "Sony PlayStation 4", True, True),
        ("Sony PS4", "ps4", True, True),
        ("Honda CRV", "CR-V", True, True),
        ("Kitchen Aid Artisan", "KitchenAid Artisan", True, True),
        ("Xbox", "Xbox One S", False, True),
        ("iPhone 14", "iPhone 14 Pro", False, True),
        ("PS4 Pro", "PS4", False, False),
        ("PS3", "PS4", False, False),
        ("3DS", "Nintendo DS", False, False),
        ("Galaxy S8", "Galaxy S8+", False, True),
        ("S8 Plus", "Galaxy S8+", True, True),
        ("iPhone X", "iPhone XS", False, False),
        ("iPhone 4", "PS4", False, False),
        ("Xbox Series S", "Xbox Series X", False, False),
    ],
)
def test_names(name, thing, same, possible):
    assert (is_same(name, thing), could_be(name, thing)) == (same, possible)


def test_a_family_gives_way_to_its_model():
    assert distinct(["Xbox", "PS4", "Xbox One", "PlayStation 4"]) == ["PS4", "Xbox One"]
