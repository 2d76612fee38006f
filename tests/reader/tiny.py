"""A reader with a tiny random base model, and a folder of made-up data to train one on."""

import string

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

from pipeline.reader.base_model import TOKENIZER, BaseModel
from pipeline.reader.difference import save_difference
from pipeline.reader.stored import DIFFERENCE, Card
from tests.builders import write_lines

THINGS = ("lid", "strap", "cable", "case")
WORDS = ["is", "there", "a", "no", "it", "has", "came", "late", *THINGS]


def write_base(folder, spread=0.3):
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", *WORDS, *string.digits, *".?"]
    config = DebertaV2Config(
        vocab_size=len(pieces),
        hidden_size=32,
        intermediate_size=32,
        num_attention_heads=2,
        num_hidden_layers=2,
        pooler_hidden_size=32,
        initializer_range=spread,
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
        relative_attention=True,
        position_buckets=8,
        position_biased_input=False,
        norm_rel_ebd="layer_norm",
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
    )
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({each: id for id, each in enumerate(pieces)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / TOKENIZER))
    return BaseModel(folder)


def write_reader(folder):
    base = write_base(folder.with_name("base"))
    folder.mkdir()
    save_difference(base.network(), base.network(), folder / DIFFERENCE)
    Card(base=str(base.folder), revision=None, threshold=0).write(folder)
    return str(folder)


def labelled_product(number):
    """It has one thing and lacks the next. Nobody mentions the third."""
    has, lacks, other = (THINGS[(number + step) % len(THINGS)] for step in range(3))
    texts = [f"It has a {has}.", f"It has no {lacks}.", f"It came late {number}."]
    return {
        "asin": f"G{number}",
        "passages": [
            {"id": str(id), "source": "review", "question": "", "text": text}
            for id, text in enumerate(texts)
        ],
        "questions": [
            {"question": f"Is there a {has}?", "kind": "yn", "labels": {"0": "yes"}},
            {"question": f"Is there a {lacks}?", "kind": "yn", "labels": {"1": "no"}},
            {"question": f"Is there a {other}?", "kind": "near", "labels": {}},
        ],
    }


def write_labels(folder, products=40):
    folder.mkdir(parents=True, exist_ok=True)
    write_lines(folder / "labels.jsonl", map(labelled_product, range(products)))
    return folder
