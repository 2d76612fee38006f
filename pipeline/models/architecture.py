"""Which class a system is, and which parts it has. Importing this does not load torch."""

from dataclasses import dataclass
from typing import Literal

# In a trained model's folder: its pretrained config and tokenizer, so that loading needs no hub.
PRETRAINED_FOLDER = "pretrained"


@dataclass(frozen=True)
class Architecture:
    model: str  # The class, below this package.
    # In PAGE, "memory" is PHI (section 4.2). "as_facts" appends the history to the facts.
    history: Literal["none", "as_facts", "memory"] = "none"
    topics: bool = False  # PPM (section 4.3)
    pointer: bool = False  # PIS (section 4.4)
    pretrained: bool = False  # It starts from `model.checkpoint`, and reads that model's tokens.

    @property
    def personalised(self) -> bool:
        return self.history != "none" or self.topics

    @property
    def module(self) -> str:
        return self.model.rpartition(".")[0]

    @property
    def class_name(self) -> str:
        return self.model.rpartition(".")[2]
