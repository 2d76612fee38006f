"""Checks on a trained PAGE: whether its topics collapsed, and whether the pointer ignores them."""

from torch import Tensor

from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.models.pointer import Mixture
from pipeline.models.topics import Preferences
from pipeline.models.views import View

LEADING_SHARE = 0.02


def topic_use(user: Preferences) -> dict[str, float]:
    """A topic is in use if it is the top topic of 2% of examples. A KL near 0 means collapse."""
    leading_shares = user.topics.argmax(-1).cpu().bincount() / len(user.topics)
    return {
        "topics_in_use": int((leading_shares >= LEADING_SHARE).sum()),
        "topic_kl": float(user.divergence.mean()),
    }


def persona_use(mixture: Mixture, states: Tensor, bow_size: int) -> dict[str, float]:
    """How far P_p moves (total variation) when only the user changes, and its mean gate."""
    persona, layout = mixture.views[-1], mixture.layout

    def distribution(view: View) -> Tensor:
        log_attention, _ = view.attend(states, layout)
        words = states.new_zeros(len(states), FIRST_WORD + bow_size)
        view.add_to(words, layout, log_attention, states.new_ones(len(states), 1))
        return words

    # Each example gets the user of the example before it.
    swapped = persona.keep(layout.rows.unique().roll(1))
    difference = distribution(persona) - distribution(swapped)
    return {
        "persona_shift": float(difference.abs().sum(-1).mean() / 2),
        "persona_gate": float(mixture.log_gate[:, -1].exp().mean()),
    }
