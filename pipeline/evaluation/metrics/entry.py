"""How a metric appears in the tables."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from pipeline.registry import Entry

GENERATION, PERSONALISATION, CONTRASTS = "generation", "personalisation", "contrasts"
CORRECTNESS = "correctness"


@dataclass(frozen=True)
class MetricEntry(Entry):
    label: str
    _: KW_ONLY
    about: str = ""  # A sentence for the report's reader.
    digits: int = 1
    highest: float | None = None  # No interval is shown to reach beyond this.
    better: Literal["higher", "lower", "neither"] = "higher"
    tables: tuple[str, ...] = (GENERATION, CONTRASTS)
    uses_reference: bool = True  # If not, the reference itself is scored too, as `oracle`.
    has_best: bool = True  # If not, no figure of it is set in bold.
    needs_ids: bool = False  # Of products and users.
    needs_labels: bool = False  # Of the facts, which it reads in place of the reference.
    needs_model: bool = False  # Which a param may leave out.
    paired: bool = True  # If not, each system chooses the answers that count, so none is tested.

    @property
    def sign(self) -> int:
        """Times this, a higher value is a better one."""
        return {"higher": 1, "lower": -1, "neither": 0}[self.better]
