import pytest

from pipeline.text.tokens import detokenise, pieces_of, token_line


@pytest.mark.parametrize(
    "text",
    [
        "no, it doesn't. it's $5 (or 10% off)!",
        "i can't, won't and cannot; i dont know, im gonna ask",
        "it doesn’t fit a plug-in and/or hub...",
        'they call it "wireless" here?',
        "thats a 3.5mm jack, and youre fine with 8gb on windows nt",
        "version 1.5 of the .net runtime",
    ],
)
def test_tokens_join_back_into_the_text(text):
    assert detokenise(token_line(pieces_of(text)).split()) == text
