"""A pretrained decoder as a system, as it stands or tuned with LoRA."""

from collections.abc import Sequence
from pathlib import Path

import torch

from pipeline.dataset import vectors
from pipeline.decoding.beam import beam_search
from pipeline.decoding.params import DecodeSettings
from pipeline.errors import PageqaError
from pipeline.layout import in_project
from pipeline.models.architecture import PRETRAINED_FOLDER
from pipeline.models.batch import to_device
from pipeline.models.pretrained.language_model import LanguageModel, as_example
from pipeline.params import Section
from pipeline.runtime.progress import progress
from pipeline.systems.base import System, TrainingData, TrainingLog
from pipeline.systems.causal_lm.params import CausalLmParams
from pipeline.systems.causal_lm.prompts import fields_of, filled
from pipeline.systems.messages import Example, Question, Reply
from pipeline.training.batching import in_batches
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.hardware import memory_advice, pick_device, prepare_memory, uses_bf16
from pipeline.training.loop import Trainer
from pipeline.training.params import FinetuneSettings, RunSettings, TrainSettings
from pipeline.training.process_group import ProcessGroup

TEXT_CHARS = 1000  # Of a title, a snippet or a question.
FEWEST_PROMPT_TOKENS = 32


class CausalLm(System):
    class Params(Section):
        causal_lm: CausalLmParams = CausalLmParams()
        finetune: FinetuneSettings = FinetuneSettings()
        decode: DecodeSettings = DecodeSettings()

    fits_all_folds = False

    def __init__(self, params: Params, run: RunSettings) -> None:
        super().__init__(params, run)
        self._settings = params.causal_lm
        self.personalised = "history" in fields_of(self._settings.prompt)
        self.cross_validated = bool(self._settings.lora_rank)

    def fit(self, data: TrainingData) -> TrainingLog | None:
        self._open(self._settings.model)
        return self._tune(data) if self._settings.lora_rank else None

    def save(self, folder: Path) -> None:
        self._model.save_checkpoint(folder / PRETRAINED_FOLDER)

    def load(self, folder: Path) -> None:
        self._open(str(folder.resolve() / PRETRAINED_FOLDER))

    def answer_many(self, questions: Sequence[Question]) -> list[Reply]:
        return self._replies(list(map(self._in_tokens, questions))) if questions else []

    def answer_test_set(self, examples: Sequence[Example], label: str) -> list[Reply]:
        prepare_memory(self._model.device)
        prompted, replies = self._with_references(examples), {}
        batches = in_batches(prompted, self.run.decode_batch_size)
        with (
            memory_advice("Lower run.decode_batch_size."),
            progress(label, len(examples), "answer") as bar,
        ):
            for batch in batches:
                for example, reply in zip(batch, self._replies(batch, scored=True), strict=True):
                    replies[int(example.example_id)] = reply
                bar.update(len(batch))
        return [replies[place] for place in range(len(examples))]

    def _open(self, name: str) -> None:
        settings, device = self._settings, pick_device(self.run.device)
        self._in_bf16 = uses_bf16(settings.precision, device)
        model = LanguageModel(name, "causal_lm.model", in_project("."), self._in_bf16)
        self._room = model.context - settings.answer_tokens - 1
        if self._room < FEWEST_PROMPT_TOKENS:
            raise PageqaError(
                f"causal_lm.answer_tokens leaves no room for a prompt in the {model.context} "
                "tokens that this model reads"
            )
        if settings.chat and not model.subwords.has_chat_template:
            raise PageqaError("causal_lm.chat is true, but this model has no chat template")
        self._model = model.to(device)

    def _tune(self, data: TrainingData) -> TrainingLog:
        model, device = self._model, self._model.device
        settings = TrainSettings(**self.params.finetune.model_dump(), seed=data.seed)
        settings = settings.replace(precision=self._settings.precision)
        train, valid = (
            self._with_references([each for each in part if each.answer.text])
            for part in (data.train(), data.valid())
        )
        prepare_memory(device)
        torch.manual_seed(data.seed)
        checkpoint = Checkpoint(data.resume, self.run.checkpoint_every, device, self._in_bf16)
        with model.tuned(self._settings.lora_rank), memory_advice("Lower finetune.batch_size."):
            trainer = Trainer(model, train, valid, settings, ProcessGroup(device))
            record = trainer.run(checkpoint, data.label)
        summary = {
            "steps": record.step,
            "best_step": record.best_step,
            "valid_nll": round(record.best_nll, 4),
            "converged": int(record.plateaus_in_a_row > 0),
        }
        return TrainingLog(summary, record.curve)

    def _with_references(self, examples: Sequence[Example]) -> list[vectors.Example]:
        """Each one's id is its place in the list."""
        return [
            self._in_tokens(question, answer.text, str(place))
            for place, (question, answer, _) in enumerate(examples)
        ]

    def _in_tokens(self, question: Question, answer: str = "", id: str = "") -> vectors.Example:
        """If the prompt is too long for the model, the last snippets go, and then its start."""
        settings, subwords = self._settings, self._model.subwords
        given = {
            "title": [question.title] if question.title else [],
            "facts": question.facts[: settings.facts],
            "history": question.history,
            "question": [question.text],
        }
        fields = {
            name: [subwords.plain(text[:TEXT_CHARS]) for text in texts]
            for name, texts in given.items()
        }
        while True:
            prompt = filled(settings.prompt, fields)
            prompt_ids, answer_ids = subwords.ids(prompt, answer, settings.chat)
            longer = max(fields["history"], fields["facts"], key=len)
            if len(prompt_ids) <= self._room or not longer:
                break
            longer.pop()
        return as_example(id, prompt_ids[-self._room :], answer_ids[: settings.answer_tokens])

    @torch.inference_mode()
    def _replies(self, batch: list[vectors.Example], scored: bool = False) -> list[Reply]:
        model, own = self._model, self._settings
        settings = self.params.decode.replace(beam_size=own.beam_size, max_tokens=own.answer_tokens)
        decoding = model.start_decoding(to_device(model.collate(batch), model.device))
        chances = decoding.yes_chances()
        references = [example.answer for example in batch]
        nlls = decoding.reference_nll(references) if scored else [None] * len(batch)
        written = beam_search(decoding, len(batch), settings, model.device)
        return [
            Reply(model.subwords.text(ids), reference_nll=nll, yes_chance=yes)
            for ids, nll, yes in zip(written, nlls, chances, strict=True)
        ]
