from dataclasses import replace

import pytest
import torch

from pipeline.decoding.topics import telling_words
from pipeline.models.diagnostics import topic_use
from pipeline.models.topic_fitting import fit_topics, start_from_clusters
from pipeline.models.topics import TopicModel
from tests.builders import TINY, random_examples

pytestmark = pytest.mark.slow

# The paper's K. With no topic to spare, two planted ones can end up sharing one.
TOPICS = 10


def planted_counts(users):
    """Each user draws 30 words from one of four blocks of ten."""
    words = 10 * torch.randint(4, (users, 1)) + torch.randint(10, (users, 30))
    return torch.zeros(users, 40).scatter_add_(1, words, torch.ones(users, 30))


@pytest.mark.parametrize("seed", range(5))
def test_four_planted_topics_are_recovered(seed):
    torch.manual_seed(seed)
    model = TopicModel(TINY.replace(hidden_size=32, num_topics=TOPICS), bow_size=40)
    vectors = torch.randn(40, 32, requires_grad=True)
    optimizer = torch.optim.Adam([vectors, *model.parameters()], 0.003)
    for _ in range(300):
        user = model(planted_counts(32), vectors, torch.randn(32, TOPICS))
        optimizer.zero_grad()
        (user.loss.sum() + 0.1 * model.overlap()).backward()
        optimizer.step()

    with torch.no_grad():
        top_words = model.word_distributions(vectors).topk(10).indices.sort().values.tolist()
        use = topic_use(model(planted_counts(200), vectors, None))
    for planted in torch.arange(40).view(4, 10).tolist():
        assert planted in top_words
    assert use["topics_in_use"] >= 4
    assert use["topic_kl"] > 1


def test_fitted_alone_for_t5_the_topics_part():
    settings = TINY.replace(hidden_size=32, num_topics=TOPICS, topic_warmup=0.5)
    model, blank = TopicModel(settings, bow_size=40), random_examples(1)[0]
    rows = planted_counts(2000).tolist()
    train = [replace(blank, bow_words=list(range(40)), bow_counts=row) for row in rows]
    fit_topics(model, vectors := model.new_word_vectors(), train)
    with torch.no_grad():
        top_words = model.word_distributions(vectors).topk(10).indices.sort().values.tolist()
    assert all(planted in top_words for planted in torch.arange(40).view(4, 10).tolist())


def test_with_a_background_every_topic_starts_at_the_smoothed_frequencies():
    model = TopicModel(TINY.replace(topic_background=True), bow_size=3)
    model.prepare([replace(random_examples(1)[0], bow_words=[0, 2], bow_counts=[5, 2])])
    expected = torch.tensor([0.6, 0.1, 0.3]).expand(TINY.num_topics, 3)
    torch.testing.assert_close(model.word_distributions(torch.zeros(3, 16)), expected)


@pytest.mark.parametrize(("progress", "weight"), [(0.125, 0.25), (0.5, 1), (0.9, 1)])
def test_the_divergence_is_weighed_in_over_the_warm_up(progress, weight):
    model = TopicModel(TINY.replace(topic_warmup=0.5), bow_size=40).double()
    inputs = planted_counts(2).double(), torch.randn(40, 16).double(), None
    start, later = model(*inputs, 0), model(*inputs, progress)
    torch.testing.assert_close(later.loss - start.loss, weight * later.divergence)


def test_a_word_that_is_common_in_every_topic_heads_none():
    topics = torch.tensor([[0.6, 0.3, 0.1], [0.6, 0.1, 0.3]])
    assert telling_words(topics).tolist() == [[1, 0, 2], [2, 0, 1]]


def test_starting_from_clusters_gives_each_interest_a_topic():
    base = random_examples(1)[0]
    train = [
        replace(base, bow_words=[3 * (n % 4), 3 * (n % 4) + 1 + n % 2], bow_counts=[2, 1 + n % 3])
        for n in range(60)
    ]
    model = TopicModel(TINY.replace(num_topics=6, topic_background=True), 12)
    vectors = model.new_word_vectors()
    model.prepare(train)
    start_from_clusters(model, vectors, train)
    shares = model.word_distributions(vectors * 4).unflatten(1, (4, 3)).sum(-1)
    assert (shares.amax(0) > 0.9).all()
    assert model.overlap() < 1e-5
