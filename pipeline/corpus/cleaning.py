"""Scraped text, reduced to what its author wrote."""

import html
import re
from functools import partial
from html.entities import html5

_BLOCK_TAGS = "blockquote|br|center|dd|div|dl|dt|h[1-6]|hr|li|ol|p|table|tbody|td|th|thead|tr|ul"
_INLINE_TAGS = "a|b|big|em|font|i|img|input|small|span|strike|strong|sub|sup|u"
# A tag is an HTML name followed only by attributes, so "<5 lbs" and "<sigh>" stay as text.
# Amazon's metadata also has tags that are cut off by the end of the text.
_TAG_END = r"(?:\s*+/?>|\s++[\w:-]++\s*+=[^<>]*+(?:>|\Z))"
_BLOCK = re.compile(rf"</?(?:{_BLOCK_TAGS}){_TAG_END}", re.IGNORECASE)
_INLINE = re.compile(rf"</?(?:{_INLINE_TAGS}){_TAG_END}", re.IGNORECASE)
_CODE = re.compile(
    rf"<(script|style){_TAG_END}.*?(?:</\1>|\Z)|<!--[^<>]*+>", re.IGNORECASE | re.DOTALL
)
_BUTTON = re.compile(r"<[ABIU]>")
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,32});")
_READ_MORE = re.compile(r"»\s*Read More")
_SHOW_LESS = re.compile(r"«\s*Show Less\s*\Z")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_REPEAT_GAP = "\n\n\n\n"


def clean_text(text: str) -> str:
    text = _without_repeats(text)
    if "<" in text:
        drop_tag = partial(_drop_tag, has_closing_tags="</" in text)
        text = _CODE.sub(" ", text)
        text = _BLOCK.sub(" ", text)
        text = _INLINE.sub(drop_tag, text)
    if "&" in text:
        # Twice, for "&amp;quot;".
        text = _ENTITY.sub(_decode, _ENTITY.sub(_decode, text))
    if not text.isprintable():
        # Python 2 wrote emoji as surrogate pairs, which UTF-8 cannot hold.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return " ".join(_CONTROL.sub("", text).split())
    return " ".join(text.split()) if "  " in text else text.strip()


def _without_repeats(text: str) -> str:
    """A long post was scraped twice, or three times with a teaser in the middle."""
    if "»" in text:
        parts = _READ_MORE.split(text)
        if len(parts) > 1 and _SHOW_LESS.search(parts[-1]):
            return _SHOW_LESS.sub("", parts[-1])
    if _REPEAT_GAP in text:
        words = text.split()
        half = len(words) // 2
        if words[:half] == words[half:]:
            return " ".join(words[:half])
    return text


def _drop_tag(tag: re.Match[str], has_closing_tags: bool) -> str:
    """In a text with no closing tags, the <A> of "press <A> to jump" is a button, and stays."""
    return tag[0] if not has_closing_tags and _BUTTON.fullmatch(tag[0]) else ""


def _decode(entity: re.Match[str]) -> str:
    # html.unescape alone would turn the "&notes;" of a mangled URL into "¬es;".
    known = entity[1].startswith("#") or f"{entity[1]};" in html5
    return html.unescape(entity[0]) if known else entity[0]
