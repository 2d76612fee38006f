"""Loading a published model through transformers."""

from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError, missing_extra
from pipeline.text.hub import find_model, first_line, has_tokenizer_and_weights

# The models that are used unless a param names others.
CHECKER, ENCODER = "cross-encoder/nli-deberta-v3-xsmall", "sentence-transformers/all-MiniLM-L6-v2"
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"  # The reader is scored beside it.
# Of every model that a default or a preset names.
REVISIONS = {
    CHECKER: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    RANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/nli-deberta-v3-small": "fa2804872c3b4bd748f38c0185cc85775361e735",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "HuggingFaceTB/SmolLM2-135M": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
}


def name_or_folder(name: str, root: Path) -> str:
    """A relative folder counts from `root`. Anything else is a name on the Hugging Face Hub."""
    folder = root / Path(name).expanduser()
    return str(folder) if folder.is_dir() else name


def source_of(name: str, param: str) -> dict[str, Any]:
    """The arguments for `from_pretrained`. Given a folder, it makes no request."""
    revision = REVISIONS.get(name)
    folder = find_model(name, revision, param, has_tokenizer_and_weights)
    return {
        "pretrained_model_name_or_path": str(folder or name),
        "revision": revision,
        "trust_remote_code": False,
    }


def load_pretrained(
    kind: str, name: str, param: str, root: Path, dtype: str = "float32"
) -> tuple[Any, Any]:
    """Its tokenizer, and the model as the class `kind`. `param` is what gave the name."""
    try:
        import transformers
        from safetensors import SafetensorError
    except ModuleNotFoundError as error:
        raise missing_extra(param, "transformers", "grounded") from error

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = source_of(name_or_folder(name, root), param)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
        model, found = getattr(transformers, kind).from_pretrained(
            **source, dtype=dtype, output_loading_info=True
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise PageqaError(f"{param}: cannot load {name}. {first_line(error)}") from error
    # transformers would fill them with random numbers. A sentence encoder needs no pooler.
    if any(not key.startswith("pooler.") for key in found["missing_keys"]):
        raise PageqaError(f"{param}: {name} is not trained for this task")
    return tokenizer, model.eval()
