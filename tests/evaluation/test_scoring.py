from dataclasses import replace

import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from pipeline.errors import PageqaError
from pipeline.evaluation.analysis import case_study, warnings_of
from pipeline.evaluation.comparison import Standings, cut_to, length_controls
from pipeline.evaluation.controls import question_only, stock_answer
from pipeline.evaluation.history_use import history_use
from pipeline.evaluation.metrics.base import Background
from pipeline.evaluation.metrics.length import Length
from pipeline.evaluation.scoring import Scorer, mean_scores, score_systems
from pipeline.evaluation.words import training_text
from pipeline.grounding.check import is_degenerate
from tests.builders import plan_for

PLAN = plan_for()
TRAIN = ["red", "red green blue pink", "green", "blue"]


def scorer_for(test):
    """`test` has a question id, user, question, answer and number of posts in each row."""
    rows = [(f"t{n}", "train", "q", "T", "Q", answer, 0) for n, answer in enumerate(TRAIN)]
    rows += [(str(n), "test", *row) for n, row in enumerate(test)]
    names = "example_id split question_id user_id question answer history_posts"
    table = pd.DataFrame(rows, columns=names.split()).assign(helpful=True, asin="A")
    table["history"] = [["my lens"] * (posts > 0) for posts in table["history_posts"]]
    table["facts"] = [["a fact"]] * len(table)
    for name in ("question", "answer", "facts", "history"):
        table[f"{name}_tokens"] = table[name]
    return Scorer(table, PLAN, Background(training_text(table), {}))


def answers_of(*runs):
    """Each run is a system, seed, history, answers by id, and the references' NLL."""
    return pd.DataFrame(
        [(*run, str(id), text, nll) for *run, texts, nll in runs for id, text in texts.items()],
        columns=["system", "seed", "history", "example_id", "answer", "reference_nll"],
    )


SMALL = [
    ("a", "U", "Is it big?", "it is", 1),
    ("a", "V", "Is it big?", "huge", 0),
    ("b", "W", "Why?", "so", 0),
]


def test_systems_are_matched_by_id_and_controls_come_from_training():
    answers = answers_of(
        ("page", 1, "own", {2: "", 0: "it is", 1: "it is"}, 1.0),
        ("page", 1, "swapped", {0: "lens"}, 1.0),
        ("page", 1, "none", {0: "no"}, 1.0),
    )
    scored = score_systems(answers, scorer_for(SMALL))
    assert scored.groupby("system")["answer"].agg(list).to_dict() == {
        "page": ["it is", "it is", ""],
        "echo": ["Is it big?", "Is it big?", "Why?"],
        "yes_echo": ["Yes, Is it big?", "Yes, Is it big?", "Yes, Why?"],
        "question_only": ["Yes, it is big.", "Yes, it is big.", "Yes, Why?"],
        "constant": ["red green blue pink"] * 3,
        "echo_constant": ["Is it big? red green", "Is it big? red green", "Why? red green"],
        "stock": ["red green blue pink"] * 3,
        "other_answer": ["huge", "it is"],
        "always_yes": ["Yes."] * 3,
        "top_history": ["my lens", "", ""],
        "page_swapped": ["lens", "it is", ""],
        "oracle": ["it is", "huge", "so"],
    }
    means = mean_scores(scored, PLAN.metrics)
    assert (means["page"]["rouge1"], means["page"]["udist1"]) == (33.3333, 0.5)
    assert (means["echo"]["udist1"], means["echo"]["udist1_shared"]) == (0.75, 0.5)
    assert means["page_swapped"]["persona_coverage"] > means["page"]["persona_coverage"] == 0
    assert "rouge1" not in means["oracle"]


def test_the_question_alone_gives_a_verdict_that_is_learnt_from_other_folds_only():
    def asked(thing, answer, count, fold=None):
        return [(f"Is it {thing} number {n}?", answer, fold) for n in range(count)]

    columns = ["question", "answer", "fold"]
    train = pd.DataFrame(asked("red", "Yes.", 30) + asked("free", "No.", 6), columns=columns)
    rows = asked("free", "Yes.", 1, 0) + asked("loud", "No.", 9, 0) + asked("loud", "Yes.", 1, 1)
    guessed = question_only(train, pd.DataFrame(rows, columns=columns))
    assert guessed.loc[[0, 10], "answer"].tolist() == [
        "No, it is not free number 0.",
        "No, it is not loud number 0.",
    ]
    assert guessed.loc[1, "yes_chance"] > 0.7 > 0.5 > guessed.loc[10, "yes_chance"]
    shared = pd.DataFrame(rows, columns=columns).assign(kept_from=[[0, 1]] * len(rows))
    assert question_only(train, shared).loc[10, "yes_chance"] > 0.7


def test_nobodys_other_answer_is_their_own():
    scorer = scorer_for([("a", "U", "Q", "one", 0), ("a", "U", "Q", "two", 0)])
    scored = score_systems(answers_of(("bm25", 1, "own", {0: "", 1: ""}, None)), scorer)
    assert "other_answer" not in set(scored["system"])


def ten_questions():
    return scorer_for([(f"q{n}", f"U{n}", "Q", "w x y z", n) for n in range(10)])


def standings_of(scored, plan, resamples):
    metrics = {key: plan.metrics[key] for key in ("rouge1", "length")}
    return Standings(scored, replace(plan, metrics=metrics), resamples)


def always(text, ids=range(10)):
    return dict.fromkeys(ids, text)


def test_a_dagger_takes_a_significant_win_over_the_best_baseline():
    texts = {"bm25": "w", "tfmr": "w x", "page": "w x y", "page_no_pis": "w x", "page_no_phi": "w"}
    runs = [(system, 1, "own", always(text), 1.0) for system, text in texts.items()]
    runs.append(("page_no_ppm", 1, "own", always("w x") | {0: "w x y z"}, 1.0))
    scored = score_systems(answers_of(*runs), ten_questions())
    standings = standings_of(scored, PLAN, 2000)
    found = standings.estimates()
    assert standings.best_baselines()["rouge1"] == "tfmr"
    assert [name for name in found if found[name]["rouge1"]["beats_baselines"]] == ["page"]
    assert not found["page"]["length"]["beats_baselines"]
    gain = standings.contrasts("page")["tfmr"]["rouge1"]
    assert (gain["mean"], gain["p"]) == pytest.approx((600 / 7 - 200 / 3, 2 / 1024))


def test_seeds_give_a_mean_and_a_deviation():
    runs = [("page", seed, "own", always("w " * seed), 1.0) for seed in (1, 2, 3)]
    found = standings_of(score_systems(answers_of(*runs), ten_questions()), PLAN, 100).estimates()
    length = found["page"]["length"]
    assert (length["mean"], length["deviation"], length["size"]) == (2, 1, 10)
    assert found["echo"]["length"]["deviation"] is None


def test_a_lead_that_one_lucky_seed_makes_earns_no_mark():
    def standings(*texts):
        runs = [("page", seed, "own", always(text), 1.0) for seed, text in enumerate(texts)]
        runs += [(name, 0, "own", always("w x"), 1.0) for name in ("bm25", "page_no_pis")]
        return standings_of(score_systems(answers_of(*runs), ten_questions()), PLAN, 500)

    steady, lucky = standings(*["w x y"] * 3), standings("w x", "w x", "w x y z")
    assert steady.estimates()["page"]["rouge1"]["beats_baselines"]
    assert not lucky.estimates()["page"]["rouge1"]["beats_baselines"]
    assert lucky.leaders()["rouge1"]["leads"]["bm25"]["p"] > 0.05
    gains = {name: found["rouge1"] for name, found in lucky.contrasts("page").items()}
    # Every question agrees, so this is Student's test of the three seeds' gains: 0, 0 and 33.3.
    assert gains["bm25"]["p"] == pytest.approx(ttest_1samp([0, 0, 1], 0).pvalue)
    assert gains["bm25"]["interval"] == pytest.approx((-36.7, 58.9), abs=0.1)
    # A trained system with one seed is taken to vary as PAGE does.
    assert gains["page_no_pis"]["p"] > gains["bm25"]["p"]


def test_the_subject_and_the_baselines_are_params():
    chosen = {"subject": "mine", "baselines": ["yes_echo", "kobe", "page"]}
    plan = plan_for(["bm25", "page"], evaluate=chosen).with_outside(["mine"])
    assert (plan.subject, plan.baselines) == ("mine", ["yes_echo", "page"])
    texts = {"bm25": "w x y z", "page": "w", "mine": "w x"}
    runs = [(name, 1, "own", always(text), 1.0) for name, text in texts.items()]
    scorer = ten_questions()
    scorer.plan = plan
    scored = score_systems(answers_of(*runs, ("mine", 1, "swapped", always("z"), 1.0)), scorer)
    standings = standings_of(scored, plan, 500)
    winners = [
        name for name, row in standings.estimates().items() if row["rouge1"]["beats_baselines"]
    ]
    assert winners == ["bm25", "mine"]
    assert standings.contrasts(plan.subject)["mine_swapped"]["rouge1"]["mean"] == pytest.approx(
        80 / 3
    )

    assert plan_for(["bm25", "tfmr"], evaluate={"subject": "tfmr"}).baselines == ["bm25"]
    assert plan_for(["bm25"]).with_outside([]).subject is None
    for param, value in {"subject": "pgae", "baselines": ["pgae"]}.items():
        with pytest.raises(PageqaError, match=f"evaluate.{param}: 'pgae' is neither"):
            plan_for(["page"], evaluate={param: value}).with_outside(["mine"])


def test_histories_are_compared_on_the_same_answers_and_by_size():
    answers = answers_of(
        ("tfmr", 1, "own", always("w"), 9.0),
        ("page", 1, "own", always("w x y z") | {0: "wrong, but has no history"}, 1.0),
        ("page", 1, "swapped", always("w", range(1, 10)), 3.0),
        ("page", 1, "none", always("w x y z", range(1, 10)), 1.5),
    )
    rows = history_use(answers, ten_questions().test, [], 1000)
    sizes = [(row["system"], row["size"], row["answers"]) for row in rows]
    assert sizes == [("page", "Any", 9), ("page", "1–2", 2), ("page", "3–9", 7)]
    nll, rouge = (
        [each["mean"] for each in rows[0][m].values()] for m in ("reference_nll", "rouge1")
    )
    assert (nll, rouge) == ([1, -2, -0.5], [100, 60, 0])
    assert (rows[0]["rouge1"]["swapped"]["p"], rows[0]["rouge1"]["none"]["p"]) == (2 / 512, 1)
    assert history_use(answers[answers["system"] == "tfmr"], ten_questions().test, [], 100) == []
    by_two_users = ten_questions().test.assign(user_id=["U1", "U2"] * 5)
    assert history_use(answers, by_two_users, [], 1000)[0]["rouge1"]["swapped"]["p"] == 2 / 4


def test_the_case_study_takes_the_question_with_the_most_known_answerers():
    test = [*SMALL, ("c", "X", "Which?", "this", 1), ("c", "Y", "Which?", "that", 5)]
    answers = answers_of(("page", 1, "own", dict(enumerate("abcde")), 1.0))
    case = case_study(scorer_for(test).test, answers)
    assert case["question"] == "Which?"
    shown = [(user["reference"], user["answers"]) for user in case["users"]]
    assert shown == [("that", {"page": "e"}), ("this", {"page": "d"})]


def test_a_metric_sees_the_citations_the_confidence_and_the_example(monkeypatch):
    def score(self, prediction):
        cited = prediction.example["facts"][prediction.citations[0]]
        return prediction.confidence and len(cited) * prediction.confidence

    monkeypatch.setattr(Length, "score", score)
    answers = {"answer": ["a", "b"], "citations": [[0], [0]], "confidence": [0.5, None]}
    scored = scorer_for(SMALL).score(pd.DataFrame(answers, ["0", "1"]))
    assert scored["length"].fillna(-1).tolist() == [3, -1]


@pytest.mark.parametrize("values", [[1], ["1", "2", "3"], [1, 2, float("inf")]])
def test_a_metric_must_give_each_answer_a_finite_number(monkeypatch, values):
    monkeypatch.setattr(Length, "score_many", lambda *_: values)
    scorer = scorer_for(SMALL)
    with pytest.raises(PageqaError, match="the metric length"):
        scorer.score(scorer.test["question"])


def test_a_verdict_flips_when_the_user_alone_turns_it():
    questions = ["Is it big?", "Is it red?", "Is it hot?", "Is it new?", "Why?", "Is it old?"]
    test = [(str(n), "U", question, "so", 1) for n, question in enumerate(questions)]
    own = dict(enumerate(["Yes, it is.", "No, it is not.", "Yes.", "Yes.", "Yes.", "Yes."]))
    swapped = dict(enumerate(["No, it is not.", "Yes, it is.", "Yes, very.", "It is.", "No."]))
    runs = [("page", 1, "own", own, 1.0), ("page", 1, "swapped", swapped, 1.0)]
    scored = score_systems(answers_of(*runs, ("tfmr", 1, "own", own, 1.0)), scorer_for(test))
    means = mean_scores(scored, PLAN.metrics)
    assert means["page"]["verdict_flips"] == 0.5
    assert "verdict_flips" not in means["tfmr"]


def test_the_stock_answer_joins_the_sentences_that_suit_most_answers():
    endings = ["Zebras graze.", "Moons wane.", "Kettles sing.", "Pianos rot.", "Owls nap."]
    answers = [f"Yes it does. {ending}" for ending in endings]
    answers += [
        f"It works fine. {ending.replace('s ', 'x ').replace('.', 'o.')}" for ending in endings
    ]
    assert stock_answer(answers) in ("Yes it does. It works fine.", "It works fine. Yes it does.")


def test_each_system_meets_a_control_of_its_own_length():
    assert cut_to("a b c d e", "Is it big or small?", "Yes it does.") == "Is it big Yes it"
    assert cut_to("a b c d e", "Big?", "Yes.") == "Big? Yes. Yes. Yes. Yes."
    scorer = scorer_for(SMALL)
    scored = score_systems(answers_of(("page", 1, "own", {0: "it is", 1: "", 2: "so"}, 1)), scorer)
    found = length_controls(scored, scorer, 100)["page"]["rouge1"]
    assert found["control"]["mean"] == pytest.approx(50 / 3)  # "Is red" against "it is".
    assert found["difference"]["mean"] == pytest.approx(50)


def test_an_undertrained_or_degenerate_system_is_named_and_earns_no_dagger():
    test = [(str(n), "U", "Why?", "it is so", 0) for n in range(12)]
    texts = {"tfmr": "internet internet internet an to to", "page": "it is so", "kobe": "no"}
    answers = answers_of(
        *((name, 1, "own", dict.fromkeys(range(12), texts[name]), 1) for name in texts)
    )
    answers["warning"] = ["undertrained" if name == "page" else "" for name in answers["system"]]
    warnings = warnings_of(answers)
    assert list(warnings) == ["page", "tfmr"]
    assert warnings["tfmr"].startswith("degenerate, as 100%")
    scored = score_systems(answers, scorer_for(test))
    standings = standings_of(scored, PLAN, 500)
    assert standings.estimates()["page"]["rouge1"]["beats_baselines"]
    assert not standings.estimates(warnings)["page"]["rouge1"]["beats_baselines"]


@pytest.mark.parametrize(
    "text", ["No.", "It is very very good.", "Sizes 2 2 2 4 4.", "谢谢，慢慢来，好好用"]
)
def test_plain_answers_are_not_degenerate(text):
    assert not is_degenerate(text)
