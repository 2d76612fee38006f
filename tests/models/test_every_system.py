"""What the trainer and the beam search rely on, whatever the architecture."""

from dataclasses import replace

import pytest
import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters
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
def test_with_tied_embeddings_none_starts_out_predicting_the_word_it_just_read(request, system):
    if system == "rage":
        reason = "RAGE's residual path carries the input word to the tied output layer"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))
    settings = TINY.replace(hidden_size=128, tie_embeddings=True)
    model = build_generator(SYSTEMS[system].architecture, settings, VOCAB, BOW).eval()
    # Beam w reads word w, so the diagonal holds each word's probability just after it was read.
    tokens = torch.arange(VOCAB).expand(8, VOCAB)
    words = model.start_decoding(model.collate(random_examples(8))).step(tokens)
    log_p = words[..., :VOCAB].log()
    advantage = log_p.diagonal(dim1=1, dim2=2).mean() - log_p.mean()
    assert abs(advantage) < 0.5  # In nats. Random weights give up to 0.3.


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
            examples, words = [examples[row] for row in kept], words[kept]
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
    model, examples, settings = (
        tiny_model(system),
        random_examples(4),
        DecodeSettings(beam_size=3, min_tokens=1, max_tokens=6),
    )
    alone = [decode(model, [replace(e, answer=[7, EOS])], settings)[0] for e in examples]
    assert decode(model, examples, settings) == alone


def without_evidence(examples):
    empty = {"facts": [], "history": [], "bow_words": [], "bow_counts": []}
    return [replace(example, **empty) for example in examples]


def test_a_batch_with_no_evidence_at_all_gives_the_words_that_a_mixed_batch_gives(system):
    model, examples = tiny_model(system), random_examples(3)
    bare = without_evidence(examples[:2])
    alone, mixed = first_words(model, bare), first_words(model, [*bare, examples[2]])
    assert_close(alone.sum(-1), torch.ones(2))
    assert_close(alone, mixed[:2, : alone.shape[1]])


def test_with_no_evidence_every_weight_has_a_gradient_that_matches_finite_differences(system):
    model = tiny_model(system).double().train()
    batch = training_batch(model, without_evidence(random_examples(2)))
    batch = replace(batch, bow=batch.bow.double(), noise=batch.noise.double())
    weights = list(model.parameters())

    def loss():
        losses = model(batch)
        return losses.objective + losses.penalty

    # This raises if a weight is unused, which would stall distributed training.
    gradients = torch.autograd.grad(loss(), weights)
    start = parameters_to_vector(weights).detach()
    direction, step = torch.randn_like(start), 1e-7
    vector_to_parameters(start + step * direction, weights)
    above = loss()
    vector_to_parameters(start - step * direction, weights)
    below = loss()
    slope = torch.cat([gradient.flatten() for gradient in gradients]) @ direction
    assert_close(slope, (above - below) / (2 * step), rtol=1e-5, atol=1e-5)


def test_each_system_reads_only_its_own_inputs(system):
    model, example = tiny_model(system), random_examples(3)[2]
    before = first_words(model, [example])
    for change, matters in [
        ({"question": [8, 9]}, True),
        ({"facts": [[8, 9]]}, True),
        ({"history": [[5, 6, 7]]}, system in READ_HISTORY),
        ({"bow_words": [], "bow_counts": []}, system in READ_BOW),
    ]:
        difference = (first_words(model, [replace(example, **change)]) - before).abs().max()
        if matters:
            assert difference > 1e-5, change  # Well above rounding error.
        else:
            assert difference == 0, change
    assert model.parts.personalised == (system in READ_HISTORY | READ_BOW)


@pytest.mark.parametrize("tied", [False, True])
def test_a_saved_model_gives_the_same_words(tmp_path, system, tied):
    model, examples = tiny_model(system, tie_embeddings=tied), random_examples(3)
    save_model(model, VOCABULARY, tmp_path)
    assert torch.equal(
        first_words(load_model(model.parts, model.settings, tmp_path)[0], examples),
        first_words(model, examples),
    )
