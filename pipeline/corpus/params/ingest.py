"""The `ingest` and `tables` params."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pipeline.params import Section

UserId = Annotated[str, Field(coerce_numbers_to_str=True)]


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name} is not a text encoding, such as utf-8 or cp1252") from None
    return name


class IngestParams(Section):
    max_malformed: float = Field(ge=0, le=1)
    max_line_mib: int = Field(ge=1, le=256)
    placeholder_users: list[UserId] = Field(default_factory=list)


class AnswerColumns(Section):
    asin: str = "asin"
    question: str = "question"
    answer: str = "answer"
    user_id: str | None = "user_id"
    date: str | None = "date"
    upvotes: str | None = "upvotes"
    downvotes: str | None = "downvotes"
    votes: str | None = "votes"
    asker_id: str | None = "asker_id"
    question_date: str | None = "question_date"
    id: str | None = "id"
    url: str | None = "url"
    status: str | None = "status"


class ReviewColumns(Section):
    asin: str = "asin"
    text: str = "text"
    user_id: str | None = "user_id"
    date: str | None = "date"
    id: str | None = "id"
    rating: str | None = "rating"
    url: str | None = "url"
    title: str | None = "title"
    pros: str | None = "pros"
    cons: str | None = "cons"
    variant: str | None = "variant"
    reply: str | None = "reply"
    status: str | None = "status"


class ProductColumns(Section):
    asin: str = "asin"
    title: str | None = "title"
    description: str | None = "description"
    features: str | None = "features"
    category: str | None = "category"
    brand: str | None = "brand"
    url: str | None = "url"
    parent_asin: str | None = "parent_asin"
    sku: str | None = "sku"
    variant: str | None = "variant"
    status: str | None = "status"


class OrderColumns(Section):
    asin: str = "asin"
    user_id: str = "user_id"


class FaqColumns(Section):
    asin: str | None = "asin"
    question: str = "question"
    answer: str = "answer"
    decline: str | None = "decline"
    status: str | None = "status"


class SynonymColumns(Section):
    term: str = "term"
    synonym: str = "synonym"


class TablesParams(Section):
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    date_order: Literal["day_first", "month_first"] | None = None
    between_paths: str | None = Field(default=None, min_length=1)
    statuses: dict[UserId, bool] = Field(default_factory=dict)  # Whether each is public.
    answers: AnswerColumns = AnswerColumns()
    reviews: ReviewColumns = ReviewColumns()
    products: ProductColumns = ProductColumns()
    orders: OrderColumns = OrderColumns()
    faq: FaqColumns = FaqColumns()
    synonyms: SynonymColumns = SynonymColumns()
