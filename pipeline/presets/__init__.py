"""Named sets of values for `params.yaml`."""

from enum import StrEnum
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipeline.config import validate
from pipeline.io.files import staged
from pipeline.layout import READER_PIPELINE, TYPED_PIPELINE
from pipeline.params import read_yaml

# Holds every key, with its comment. The other presets hold what differs from it.
DEMO_PARAMS = Path(__file__).with_name("demo.yaml")


class Preset(StrEnum):
    DEMO = "demo"
    GAMES = "games"
    PERSONAL = "personal"
    FAIR = "fair"
    PAPER = "paper"
    PQA = "pqa"
    READER = "reader"
    MAGAZINES = "magazines"
    CELL_PHONES = "cell-phones"
    SEARCH_PAPER = "search-paper"
    TYPED = "typed"


FOR_SEARCH = {Preset.MAGAZINES, Preset.CELL_PHONES, Preset.SEARCH_PAPER}
# These depend on `data.source` as a folder, so each is in place only while its preset is.
OWN_PIPELINES = {Preset.READER: READER_PIPELINE, Preset.TYPED: TYPED_PIPELINE}


def apply_preset(path: Path, preset: Preset, source: str | None = None) -> None:
    """Set every value in `path` to the preset's, keeping its comments and order.

    `tables` stays, as it describes the user's files.
    """
    values, defaults = read_yaml(path), read_yaml(DEMO_PARAMS)
    if "tables" in values:
        del defaults["tables"]
    _overwrite(values, defaults)
    _overwrite(values, read_yaml(DEMO_PARAMS.with_stem(preset.value)))
    if source is not None:
        values["data"]["source"] = source
    validate(values, path)
    yaml = YAML()
    yaml.width = 1000
    with staged(path) as draft:
        yaml.dump(values, draft)


def _overwrite(values: dict[str, Any], new: dict[str, Any]) -> None:
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            _overwrite(values[key], value)
        else:
            values[key] = value
