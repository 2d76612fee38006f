"""Files of one record per line, in JSON or as Python literals, read within fixed limits."""

import ast
import gzip
import json
import re
import warnings
import zlib
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import PageqaError
from pipeline.progress import progress

MAX_DEPTH = 32
# No more than the least `ingest.max_line_mib`, so only a line that spans blocks can be too long.
BLOCK_BYTES = 2**20

# The closing quote is optional, which keeps the search linear on a broken line.
_STRING = re.compile(r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?""")
_BRACKET = re.compile(r"[][{}()]")


class MalformedError(ValueError):
    """This line is unusable, but the file may be fine."""


class Block(NamedTuple):
    first_line: int
    data: bytes  # Whole lines.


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


def parse_line(line: bytes) -> dict[str, Any]:
    try:
        text = line.decode("utf-8").lstrip("\ufeff \t")
    except UnicodeDecodeError:
        raise MalformedError("not UTF-8 text") from None
    if _too_deep(text):
        raise PageqaError(f"nested more than {MAX_DEPTH} levels deep")
    try:
        record = json.loads(text)
    except ValueError:
        record = _parse_literal(text)
    if not isinstance(record, dict):
        raise MalformedError("not a {...} record")
    return record


def _parse_literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of unknown backslash escapes.
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        raise MalformedError("not one whole record in JSON or as a Python literal") from None


def _too_deep(text: str) -> bool:
    if text.count("{") + text.count("[") + text.count("(") <= MAX_DEPTH:
        return False
    steps = (1 if mark in "{[(" else -1 for mark in _BRACKET.findall(_STRING.sub("", text)))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))
