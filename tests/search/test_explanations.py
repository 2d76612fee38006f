from dataclasses import replace
from math import log

import numpy as np
import pytest

from pipeline.errors import PageqaError
from pipeline.search.benchmark.data import listing
from pipeline.search.benchmark.ragged import NONE
from pipeline.search.explanations.explainers import explainer_for
from pipeline.search.explanations.fidelity import measure_fidelity
from pipeline.search.explanations.graph import Graph
from pipeline.search.explanations.statements import POPULARITY, Statement, Wording
from pipeline.search.finder import Finder
from pipeline.search.study.features import FAMILIES, group_features
from pipeline.search.study.sheets import draw_cases
from tests.search.worlds import MODEL, engine_for

EXPLAINED = ["drem", "drem_hgn"]


@pytest.fixture
def graph(tiny):
    """U0 has I0 and I1, of Acme, and I2, of AT&T. U1 has I0."""
    return Graph(replace(tiny, purchases={"train": np.array([[0, 0], [0, 1], [0, 2], [1, 0]])}))


def asking(engine, user=0):
    return engine.request(np.array([user]), engine.benchmark.query_words(np.array([0])))


def test_drem_cites_the_best_paths_of_the_three_best_relations(trained):
    engine = trained("drem")
    model, request = engine.model, asking(engine)
    explainer, best = explainer_for(engine), {}
    for name, relation in model.translations.items():
        ends = model.intent(request)[0], model.all_of("item")[7]
        fit = sum((model.all_of(name) @ (end + relation)).log_softmax(0) for end in ends) - 2
        scored = [(fit[entity].item(), entity) for entity in explainer.citable(request, name)]
        best[name] = sorted(scored, reverse=True)[:3]
    statements = explainer.explain(request, [3, 7])[1]
    assert [each.relation for each in statements] == sorted(best, key=best.get, reverse=True)[:3]
    for relation, entities, _, confidences in statements:
        assert entities == [entity for _, entity in best[relation]]
        assert confidences == pytest.approx([score for score, _ in best[relation]], abs=1e-4)


def test_hgn_gives_empty_domains_to_popularity(graph):
    engine = engine_for("drem_hgn", MODEL, graph.benchmark)
    engine.model.across.head_weights.data.zero_()  # Five domains and the zero vector weigh alike.
    for attend in engine.model.within.values():
        attend.head_weights.data.zero_()
    (statements,) = explainer_for(engine).explain(asking(engine, user=1), [3])
    expected = [(POPULARITY, []), ("category", [0, 1]), ("also_bought", [0, 1])]
    assert [each[:2] for each in statements] == expected
    # U1 has one item, one brand, two categories and two also bought, each beside a zero vector.
    used = (1 / 2 + 1 / 2 + 2 / 3 + 2 / 3) / 6
    assert [each.share for each in statements] == pytest.approx([1 - used, 2 / 3 / 6, 2 / 3 / 6])


@pytest.mark.parametrize("system", EXPLAINED)
def test_a_stranger_is_told_nothing_about_themselves(trained, system):
    engine = trained(system)
    expected = [[Statement(POPULARITY, [], 1.0)]]
    assert explainer_for(engine).explain(asking(engine, NONE), [0]) == expected


@pytest.mark.parametrize("system", EXPLAINED)
def test_a_user_who_loses_every_entity_is_a_stranger(trained, system):
    engine = trained(system)
    explainer, request = explainer_for(engine), asking(engine)
    relations = engine.model.domains or ["word"]
    cited = [Statement(name, explainer.citable(request, name).tolist()) for name in relations]
    stranger = engine.scores(asking(engine, NONE))[0]
    assert explainer.scores_without(request, cited) == pytest.approx(stranger, abs=1e-3)
    assert engine.scores(request)[0] != pytest.approx(stranger, abs=1e-3)


def test_cited_entities_are_truer_than_random_ones(shop, trained):
    paths, shares = (measure_fidelity(explainer_for(trained(it)), shop) for it in EXPLAINED)
    assert 1 > paths["both_have"] > paths["random_both_have"]
    assert shares["user_has"] == 1
    assert shares["fall"] > shares["random_fall"]


def test_the_graph_knows_who_has_what(graph):
    assert graph.exists("brand", np.array([0, 1, 2]), 1, 2).tolist() == [[1, 0], [0, 0], [0, 1]]
    assert [each.tolist() for each in graph.frequencies("brand")] == [[3, 0, 1], [2, 0, 1]]


def test_the_59_features_match_values_worked_by_hand(graph):
    statements = [Statement("brand", [0, 2], None, [-3, -5]), Statement(POPULARITY, [], 0.5)]
    features = group_features(graph, 0, 0, statements, rank=4, scores=np.log([2, 1, 1, 2, 2]))

    def summed_up(*values):
        return [sum(values) / 2, min(values), max(values)]

    brands = summed_up(-3, -5) + summed_up(1, 0.5)
    brands += summed_up(log(4 / 4), log(4 / 2)) + summed_up(log(5 / 3), log(5 / 2))
    brands += summed_up(log(3 / 4 / 4), log(2 / 2 / 4)) + summed_up(log(4 / 4 / 3), log(2 / 2 / 3))
    no_novelty = [0] * 6 + [-100] * 7
    expected = [1 / 4, log(2 / 8), *brands, -0.5 * log(0.5), *[1] * 6, *no_novelty]
    assert features == pytest.approx([*expected, *[-100] * 6, *no_novelty])
    assert len(features) == len(FAMILIES) == 59


def test_cases_are_test_purchases_that_both_models_found(shop, trained):
    cases = draw_cases({it: explainer_for(trained(it)) for it in EXPLAINED}, Graph(shop), 7)
    assert len(cases) == 7
    for case in cases:
        assert case["product"] not in case["earlier"]
        assert all(case["groups"][system]["features"][0] >= 0.1 for system in EXPLAINED)


@pytest.mark.parametrize(
    ("statement", "sentence"),
    [
        (Statement(POPULARITY, [], 0.8229), "82% comes from popularity for “{x}”."),
        (Statement(POPULARITY, [], 0.9994), "99.94% comes from popularity for “{x}”."),
        (
            Statement("item", [1], 0.0004),
            "0.04% comes from your earlier purchases, like “I1 (Acme)”.",
        ),
        (
            Statement("category", [1, 2, 3]),
            "The model links you and this product to categories like “Cases”, “Cables” and “Red”.",
        ),
    ],
)
def test_statements_read_as_sentences(tiny, statement, sentence):
    assert Wording(tiny).sentence(statement, "{x}") == sentence


@pytest.mark.parametrize("system", EXPLAINED)
def test_a_search_is_personal_only_for_a_known_user(shop, trained, system):
    find, user = Finder(trained(system)), shop.names["user"][0]
    known, unknown, nobody = (find("Wireless LAMPS", name, 100) for name in (user, "who", None))
    assert (known.personalised, unknown.personalised, known.notes) == (True, False, [])
    assert "not personalised" in unknown.notes[0]
    assert unknown.products == nobody.products != known.products
    owned = {shop.names["item"][item] for item in shop.owned[0]}
    assert owned.isdisjoint(product.asin for product in known.products)
    noted = find("the wireless xyzzy lamp 360", f" {user} ", 3)
    assert [each.asin for each in noted.products] == [each.asin for each in known.products[:3]]
    assert noted.notes == ["Ignored, as unknown to the model: xyzzy, 360."]
    (reason,) = find("the Wireless xyzzy lamp 360", None, 1).products[0].reasons
    assert reason.text == "100% comes from popularity for “wireless lamp”."


def test_a_note_says_what_a_system_cannot_heed(shop):
    user, word = shop.names["user"][0], "warranty"
    hem, lse = (
        Finder(engine_for(it, MODEL, shop))(f"lamp {word}", user, 1) for it in ("hem", "lse")
    )
    assert hem.notes == [f"In no training query, so results may not match: {word}."]
    assert lse.notes == ["This system takes no account of the user, so this is not personalised."]


def test_a_listing_has_the_best_known_first_and_nothing_untrained(graph):
    assert listing(graph.benchmark, "users", "", 0) == [
        {"user": "U0", "purchases": 3},
        {"user": "U1", "purchases": 1},
    ]
    assert [row["asin"] for row in listing(graph.benchmark, "products", "i", 2)] == ["I0", "I1"]
    assert listing(graph.benchmark, "queries", "CASE", 0)
    assert not listing(graph.benchmark, "queries", "red", 0)  # Only a test query has it.


@pytest.mark.parametrize(
    ("query", "top", "message"),
    [
        ("xyzzy the", 1, "knows no word of 'xyzzy the'"),
        ("red", 1, "knows no word"),  # Only a test query has it.
        ("", 1, "knows no word"),
        ("lamp " * 300, 1, "over the limit"),
        ("lamp", 0, "from 1 to 100"),
        (None, 1, "must be text"),
    ],
)
def test_a_bad_search_is_refused(tiny, query, top, message):
    with pytest.raises(PageqaError, match=message):
        Finder(engine_for("drem", MODEL, tiny))(query, None, top)
