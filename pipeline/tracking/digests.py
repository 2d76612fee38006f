"""Hashes that tell whether code or data has changed."""

import ast
import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Snapshot:
    """A file as it was when it was read. Two are equal if their content is."""

    git_id: str  # By this, `pageqa upgrade` finds the content in git.
    path: Path = field(repr=False, compare=False)
    content: bytes = field(repr=False, compare=False)

    @classmethod
    def of(cls, path: Path) -> "Snapshot":
        content = path.read_bytes()
        blob = b"blob %d\0" % len(content) + content
        return cls(hashlib.sha1(blob, usedforsecurity=False).hexdigest(), path, content)

    def code_digest(self) -> str:
        """Blind to a Python file's comments, docstrings and formatting."""
        if self.path.suffix != ".py":
            return self.git_id
        # Parsing a model's files would slow every answer, so the result is kept as bytecode is.
        kept = self.path.parent / "__pycache__" / f"{self.path.stem}.digest"
        with suppress(OSError, ValueError):
            digest, git_id = kept.read_text().split()
            if git_id == self.git_id:
                return digest
        try:
            digest = hashlib.sha256(_outline(ast.parse(self.content)).encode()).hexdigest()
        except (SyntaxError, ValueError):
            return self.git_id
        with suppress(OSError):
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(f"{digest} {self.git_id}")
        return digest


def code_digest(path: Path) -> str:
    return Snapshot.of(path).code_digest()


def _outline(node: object) -> str:
    """Unlike `ast.dump`, this omits empty fields, of which each version of Python has its own."""
    if isinstance(node, list):
        return ",".join([text for item in node if (text := _outline(item))])
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""  # A docstring.
    fields = [
        f"{name}({text})"
        for name in node._fields
        if (value := getattr(node, name)) is not None and (text := _outline(value))
    ]
    return f"{type(node).__name__}({''.join(fields)})"


def data_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_files(folder: Path) -> list[Path]:
    """Every file below the folder, less what Python, editors and file browsers leave there."""
    found = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return [path for path in found if "__pycache__" not in path.parts and path.name[-1] != "~"]


def folder_digests(root: Path, name: str) -> dict[str, str]:
    """Of a model's files, if `name` is its folder from `root`. A name on a hub has none."""
    files = filter(Path.is_file, sorted((root / Path(name).expanduser()).glob("*")))
    return {f"{name}/{path.name}": data_digest(path) for path in files}
