"""Which class a system is, and which parts it has. Importing this does not load torch."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pipeline.settings import ModelSettings

if TYPE_CHECKING:
    from pipeline.models.base import Generator

_OWN_IMPORT = re.compile(r"^from pipeline\.models\.([\w.]+) import", re.MULTILINE)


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

    def build(self, settings: ModelSettings, vocab_size: int, bow_size: int) -> "Generator":
        module, _, name = self.model.rpartition(".")
        model_class = getattr(import_module(f"{__package__}.{module}"), name)
        return model_class(settings, self, vocab_size, bow_size)

    def source_files(self) -> list[Path]:
        """The class's file, and every file of this package that it draws on."""
        files: set[Path] = set()
        modules = [self.model.rpartition(".")[0]]
        while modules:
            path = Path(__file__).parent.joinpath(*modules.pop().split(".")).with_suffix(".py")
            if path not in files:
                files.add(path)
                modules += _OWN_IMPORT.findall(path.read_text(encoding="utf-8"))
        return sorted(files)
