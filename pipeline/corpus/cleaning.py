"""Scraped or exported text, reduced to what its author wrote."""

from pipeline.corpus.markup import visible_text
from pipeline.corpus.shop_markup import unescaped, without_repeats, without_shop_markup
from pipeline.invisible import without_controls


def clean_text(text: str) -> str:
    return _one_line(_author_text(text))


def clean_lines(text: str) -> list[str]:
    """Each paragraph, list item or line of a description."""
    lines = map(_one_line, _author_text(text).splitlines())
    return [line for line in lines if line]


def _author_text(text: str) -> str:
    return without_shop_markup(visible_text(without_repeats(unescaped(text))))


def _one_line(text: str) -> str:
    text = text.replace("\n", " ")  # Most reviews hold nothing else that is unprintable.
    if not text.isprintable():
        # Python 2 wrote emoji as surrogate pairs, which UTF-8 cannot hold.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return " ".join(without_controls(text).split())
    return " ".join(text.split()) if "  " in text else text.strip()
