"""Lines for a terminal. Nothing in a user's text may act as a control code."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from pipeline.serving.messages import Answer

LABEL_WIDTH, GAP = 10, 3
NARROWEST_COLUMN, WIDEST_PAGE = 32, 160


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def show_answers(answers: Sequence[Answer]) -> list[str]:
    """Answers to one question, with as many users side by side as fit."""
    room = _room()
    abreast = (room + GAP) // (NARROWEST_COLUMN + GAP)
    lines = list(_section("Question", [[answers[0].question]], room))
    for start in range(0, len(answers), abreast):
        group = list(map(_parts, answers[start : start + abreast]))
        lines.append("")
        for label in group[0]:
            lines += _section(label, [parts[label] for parts in group], room)
    return [*lines, "", *_section("Facts", [_bullets(answers[0].facts) or ["None."]], room)]


def wrapped(label: str, text: str) -> Iterator[str]:
    return _section(label, [[text]], _room())


def _room() -> int:
    columns = shutil.get_terminal_size((100, 24)).columns
    return max(NARROWEST_COLUMN, min(WIDEST_PAGE, columns) - LABEL_WIDTH)


def _parts(answer: Answer) -> dict[str, list[str]]:
    return {
        "User": [answer.user] if answer.user else [],
        "Answer": [answer.answer],
        "Note": answer.notes,
        "Aspects": [f"{each.share:.0%} {', '.join(each.words)}" for each in answer.aspects],
        "History": _bullets(answer.history),
    }


def _bullets(texts: list[str]) -> list[str]:
    return [f"- {text}" for text in texts]


def _section(label: str, columns: list[list[str]], room: int) -> Iterator[str]:
    width = (room + GAP) // len(columns) - GAP
    wrapped = [
        [
            line
            for text in texts
            for line in textwrap.wrap(
                printable(text), width, subsequent_indent="  " * text.startswith("- ")
            )
        ]
        for texts in columns
    ]
    for place, cells in enumerate(zip_longest(*wrapped, fillvalue="")):
        row = (" " * GAP).join(cell.ljust(width) for cell in cells)
        yield f"{label * (not place):{LABEL_WIDTH}}{row}".rstrip()
