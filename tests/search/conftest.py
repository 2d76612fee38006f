from functools import cache

import pytest
import torch

from pipeline.search.latent.training import train
from tests.search.worlds import MODEL, TRAIN, engine_for, from_records, generated_records, ready


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The generated corpus, in which each user favours one maker."""
    folder = tmp_path_factory.mktemp("shop")
    return from_records(folder, *generated_records(folder))


@pytest.fixture(scope="session")
def trained(shop):
    @cache
    def engine_of(system):
        torch.manual_seed(1)
        engine = engine_for(system, MODEL, shop)
        train(engine, TRAIN, system)
        return engine

    return engine_of


@pytest.fixture
def tiny(tmp_path):
    return ready(tmp_path / "tiny")
