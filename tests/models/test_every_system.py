"""What the trainer and the beam search rely on, whatever the architecture."""

from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from pipeline.dataset.vocabulary import BOS, EOS
from pipeline.decoding.answers import decode
from pipeline.decoding.params import DecodeSettings
from pipeline.models.base import build_generator
from pipeline.models.registry import SYSTEMS
from pipeline.models.storage import load_model, save_model
from tests.builders import (
    BOW,
    NEURAL,
    TINY,
    VOCAB,
    VOCABULARY,
    first_words,
    random_examples,
    tiny_model,
    training_batch,
)

pytestmark = pytest.mark.parametrize("system", NEURAL)
READ_HISTORY = {"per_s2sar", "per_cvae", "pagen", "per_tfmr", "page", "page_no_ppm", "page_no_pis"}
READ_BOW = {"kobe", "page", "page_no_phi", "page_no_pis"}


@torch.no_grad()
def test_with_tied_embeddings_none_starts_out_predicting_the_word_it_just_read(system):
    settings = replace(TINY, hidden_size=128, tie_embeddings=True)
    model = build_generator(SYSTEMS[system].architecture, settings, VOCAB, BOW).eval()
    words = model.start_decoding(model.collate(random_examples(8))).step(torch.full((8, 1), BOS))
    assert words[..., BOS].mean() < 0.4


def test_padding_and_batch_mates_change_nothing(system):
    model, examples = tiny_model(system), random_examples(6)
    batch = training_batch(model, examples)
    alone = sum(
        model(replace(model.collate([example]), noise=noise[None])).objective
        for example, noise in zip(examples, batch.noise, strict=True)
    )
    assert_close(model(batch).objective, alone)
    for example, together in zip(examples, first_words(model, examples), strict=True):
        (words,) = first_words(model, [example])
        assert_close(together[: len(words)], words)


@torch.no_grad()
def test_decoding_sums_to_one_and_agrees_with_scoring_as_beams_are_shuffled_and_dropped(system):
    model, examples = tiny_model(system), random_examples(4)
    decoding = model.start_decoding(model.collate(examples))
    beams, totals = torch.full((4, 1, 1), BOS), torch.zeros(4, 1)
    for length in range(1, 6):
        words = decoding.step(beams[..., -1])
        assert_close(words.sum(-1), torch.ones(beams.shape[:2]))
        if length == 3:
            kept = torch.tensor([0, 1, 3])
            decoding.keep(kept)
            examples, words = [examples[at] for at in kept], words[kept]
            beams, totals = beams[kept], totals[kept]
        rows = torch.arange(len(examples))[:, None]
        parents = torch.randint(beams.shape[1], (len(examples), 3))
        chosen = torch.randint(EOS + 1, VOCAB, parents.shape)
        totals = totals[rows, parents] + words[rows, parents, chosen].log()
        beams = torch.cat([beams[rows, parents], chosen[..., None]], -1)
        decoding.follow(parents)

    written = [
        replace(example, answer=beam[1:])
        for example, own in zip(examples, beams.tolist(), strict=True)
        for beam in own
    ]
    assert_close(model(model.collate(written)).log_p.view(3, 3, 5).sum(-1), totals)


def test_an_answer_depends_on_neither_its_batch_mates_nor_the_reference(system):
    model, examples, settings = tiny_model(system), random_examples(4), DecodeSettings(3, 1, 6)
    alone = [decode(model, [replace(e, answer=[7, EOS])], settings)[0] for e in examples]
    assert decode(model, examples, settings) == alone


def test_a_batch_with_no_evidence_at_all_is_finite_and_reaches_every_weight(system):
    model, bare = (
        tiny_model(system),
        {"facts": [], "history": [], "bow_words": [], "bow_counts": []},
    )
    examples = [replace(example, **bare) for example in random_examples(2)]
    assert_close(first_words(model, examples).sum(-1), torch.ones(2))
    losses = model.train()(training_batch(model, examples))
    (losses.objective + losses.penalty).backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


def test_each_system_reads_only_its_own_inputs(system):
    model, example = tiny_model(system), random_examples(3)[2]
    before = first_words(model, [example])
    for change, matters in [
        ({"question": [8, 9]}, True),
        ({"facts": [[8, 9]]}, True),
        ({"history": [[5, 6, 7]]}, system in READ_HISTORY),
        ({"bow_words": [], "bow_counts": []}, system in READ_BOW),
    ]:
        assert torch.equal(first_words(model, [replace(example, **change)]), before) != matters
    assert model.parts.personalised == (system in READ_HISTORY | READ_BOW)


@pytest.mark.parametrize("tied", [False, True])
def test_a_saved_model_gives_the_same_words(tmp_path, system, tied):
    model, examples = tiny_model(system, tie_embeddings=tied), random_examples(3)
    save_model(model, VOCABULARY, tmp_path)
    assert torch.equal(
        first_words(load_model(model.parts, model.settings, tmp_path)[0], examples),
        first_words(model, examples),
    )
