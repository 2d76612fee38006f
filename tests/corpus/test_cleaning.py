import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.cleaning import clean_text


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("Full text\n\n\n\nFull te... » Read More\n\n\n\nFull text « Show Less", "Full text"),
        ("A b\n\n\n\n  A...\n  » \nRead More\n\n\n  A b\n  « \n\nShow Less", "A b"),
        ("Said twice.\n\n\n\n   Said twice.", "Said twice."),
        ("no no", "no no"),
        ("One.\n\n\n\nTwo.", "One. Two."),
        ("Click » Read More to see", "Click » Read More to see"),
        ("Good.<br />Bad.", "Good. Bad."),
        ("<ul><LI>one</LI><li>two</li></ul>", "one two"),
        ('un<b>believ</b>able <a href="/x?a=1">link</a>', "unbelievable link"),
        ("<style>p {x: 1}</style>Text<script>f()</script><!-- note -->", "Text"),
        ("Q&amp;A &#34;ok&#34;&nbsp;&amp;quot;", 'Q&A "ok" "'),
        ("AT&T; x?a=1&notes;=2&copy=3", "AT&T; x?a=1&notes;=2&copy=3"),
        ("under <5 lbs, over >2", "under <5 lbs, over >2"),
        ("<sigh> I <3 it, if a <b and c> d", "<sigh> I <3 it, if a <b and c> d"),
        ("Press <A> to jump, <B> to run", "Press <A> to jump, <B> to run"),
        ("<B>Bold</B> <!-- really, the rest", "Bold <!-- really, the rest"),
        ("type &lt;br&gt; here", "type <br> here"),
        ('<span class="a-size-medium"', ""),
        ("\ud83d\ude00 and \ud83d", "😀 and \ufffd"),
        ("\ufeffa\x00b\u200b\tc\r\n", "ab c"),
    ],
)
def test_cleaning(raw, clean):
    assert clean_text(raw) == clean


@given(st.lists(st.text() | st.sampled_from(["<br>", "<a x=", "&#xD800;", "&#0;", "\ud800", " "])))
def test_any_text_comes_out_as_utf8_with_single_spaces(parts):
    clean = clean_text("".join(parts))
    assert clean.encode().decode() == " ".join(clean.split())
