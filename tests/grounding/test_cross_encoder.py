import sys

import numpy as np
import pytest
from transformers import BertModel

from pipeline.errors import PageqaError
from pipeline.text import cross_encoder
from pipeline.text.cross_encoder import NLI_LABELS, CrossEncoder
from tests.grounding.stand_ins import write_cross_encoder

PAIRS = [("is it red?", "word " * length) for length in (3, 400, 1, 3, *range(5, 15))]


def test_batches_and_memory_change_no_score(tmp_path):
    folder = write_cross_encoder(tmp_path)
    together = CrossEncoder(folder, "p", "cpu").relevance(PAIRS)
    model = CrossEncoder(folder, "p", "cpu")
    assert np.allclose([model.relevance([pair])[0] for pair in PAIRS], together, atol=1e-4)
    assert len(set(together.tolist())) == len(set(PAIRS))
    assert model.relevance([]).shape == (0,)


def test_trimming_the_last_layer_changes_no_score(tmp_path, monkeypatch):
    trimmed = CrossEncoder(write_cross_encoder(tmp_path), "p", "cpu")
    monkeypatch.setattr(cross_encoder, "BERT_LIKE", ())
    whole = CrossEncoder(str(tmp_path), "p", "cpu")
    assert np.allclose(trimmed.relevance(PAIRS), whole.relevance(PAIRS), atol=1e-4)


def test_entailment_labels_are_found_by_name(tmp_path):
    usual = CrossEncoder(write_cross_encoder(tmp_path / "a", NLI_LABELS), "p", "cpu")
    labels = [label.upper() for label in reversed(NLI_LABELS)]
    reverse = CrossEncoder(write_cross_encoder(tmp_path / "b", labels), "p", "cpu")
    assert np.allclose(usual.inference(PAIRS), reverse.inference(PAIRS)[:, ::-1], atol=1e-5)
    assert np.allclose(np.exp(usual.inference(PAIRS)).sum(1), 1, atol=1e-5)


def test_the_wrong_kind_of_model_is_named(tmp_path):
    with pytest.raises(PageqaError, match="lacks the labels entailment"):
        CrossEncoder(write_cross_encoder(tmp_path / "a"), "p", "cpu").inference(PAIRS)
    with pytest.raises(PageqaError, match="is no ranker"):
        CrossEncoder(write_cross_encoder(tmp_path / "b", NLI_LABELS), "p", "cpu").relevance(PAIRS)
    with pytest.raises(PageqaError, match="not trained for this task"):
        CrossEncoder(write_cross_encoder(tmp_path / "c", kind=BertModel), "p", "cpu")
    with pytest.raises(PageqaError, match=r"my\.param: cannot load"):
        CrossEncoder(str(tmp_path), "my.param", "cpu")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(PageqaError, match="`grounded` extra"):
        CrossEncoder("any", "retrieve.reranker", "cpu")
