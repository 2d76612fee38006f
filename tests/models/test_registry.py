from dataclasses import fields, replace

import pytest
import torch

from pipeline.errors import PageqaError
from pipeline.models.registry import SYSTEMS, check_known, recipe_for
from pipeline.settings import FinetuneSettings, ModelSettings, TrainSettings
from tests.builders import BOW, NEURAL, TINY, VOCAB, random_examples, training_batch


def test_only_topic_systems_read_num_topics():
    def read(system, topics):
        return recipe_for(system, ModelSettings(num_topics=topics), TrainSettings())

    affected = {system for system in SYSTEMS if read(system, 10) != read(system, 20)}
    assert affected == {"kobe", "page", "page_no_phi", "page_no_pis", "page_t5"}


@pytest.mark.parametrize("attention", ["dot", "additive"])
@pytest.mark.parametrize("system", NEURAL)
def test_the_params_left_out_do_not_matter(system, attention):
    changes = {"topic_loss_weight": 3, "orthogonality_weight": 2, "persona_prior": True}
    changes |= {"topic_background": True, "topic_vectors": "own", "topic_warmup": 0.5}
    changes |= {"checkpoint": "other", "frozen_layers": 1}
    full = replace(TINY, pointer_attention=attention, **changes)
    assert len(fields(full)) == 21, "give a new param a value other than its default here"
    reduced = ModelSettings(**recipe_for(system, full, TrainSettings())["model"])
    results = []
    for settings in (full, reduced):
        torch.manual_seed(0)
        model = SYSTEMS[system].architecture.build(settings, VOCAB, BOW)
        model.prepare(random_examples(3), None)
        losses = model(replace(training_batch(model, random_examples(3)), progress=0.1))
        results.append(losses.objective + losses.penalty)
    assert torch.equal(*results)


@pytest.mark.parametrize(
    ("file", "systems"),
    [
        ("rage.py", {"rage"}),
        ("kobe.py", {"kobe"}),
        ("s2sar.py", {"s2sar", "per_s2sar"}),
        ("variational.py", {"per_cvae", "pagen"}),
        ("layers.py", set(NEURAL)),
        ("registry.py", set()),
    ],
)
def test_a_file_belongs_to_only_the_systems_that_use_it(file, systems):
    files = {name: SYSTEMS[name].architecture.source_files() for name in NEURAL}
    assert {name for name in files if file in (path.name for path in files[name])} == systems


def test_finetune_params_reach_only_the_pretrained_system():
    def read(system, steps):
        return recipe_for(system, TINY, TrainSettings(), FinetuneSettings(max_steps=steps))

    assert {system for system in SYSTEMS if read(system, 1) != read(system, 2)} == {"page_t5"}


def test_an_unknown_system_is_named():
    with pytest.raises(PageqaError, match=r"systems: unknown system pgae.*page_no_pis"):
        check_known(["page", "pgae"], "systems")
