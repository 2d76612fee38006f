"""The topic model, fitted alone. Beside a generator, it gets too few steps to learn topics."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.models.batch import bags_of_words
from pipeline.models.topics import TopicModel

EPOCHS = 10
MAX_STEPS = 2000
BATCH_SIZE = 64
LEARNING_RATE = 0.002
CLUSTERED_HISTORIES, CLUSTERING_ROUNDS = 4000, 15


@torch.no_grad()
def start_from_clusters(model: TopicModel, vectors: Tensor, train: Sequence[Example]) -> None:
    """Give each topic the words of a k-means cluster of histories.

    From a random start, two interests often end up sharing a topic while another topic has none.
    """
    with_history = [example for example in train if example.bow_words]
    count, size = model.embeddings.shape
    if len(with_history) < count:
        return
    drawn = torch.randperm(len(with_history))[:CLUSTERED_HISTORIES].tolist()
    bags = bags_of_words([with_history[index] for index in drawn], len(vectors))
    idf = (len(bags) / (bags > 0).sum(0).clamp(min=1)).log()
    members = _clusters(nn.functional.normalize(bags.log1p() * idf), count)  # [K, histories]
    overall = (bags.sum(0) + 1) / (bags.sum() + len(vectors))
    own = nn.functional.normalize(members @ bags, p=1)
    logits = (0.9 * own + 0.1 * overall).log() - model.background.cpu()
    topics = nn.init.orthogonal_(torch.empty(count, size))
    model.embeddings.copy_(topics)
    # So that T Vᵀ of Eq. 24 gives these logits.
    vectors.copy_((topics.pinverse() @ (logits - logits.mean(1, keepdim=True))).T / size**0.5)


def _clusters(points: Tensor, count: int) -> Tensor:
    """Spherical k-means, from centres that lie far apart."""
    centres = points[:1]
    while len(centres) < count:
        distances = (1 - (points @ centres.T).amax(1)).clamp(min=0)
        centres = torch.cat([centres, points[torch.multinomial(distances**4 + 1e-9, 1)]])
    for _ in range(CLUSTERING_ROUNDS):
        members = nn.functional.one_hot((points @ centres.T).argmax(1), count).T.float()
        centres = nn.functional.normalize(members @ points)
    return members


def fit_topics(model: TopicModel, vectors: Tensor, train: Sequence[Example]) -> None:
    """Eqs. 30 and 46 alone. `vectors` are as `new_word_vectors` gives them."""
    settings = model.settings
    with_history = [example for example in train if example.bow_words]
    steps = min(MAX_STEPS, EPOCHS * len(with_history) // BATCH_SIZE)
    optimizer = torch.optim.Adam([*model.parameters(), vectors], LEARNING_RATE)
    for step in range(steps):
        drawn = torch.randint(len(with_history), (BATCH_SIZE,)).tolist()
        batch = [with_history[index] for index in drawn]
        counts = bags_of_words(batch, len(vectors)).to(vectors.device)
        noise = torch.randn(BATCH_SIZE, settings.num_topics).to(vectors.device)
        user = model(counts, vectors * settings.hidden_size**0.5, noise, step / steps)
        (user.loss.mean() + settings.orthogonality_weight * model.overlap()).backward()
        optimizer.step()
        optimizer.zero_grad()
