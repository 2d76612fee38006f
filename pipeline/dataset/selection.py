"""From the ingested tables to split examples, and the posts that they may draw on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.corpus.posts import answers_in, first_titles, questions_in, with_dates
from pipeline.dataset.answers import annotate, distinct_answers, drop, good_enough
from pipeline.dataset.folds import split_all_with_history, with_folds
from pipeline.dataset.leaks import LeakGuard
from pipeline.dataset.params.select import HistoryParams, SelectParams
from pipeline.dataset.posts import Owned, PostGatherer, Screening, product_parents, read_products
from pipeline.dataset.shards import PRODUCT, USER
from pipeline.dataset.split import ADVICE, group_column, short_hash, split_answers
from pipeline.dataset.visibility import FIRST_DAY, HIDDEN, MARKS, Collections, Hidden
from pipeline.errors import PageqaError, print_warning
from pipeline.facts import Fact, digest
from pipeline.io.arrow import TEXT, row_groups, rows_of, table_from_rows

_COPIED = {
    "example_id": pa.string(),
    "split": pa.string(),
    "asin": pa.string(),
    "parent_asin": pa.string(),
    "question_id": pa.string(),
    "user_id": pa.string(),
    "question": TEXT,
    "answer": TEXT,
    "helpful": pa.bool_(),
    "upvotes": pa.int32(),
    "votes": pa.int32(),
    "title": pa.string(),
}
SELECTED = pa.schema(
    _COPIED
    | {
        "history_owner": pa.string(),  # The user, unless the data has no ids.
        "history_posts": pa.int32(),
        "day": pa.int32(),  # Or `FIRST_DAY`.
        **HIDDEN,
    }
)


@dataclass(frozen=True)
class Corpus:
    """The ingested tables."""

    answers: Path
    reviews: Path
    products: Path
    # What the answers' authors posted in `history.categories`.
    other_answers: Path | None = None
    other_reviews: Path | None = None


def select(corpus: Corpus, params: SelectParams, posts: Path) -> tuple[pa.Table, dict[str, Any]]:
    """Write `posts`. Return the examples, and counts that account for every answer read."""
    rows = annotate(_read_answers(corpus.answers), params.helpful)
    rows["parent_asin"] = product_parents(rows["asin"], corpus.reviews)
    warn_if_unmatched(rows["parent_asin"], corpus.reviews, "parent_asin", "reviews")
    warn_if_unmatched(rows["user_id"], corpus.reviews, "user_id", "reviews")
    warn_if_unmatched(rows["parent_asin"], corpus.products, "asin", "products")
    dropped: Counter[str] = Counter()
    answers = distinct_answers(rows, dropped)
    products = read_products(corpus.products, answers["parent_asin"])
    titles = first_titles(rows_of(products, "asin", "title"))
    answers["title"] = [titles.get(parent) for (parent,) in rows_of(answers, "parent_asin")]
    others = _other_answers(corpus, params)

    def join(examples: pd.DataFrame, guard: LeakGuard) -> tuple[pa.Table, Screening]:
        # With folds, the answers in test threads are much of the history.
        barring = examples[(examples["split"] != "test") | (not params.split.is_cross_validated)]
        qa_posts = chain(
            _history_posts(rows, answers, barring, params),
            _answers_as_facts(answers, examples, params),
            _history_posts(*others, barring, params) if others else (),
        )
        gatherer = PostGatherer(examples, guard, corpus.reviews, corpus.other_reviews)
        screening = gatherer.write(products, qa_posts, posts)
        return _with_screening(examples, screening, posts, params.history), screening

    needs_history = params.split.test_on != "helpful"
    if needs_history:  # Whatever the votes. Who has a history is found out below.
        candidates = _identify(answers).assign(testable=answers["user_id"].notna())
    else:
        candidates = _identify(good_enough(answers, params.split.train_on, dropped))
        candidates["testable"] = candidates["helpful"]
    if params.split.is_cross_validated:
        unsplit = candidates.assign(split="train")
        table, _ = join(unsplit, LeakGuard(unsplit))
        candidates["testable"] = candidates["had_history"] = table["history_posts"].to_numpy() > 0
    while True:
        dropped_by_split: Counter[str] = Counter()
        examples, guard = _split(candidates, params, dropped_by_split)
        table, screening = join(examples, guard)
        # The split decides what history is visible, and must keep its sizes: so split again.
        without_history = examples[table["history_posts"].to_numpy() == 0]
        lacking = candidates.index.to_series().isin(without_history.index)
        is_held_out = without_history["split"] != "train"
        if params.history.required and lacking.any():
            candidates = drop(candidates, lacking, "no_history", dropped)
        elif needs_history and (without_history["testable"] & is_held_out).any():
            candidates["testable"] &= ~lacking
        else:
            break
    if params.split.is_cross_validated:
        table = with_folds(table, examples, params.split)

    return table, {
        "answers_read": int(rows["answer"].notna().sum()),
        "answers_helpful": int(rows["helpful"].sum()),
        "dropped": {**dropped, **dropped_by_split},
        "posts_withheld": screening.withheld,
    }


def _read_answers(path: Path) -> pd.DataFrame:
    table = with_dates(pq.read_table(path))
    for name in ("day", "question_day"):
        place = table.schema.get_field_index(name)
        table = table.set_column(place, name, table[name].cast(pa.int32()))
    return table.to_pandas()


def _other_answers(
    corpus: Corpus, params: SelectParams
) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """All the rows, and each answer once."""
    if not corpus.other_answers or not pq.read_metadata(corpus.other_answers).num_rows:
        return None
    rows = annotate(_read_answers(corpus.other_answers), params.helpful)
    rows["parent_asin"] = product_parents(rows["asin"], corpus.reviews)
    return rows, distinct_answers(rows, Counter())


def _identify(answers: pd.DataFrame) -> pd.DataFrame:
    """Ids come from content, so an answer keeps its id under any split."""
    content = list(rows_of(answers, "asin", "question_key", "user_id", "answer_key"))
    return answers.assign(
        example_id=[short_hash(*row) for row in content],
        question_id=[short_hash(*row[:2]) for row in content],
    )


def _split(
    candidates: pd.DataFrame, params: SelectParams, dropped: Counter[str]
) -> tuple[pd.DataFrame, LeakGuard]:
    has_folds = params.split.is_cross_validated
    split = split_all_with_history if has_folds else split_answers
    examples = split(candidates, params.split, dropped)
    if params.split.test_on != "helpful":
        examples = good_enough(
            examples, params.split.train_on, dropped, examples["split"] != "train"
        )
    guard = LeakGuard(examples, has_folds)
    repeats = [
        side == "train" and guard.repeats_held_out(*post)
        for side, *post in rows_of(examples, "split", "answer_key", "user_id", "question_key")
    ]
    related = _near_held_out(examples, examples, group_column(params.split))
    leaking = pd.Series(repeats, examples.index) | (related & (examples["split"] == "train"))
    examples = drop(examples, leaking, "copy_of_held_out", dropped)
    if not (examples["split"] == "train").any():
        raise PageqaError(f"split.valid + split.test leave no answer to train on. {ADVICE}")
    return examples, LeakGuard(examples, has_folds) if leaking.any() else guard


def _near_held_out(rows: pd.DataFrame, examples: pd.DataFrame, group: str) -> pd.Series:
    """Rows in a held-out group, or in a held-out thread that is also listed in another group."""
    held, thread = examples[examples["split"] != "train"], ("question_key", "asker_id")
    threads = set(rows_of(held, *thread))
    relisted = pd.Series([key in threads for key in rows_of(rows, *thread)], rows.index, bool)
    return rows[group].isin(held[group]) | relisted


def _history_posts(
    rows: pd.DataFrame, answers: pd.DataFrame, examples: pd.DataFrame, params: SelectParams
) -> Iterator[Owned]:
    """Everyone's questions and answers, helpful or not, outside the held-out groups, by owner."""
    questions = rows[rows["question"] != ""].drop_duplicates(["question_key", "asker_id"])
    questions, answers = (
        frame[~_near_held_out(frame, examples, group_column(params.split))]
        for frame in (questions, answers)
    )
    for frame, posts in [(questions, questions_in(questions)), (answers, answers_in(answers))]:
        for post, parent, question_key in _in_threads(posts, frame):
            if post.user_id:
                yield Owned(USER + post.user_id, post, parent, question_key)


def _answers_as_facts(
    answers: pd.DataFrame, examples: pd.DataFrame, params: SelectParams
) -> Iterator[Owned]:
    if params.facts.with_answers:
        usable = answers[~_near_held_out(answers, examples, group_column(params.split))]
        for post, parent, question_key in _in_threads(answers_in(usable), usable):
            yield Owned(PRODUCT + parent, post, parent, question_key)


def _in_threads(posts: Iterable[Fact], rows: pd.DataFrame) -> Iterator[tuple[Fact, str, str]]:
    return zip(posts, rows["parent_asin"].tolist(), rows["question_key"].tolist(), strict=True)


def _with_screening(
    examples: pd.DataFrame, screening: Screening, posts: Path, params: HistoryParams
) -> pa.Table:
    of_users = pc.starts_with(pc.field("owner"), USER)
    histories = Collections(pq.read_table(posts, columns=["owner", *MARKS], filters=of_users))
    rows = []
    keys = rows_of(examples, "user_id", "question_key", "answer_key", "day", "parent_asin")
    for (user, question, answer, day, product), copied in zip(
        keys, rows_of(examples, *_COPIED), strict=True
    ):
        from_day = FIRST_DAY if day is None else int(day)
        wordings = sorted(screening.copies.get((user, answer), ()))
        hidden = Hidden(
            wordings,
            [digest(question)],
            from_day if params.older_only else None,
            [digest(product)] if params.other_products_only else None,
        )
        span = histories.spans.get(USER + user) if user else None
        visible = int(histories.visible(span, hidden).sum()) if span else 0
        rows.append((*copied, user, visible, from_day, *hidden))
    return table_from_rows(rows, SELECTED)


def warn_if_unmatched(wanted: pd.Series, table: Path, column: str, name: str) -> None:
    """Ids that match nothing would otherwise silently leave no evidence."""
    ids = pa.array(wanted.dropna().unique().tolist(), pa.string())
    if not len(ids):
        return
    sample_id = None
    for rows in row_groups(table, [column]):
        known = rows[column].drop_null()
        if pc.any(pc.is_in(known, ids)).as_py():
            return
        if len(known):
            sample_id = known[0].as_py()
    if sample_id:
        print_warning(
            f"no {column.removeprefix('parent_')} of the {name} is one of the answers'. "
            f"The {name} have {sample_id!r:.60} and the answers {ids[0].as_py()!r:.60}."
        )
