"""The source files of the code that is running, and what a new project gets of them."""

from pathlib import Path

from pipeline.layout import READER_PIPELINE, TYPED_PIPELINE
from pipeline.tracking.digests import Snapshot, source_files

VERSION = "0.3.0"
FIRST_VERSION = "0.1.0"  # Its code has no `__version__`, and its projects no record of their files.

_PACKAGE = Path(__file__).resolve().parent
# A wheel keeps the sources inside the package. Anywhere else, the package lies among them.
WHEEL_TEMPLATE = "_template"
ROOT = _PACKAGE / WHEEL_TEMPLATE if (_PACKAGE / WHEEL_TEMPLATE).is_dir() else _PACKAGE.parent
DEMO_PRESET = "pipeline/presets/demo.yaml"
_CONFIGURATION = (
    "dvc.yaml",
    ".dvcignore",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "ratings/README.md",
    "predictions/README.md",
)


def code_files(root: Path, packages: tuple[str, ...] = ("pageqa", "pipeline")) -> dict[str, Path]:
    """By their paths from `root`. The default packages are all that answering runs."""
    files = (path for package in packages for path in source_files(root / package))
    return {path.relative_to(root).as_posix(): path for path in files}


def code_digests(root: Path) -> dict[str, Snapshot]:
    return {name: Snapshot.of(path) for name, path in code_files(root).items()}


def project_files() -> dict[str, Path]:
    """Each file of a new project, and where to copy it from."""
    code = code_files(ROOT, ("pageqa", "pipeline", "stages"))
    files = {
        name: path
        for name, path in code.items()
        if path.name != "dvc.lock" and name not in (READER_PIPELINE, TYPED_PIPELINE)
    }
    files |= {name: ROOT / name for name in _CONFIGURATION}
    files[".github/workflows/compare.yml"] = ROOT / "pageqa/project/workflow.yml"
    return files | {"params.yaml": ROOT / DEMO_PRESET}


def is_checkout(folder: Path) -> bool:
    """Of pageqa's own repository, which is laid out as a project is."""
    return (folder / "hatch_build.py").is_file()


# Taken at import, as the files may be edited while this process lives.
RUNNING_CODE = code_digests(ROOT)
