from dataclasses import fields, replace

import pytest
import torch

from pipeline.errors import PageqaError
from pipeline.models.registry import SYSTEMS, build_model, settings_read_by
from pipeline.settings import ModelSettings, TrainSettings
from tests.builders import BOW, NEURAL, TINY, VOCAB, random_examples


def test_only_topic_systems_read_num_topics():
    def read(system, topics):
        return settings_read_by(system, ModelSettings(num_topics=topics), TrainSettings())

    affected = {system for system in SYSTEMS if read(system, 10) != read(system, 20)}
    assert affected == {"page", "page_no_phi", "page_no_pis"}


@pytest.mark.parametrize("attention", ["dot", "additive"])
@pytest.mark.parametrize("system", NEURAL)
def test_the_params_left_out_do_not_matter(system, attention):
    changes = {"topic_loss_weight": 3, "orthogonality_weight": 2, "persona_prior": True}
    full = replace(TINY, pointer_attention=attention, **changes)
    assert len(fields(full)) == 14, "give a new param a value other than its default here"
    reduced = ModelSettings(**settings_read_by(system, full, TrainSettings())["model"])
    results = []
    for settings in (full, reduced):
        torch.manual_seed(0)
        model = build_model(system, settings, VOCAB, BOW)
        results.append(torch.stack(model(model.collate(random_examples(3)))))
    assert torch.equal(*results)


def test_an_unknown_system_is_named():
    with pytest.raises(PageqaError, match=r"systems: unknown system pgae.*page_no_pis"):
        settings_read_by("pgae", TINY, TrainSettings())
