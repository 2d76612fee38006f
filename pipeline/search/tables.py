"""The tables of the benchmark, the rankings and the explanations."""

from typing import Any

from pipeline.evaluation.significance import FEWEST_QUESTIONS
from pipeline.reporting.tables import BRACKETS, Cell, Figure, Table, p_figure
from pipeline.search.registry import LABELS, SYSTEMS

HEADINGS = {"map": "MAP", "mrr": "MRR", "ndcg10": "NDCG@10", "ndcg50": "NDCG@50"}
FIDELITY = {
    "user_has": "User has",
    "item_has": "Item has",
    "both_have": "Both have",
    "displaced": "Item falls",
}
SHOWN_CASES = 3
Json = dict[str, Any]


def benchmark_table(category: str, size: Json) -> Table:
    counts = {name.capitalize(): size[name] for name in ("users", "items", "queries", "words")}
    for split, label in {"train": "Training", "valid": "Validation", "test": "Test"}.items():
        for name, count in size["splits"][split].items():
            counts[f"{label} {name.replace('_', ' ')}"] = count
    for reason, count in size["dropped"].items():
        counts[f"Dropped: {reason.replace('_', ' ')}"] = count
    rows: list[list[Cell]] = [[name, Figure(count, 0)] for name, count in counts.items()]
    rows += [
        [f"Links per item: {relation.replace('_', ' ')}", Figure(mean, 2)]
        for relation, mean in size["links_per_item"].items()
    ]
    notes = []
    if size["subpaths"]:
        notes.append("The prefixes of each category path give queries too.")
    return Table("benchmark", f"The {category} search benchmark", ["Figure", "Value"], rows, notes)


def retrieval_table(category: str, size: Json, analysis: Json) -> Table:
    rows: list[list[Cell]] = []
    for system, result in analysis["systems"].items():
        figures = [
            Figure(
                result["means"][measure],
                digits=3,
                interval=result["interval"] if measure == "map" else None,
                mark="†" if measure in result["significant"] else "",
            )
            for measure in HEADINGS
        ]
        rows.append([LABELS[system], *figures])
    test = size["splits"]["test"]
    notes = [
        f"{test['topics']:,} test topics, of {test['queries']:,} queries.",
        "† is above the best baseline, controls aside, at p < 0.05 by Fisher's randomisation test "
        "over queries.",
        f"{BRACKETS} over queries, if there are {FEWEST_QUESTIONS} or more.",
        "Queries are made of category names, so the category relation gives relevance away.",
    ]
    seen = test["queries_seen_in_training"]
    if seen:
        notes.append(f"{seen:,} of the test queries were also trained on, which makes them easier.")
    valid = size["splits"]["valid"]
    if valid["queries_seen_in_training"] == valid["queries"]:
        notes.append("Validation asked only trained queries: see search.benchmark.valid_queries.")
    if not size["has_text"]:
        losses = "read the items' names instead" if size["names_as_text"] else "are left out"
        notes.append(
            f"There is no review text: the word losses {losses}, and QL, BM25, LambdaMART and LSE "
            "cannot run."
        )
    header, title = ["System", *HEADINGS.values()], f"Search on {category}"
    systems = frozenset(system.label for system in SYSTEMS.values())
    signs = dict.fromkeys(HEADINGS.values(), 1)
    return Table("retrieval", title, header, rows, notes, signs=signs, competing=systems)


def contrast_table(category: str, analysis: Json) -> Table:
    rows: list[list[Cell]] = []
    for contrast in analysis["contrasts"]:
        system, against = LABELS[contrast["one"]], LABELS[contrast["other"]]
        p_values = [p_figure(p, analysis["resamples"]) for p in contrast["p"].values()]
        rows.append([system, against, Figure(contrast["gain"], 3), *p_values])
    header = ["System", "Against", "Gain in MAP", "p by topic", "p by query"]
    note = (
        "Topics that share a query are alike, so only the test by query "
        "speaks of other queries. Neither is corrected for the number of tests."
    )
    return Table("contrasts", f"Differences on {category}", header, rows, [note])


def fidelity_table(category: str, fidelity: Json) -> Table:
    def percent(share: float | None) -> Figure:
        return Figure(None if share is None else 100 * share, unit="%")

    rows: list[list[Cell]] = []
    for system, figures in fidelity.items():
        for prefix, label in [("", "cited"), ("random_", "random")]:
            shares = [percent(figures.get(prefix + name)) for name in FIDELITY]
            ranks_lost = Figure(figures.get(f"{prefix}fall"), 2)
            rows.append([LABELS[system], label, *shares, ranks_lost])
    notes = [
        "For each test topic's first result: how many entities the training data links to the "
        "user and to the item, and how often and how far the item falls once the user loses them.",
        "Random entities are drawn from those that each statement could have cited.",
        "DREM-HGN cites the user's own history, and claims no link to the item.",
        "Hybrid cites the user's purchases. Its matched words are true by construction.",
    ]
    header = ["System", "Entities", *FIDELITY.values(), "Mean ranks lost"]
    return Table("fidelity", f"Fidelity of explanations on {category}", header, rows, notes)


def example_table(category: str, cases: list[Json]) -> Table:
    rows: list[list[Cell]] = [
        [case["query"], case["product"], LABELS[system], " ".join(group["sentences"])]
        for case in cases[:SHOWN_CASES]
        for system, group in case["groups"].items()
    ]
    header = ["Query", "Purchase", "System", "Explanation"]
    notes = ["Drawn at random from the test purchases that both models rank in their first ten."]
    if not cases:
        notes.append("There are none, or search.systems lacks drem or drem_hgn.")
    return Table("examples", f"Explanations on {category}", header, rows, notes)
