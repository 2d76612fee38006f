"""The yardstick for data preparation: pandas, spaCy and rank_bm25, used the obvious way.

It too chunks only the posts that it needs. It skips the split, most leak checks and all validation,
which is to its advantage. Run as `python -m benchmarks.direct QA REVIEWS META TRAIN_ON OUTPUT`.
"""

import ast
import gzip
import sys
from collections import defaultdict
from itertools import pairwise

import pandas as pd
import spacy
from rank_bm25 import BM25Plus
from spacy.tokens import Doc

from pipeline.corpus.cleaning import clean_text

Snippet = tuple[str, str, list[str]]  # The question that it was posted on, its text, its tokens.


def read_answers(path: str) -> pd.DataFrame:
    with gzip.open(path, "rt") as file:
        rows = [
            (
                p["asin"],
                q["questionText"],
                q["askerID"],
                a["answerText"],
                a["answererID"],
                *a["helpful"],
            )
            for p in map(ast.literal_eval, file)
            for q in p["questions"]
            for a in q["answers"]
        ]
    answers = pd.DataFrame(
        rows, columns=["asin", "question", "asker", "answer", "user", "up", "votes"]
    )
    answers[["question", "answer"]] = answers[["question", "answer"]].map(clean_text)
    return answers.drop_duplicates(["question", "answer", "user"])


def read_posts(answers: pd.DataFrame, reviews_path: str, meta_path: str) -> pd.DataFrame:
    reviews = pd.read_json(reviews_path, lines=True, dtype=False).dropna(subset="reviewText")
    reviews = reviews.drop_duplicates(["asin", "reviewerID", "reviewText"])
    meta = pd.read_json(meta_path, lines=True, dtype=False)
    sources = [
        *(
            meta[["asin", key]].explode(key)
            for key in ("title", "description", "feature")
            if key in meta
        ),
        reviews[["asin", "reviewText"]],
        reviews[["reviewerID", "reviewText"]],
        answers[["asker", "question"]].assign(on=answers["question"]).drop_duplicates(),
        answers[["user", "answer", "question"]],
    ]
    columns = ["owner", "text", "on"]
    posts = pd.concat(frame.set_axis(columns[: frame.shape[1]], axis=1) for frame in sources)
    return posts.dropna(subset="text")


def chunk(doc: Doc, on: str) -> list[Snippet]:
    bounds = [0, 0]
    for sentence in doc.sents:
        if sentence.end - bounds[-2] > 50:
            bounds += range(sentence.start + 50, sentence.end, 50)
            bounds.append(sentence.end)
        else:
            bounds[-1] = sentence.end
    spans = [doc[start:end] for start, end in pairwise(bounds) if end > start]
    return [(on, span.text, [token.lower_ for token in span]) for span in spans]


def index_of(snippets: list[Snippet]) -> BM25Plus | None:
    return BM25Plus([tokens for _, _, tokens in snippets]) if snippets else None


def best(index: BM25Plus | None, snippets: list[Snippet], query: list[str]) -> list[str]:
    return [text for _, text, _ in index.get_top_n(query, snippets, 5)] if index else []


def main(qa: str, reviews: str, meta: str, train_on: str, output: str) -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    answers = read_answers(qa)
    wanted = "votes > 2 and 2 * up > votes" if train_on == "helpful" else "2 * up >= votes"
    examples = answers.query(wanted)
    posts = read_posts(answers, reviews, meta)
    posts = posts[posts["owner"].isin({*examples["asin"], *examples["user"]})]

    collections: dict[str, list[Snippet]] = defaultdict(list)
    docs = nlp.pipe(posts["text"].map(clean_text))
    for owner, on, doc in zip(posts["owner"], posts["on"], docs, strict=True):
        collections[owner] += chunk(doc, on)

    rows = []
    for asin, group in examples.groupby("asin"):
        index = index_of(collections[asin])
        for row in group.to_dict("records"):
            question, answer = nlp.tokenizer(row["question"]), nlp.tokenizer(row["answer"])
            query = [token.lower_ for token in question if not (token.is_stop or token.is_punct)]
            own = [snippet for snippet in collections[row["user"]] if snippet[0] != row["question"]]
            row["facts"] = best(index, collections[asin], query)
            row["history"] = best(index_of(own), own, query)
            rows.append(row | {"answer_tokens": [token.lower_ for token in answer]})
    pd.DataFrame(rows).to_parquet(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
