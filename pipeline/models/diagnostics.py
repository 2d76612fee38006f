"""Checks on a trained PAGE for the two ways in which its topic model can fall idle."""

from torch import Tensor

from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.models.pointer import Mixture
from pipeline.models.topics import Preferences

LEADING_SHARE = 0.02


def topic_use(user: Preferences) -> dict[str, float]:
    """A topic is in use if it leads for 2% of examples. A KL near zero means that they merged."""
    leads = user.topics.argmax(-1).cpu().bincount() / len(user.topics)
    return {
        "topics_in_use": int((leads >= LEADING_SHARE).sum()),
        "topic_kl": float(user.divergence.mean()),
    }


def persona_use(mixture: Mixture, states: Tensor, bow_size: int) -> dict[str, float]:
    """How far P_p moves (total variation) when only the user changes, and its mean gate."""
    view, layout = mixture.views[-1], mixture.layout
    neighbours = layout.rows.unique().roll(1)
    distributions = []
    for each in (view, view.keep(neighbours)):
        words = states.new_zeros(len(states), FIRST_WORD + bow_size)
        each.add_to(words, layout, each.attend(states, layout)[0].exp())
        distributions.append(words)
    return {
        "persona_shift": float((distributions[0] - distributions[1]).abs().sum(-1).mean() / 2),
        "persona_gate": float(mixture.log_gate[:, -1].exp().mean()),
    }
