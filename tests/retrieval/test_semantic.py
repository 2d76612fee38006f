import numpy as np
import pytest

from pipeline.answering import snippets
from pipeline.dataset.chunking import query_of, snippets_of
from pipeline.facts import Fact
from pipeline.retrieval import semantic
from pipeline.retrieval.base import Search, SearchQuery
from pipeline.text.pretrained import ENCODER
from pipeline.text.tokens import tokens_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("published_models")]
CASES = {
    "batery life": "The battery lasts a week.",
    "wireles?": "It is wireless, so no cord.",
    "Does it have split screen?": "Sorry, no splitscreen.",
    "Is there a headphonejack?": "The headphone jack is on the left.",
    "Is it noisy?": "Far too loud at night.",
}
CHATTER = ["Parcel {} came on time.", "My life is busy, order {}.", "The screen is size {}."]


@pytest.fixture(scope="module")
def retriever():
    params = {"retrieve": {"stemmer": "english", "encoder": ENCODER}}
    return semantic.Semantic(semantic.Semantic.Params(**params))


def query(text):
    return SearchQuery(text, tuple(query_of(tokens_of(text))))


@pytest.mark.parametrize("posts", [12, 1500])
def test_typos_compounds_and_paraphrases_are_found_among_few_posts_or_many(retriever, posts):
    texts = [CHATTER[number % 3].format(number) for number in range(posts)] + list(CASES.values())
    cache = snippets.CollectionCache(50, retriever)
    for asked, wanted in CASES.items():
        found = cache.get("product", 1, lambda: list(map(Fact, texts)), query(asked))
        scores = found.retriever.score(query(asked), found.snippets)
        assert wanted in [found.snippets[at].text for at in np.argsort(-scores)[:2]], asked
        assert len(found.snippets) <= snippets.SIFTED_POSTS


def test_a_hidden_snippet_sways_no_score(retriever):
    cut = [snippets_of(Fact(text), 50)[0] for text in ["Other product.", *CASES.values()]]
    visible = np.array([False, True, True, True, True])
    (scores,) = retriever.score_many([Search(query("batery life"), slice(1, 6), visible)], cut)
    assert np.allclose(scores, retriever.score(query("batery life"), cut[2:]))
    assert np.isfinite(retriever.score(query("???"), cut)).all()
