"""When two spellings of an id name the same user, product or question."""

import re
import unicodedata

from pipeline.text.words import words_of

# As in gid://shopify/Product/555, Okendo's shopify-555, and WooCommerce's id:555.
_PREFIX = re.compile(r"^(?:gid://[^/]+/(?:Product|Customer)/|(?:shopify-|id:)(?=\d+$))")
# Other ids, such as Salesforce's, may differ in case alone.
_CASELESS = re.compile(r"\D*\d*|[\dA-Fa-f-]{32,36}")
_SIGNS = {"+": " plus ", "#": " sharp "}


def stored_user(user: str | None) -> str:
    """An email's case means nothing."""
    return user.lower() if user and "@" in user else user or ""


def certain_key(id: str) -> str:
    """The same only for spellings that cannot be two users' or products' ids."""
    plain = _plain(id)
    return plain.casefold() if "@" in plain or _CASELESS.fullmatch(plain) else plain


def product_key(asin: str) -> str:
    """It names a product only where no other product has it."""
    return _plain(asin).casefold()


def question_key(question: str) -> str:
    """Without case or punctuation, but for the signs that tell "S8+" or "C#" from "S8" or "C"."""
    spelt_out = re.sub(r"(?<=[\w+])[+#]", lambda sign: _SIGNS[sign[0]], question)
    return " ".join(words_of(re.sub("['’]", "", spelt_out)))


def _plain(id: str) -> str:
    return _PREFIX.sub("", unicodedata.normalize("NFKC", id))
