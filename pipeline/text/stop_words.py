"""Words that say too little to look for. Which those are depends on the job."""

from functools import cache

from pipeline.text.words import has_word

# For product search. Stores leave these out of their word index, so the list must not change.
STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been but by can could did do does dont for
    from had has have he her his how i if im in into is it its ive just me more my no not of on one
    or other our out she so some than that the their them then there these they this to too up very
    was we were what when which who will with would you your""".split()  # noqa: SIM905
)
# For checking a claim, in which spaCy's "front", "only" and "empty" do matter.
FUNCTION_WORDS = frozenset(
    """a an the this that these those it its they them their theirs i me my mine we us our ours you
    your he she his her him there here is are was were be been being am do does did done has have
    had will would can could should may might shall of to in on at for with from by as and or but
    so if then than also too just very really about s ve ll d m re yes item product""".split()  # noqa: SIM905
)


def is_content_word(token: str) -> bool:
    """For the paper's path: BM25's queries, the topic model's words and the metrics."""
    return token not in _spacy_stop_words() and has_word(token)


@cache
def _spacy_stop_words() -> set[str]:
    """With the commonest pronouns and particles of Chinese and Japanese."""
    from spacy.lang.en import stop_words

    return stop_words.STOP_WORDS | set("的了吗嗎呢吧啊是这這那个個我你它はがをのか")
