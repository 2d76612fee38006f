"""Lines for a terminal. Nothing in a user's text may act as a control code."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from pipeline.answering.messages import Answer, Citation, Overview
from pipeline.facts import Source

LABEL_WIDTH, GAP = 10, 3
NARROWEST_COLUMN, WIDEST_PAGE = 32, 160


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def show_answers(answers: Sequence[Answer]) -> list[str]:
    """Answers to one question, with as many users side by side as fit."""
    width = _text_width()
    per_row = (width + GAP) // (NARROWEST_COLUMN + GAP)
    lines = list(_section("Question", [[answers[0].question]], width))
    for start in range(0, len(answers), per_row):
        group = list(map(_parts, answers[start : start + per_row]))
        lines.append("")
        for label in group[0]:
            lines += _section(label, [parts[label] for parts in group], width)
    lines.append("")
    lines += _section("Facts", [_bullets(answers[0].facts) or ["None."]], width)
    return lines


def show_overview(overview: Overview) -> list[str]:
    if not overview.aspects:
        return [f"No aspect was found in its {overview.reviews} reviews."]
    lines = [f"From {overview.reviews} reviews."]
    for aspect in overview.aspects:
        lines += ["", printable(f"{aspect.name}: {aspect.counts}")]
        for side, label in (("yes", "  For"), ("no", "  Against")):
            quotes = [_cited(each) for each in aspect.citations if each.side == side]
            lines += _section(label, [_bullets(quotes)], _text_width())
    return lines


def wrapped(label: str, text: str) -> Iterator[str]:
    return _section(label, [[text]], _text_width())


def _text_width() -> int:
    columns = shutil.get_terminal_size((100, 24)).columns
    return max(NARROWEST_COLUMN, min(WIDEST_PAGE, columns) - LABEL_WIDTH)


def _parts(answer: Answer) -> dict[str, list[str]]:
    return {
        "User": [answer.user] if answer.user else [],
        "Answer": [answer.answer],
        "Verdict": [answer.verdict] if answer.verdict and answer.confidence is not None else [],
        "Sure": [] if answer.confidence is None else [f"{answer.confidence:.0%}"],
        "Cites": _bullets(list(map(_cited, answer.citations))),
        "Note": answer.notes,
        "Aspects": [f"{aspect.share:.0%} {', '.join(aspect.words)}" for aspect in answer.aspects],
        "History": _bullets(answer.history),
    }


def _cited(citation: Citation) -> str:
    source = None if citation.source == Source.UNKNOWN else citation.source
    label = " ".join(filter(None, [source, citation.id, citation.date, citation.variant]))
    return " ".join(filter(None, [label and f"{label}:", citation.text, citation.url]))


def _bullets(texts: list[str]) -> list[str]:
    return [f"- {text}" for text in texts]


def _section(label: str, columns: list[list[str]], total_width: int) -> Iterator[str]:
    width = (total_width + GAP) // len(columns) - GAP
    wrapped_columns = [_wrap(texts, width) for texts in columns]
    for cells in zip_longest(*wrapped_columns, fillvalue=""):
        row = (" " * GAP).join(cell.ljust(width) for cell in cells)
        yield f"{label:{LABEL_WIDTH}}{row}".rstrip()
        label = ""  # Only the first line has it.


def _wrap(texts: list[str], width: int) -> list[str]:
    lines = []
    for text in texts:
        indent = "  " if text.startswith("- ") else ""
        lines += textwrap.wrap(printable(text), width, subsequent_indent=indent)
    return lines
