"""The paper's processed data set: for each split, four files with an example on each line."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.corpus.cleaning import clean_text
from pipeline.corpus.detokenise import detokenise
from pipeline.corpus.lines import MalformedError, decode_line, numbered_lines, parse_value
from pipeline.corpus.records import ALIGNED, Row
from pipeline.corpus.sources import ALIGNED_PARTS, ALIGNED_SPLITS
from pipeline.errors import PageqaError
from pipeline.rows import table_from_rows


def ingest_aligned(folder: Path, destination: Path, max_line_mib: int) -> dict[str, Any]:
    """No line is ever skipped: one that is lost from a file would misalign all after it."""
    count = 0
    with pq.ParquetWriter(destination, ALIGNED) as writer:
        for split in ALIGNED_SPLITS:
            table: pa.Table = table_from_rows(list(_rows(folder, split, max_line_mib)), ALIGNED)
            writer.write_table(table)
            count += len(table)
    return {"lines": count, "rows": count, "dropped": {}}


def _rows(folder: Path, split: str, max_line_mib: int) -> Iterator[Row]:
    paths = [folder / f"{split}.{part}" for part in ALIGNED_PARTS]
    for lines in zip_longest(*(numbered_lines(path, max_line_mib) for path in paths)):
        filled = [path for path, line in zip(paths, lines, strict=True) if line and line[1].strip()]
        if not filled:
            continue
        number = next(filter(None, lines))[0]
        if None in lines:
            short = paths[lines.index(None)]
            raise PageqaError(f"{short} ends before line {number}, which {filled[0].name} has")
        cells = []
        for path, (_, line) in zip(paths, lines, strict=True):
            try:
                text = decode_line(line)
                cells.append(_text(text) if path.suffix in (".src", ".tgt") else _snippets(text))
            except (MalformedError, PageqaError) as error:
                raise PageqaError(f"{path}:{number}: {error}") from None
        yield split, number, *cells


def _text(tokens: str) -> str:
    return detokenise(clean_text(tokens).split())


def _snippets(line: str) -> list[str]:
    """Each is a string, or a list of its tokens."""
    try:
        items = parse_value(line.strip() or "[]")
    except MalformedError:
        items = None
    if isinstance(items, list):
        lists = [item if isinstance(item, list) else [item] for item in items]
        if all(isinstance(token, str) for tokens in lists for token in tokens):
            return [text for tokens in lists if (text := _text(" ".join(tokens)))]
    raise MalformedError("not a Python list of strings")
