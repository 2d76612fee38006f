"""The paper's processed data set: for each split, four files with an example on each line."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pipeline.corpus.cleaning import clean_text
from pipeline.corpus.lines import MalformedError, decode_line, numbered_lines, parse_value
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.readers.base import Found
from pipeline.corpus.readers.rows import ExampleReader, SplitExample
from pipeline.corpus.sources import SPLITS, Kind
from pipeline.errors import PageqaError
from pipeline.text.tokens import detokenise

PARTS = ("src", "tgt", "fact", "pers")  # The question, answer, facts and history.


class LineAligned(ExampleReader):
    def find(self, folder: Path, category: str) -> Found | None:
        files = [folder / f"{split}.{part}" for split in SPLITS for part in PARTS]
        missing = [path.name for path in files if not path.is_file()]
        if len(missing) == len(files):
            return None
        if missing:
            raise PageqaError(f"{folder} has line-aligned files, but not {', '.join(missing)}")
        return Found({Kind.QA: files})

    def examples(self, files: list[Path], limits: IngestParams) -> Iterator[SplitExample]:
        """No line is ever skipped: one that is lost from a file would misalign all after it."""
        for split in SPLITS:
            yield from _examples(files[0].parent, split, limits.max_line_mib)

    def needs(self, category: str) -> str:
        return "Line-aligned data needs train.src and the files that go with it."


def _examples(folder: Path, split: str, max_line_mib: int) -> Iterator[SplitExample]:
    paths = [folder / f"{split}.{part}" for part in PARTS]
    for lines in zip_longest(*(numbered_lines(path, max_line_mib) for path in paths)):
        filled = [path for path, line in zip(paths, lines, strict=True) if line and line[1].strip()]
        if not filled:
            continue
        number = next(filter(None, lines))[0]
        if None in lines:
            short = paths[lines.index(None)]
            raise PageqaError(f"{short} ends before line {number}, which {filled[0].name} has")
        cells: list[Any] = []
        for path, (_, line) in zip(paths, lines, strict=True):
            try:
                text = decode_line(line)
                cells.append(_text(text) if path.suffix in (".src", ".tgt") else _snippets(text))
            except (MalformedError, PageqaError) as error:
                raise PageqaError(f"{path}:{number}: {error}") from None
        yield SplitExample(split, number, *cells)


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
