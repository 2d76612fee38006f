"""Amazon's structured attributes, such as `color: { value:"red" }`, in words."""

import re

from pipeline.facts import Fact, Source

_ATTRIBUTE = re.compile(r"(?P<name>\w+):\s*(?P<body>\{.*)", re.DOTALL)
# The same measure is given again in other units, which are those that the listing shows.
_NORMALISED = re.compile(r"\{[^{}]*normalized_value:\s*(\{[^{}]*\})[^{}]*\}")
_MEASURE = re.compile(r"unit:\s*(\w+),\s*value:\s*([\d.]*\d)\.?")
_TOKEN = re.compile(
    r'"(?P<quoted>(?:\\.|[^"\\])*)"|(?P<key>[a-z_]+):|(?P<bare>[^\s{}\[\],;"]+)|[,;]'
)
_TRUTH = {"true": "yes", "false": "no"}


def in_words(fact: Fact) -> Fact:
    """As `color: red`. Any other fact stays as it is."""
    found = _ATTRIBUTE.fullmatch(fact.text.strip())
    if not found:
        return fact
    body = _MEASURE.sub(r"\2 \1", _NORMALISED.sub(r"\1", found["body"]))
    words = []
    for token in _TOKEN.finditer(body):
        if token["quoted"] is not None:
            words.append(token["quoted"].replace('\\"', '"'))
        elif token["bare"]:
            words.append(_TRUTH.get(token["bare"], token["bare"].replace("_", " ").rstrip(".")))
        elif not token["key"]:
            words.append(",")
        elif token["key"] != "value":
            words.append(token["key"].replace("_", " "))
    name, value = found["name"].replace("_", " "), " ".join(words).replace(" ,", ",")
    return fact._replace(text=f"{name}: {value}", source=Source.ATTRIBUTE.value, question="")
