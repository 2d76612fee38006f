"""PAGen (Wu et al., 2020): a CVAE whose prior must gain from knowing the user."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.models.batch import Batch
from pipeline.models.stepwise import Reading
from pipeline.models.variational import Cvae, Gaussian

MARGIN = 0.1


class Context(NamedTuple):
    states: Tensor
    mask: Tensor


def hinges(posterior: Gaussian, personal: Gaussian, user_free: Gaussian) -> Tensor:
    """Zero once the personal prior is both nearer the posterior and narrower, by the margin."""
    farther = posterior.divergence(personal) - posterior.divergence(user_free)
    wider = (personal.log_variance.exp() - user_free.log_variance.exp()).mean(-1)
    return (farther + MARGIN).relu() + (wider + MARGIN).relu()


class Pagen(Cvae[Context]):
    def create_layers(self) -> None:
        super().create_layers()
        # The vector of a user with no history.
        self.anyone = nn.Parameter(torch.zeros(self.settings.hidden_size))

    def read(self, batch: Batch) -> Reading[Context]:
        dialogue = self.read_dialogue(batch)
        # From the history and not from an id, so that it serves new users too.
        _, history = self.encode(batch.history)
        user = self.anyone + history
        latent = self.latent(batch, dialogue.summary, user)
        loss = latent.loss
        if latent.posterior:
            user_free = self.prior(dialogue.summary, self.anyone.expand_as(user))
            has_history = batch.history.grouping.mask[:, 0]
            loss = loss + (hinges(latent.posterior, latent.prior, user_free) * has_history).sum()
        return Reading(Context(dialogue.states, dialogue.mask), self.first_state(latent), loss)
