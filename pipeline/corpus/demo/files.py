"""The synthetic world, written as each release writes its files, with the same flaws."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

from pipeline.corpus.demo import phrases
from pipeline.corpus.demo.world import Product, Shopper, make_product, make_shopper, on_hobby
from pipeline.corpus.sources import Kind

Record = dict[str, Any]
Member = TypeVar("Member", Product, Shopper)
FIRST_DAY = datetime(2012, 1, 1, tzinfo=UTC)
LOYALTY = 0.8  # The share of a product's reviews that its maker's fans write.
HOBBYISTS_QUESTIONS, HOBBY_WORDS = 4, 24


class Size(NamedTuple):
    seed: int
    products: int
    users: int
    reviews: int
    questions: int
    verdicts: bool = False
    hobbyists: float = 0


def write_demo_file(path: Path, kind: Kind, category: str, release: int, size: Size) -> None:
    """Each kind of file draws the same products and shoppers, so it can be written alone."""
    rng = Random(f"{size.seed} {category}")
    products = [make_product(number, rng) for number in range(size.products)]
    shoppers = [make_shopper(number, rng) for number in range(size.users)]
    rng.seed(f"{size.seed} {category} {kind}")
    records = {
        Kind.QA: _questions(products, shoppers, size, rng),
        Kind.REVIEWS: _reviews(products, shoppers, size.reviews, release, rng),
        Kind.META: _metadata(products, release, rng),
    }[kind]
    as_literals = kind is Kind.QA or (kind is Kind.META and release == 2014)
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as file:
        for record in records:
            file.write(f"{record if as_literals else json.dumps(record)}\n".encode())


def _questions(
    products: list[Product], shoppers: list[Shopper], size: Size, rng: Random
) -> Iterator[Record]:
    hobbyists = count()
    for number, product in enumerate(products[: size.questions]):
        questions: list[Record] = []
        for _ in range(number, size.questions, len(products)):
            attribute, day = rng.randrange(len(phrases.ATTRIBUTES)), _day(rng)
            asker, *answerers = rng.sample(shoppers, rng.randint(3, 5))
            asked = product.question(attribute, rng)
            opening = product.verdict(attribute, asked) if size.verdicts else ""
            answers = [_answer(product, attribute, opening, user, day, rng) for user in answerers]
            questions.append(_question(asked, asker.user_id, day, answers))
            for answer in answers:
                if size.hobbyists and rng.random() < size.hobbyists:
                    user, hobby = f"H{next(hobbyists):012d}", rng.choice(list(phrases.HOBBIES))
                    text = f"{opening}{product.fact(attribute, rng)} {on_hobby(hobby, rng)}"
                    answer |= {"answerText": text, "answererID": user}
                    yield _hobbyists_history(user, hobby, rng.choice(products), rng)
        yield {"asin": product.asin, "questions": questions}


def _question(text: str, asker: str, day: datetime, answers: list[Record]) -> Record:
    return {
        "questionType": "open-ended",
        "askerID": asker,
        "questionTime": _date_text(day),
        "questionText": text,
        "answers": answers,
    }


def _hobbyists_history(user: str, hobby: str, product: Product, rng: Random) -> Record:
    """Questions, which retrieval prefers, and one unvoted answer that alone shows the hobby."""
    day, attributes = _day(rng), rng.sample(range(len(phrases.ATTRIBUTES)), HOBBYISTS_QUESTIONS)
    questions = [_question(product.question(each, rng), user, day, []) for each in attributes]
    text = f"Mostly {', '.join(rng.choices(phrases.HOBBIES[hobby], k=HOBBY_WORDS))}."
    told = {
        "answerText": text,
        "answererID": user,
        "answerTime": _date_text(day),
        "helpful": [0, 0],
    }
    questions.append(_question(phrases.WHAT_FOR, "1", day, [told]))
    return {"asin": product.asin, "questions": questions}


def _answer(
    product: Product, attribute: int, opening: str, user: Shopper, day: datetime, rng: Random
) -> Record:
    text, upvotes = opening + user.write(product.fact(attribute, rng), rng), rng.randint(3, 9)
    helpful = rng.choices([[upvotes, upvotes + 1], [0, 0], [0, upvotes]], [75, 20, 5])[0]
    if helpful == [0, upvotes]:
        text = rng.choice(phrases.SHRUGS)
    if rng.random() < 0.02:
        text = f"{text}\n\n\n\n{text[:20]}... » Read More\n\n\n\n{text} « Show Less"
    return {
        "answerText": text,
        "answererID": "1" if rng.random() < 0.01 else user.user_id,
        "answerTime": _date_text(day + timedelta(rng.randrange(5))),
        "helpful": helpful,
    }


def _reviews(
    products: list[Product], shoppers: list[Shopper], reviews: int, release: int, rng: Random
) -> Iterator[Record]:
    fans = _grouped(shoppers, "maker")
    for number in range(reviews):
        # Each product's reviews go through its attributes in turn.
        turn, index = divmod(number, len(products))
        product = products[index]
        user = rng.choice(fans[product.maker] if rng.random() < LOYALTY else shoppers)
        summary = rng.choice(phrases.SUMMARIES).format(f"{product.style} {product.kind}")
        text = user.write(product.fact(turn % len(phrases.ATTRIBUTES), rng), rng)
        if rng.random() < 0.05:
            text = text.replace(". ", ".<br />")
        seconds, stars, upvotes = int(_day(rng).timestamp()), rng.randint(1, 5), rng.randrange(9)
        record: Record = {"asin": product.asin}
        if release == 2023:
            record = {"asin": f"V{product.asin[1:]}", "parent_asin": product.asin, "text": text}
            record |= {"user_id": user.user_id, "timestamp": 1000 * seconds}
            record |= {"rating": stars, "helpful_vote": upvotes, "title": summary}
        else:
            record |= {"reviewerID": user.user_id, "reviewText": text, "summary": summary}
            record |= {"unixReviewTime": seconds, "overall": stars}
            if release == 2014:
                record["helpful"] = [upvotes, upvotes]
            else:
                record |= {"vote": str(upvotes), "verified": True}
        yield record
        if rng.random() < 0.01:  # The real files hold duplicates too.
            yield record


def _metadata(products: list[Product], release: int, rng: Random) -> Iterator[Record]:
    by_maker, by_kind = _grouped(products, "maker"), _grouped(products, "kind")
    for product in products:
        description = f"The {product.name} is for work &amp; play."
        record: Record = {
            "parent_asin" if release == 2023 else "asin": product.asin,
            "title": f"{product.name} Mark {rng.randint(1, 9)}",
            "description": description if release == 2014 else [description],
        }
        if release > 2014:
            feature = product.fact(rng.randrange(len(phrases.ATTRIBUTES)), rng)
            record["feature" if release == 2018 else "features"] = [feature]
        bought = _related_asins(product, by_maker[product.maker], rng)
        viewed = _related_asins(product, by_kind[product.kind], rng)
        yield record | _listing(product, bought, viewed, release)


def _related_asins(product: Product, similar: list[Product], rng: Random) -> list[str]:
    sample = rng.sample(similar, min(4, len(similar)))
    return [other.asin for other in sample if other != product]


def _listing(product: Product, bought: list[str], viewed: list[str], release: int) -> Record:
    path = ["Gadgets", f"{product.kind.title()}s", product.style.title()]
    if release == 2014:
        related = {"also_bought": bought, "also_viewed": viewed, "bought_together": bought[:1]}
        return {"brand": product.maker, "categories": [path, path[:2]], "related": related}
    if release == 2018:
        return {"brand": product.maker, "category": path, "also_buy": bought, "also_view": viewed}
    return {"store": product.maker, "categories": path, "bought_together": bought[:1]}


def _grouped(members: list[Member], trait: str) -> dict[str, list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[getattr(member, trait)].append(member)
    return groups


def _day(rng: Random) -> datetime:
    return FIRST_DAY + timedelta(rng.randrange(1000))


def _date_text(day: datetime) -> str:
    return f"{day:%B} {day.day}, {day.year}"
