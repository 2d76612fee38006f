"""A generator's two recipes. They are apart so that a change to decoding retrains nothing."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pipeline.errors import PageqaError
from pipeline.left_out_params import with_left_out
from pipeline.models import registry as generators
from pipeline.models.architecture import PRETRAINED_FOLDER, Architecture
from pipeline.registry import Recipe, SystemEntry, pick_params


@dataclass(frozen=True, kw_only=True)
class NeuralEntry(SystemEntry):
    generator: generators.System
    fitted_by: str = "neural.fitting.NeuralFitting"

    def recipe(self, name: str, folder: str, params: Mapping[str, Any]) -> Recipe:
        chosen = self._model_params(name, params) | pick_params(params, self.reads)
        if self.generator.architecture.pretrained:
            # The name may be a path on one machine, and a trained model has its own copy.
            chosen["model"]["checkpoint"] = PRETRAINED_FOLDER
        return self._recipe(name, f"{folder}.{self.target}", chosen)

    def fitting_recipe(self, name: str, folder: str, params: Mapping[str, Any]) -> Recipe:
        chosen = self._model_params(name, params)
        chosen["train"] = {key: value for key, value in params["train"].items() if key != "seed"}
        if self.generator.architecture.pretrained:
            chosen["train"] |= params.get("finetune", {})
        chosen |= pick_params(params, self.fit_reads)
        return self._recipe(name, f"{folder}.{self.fitted_by}", chosen)

    def _model_params(self, name: str, params: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(self.generator.architecture, Architecture):
            raise PageqaError(f"{name} has no generator. List it in pipeline/systems/registry.py.")
        model = params.get("model")
        if not isinstance(model, Mapping):
            raise PageqaError(f"{name} needs the `model` params")
        return {"model": generators.params_read(self.generator, with_left_out("model", model))}

    def _recipe(self, name: str, target: str, params: dict[str, Any]) -> Recipe:
        parts = self.generator.architecture
        module = f"models.{parts.module}"
        return Recipe(name, target, params, options=asdict(parts), also_loads=[module])


def neural_entries() -> dict[str, SystemEntry]:
    return {
        name: NeuralEntry(
            "neural.answering.NeuralSystem",
            generator.label,
            reads=("vectorize", "decode"),
            baseline=generator.baseline,
            generator=generator,
        )
        for name, generator in generators.SYSTEMS.items()
    }
