"""Python literals are read through JSON where they can be, with `ast.literal_eval`'s result."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.lines import MalformedError, parse_line

TEXTS = st.text() | st.text("u'\"\\, :[]")
VALUES = st.recursive(
    TEXTS | st.integers() | st.floats(-1e30, 1e30) | st.booleans() | st.none(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=8,
)


@given(VALUES, st.sampled_from([repr, ascii]))
def test_any_literal_is_read_back(value, written):
    assert parse_line(written({"a": value}).encode()) == {"a": value}


@pytest.mark.parametrize(
    "value",
    ["u'\\ud83d\\ude00'", "'''a, b'''", "'a' 'b'", "r'\\n'", "[1, 2,]", "1.", "{1: u'u'}", "'\t'"],
)
def test_other_spellings_mean_what_they_do_in_python(value):
    line = f"{{'a': {value}}}"
    assert parse_line(line.encode()) == ast.literal_eval(line)


@pytest.mark.parametrize("value", ["true", "NaN", "'b", "'\\x'", "'\r'", "01"])
def test_what_python_refuses_is_malformed(value):
    with pytest.raises(MalformedError):
        parse_line(f"{{'a': {value}}}".encode())
