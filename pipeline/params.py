"""Reading `params.yaml`. Each step declares its own sections, and the file explains each key."""

import re
import unicodedata
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pipeline.errors import PageqaError
from pipeline.left_out_params import with_left_out

PARAMS = Path("params.yaml")
MAX_PARAMS_BYTES = 100_000
MAX_PARAMS_BRACKETS = 200  # Deep nesting takes the YAML parser quadratic time.

# These become parts of paths, shell commands and stage names.
NAME_PATTERN = r"^[A-Za-z][A-Za-z0-9_]*$"
Name = Annotated[str, Field(pattern=NAME_PATTERN, max_length=100)]
Parsed = TypeVar("Parsed")
Group = TypeVar("Group", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def without_defaults(self) -> Self:
        """For a part of a section, where a default would silently stand in for the user's value."""
        part = self.model_copy()
        for name in vars(self).keys() - self.model_fields_set:
            del vars(part)[name]
        return part

    if not TYPE_CHECKING:  # Or mypy would allow any attribute.

        def __getattr__(self, name: str) -> Any:
            if name in type(self).model_fields:
                raise PageqaError(
                    f"a model reads the param {name}, which it is not given. List it on the "
                    "model's line in its registry.py."
                )
            return super().__getattr__(name)


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's mapping, which keeps its comments when dumped again."""
    if not path.is_file():
        raise PageqaError(f"{path} not found. Run this in a project, or make one: pageqa init DIR")
    if path.stat().st_size > MAX_PARAMS_BYTES:
        raise PageqaError(f"{path} is over the limit of {MAX_PARAMS_BYTES:,} bytes")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if text.count("[") + text.count("{") > MAX_PARAMS_BRACKETS:
            raise PageqaError(f"{path} is over the limit of {MAX_PARAMS_BRACKETS} opening brackets")
        values = deepcopy(_parse_yaml(text))
    except UnicodeDecodeError as error:
        raise PageqaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise PageqaError(f"{path} is nested too deeply") from error
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise PageqaError(f"{place}: not valid YAML: {getattr(error, 'problem', error)}") from error
    if not isinstance(values, dict):
        raise PageqaError(f"{path} must hold `key: value` lines")
    return values


@lru_cache(8)  # It takes 50 ms, and a stage reads its sections one at a time.
def _parse_yaml(text: str) -> Any:
    return YAML().load(text)


def load_section(key: str, section: type[Parsed], path: Path = PARAMS) -> Parsed:
    return parse_section(section, read_yaml(path).get(key, {}), path, key)


def load_sections(group: type[Group], path: Path = PARAMS) -> Group:
    """Those that are the fields of `group`."""
    values = {key: value for key, value in read_yaml(path).items() if key in group.model_fields}
    return parse_sections(group, values, path)


def parse_sections(group: type[Group], values: dict[str, Any], path: Path) -> Group:
    return parse_section(group, {key: with_left_out(key, values[key]) for key in values}, path)


def parse_section(section: type[Parsed], values: Any, path: Path, key: str = "") -> Parsed:
    """`values` are the section `key` of the file at `path`."""
    adapter, values = TypeAdapter(section), with_left_out(key, values)
    prefix = [key] if key else []
    try:
        parsed = adapter.validate_python(values)
    except ValidationError as error:
        problems = [_describe(problem, prefix) for problem in error.errors()]
    else:
        problems = list(_booleans_read_as_numbers(values, adapter.dump_python(parsed), prefix))
    if problems:
        raise PageqaError(f"{path}: " + "\n  ".join(problems))
    return parsed


def _describe(problem: Any, prefix: list[str]) -> str:
    key = ".".join(str(part) for part in [*prefix, *problem["loc"]])
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{key}: unknown param"
    if problem["type"] == "missing":
        return f"{key}: missing"
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}"
    if problem.get("ctx", {}).get("pattern") == NAME_PATTERN:
        return f"{key}: {_name_advice(problem['input'])}"
    if isinstance(problem["input"], dict | list):
        return f"{key}: {problem['msg']}"
    return f"{key}: {problem['msg']}, not {problem['input']!r:.60}"


def _name_advice(name: str) -> str:
    """The spelling follows Amazon's file names, in which Home & Kitchen is Home_and_Kitchen."""
    plain = unicodedata.normalize("NFKD", name.replace("&", " and ").replace("ß", "ss"))
    words = re.findall(r"[A-Za-z0-9]+", re.sub("['’\u0300-\u036f]", "", plain))
    if not words or words[0][0].isdigit():
        words.insert(0, "Shop")
    return (
        f"{name!r:.60} cannot be part of a path and a command. Use ASCII letters, digits and _, "
        f"starting with a letter: {'_'.join(words):.100}"
    )


def _booleans_read_as_numbers(given: Any, parsed: Any, keys: list[str]) -> Iterator[str]:
    """pydantic reads `true` as 1, which would run and mean something else."""
    if isinstance(given, dict) and isinstance(parsed, dict):
        for key, value in given.items():
            yield from _booleans_read_as_numbers(value, parsed.get(key, value), [*keys, str(key)])
    elif isinstance(given, list) and isinstance(parsed, list):
        for item, parsed_item in zip(given, parsed, strict=False):
            yield from _booleans_read_as_numbers(item, parsed_item, keys)
    elif isinstance(given, bool) and not isinstance(parsed, bool):
        yield f"{'.'.join(keys)}: Input should be a number, not {str(given).lower()}"
