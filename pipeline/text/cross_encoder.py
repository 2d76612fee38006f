"""A published model that reads two texts together, for relevance or for entailment."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.errors import PageqaError, missing_extra

MAX_SUBWORDS = 160  # Of a pair. The longer text is cut first.
BATCH_SIZE = 8  # Small batches of like length waste little on padding.
MAX_REMEMBERED = 50_000
NLI_LABELS = ("entailment", "neutral", "contradiction")
# Their heads read only the first token, and their layers have the same parts.
BERT_LIKE = ("bert", "electra", "deberta-v2")
Pair = tuple[str, str]
# The published models that are used unless a param names others.
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "cross-encoder/qnli-electra-base"
CHECKER = "cross-encoder/nli-deberta-v3-xsmall"


class Reading(NamedTuple):
    logits: np.ndarray  # [pairs, labels]
    states: np.ndarray  # [pairs, width]: the mean over tokens, in the layer before the last.


def name_or_folder(name: str, root: Path) -> str:
    """A relative folder counts from `root`. Anything else is a name on the Hugging Face Hub."""
    folder = root / Path(name).expanduser()
    return str(folder) if folder.is_dir() else name


class CrossEncoder:
    def __init__(self, name: str, param: str, device: str, root: Path = Path()) -> None:
        """`param` is what gave the name, for an error message."""
        try:
            import transformers
        except ModuleNotFoundError as error:
            raise missing_extra(param, "transformers", "grounded") from error
        from pipeline.training.hardware import pick_device

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._place, source = f"{param}: {name}", name_or_folder(name, root)
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)
            model, found = transformers.AutoModelForSequenceClassification.from_pretrained(
                source, dtype="float32", output_loading_info=True
            )
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise PageqaError(f"{param}: cannot load {name}. {reason}") from error
        if found["missing_keys"]:  # transformers would fill them with random numbers.
            raise PageqaError(f"{self._place} is not a trained cross-encoder")
        self._model: Any = model.to(pick_device(device)).eval()
        _trim_last_layer(self._model)
        self._remembered: dict[Pair, tuple[np.ndarray, np.ndarray]] = {}

    def relevance(self, pairs: Sequence[Pair]) -> np.ndarray:
        """The log-odds that each text answers its question."""
        if self._model.config.num_labels > 2:
            raise PageqaError(f"{self._place} is no ranker: it gives several scores for a text")
        logits = self.read(pairs).logits
        return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]

    def inference(self, pairs: Sequence[Pair]) -> np.ndarray:
        """[pairs, 3]: the log-probabilities of `NLI_LABELS`, for a premise and a hypothesis."""
        logits = self.read(pairs).logits[:, self._nli_columns]
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def read(self, pairs: Sequence[Pair]) -> Reading:
        """Results are kept, as folds, swapped histories and systems that agree repeat pairs."""
        known = {pair: self._remembered[pair] for pair in pairs if pair in self._remembered}
        new = sorted(set(pairs) - known.keys(), key=lambda pair: (len("".join(pair)), pair))
        for start in range(0, len(new), BATCH_SIZE):
            batch = new[start : start + BATCH_SIZE]
            known.update(zip(batch, zip(*self._run(batch), strict=True), strict=True))
        if len(self._remembered) > MAX_REMEMBERED:
            self._remembered = {}
        self._remembered.update(known)
        config = self._model.config
        return Reading(
            np.array([known[pair][0] for pair in pairs]).reshape(-1, config.num_labels),
            np.array([known[pair][1] for pair in pairs]).reshape(-1, config.hidden_size),
        )

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _run(self, batch: list[Pair]) -> Reading:
        import torch

        inputs = self._tokenizer(
            [first for first, _ in batch],
            [second for _, second in batch],
            padding=True,
            truncation=True,
            max_length=MAX_SUBWORDS,
            split_special_tokens=True,  # So that "[SEP]" in a review stays text.
            return_tensors="pt",
        )
        with torch.inference_mode():
            output = self._model(**inputs.to(self._model.device), output_hidden_states=True)
        # The last layer has kept little but what the model's own task needs.
        layer = (output.get("hidden_states") or output["encoder_hidden_states"])[-2]
        mask = inputs["attention_mask"][..., None]
        states = (layer * mask).sum(1) / mask.sum(1)
        return Reading(output.logits.cpu().numpy(), states.cpu().numpy())

    @cached_property
    def _nli_columns(self) -> list[int]:
        labels = self._model.config.id2label
        columns = {label.lower(): column for column, label in labels.items()}
        if not columns.keys() >= set(NLI_LABELS):
            raise PageqaError(f"{self._place} lacks the labels {', '.join(NLI_LABELS)}")
        return [columns[label] for label in NLI_LABELS]


def _trim_last_layer(model: Any) -> None:
    """Its feed-forward network then works on the first token alone, with the same result."""
    if model.config.model_type in BERT_LIKE:
        attention = model.base_model.encoder.layer[-1].attention
        attention.output.register_forward_hook(lambda module, inputs, output: output[:, :1])
