"""What the search report shows: the best system, the tables, and each topic's first results."""

import numpy as np
import pandas as pd

from pipeline.io.files import read_json
from pipeline.layout import SearchPaths
from pipeline.reporting.glossary import Term
from pipeline.reporting.page import Page, ShownAnswer, ShownExample, finding
from pipeline.reporting.tables import Table
from pipeline.search import tables
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.explanations.statements import Wording
from pipeline.search.registry import LABELS
from pipeline.search.study.tables import predictor_table, preference_table
from pipeline.search.tables import HEADINGS

MOST_TOPICS, SHOWN_PURCHASES, DIGITS = 1000, 10, 3
COLUMNS = [
    Term("MAP", "Mean average precision: how high all the products that the user bought rank."),
    Term("MRR", "One over the rank of the first product that the user bought."),
    Term("NDCG@10", "How close the first ten results are to the best possible order."),
    Term("NDCG@50", "The same for the first fifty."),
    Term("Topic", "One user and one query, which together get a ranking."),
    Term("User has", "The share of cited entities that the training data links to the user."),
    Term("Item has", "The share that it links to the product."),
    Term("Item falls", "How often the product drops once the user loses the cited entities."),
]
SYSTEMS = {
    "ql": "Query likelihood over each product's text.",
    "bm25": "BM25 over each product's text.",
    "lambdamart": "Boosted trees over text features.",
    "lse": "Embeddings of words and products, with no user.",
    "hem": "Embeddings of words, products and users.",
    "zam": "Attention over the user's purchases, which may attend to none.",
    "drem": "Embeddings of a graph of users, products, brands and categories.",
    "drem_hgn": "DREM, with the user built by attention over their history.",
    "drem_no_category": "DREM without the categories, which give relevance away.",
    "drem_hgn_no_category": "DREM-HGN without them.",
    "hybrid": "Text match, sales and the user's purchases, weighted on validation.",
    "hybrid_no_user": "The same weights, for a user with no purchases.",
    "popularity": "The best sellers first, whatever the query.",
    "overlap": "Counts the query's words in each product's category names.",
}


def render_search_report(
    paths: SearchPaths, tables: list[Table], rows: pd.DataFrame, synthetic: bool
) -> str:
    """`rows` has each system's scores and first items, in the order of the test topics."""
    leader, ran = read_json(paths.analysis)["leader"], set(rows["system"])
    systems = [Term(LABELS[name], meaning) for name, meaning in SYSTEMS.items() if name in ran]
    return Page(
        title=f"pageqa search: {paths.category}",
        synthetic=synthetic,
        findings=[finding("MAP", DIGITS, 1, leader, LABELS.__getitem__)] if leader else [],
        tables=tables,
        terms={"Columns": COLUMNS, "Systems and controls": systems},
        examples=_topics(Benchmark.load(paths.benchmark), rows),
        scores=dict.fromkeys(HEADINGS.values(), DIGITS),
        colours={"bought": "Bought by this user", "product": "Not bought"},
        examples_note=f"Each system's first results, for up to {MOST_TOPICS:,} random topics:",
    ).render()


def _topics(benchmark: Benchmark, rows: pd.DataFrame) -> list[ShownExample]:
    wording, (users, _, relevant) = Wording(benchmark), benchmark.topics("test")
    items = {asin: item for item, asin in enumerate(benchmark.names["item"])}
    drawn = np.sort(np.random.default_rng(0).permutation(len(users))[:MOST_TOPICS])
    runs = [run.iloc[drawn].to_dict("records") for _, run in rows.groupby("system", sort=False)]
    examples = []
    for topic, results in zip(drawn, zip(*runs, strict=True), strict=True):
        bought, earlier = relevant[topic].tolist(), benchmark.bought[users[topic]]
        answers = []
        for row in results:
            firsts = [items[asin] for asin in row["first_items"]]
            spans = [
                ("bought" if item in bought else "product", wording.name("item", item))
                for item in firsts
            ]
            scores = [round(row[key], DIGITS) for key in HEADINGS]
            answers.append(ShownAnswer(LABELS[row["system"]], scores, spans))
        lists = [
            (heading, [wording.name("item", item) for item in products[:SHOWN_PURCHASES]])
            for heading, products in [
                ("What the user bought", bought),
                ("Earlier purchases", earlier),
            ]
        ]
        id, query = results[0]["example_id"], results[0]["question_id"]
        origin = f"User {benchmark.names['user'][users[topic]]}"
        examples.append(ShownExample(id, query, origin, lists, bool(len(earlier)), answers))
    return examples


def search_tables(paths: SearchPaths) -> list[Table]:
    category = paths.category
    size, study = read_json(paths.summary("benchmark")), read_json(paths.summary("study"))
    fidelity, analysis = read_json(paths.summary("fidelity")), read_json(paths.analysis)
    title = f"Preferences between explanations on {category}"
    return [
        tables.retrieval_table(category, size, analysis),
        tables.contrast_table(category, analysis),
        tables.fidelity_table(category, fidelity),
        tables.example_table(category, read_json(paths.cases)),
        preference_table(title, study["aspects"], study["outdated"]),
        predictor_table(category, study["aspects"]),
        tables.benchmark_table(category, size),
    ]
