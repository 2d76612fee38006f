"""What a fact can do for a shopper's question."""

from enum import IntEnum
from typing import Literal


class Label(IntEnum):
    """Each is a column of the reader's output."""

    NONE = 0
    HELPS = 1  # It is partial, indirect, a guess or hearsay.
    ANSWERS = 2  # It settles an open question, or says "it depends".
    YES = 3
    NO = 4


Side = Literal["yes", "no"]
SIDES: dict[Side, Label] = {"yes": Label.YES, "no": Label.NO}
SETTLING = [Label.ANSWERS, Label.YES, Label.NO]
