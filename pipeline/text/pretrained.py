"""Loading a published model through transformers."""

from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError, missing_extra

# The models that are used unless a param names others.
CHECKER, ENCODER = "cross-encoder/nli-deberta-v3-xsmall", "sentence-transformers/all-MiniLM-L6-v2"
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"  # The reader is scored beside it.
REVISIONS = {
    CHECKER: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def name_or_folder(name: str, root: Path) -> str:
    """A relative folder counts from `root`. Anything else is a name on the Hugging Face Hub."""
    folder = root / Path(name).expanduser()
    return str(folder) if folder.is_dir() else name


def load_pretrained(kind: str, name: str, param: str, root: Path) -> tuple[Any, Any]:
    """Its tokenizer, and the model as the class `kind`. `param` is what gave the name."""
    try:
        import transformers
    except ModuleNotFoundError as error:
        raise missing_extra(param, "transformers", "grounded") from error

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source, revision = name_or_folder(name, root), REVISIONS.get(name)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, revision=revision)
        model, found = getattr(transformers, kind).from_pretrained(
            source, revision=revision, dtype="float32", output_loading_info=True
        )
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise PageqaError(f"{param}: cannot load {name}. {reason}") from error
    # transformers would fill them with random numbers. A sentence encoder needs no pooler.
    if any(not key.startswith("pooler.") for key in found["missing_keys"]):
        raise PageqaError(f"{param}: {name} is not trained for this task")
    return tokenizer, model.eval()
