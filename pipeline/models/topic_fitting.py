"""The topic model, fitted alone. Beside a generator, it gets too few steps to learn topics."""

from collections.abc import Sequence

import torch
from torch import Tensor

from pipeline.dataset.vectors import Example
from pipeline.models.batch import bags_of_words
from pipeline.models.topics import TopicModel

EPOCHS = 10
MAX_STEPS = 2000
BATCH_SIZE = 64
LEARNING_RATE = 0.002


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
