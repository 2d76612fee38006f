from dataclasses import asdict, fields, replace

import pytest
import torch

from pipeline.models.base import build_generator
from pipeline.models.params import ModelSettings
from pipeline.models.registry import SYSTEMS, params_read
from tests.builders import BOW, NEURAL, TINY, VOCAB, random_examples, training_batch


@pytest.mark.parametrize("attention", ["dot", "additive"])
@pytest.mark.parametrize("system", NEURAL)
def test_the_params_left_out_do_not_matter(system, attention):
    changes = {"topic_loss_weight": 3, "orthogonality_weight": 2, "persona_prior": True}
    changes |= {"topic_background": True, "topic_vectors": "own", "topic_warmup": 0.5}
    changes |= {"checkpoint": "other", "frozen_layers": 1, "topics_first": True}
    changes |= {"normalise_topics": True, "persona_keys": "plain", "smooth_gate": False}
    full = replace(TINY, pointer_attention=attention, **changes)
    assert len(fields(full)) == 25, "give a new param a value other than its default here"
    reduced = ModelSettings(**params_read(SYSTEMS[system], asdict(full)) | {"heads": full.heads})
    results = []
    for settings in (full, reduced):
        torch.manual_seed(0)
        model = build_generator(SYSTEMS[system].architecture, settings, VOCAB, BOW)
        model.prepare(random_examples(3), None)
        losses = model(replace(training_batch(model, random_examples(3)), progress=0.1))
        results.append(losses.objective + losses.penalty)
    assert torch.equal(*results)
