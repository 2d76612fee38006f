"""Files of one record per line, in JSON or as Python literals, read within fixed limits."""

import ast
import gzip
import json
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from json.encoder import encode_basestring
from pathlib import Path
from typing import Any

import orjson

from pipeline.errors import PageqaError
from pipeline.runtime.progress import progress
from pipeline.text.words import name_key

MAX_DEPTH = 32
# `ingest.max_line_mib` is at least this, so only a block's last line can be too long.
BLOCK_BYTES = 2**20

# The closing quote is optional, which keeps the search linear on a broken line.
STRING = re.compile(r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?""")
_QUOTED = re.compile(r"""u?("(?:[^"\\\r\n\0]++|\\.)*+"|'(?:[^'\\\r\n\0]++|\\.)*+')""")
_AS_IN_JSON = re.compile(r"[][{}:, \r0-9.-]*")
_BRACKET = re.compile(r"[][{}()]")


class MalformedError(ValueError):
    """This line is unusable, but the file may be fine."""


@dataclass(frozen=True)
class Block:
    first_line: int
    data: bytes  # Whole lines.

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        lines = enumerate(self.data.split(b"\n"), self.first_line)
        return ((number, line) for number, line in lines if line.strip())


def read_blocks(path: Path, max_line_mib: int) -> Iterator[Block]:
    size, limit = path.stat().st_size, max_line_mib * 2**20
    if not size:
        raise PageqaError(f"{path} is empty. Download it again.")
    line = 1
    with path.open("rb") as stored, progress(path.name, size, "B") as bar:
        file = gzip.GzipFile(fileobj=stored) if path.suffix == ".gz" else stored
        try:
            while data := file.read(BLOCK_BYTES):
                data += file.readline(limit + 1)
                last_line = data.rfind(b"\n", 0, -1) + 1
                if len(data) - last_line > limit:
                    line += data.count(b"\n", 0, last_line)
                    raise PageqaError(
                        f"{path}:{line}: line longer than {max_line_mib} MiB (ingest.max_line_mib)"
                    )
                yield Block(line, data)
                line += data.count(b"\n")
                bar.update(stored.tell() - bar.n)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            problem = "is cut off or damaged"
            if "Not a gzipped file" in str(error) and line == 1:
                problem = "is not gzip: perhaps a saved error page, or unpacked but still named .gz"
            raise PageqaError(f"{path} {problem}. Download it again.") from error


def numbered_lines(path: Path, max_line_mib: int) -> Iterator[tuple[int, bytes]]:
    limit = max_line_mib * 2**20
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, limit + 1), b""), 1):
            if len(line) > limit:
                raise PageqaError(f"{path}:{number}: line longer than {max_line_mib} MiB")
            yield number, line


def read_records(path: Path, max_line_mib: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """A user's JSON Lines, in which any bad line is an error."""
    for number, line in numbered_lines(path, max_line_mib):
        try:
            if decode_line(line).strip():
                yield number, with_plain_keys(parse_line(line))
        except (MalformedError, PageqaError) as error:
            raise PageqaError(
                f"{path}:{number}: {error}. JSON Lines has one {{...}} on each line, and no more."
            ) from None


def with_plain_keys(record: dict[str, Any]) -> dict[str, Any]:
    named = {name_key(str(key)): value for key, value in record.items()}
    if len(named) < len(record):
        raise MalformedError("two keys differ only in case or punctuation")
    return named


def decode_line(line: bytes) -> str:
    try:
        return line.decode("utf-8").lstrip("\ufeff \t")
    except UnicodeDecodeError:
        raise MalformedError("not UTF-8 text") from None


def parse_line(line: bytes) -> dict[str, Any]:
    record = parse_value(decode_line(line))
    if not isinstance(record, dict):
        raise MalformedError("not a {...} record")
    return record


def parse_published_line(line: bytes) -> dict[str, Any]:
    """orjson is several times as fast. It is not for users' files, as it rounds very long ids."""
    if line.count(b"{") + line.count(b"[") <= MAX_DEPTH:
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if isinstance(record, dict):
            return record
    return parse_line(line)


def parse_value(text: str) -> Any:
    if too_deep(text):
        raise PageqaError(f"nested more than {MAX_DEPTH} levels deep")
    try:
        return json.loads(text)
    except ValueError:
        return _parse_literal(text)


def _parse_literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # Unknown backslash escapes warn.
            return _literal_value(text)
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        raise MalformedError("not one whole record in JSON or as a Python literal") from None


def _literal_value(text: str) -> Any:
    """As `ast.literal_eval`. Most literals are JSON but for their quotes, which is far faster."""
    parts = _QUOTED.split(text)
    if _AS_IN_JSON.fullmatch("".join(parts[::2])):
        strings = (ast.literal_eval(each) if "\\" in each else each[1:-1] for each in parts[1::2])
        parts[1::2] = map(encode_basestring, strings)
        with suppress(json.JSONDecodeError):  # Such as a trailing comma.
            return json.loads("".join(parts))
    return ast.literal_eval(text)


def too_deep(text: str) -> bool:
    if text.count("{") + text.count("[") + text.count("(") <= MAX_DEPTH:
        return False
    steps = (1 if mark in "{[(" else -1 for mark in _BRACKET.findall(STRING.sub("", text)))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))
