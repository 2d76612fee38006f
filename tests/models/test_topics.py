from dataclasses import replace

import pytest
import torch

from pipeline.models.diagnostics import topic_use
from pipeline.models.topics import TopicModel
from tests.builders import TINY


@pytest.mark.parametrize("seed", range(3))
def test_four_planted_topics_are_recovered(seed):
    torch.manual_seed(seed)
    planted = torch.arange(256) % 4
    words = planted[:, None] * 10 + torch.randint(10, (256, 30))
    counts = torch.zeros(256, 40).scatter_add_(1, words, torch.ones(256, 30))
    model = TopicModel(replace(TINY, hidden_size=32, num_topics=4), bow_size=40)
    vectors = torch.randn(40, 32, requires_grad=True)
    optimizer = torch.optim.Adam([vectors, *model.parameters()], 0.003)
    for _ in range(300):
        loss = model(counts, vectors, torch.randn(256, 4)).loss.sum() + 0.1 * model.overlap()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    with torch.no_grad():
        top_words = model.word_distributions(vectors).topk(10).indices
        use = topic_use(model(counts, vectors, None))
    assert sorted(map(sorted, top_words.tolist())) == torch.arange(40).view(4, 10).tolist()
    assert use["topics_in_use"] == 4
    assert use["topic_kl"] > 1
