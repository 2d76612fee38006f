"""A reader's folder. docs/reader.md gives the format."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from pipeline.errors import PageqaError, require_known_version
from pipeline.io.files import read_json, write_json
from pipeline.params import Section, parse_section
from pipeline.reader.base_model import BaseModel
from pipeline.reader.difference import add_difference
from pipeline.reader.network import Network

SHIPPED = Path(__file__).with_name("shipped")
CARD, DIFFERENCE, BASE_FOLDER = "reader.json", "difference.safetensors", "base"
READER_VERSION = 1


class Card(Section):
    format_version: int = READER_VERSION
    base: str
    revision: str | None
    threshold: float = Field(default=0.5, ge=0, le=1)
    # The weights of the signs that make up an answer's confidence. With none, it is the reader's.
    calibration: dict[str, float] = Field(default_factory=dict)

    def write(self, folder: Path) -> None:
        write_json(folder / CARD, self.model_dump())


@dataclass(frozen=True)
class StoredReader:
    folder: Path
    card: Card
    base_folder: Path  # Without it, the base model comes from the Hub.

    @classmethod
    def open(cls, folder: Path) -> "StoredReader":
        path = folder / CARD
        if not path.is_file():
            raise PageqaError(f"{folder} is not a reader's folder, as it has no {CARD}")
        try:
            stored = read_json(path)
            require_known_version(stored["format_version"], READER_VERSION, path)
        except (ValueError, TypeError, KeyError) as error:
            raise PageqaError(f"{path} is damaged: {error}") from error
        return cls(folder, parse_section(Card, stored, path), folder / BASE_FOLDER)

    def base(self) -> BaseModel:
        if self.base_folder.is_dir():
            return BaseModel(self.base_folder)
        return BaseModel.find(self.card.base, self.card.revision)

    def network(self) -> Network:
        network = self.base().network()
        add_difference(network, self.folder / DIFFERENCE)
        return network

    def copy_to(self, folder: Path) -> None:
        """With its base model, so that the copy needs no network."""
        folder.mkdir()
        self.card.write(folder)
        shutil.copyfile(self.folder / DIFFERENCE, folder / DIFFERENCE)
        self.base().copy_to(folder / BASE_FOLDER)
