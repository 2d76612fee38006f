import pytest

from pipeline.answering.faq import Faq
from pipeline.reader.reading import FactReader
from pipeline.reader.stored import SHIPPED, StoredReader
from pipeline.store.indexing import index_store
from pipeline.store.reading import Store
from pipeline.text.pretrained import ENCODER
from pipeline.text.sentence_encoder import SentenceEncoder
from tests.store.shop import PRODUCTS, write_tables

FAQ = [
    ("asin", "question", "answer", "decline"),
    ("", "Can I return it?", "Within 30 days.", ""),
    ("", "Is there a warranty?", "Two years.", ""),
    ("", "Is it safe during pregnancy?", "", "yes"),
    ("LAMP", "Does it work with PS4?", "Yes.", ""),
    ("LAMP", "Does it fit an S8?", "No.", ""),
    ("LAMP", "Does it fit an S8+?", "Only just.", ""),
    ("LAMP", "Is it wireless?", "It is.", ""),
    ("LAMP", "Does it come with a warranty?", "Five years.", ""),
    ("LAMP", "can I return it", "", "yes"),
]


def store_with(folder, **tables):
    index_store(folder / "store", str(write_tables(folder / "in", products=PRODUCTS, **tables)))
    return Store(folder / "store")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return store_with(tmp_path_factory.mktemp("faq"), faq=FAQ)


def no_model():
    raise AssertionError("a model was loaded")


def test_an_empty_table_and_the_same_words_need_no_model(store, tmp_path):
    assert Faq(store_with(tmp_path), no_model, no_model).match("Is it red?", "LAMP") is None
    faq = Faq(store, no_model, no_model)
    assert faq.match("does it fit an s8+", "LAMP").answer == "Only just."
    assert faq.match("CAN I RETURN IT??", "KETTLE").answer == "Within 30 days."
    assert faq.match("Can I return it?", "LAMP").declines
    assert faq.match("???", "LAMP") is None


def test_paraphrases_match_and_near_misses_and_opposites_do_not(store, published_models):
    encoder, reader = SentenceEncoder(ENCODER, ""), FactReader(StoredReader.open(SHIPPED), "cpu")
    faq = Faq(store, lambda: encoder, lambda: reader)
    assert faq.match("Is it compatible with the PS4?", "LAMP").answer == "Yes."
    assert faq.match("Is there a warranty?", "LAMP").answer == "Five years."
    assert faq.match("Is it harmful during pregnancy?", "LAMP").declines
    for other in ("Does it work with PS3?", "Is it wired?", "Is it safe for dogs?"):
        assert faq.match(other, "LAMP") is None
    # One that is declined, or that the product's own entry overrides, is not suggested.
    assert list(faq.questions("KETTLE")) == ["Can I return it?", "Is there a warranty?"]
    assert list(faq.questions("LAMP")) == [row[1] for row in FAQ[4:9]]
