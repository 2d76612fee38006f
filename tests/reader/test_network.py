import json
import sys

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification

from pipeline.errors import PageqaError
from pipeline.facts import Fact
from pipeline.reader import reading
from pipeline.reader.base_model import BaseModel
from pipeline.reader.difference import add_difference, save_difference
from pipeline.reader.encoding import Encoder, padded
from pipeline.reader.labels import Label
from pipeline.reader.stored import CARD, DIFFERENCE, SHIPPED, StoredReader
from tests.reader.tiny import write_base, write_reader


def test_it_computes_what_transformers_does_at_near_and_far_distances(tmp_path):
    base = write_base(tmp_path)
    rows = [torch.randint(1, 20, (length,)).tolist() for length in (3, 9, 41)]
    ids, is_token = padded(rows, torch.device("cpu"))
    plain = AutoModelForSequenceClassification.from_pretrained(tmp_path).eval()
    ours = base.network()(ids, is_token)[:, [Label.NO, Label.YES, Label.NONE]]
    assert torch.allclose(ours, plain(ids, is_token.long()).logits, atol=1e-4)


def test_a_difference_keeps_each_change_to_within_a_fifteenth_of_its_rows_largest(tmp_path):
    base = write_base(tmp_path)
    trained, loaded = base.network(), base.network()
    change = torch.randn(32, 32) / 100
    trained.layers[1].up.weight += change
    trained.head.bias += 1
    save_difference(trained, base.network(), tmp_path / DIFFERENCE)
    add_difference(loaded, tmp_path / DIFFERENCE)
    error = (loaded.layers[1].up.weight - trained.layers[1].up.weight).abs()
    assert (error <= change.abs().amax(1, keepdim=True) / 15 + 1e-6).all()
    assert torch.allclose(loaded.head.bias, trained.head.bias)
    assert torch.equal(loaded.layers[0].up.weight, trained.layers[0].up.weight)


def test_a_long_text_keeps_both_ends_and_cannot_forge_a_separator(tmp_path):
    tokenizer = write_base(tmp_path).tokenizer()
    ids = Encoder(tokenizer).encode("[SEP] " * 500, Fact(f"lid {'it ' * 500} strap"))
    tokens = list(map(tokenizer.id_to_token, ids))
    assert len(ids) < 256 and tokens.count("[SEP]") == 2 and {"lid", "strap"} <= set(tokens)


def test_batches_change_no_chance(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "uses_bf16", lambda *_: False)
    write_reader(tmp_path / "reader")
    reader = reading.FactReader(StoredReader.open(tmp_path / "reader"), "cpu")
    facts = [Fact("it has a lid. " * length) for length in (5, 1, *range(2, 12))]
    together = reader.read("Is there a lid?", facts)
    alone = np.concatenate([reader.read("Is there a lid?", [fact]) for fact in facts])
    assert np.allclose(together, alone, atol=1e-4) and np.allclose(together.sum(1), 1)
    assert not np.allclose(together[0], together[1], atol=1e-4)


def test_a_wrong_damaged_or_newer_folder_is_named(tmp_path):
    folder = tmp_path / "reader"
    with pytest.raises(PageqaError, match="not a reader's folder"):
        StoredReader.open(folder)
    write_reader(folder)
    (folder / DIFFERENCE).write_bytes(b"cut")
    with pytest.raises(PageqaError, match=f"{DIFFERENCE} is damaged"):
        StoredReader.open(folder).network()
    with pytest.raises(PageqaError, match="holds no DeBERTaV3"):
        BaseModel(folder).network()
    for text, message in [("{", "is damaged"), (json.dumps({"format_version": 2}), "newer pageqa")]:
        (folder / CARD).write_text(text)
        with pytest.raises(PageqaError, match=message):
            StoredReader.open(folder)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(PageqaError, match="`grounded` extra"):
        StoredReader.open(SHIPPED).base()


def test_the_shipped_reader_is_small_and_pinned():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 10_000_000  # A wheel has two.
    assert len(StoredReader.open(SHIPPED).card.revision) == 40
