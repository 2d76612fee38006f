"""A head start for the topic model. Fine-tuning is too short and gentle for its topics to part."""

from collections.abc import Sequence

import torch
from torch import Tensor

from pipeline.dataset.vectors import Example
from pipeline.models.batch import bags_of_words
from pipeline.models.topics import TopicModel

EPOCHS, MAX_STEPS, BATCH_SIZE, LEARNING_RATE = 10, 2000, 64, 0.002


def fit_topics(model: TopicModel, vectors: Tensor, train: Sequence[Example]) -> None:
    """Eqs. 30 and 46 alone. `vectors` are as `new_word_vectors` gives them."""
    bags, settings = [example for example in train if example.bow_words], model.settings
    steps = min(MAX_STEPS, EPOCHS * len(bags) // BATCH_SIZE)
    optimizer = torch.optim.Adam([*model.parameters(), vectors], LEARNING_RATE)
    for step in range(steps):
        drawn = [bags[place] for place in torch.randint(len(bags), (BATCH_SIZE,)).tolist()]
        counts = bags_of_words(drawn, len(vectors)).to(vectors.device)
        noise = torch.randn(BATCH_SIZE, settings.num_topics).to(vectors.device)
        found = model(counts, vectors * settings.hidden_size**0.5, noise, step / steps)
        (found.loss.mean() + settings.orthogonality_weight * model.overlap()).backward()
        optimizer.step()
        optimizer.zero_grad()
