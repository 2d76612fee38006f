import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close
from transformers import T5ForConditionalGeneration

from pipeline.dataset.vectors import Texts
from pipeline.dataset.vocabulary import BOS, EOS, SPECIALS, Vocabulary
from pipeline.decoding.answers import write_answers
from pipeline.decoding.params import DecodeSettings
from pipeline.errors import PageqaError
from pipeline.models.base import build_generator
from pipeline.models.batch import Layout
from pipeline.models.layers import Memory
from pipeline.models.pretrained.checkpoints import SPECIAL_IDS, Checkpoint
from pipeline.models.registry import SYSTEMS
from pipeline.models.storage import load_model, save_model
from pipeline.training.params import TrainSettings
from pipeline.training.process_group import ProcessGroup
from pipeline.training.step import Stepper
from tests.builders import (
    BOW,
    TINY,
    VOCAB,
    VOCABULARY,
    first_words,
    random_examples,
    training_batch,
)
from tests.models.tiny_t5 import write_checkpoint

pytestmark = pytest.mark.slow

WORDS = Vocabulary([*SPECIALS, *(f"w{n}" for n in range(3, VOCAB))], BOW)


def examples_for(model, count=4):
    def text(ids):
        return " ".join(f"w{id}" for id in ids if id != EOS)

    examples = []
    for e in random_examples(count):
        lists = ([*map(text, snippets)] for snippets in (e.facts, e.history))
        examples.append(replace(e, texts=Texts(text(e.question), text(e.answer), *lists)))
    return examples, model.in_own_tokens(examples)


def build(checkpoint, **changes):
    settings = TINY.replace(checkpoint=checkpoint, **changes)
    model = build_generator(SYSTEMS["page_t5"].architecture, settings, VOCAB, BOW)
    model.prepare(examples_for(model)[1], WORDS)
    return model.eval()


@pytest.fixture
def model(tmp_path):
    return build(write_checkpoint(tmp_path / "t5"))


@pytest.mark.parametrize(("feed_forward", "tied"), [("gated-gelu", False), ("relu", True)])
@torch.no_grad()
def test_the_stacks_give_the_logits_of_transformers_own_model(tmp_path, feed_forward, tied):
    model = build(write_checkpoint(tmp_path, feed_forward, tied))
    theirs = T5ForConditionalGeneration.from_pretrained(tmp_path).eval()
    inputs, prefixes = [[5, 9, 30, 7, 8], [11, 4]], [[BOS, 6], [BOS, 20, 21, 22]]
    read, written = (Layout.of([len(ids) for ids in part]) for part in (inputs, prefixes))
    encoder, decoder = model.stacks

    def embed(rows):
        return model.t5.shared(torch.tensor([id for row in rows for id in row]))

    memory = decoder.read([Memory(encoder(embed(inputs), read), read)])
    ours = model.output(decoder(embed(prefixes), written, memory))
    expected = torch.cat(
        [
            theirs(torch.tensor([ids]), decoder_input_ids=torch.tensor([[0, *rest]])).logits[0]
            for ids, (_, *rest) in zip(inputs, prefixes, strict=True)
        ]
    )
    assert_close(ours, expected[:, [*SPECIAL_IDS, *range(3, model.vocab_size)]])


@torch.no_grad()
def test_decoding_sums_to_one_and_agrees_with_scoring(model):
    _, examples = examples_for(model)
    tokens = torch.cat([torch.full((4, 1), BOS), torch.randint(3, model.vocab_size, (4, 5))], 1)
    decoding = model.start_decoding(model.collate(examples))
    steps = torch.cat([decoding.step(tokens[:, at : at + 1]) for at in range(5)], 1)
    assert_close(steps.sum(-1), torch.ones(4, 5))
    written = [replace(e, answer=ids[1:]) for e, ids in zip(examples, tokens.tolist(), strict=True)]
    chosen = steps.gather(-1, tokens[:, 1:, None]).log().flatten()
    assert_close(model(model.collate(written)).log_p, chosen)


def test_batch_mates_change_nothing_and_every_input_matters(model):
    _, examples = examples_for(model)
    for example, together in zip(examples, first_words(model, examples), strict=True):
        assert_close(first_words(model, [example])[0], together)
    before = first_words(model, examples[2:3])
    for change in [
        {"question": [8, 9]},
        {"facts": []},
        {"history": []},
        {"bow_words": [], "bow_counts": []},
    ]:
        assert not torch.equal(first_words(model, [replace(examples[2], **change)]), before)


def test_training_lowers_the_loss_and_leaves_the_frozen_weights(tmp_path):
    model = build(write_checkpoint(tmp_path), frozen_layers=1).train()
    before = {name: value.clone() for name, value in model.state_dict().items()}
    _, examples = examples_for(model)
    batch = training_batch(model, examples)
    first = model(batch).nll.item()
    stepper = Stepper(
        model,
        TrainSettings(learning_rate=0.01, precision="fp32"),
        30,
        ProcessGroup(torch.device("cpu")),
    )
    for step in range(1, 31):
        stepper.step(examples, step)
    assert model(batch).nll.item() < first / 2
    after = model.state_dict()
    for prefix, moves in {
        "t5.shared": False,
        "output": False,
        "t5.encoder.block.0": False,
        "t5.encoder.block.1": True,
        "t5.decoder": True,
    }.items():
        names = [name for name in before if name.startswith(prefix)]
        assert any(not torch.equal(before[name], after[name]) for name in names) == moves, prefix


def test_a_saved_model_needs_no_checkpoint_to_write_the_same_answers(model, tmp_path):
    examples, _ = examples_for(model)
    (saved := tmp_path / "saved").mkdir()
    save_model(model, VOCABULARY, saved)
    shutil.rmtree(tmp_path / "t5")
    one, other = (
        list(
            write_answers(
                each, examples, WORDS, DecodeSettings(beam_size=2, min_tokens=3, max_tokens=6), 2
            )
        )
        for each in (model, load_model(model.parts, model.settings, saved)[0])
    )
    assert one == other
    assert all(answer.answer and len(answer.pieces) == len(answer.sources) for answer in one)


def test_subwords_spell_the_text_and_no_text_ends_an_answer(model):
    assert "".join(model.spell(model.checkpoint.ids("It fits, yes."))) == "It fits, yes."
    assert not {BOS, EOS} & set(model.checkpoint.ids("Ends </s> here <pad>"))


@pytest.mark.parametrize("config", [None, '{"model_type": "bert"}', '{"model_type": "t5"}'])
def test_a_folder_that_is_no_t5_checkpoint_names_the_param(tmp_path, config):
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(PageqaError, match=r"model\.checkpoint: "):
        Checkpoint(str(tmp_path))


def test_without_transformers_the_extra_is_named():
    script = "import sys; sys.modules['transformers'] = None\n"
    script += "import pipeline.models.pretrained.checkpoints"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install '.[t5]'" in done.stderr
