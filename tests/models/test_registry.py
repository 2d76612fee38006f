"""Which `model` params each system is given."""

from dataclasses import replace

import pytest
import torch

from pipeline.errors import PageqaError
from pipeline.models.architecture import Architecture
from pipeline.models.base import build_generator
from pipeline.models.params import ModelSettings
from pipeline.models.registry import SYSTEMS, System, params_read
from tests.builders import BOW, NEURAL, TINY, VOCAB, random_examples, training_batch

PAGES = {name for name in SYSTEMS if name.startswith("page_") or name == "page"} - {"page_t5"}
TRANSFORMERS = PAGES | {"tfmr", "per_tfmr", "kobe"}
TOPIC_MEMORY = {"page", "page_no_phi", "page_no_pis"}


def given(system, settings):
    return ModelSettings(**params_read(system, settings.model_dump())).without_defaults()


@pytest.mark.parametrize("attention", ["dot", "additive"])
@pytest.mark.parametrize("system", NEURAL)
def test_the_params_left_out_do_not_matter(system, attention):
    changes = {"topic_loss_weight": 3, "orthogonality_weight": 2, "persona_prior": True}
    changes |= {"topic_background": True, "topic_vectors": "own", "topic_warmup": 0.5}
    changes |= {"checkpoint": "other", "frozen_layers": 1, "topics_first": True}
    changes |= {"normalise_topics": True, "persona_keys": "plain", "smooth_gate": False}
    full = TINY.replace(pointer_attention=attention, **changes)
    results = []
    for settings in (full, given(SYSTEMS[system], full)):
        torch.manual_seed(0)
        model = build_generator(SYSTEMS[system].architecture, settings, VOCAB, BOW)
        model.prepare(random_examples(3), None)
        losses = model(replace(training_batch(model, random_examples(3)), progress=0.1))
        results.append(losses.objective + losses.penalty)
    assert torch.equal(*results)


@pytest.mark.parametrize(
    ("keys", "readers"),
    [
        ("hidden_size dropout tie_embeddings label_smoothing", set(SYSTEMS)),
        ("heads ffn_size encoder_layers decoder_layers", TRANSFORMERS),
        ("num_topics topic_background topic_warmup", TOPIC_MEMORY | {"kobe", "page_t5"}),
        ("topic_vectors topics_first normalise_topics", TOPIC_MEMORY),
        ("pointer_attention smooth_gate", PAGES - {"page_no_pis"} | {"page_t5"}),
        ("persona_prior persona_keys", {"page", "page_no_phi"}),
        ("persona_words checkpoint frozen_layers", {"page_t5"}),
        ("conv_layers", {"rage"}),
        ("latent_size", {"per_cvae", "pagen"}),
    ],
)
def test_a_param_goes_only_to_the_systems_that_use_it(keys, readers):
    read = {name: params_read(system, TINY.model_dump()) for name, system in SYSTEMS.items()}
    for key in keys.split():
        assert {name for name in SYSTEMS if key in read[name]} == readers, key


@pytest.mark.parametrize("system", NEURAL)
def test_a_line_need_not_list_what_its_class_reads(system):
    unlisted = System("Mine", SYSTEMS[system].architecture)
    assert given(unlisted, TINY) == given(SYSTEMS[system], TINY)


def test_reading_a_param_that_was_not_given_is_an_error_until_the_line_lists_it():
    mine = System("Mine", Architecture("baselines.s2sar.S2sar"))
    with pytest.raises(PageqaError, match="reads the param latent_size, which it is not given"):
        _ = given(mine, TINY).replace(dropout=0.5).latent_size
    assert given(replace(mine, reads=("latent_size",)), TINY).latent_size == TINY.latent_size
