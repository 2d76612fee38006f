from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from pipeline.dataset.vocabulary import BOS, EOS
from tests.builders import PAGE_FAMILY, VOCAB, first_words, random_examples, tiny_model
from tests.models import plain_page

VARIANTS = [(system, {}) for system in PAGE_FAMILY] + [
    ("page", {"persona_prior": True, "tie_embeddings": True, "topic_loss_weight": 0.5}),
    ("page", {"topic_vectors": "own", "topic_background": True}),
    ("page", {"pointer_attention": "additive"}),
    ("page", {"pointer_attention": "additive", "persona_prior": True}),
    ("page", {"persona_keys": "plain", "normalise_topics": True, "smooth_gate": False}),
    ("page", {"persona_keys": "plain", "pointer_attention": "additive", "topics_first": True}),
]
each_variant = pytest.mark.parametrize(("system", "changes"), VARIANTS, ids=str)


@each_variant
def test_loss_and_gradients_equal_the_plain_equations(system, changes):
    model, examples = tiny_model(system, **changes).double(), random_examples(5)
    noise = torch.randn(5, model.noise_size).double()
    batch = model.collate(examples)
    fast = model(replace(batch, noise=noise, bow=batch.bow.double()))
    plain = [plain_page.losses(model, *pair) for pair in zip(examples, noise, strict=True)]
    total = sum(objective for objective, _ in plain) + plain_page.penalty(model)

    assert_close(fast.nll, sum(nll for _, nll in plain), rtol=1e-6, atol=0)
    assert_close(fast.objective + fast.penalty, total, rtol=1e-6, atol=0)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    gradients = torch.autograd.grad(fast.objective + fast.penalty, weights)
    assert_close(gradients, torch.autograd.grad(total, weights), rtol=1e-4, atol=1e-4)


@each_variant
@torch.no_grad()
def test_each_decoding_step_equals_the_plain_distribution_and_sums_to_one(system, changes):
    model, examples = tiny_model(system, **changes), random_examples(5)
    prefixes = torch.randint(3, VOCAB, (5, 2, 4))  # Two beams each.
    decoding = model.start_decoding(model.collate(examples))
    tokens = torch.cat([torch.full((5, 2, 1), BOS), prefixes], 2)
    steps = torch.stack([decoding.step(tokens[..., at]) for at in range(5)], 2)

    assert_close(steps.sum(-1), torch.ones(5, 2, 5))
    for example, beams, found in zip(examples, prefixes.tolist(), steps, strict=True):
        for prefix, words in zip(beams, found, strict=True):
            expected = plain_page.distributions(model, example, prefix)[0]
            assert_close(words[:, : expected.shape[1]], expected)
            assert not words[:, expected.shape[1] :].any()


@each_variant
def test_a_batch_with_no_evidence_at_all_is_finite_and_reaches_every_weight(system, changes):
    model = tiny_model(system, **changes)
    bare = {"facts": [], "history": [], "bow_words": [], "bow_counts": []}
    examples = [replace(example, **bare) for example in random_examples(2)]
    assert_close(first_words(model, examples).sum(-1), torch.ones(2))
    losses = model.train()(model.collate(examples))
    (losses.objective + losses.penalty).backward()
    assert all(each.grad.isfinite().all() for each in model.parameters() if each.requires_grad)


@each_variant
@torch.no_grad()
def test_without_a_history_the_topics_change_nothing(system, changes):
    model, examples = tiny_model(system, **changes), random_examples(3)
    before = first_words(model, examples)
    for name, weight in model.named_parameters():
        if name.startswith("topic_"):
            weight.add_(torch.randn_like(weight))
    after = first_words(model, examples)
    assert_close(after[0], before[0])
    assert torch.equal(after[2], before[2]) == (not model.parts.topics)


def test_the_pointer_alone_sees_nothing_of_the_user():
    model, examples = tiny_model("page_no_persona"), random_examples(3)
    nobody = [replace(each, history=[], bow_words=[], bow_counts=[]) for each in examples]
    assert model.pointer and not model.parts.personalised
    assert torch.equal(first_words(model, examples), first_words(model, nobody))


@pytest.mark.parametrize("logit", [20, 200])
def test_a_closed_gate_leaves_the_loss_and_gradient_finite(logit):
    model = tiny_model()
    with torch.no_grad():
        model.pointer.gate.bias[0] = logit
    example = replace(random_examples(3)[2], question=[VOCAB], answer=[VOCAB], unknown=list("abc"))
    nll = model(model.collate([example])).nll
    nll.backward()
    assert logit - 10 < nll < logit + 15
    assert model.pointer.gate.bias.grad[0].item() == pytest.approx(1, abs=1e-4)
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


def test_an_unknown_word_can_be_copied_only_from_what_the_system_sees():
    example = replace(random_examples(3)[2], question=[5], facts=[[6]], history=[[VOCAB]])
    example = replace(example, answer=[VOCAB, EOS], unknown=["zorvex"])
    assert first_words(tiny_model("page"), [example])[0, VOCAB] > 0
    assert first_words(tiny_model("page_no_phi"), [example])[0, VOCAB] == 0
    assert tiny_model("page_no_phi").collate([example]).targets.tolist() == [0, EOS]


@torch.no_grad()
def test_the_persona_view_shifts_only_between_different_users():
    model, examples = tiny_model(persona_prior=True), random_examples(8)
    alike = [replace(example, bow_words=[1], bow_counts=[2]) for example in examples]
    assert model.diagnose(examples)["persona_shift"] > 1e-3
    assert model.diagnose(alike)["persona_shift"] == pytest.approx(0, abs=1e-6)
    assert model.diagnose(alike)["topics_in_use"] == 1


@pytest.mark.parametrize(
    ("system", "view", "word", "source"),
    [
        ("page", 0, 20, "vocabulary"),
        ("page", 1, 20, "question"),
        ("page", 2, 21, "facts"),
        ("page", 3, 22, "history"),
        ("page", 4, 5, "persona"),
        ("page_no_phi", 3, 5, "persona"),
        ("page", 1, 23, "vocabulary"),  # The gate is open, but the question lacks the word.
    ],
)
@torch.no_grad()
def test_a_word_is_credited_to_the_view_that_gave_it_the_most(system, view, word, source):
    model = tiny_model(system)
    model.pointer.gate.bias[view] = 50
    texts = {"question": [20], "facts": [[21]], "history": [[22]], "answer": [word]}
    assert model.word_sources(model.collate([replace(random_examples(3)[2], **texts)])) == [source]
