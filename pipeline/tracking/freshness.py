"""Whether a project's model still belongs with the code, params and data around it."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pipeline.errors import PageqaError
from pipeline.registry import Recipe
from pipeline.tracking.digests import Snapshot
from pipeline.tracking.provenance import PROVENANCE_VERSION, Provenance

# Code in pipeline/ that goes into making a model, but cannot change what the saved one answers.
# Any other file that a model records, a user's own included, must stay as it was.
NOT_TIED = (
    # Plumbing.
    *("errors.py", "layout.py", "registry.py", "io/*", "runtime/*", "dataset/shards.py"),
    # A model records its params by value.
    *("params.py", "left_out_params.py", "corpus/params/*", "dataset/params/*"),
    *(f"{step}/params.py" for step in ("retrieval", "decoding", "systems/grounded", "systems/llm")),
    # Reading raw files. A model records the data that came of it.
    *("corpus/readers/*", "corpus/tables/*", "corpus/ingest.py", "corpus/lines.py"),
    *("corpus/listing.py", "corpus/records.py", "corpus/sources.py"),
    *("corpus/users.py", "dataset/labels.py"),
    *("search/benchmark/catalogue.py", "search/benchmark/purchases.py"),
    # Training.
    *("training/*", "systems/neural/fitting.py"),
    *("models/diagnostics.py", "models/topic_fitting.py"),
    *("search/latent/training.py", "search/latent/examples.py"),
    *("search/hybrid/fitting.py", "search/hybrid/weights.py", "search/hybrid/known_items.py"),
)


class TrainedWith:
    """A model's provenance. Each check refuses with the command that puts things right."""

    def __init__(self, name: str, command: str, files: Iterable[Path]) -> None:
        """`files` record the model's inputs, and then the model itself."""
        self._name, self._command = name, command
        self._record = Provenance()
        for path in files:
            later = self._read(path)
            self._refuse_changed(later.data, self._record.data)
            self._record |= later

    @property
    def params(self) -> dict[str, Any]:
        return self._record.params

    def require_code(self, running: Mapping[str, Snapshot]) -> None:
        """`running` holds each file of the code that is about to answer."""
        for path, digest in self._record.code.items():
            if any(fnmatchcase(path, f"pipeline/{pattern}") for pattern in NOT_TIED):
                continue
            if path not in running or running[path].code_digest() != digest:
                raise self._changed(path)

    def require_entry(self, kind: str, recipe: Recipe) -> None:
        """The registry must still give the name the same class and options."""
        if Provenance.of_recipe(kind, recipe).entries[kind] != self._record.entries[kind]:
            raise self._changed(f"the registry's line for the {kind} {recipe.name}")

    def require_data(self, files: Iterable[Path]) -> None:
        """`files` are the provenance of the data that is about to be read."""
        for path in files:
            self._refuse_changed(self._record.data, self._read(path).data)

    def require_files(self, digests: Mapping[str, str]) -> None:
        """These lie outside the pipeline, so DVC does not see them change."""
        for path, digest in digests.items():
            if self._record.data.get(path) != digest:
                raise PageqaError(
                    f"{path} has changed since {self._name} was trained. Give the new model a "
                    f"folder of another name, set that in params.yaml, and run `{self._command}`."
                )

    def note_on_params(self, now: Mapping[str, Any], own_sections: Iterable[str]) -> str | None:
        """Changed params are no reason to refuse, as the model has its own."""
        changed = [name for name in own_sections if name in now and name not in self.params]
        for section, values in self.params.items():
            current = now.get(section, {})
            changed += [f"{section}.{key}" for key in values if current.get(key) != values[key]]
        if not changed:
            return None
        return (
            f"params.yaml now differs in {', '.join(changed)}. {self._name} keeps the values that "
            f"it was trained with. To train it with the new ones, run `{self._command}`."
        )

    def _read(self, path: Path) -> Provenance:
        if not path.is_file():
            raise PageqaError(
                f"{path} is missing, so what {self._name} was trained with is unknown, as after "
                f"an upgrade. Run `{self._command}`."
            )
        try:
            record = Provenance.read(path)
        except (ValueError, TypeError) as error:
            raise PageqaError(f"{path} is damaged. Run `{self._command}`.") from error
        if record.format_version != PROVENANCE_VERSION:
            raise PageqaError(
                f"{self._name} was trained by another version of pageqa, as before an upgrade. "
                f"Run `{self._command}`."
            )
        return record

    def _refuse_changed(self, then: Mapping[str, str], now: Mapping[str, str]) -> None:
        for path, digest in then.items():
            if now.get(path, digest) != digest:
                raise self._changed(path)

    def _changed(self, what: str) -> PageqaError:
        return PageqaError(
            f"{what} has changed since {self._name} was trained. Run `{self._command}`."
        )
