"""A T5 checkpoint with random weights, whose subwords are single characters."""

import string

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

SUBWORDS = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits, *".,?!:'</>"]


def write_checkpoint(folder, feed_forward="gated-gelu", tied=False):
    splitter = Tokenizer(models.Unigram([(piece, -1.0) for piece in SUBWORDS], unk_id=2))
    splitter.pre_tokenizer, splitter.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    specials = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=splitter, **specials).save_pretrained(folder)
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 3}
    config = T5Config(
        vocab_size=len(SUBWORDS), feed_forward_proj=feed_forward, tie_word_embeddings=tied, **sizes
    )
    torch.manual_seed(0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)
