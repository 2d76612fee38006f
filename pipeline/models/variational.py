"""The conditional VAE that Per-CVAE and PAGen both build on."""

from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from pipeline.models.batch import Batch, Text
from pipeline.models.recurrent import AttentiveDecoder, Bidirectional
from pipeline.models.stepwise import State, Stepwise

# The KL term's weight rises from 0 to 1 over this share of training.
ANNEALED_SHARE = 0.5


class Gaussian(NamedTuple):
    mean: Tensor  # [examples, latent size]
    log_variance: Tensor

    def divergence(self, prior: "Gaussian") -> Tensor:
        """KL(self ‖ prior), for each example."""
        log_ratio = self.log_variance - prior.log_variance
        distance = (self.mean - prior.mean).square() / prior.log_variance.exp()
        return (log_ratio.exp() + distance - log_ratio - 1).sum(-1) / 2


class GaussianNetwork(nn.Module):
    def __init__(self, inputs: int, size: int, latent_size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs * size, size), nn.Tanh(), nn.Linear(size, 2 * latent_size)
        )

    def forward(self, *inputs: Tensor) -> Gaussian:
        outputs = self.layers(torch.cat(inputs, -1)).to(inputs[0].dtype)
        mean, log_variance = outputs.chunk(2, -1)
        return Gaussian(mean, log_variance)


class Dialogue(NamedTuple):
    """The question and the facts, encoded."""

    states: Tensor  # [examples, length, d]
    mask: Tensor
    summary: Tensor  # x: [examples, d]


class Latent(NamedTuple):
    condition: Tensor  # The decoder's conditioning vector, from x, the user and z: [examples, d]
    prior: Gaussian
    posterior: Gaussian | None  # Only in training.
    loss: Tensor | float


def mean_by_example(values: Tensor, text: Text) -> Tensor:
    """[sequences, d] -> [examples, d], with zeros for an example that has none."""
    return text.grouping.pad(values).sum(1) / text.grouping.mask.sum(1, keepdim=True).clamp(min=1)


Context = TypeVar("Context", bound=tuple[Tensor, ...])  # Starts with a Dialogue's states and mask.


class Cvae(Stepwise[Context]):
    def create_layers(self) -> None:
        super().create_layers()
        size = self.settings.hidden_size
        self.noise_size = self.settings.latent_size
        self.encoder = Bidirectional(nn.GRU, size)
        self.prior = GaussianNetwork(2, size, self.noise_size)
        self.recognition = GaussianNetwork(3, size, self.noise_size)
        self.condition = nn.Linear(2 * size + self.noise_size, size)
        self.bag_of_words = nn.Linear(size, size)
        self.decoder = AttentiveDecoder(nn.GRU, 2 * size, size)

    def encode(self, text: Text) -> tuple[Tensor, Tensor]:
        """[tokens, d] states, and the mean final state of each example's sequences."""
        states, finals = self.encoder(self.embedding(text.ids), text.by_sequence)
        return states, mean_by_example(finals, text)

    def read_dialogue(self, batch: Batch) -> Dialogue:
        grids, masks, summaries = [], [], []
        for text in (batch.question, batch.facts):
            states, summary = self.encode(text)
            grids.append(text.by_example.pad(states))
            masks.append(text.by_example.mask)
            summaries.append(summary)
        return Dialogue(torch.cat(grids, 1), torch.cat(masks, 1), torch.stack(summaries).sum(0))

    def latent(self, batch: Batch, dialogue: Tensor, user: Tensor) -> Latent:
        """Outside training z is the prior's mean, so that nothing sees the answer."""
        prior = self.prior(dialogue, user)
        if batch.noise is None:
            condition = self.condition(torch.cat([dialogue, user, prior.mean], -1)).tanh()
            return Latent(condition, prior, None, 0.0)
        layout = batch.prefix.by_example
        _, answer = self.encoder(self.embedding(batch.targets), layout)
        posterior = self.recognition(dialogue, user, answer)
        sample = posterior.mean + batch.noise * (posterior.log_variance / 2).exp()
        condition = self.condition(torch.cat([dialogue, user, sample], -1)).tanh()
        # The bag-of-words loss keeps z informative while the decoder still ignores it.
        words = self.output(self.bag_of_words(condition)).log_softmax(-1, dtype=sample.dtype)
        weight = min(1, batch.progress / ANNEALED_SHARE)
        loss = weight * posterior.divergence(prior).sum() - words[layout.rows, batch.targets].sum()
        return Latent(condition, prior, posterior, loss)

    def first_state(self, latent: Latent) -> State:
        """The condition starts the GRU off, and is also part of its input at each step."""
        return [latent.condition, latent.condition]

    def advance(self, ids: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        hidden, condition = state
        source, mask = context[:2]
        words = self.embedding(ids)
        inputs = torch.cat([words, condition[:, None].expand_as(words)], -1)
        states, (hidden,) = self.decoder(inputs, [hidden], source, mask)
        return states, [hidden, condition]
