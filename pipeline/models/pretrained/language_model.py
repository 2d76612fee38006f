"""Any Hugging Face decoder, as a generator."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import EOS, FIRST_WORD
from pipeline.errors import PageqaError, missing_extra
from pipeline.models.base import Generator, Losses
from pipeline.models.batch import Batch, collate
from pipeline.models.pretrained.subwords import Subwords
from pipeline.text.pretrained import load_pretrained

if not find_spec("transformers"):
    raise missing_extra("causal_lm", "transformers", "lm")

PADDING = -1
SCORED_AT_ONCE = 8  # References. Each of their tokens has a score for every word.


def as_example(id: str, prompt: list[int], answer: list[int]) -> Example:
    """The prompt stands as the one fact, as batches are sorted by their facts' length."""
    return Example(id, prompt[-1:], answer, [prompt], [], [], [], [])


@dataclass(frozen=True, kw_only=True)
class PaddedBatch(Batch):
    """With the model's own ids. Padding is on the left, so that all rows end together."""

    prompts: Tensor
    texts: Tensor  # Each prompt, then its answer without the last token.
    predicts: Tensor  # Which of the last columns of `texts` come before a token of the answer.


class LanguageModel(Generator):
    def __init__(self, name: str, param: str, root: Path, in_bf16: bool) -> None:
        nn.Module.__init__(self)  # It has none of PAGE's settings.
        dtype = "bfloat16" if in_bf16 else "float32"
        tokenizer, self.network = load_pretrained("AutoModelForCausalLM", name, param, root, dtype)
        self.network.requires_grad_(False)
        # An encoder such as BERT would load too, and see the very word that it is to predict.
        first = self.network(input_ids=torch.zeros(1, 1, dtype=torch.long), use_cache=True)
        if getattr(first, "cache", None) is None:
            raise PageqaError(f"{param}: {name} is not a decoder")
        self.subwords, self.vocab_size = Subwords(tokenizer), FIRST_WORD + len(tokenizer)
        config = self.network.config.get_text_config()
        self.context = getattr(config, "max_position_embeddings", None) or sys.maxsize
        self.eval()

    def create_layers(self) -> None:
        """They are loaded."""

    @contextmanager
    def tuned(self, rank: int) -> Iterator[None]:
        """Inside, LoRA's weights can be trained. They are then added to the model's own."""
        try:
            import peft.helpers
        except ModuleNotFoundError as error:
            raise missing_extra("causal_lm.lora_rank", "peft", "lora") from error
        config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        self.network = peft.get_peft_model(self.network, config)
        with peft.helpers.disable_input_dtype_casting(self.network):  # Autocast would undo it.
            yield
        self.network = self.network.merge_and_unload()

    def state_dict(self, *_: Any, **__: Any) -> Any:
        """Only what is being trained, which keeps the trainer's checkpoints small."""
        return {name: each.detach() for name, each in self.named_parameters() if each.requires_grad}

    def load_state_dict(self, state_dict: Mapping[str, Any], *_: Any, **__: Any) -> Any:
        return super().load_state_dict(state_dict, strict=False)

    def save_checkpoint(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.subwords.tokenizer.save_pretrained(folder)

    def collate(self, examples: Sequence[Example]) -> PaddedBatch:
        lengths = torch.tensor([len(example.answer) for example in examples])
        return PaddedBatch(
            **vars(collate(examples, 0)),
            prompts=_padded([example.facts[0] for example in examples]),
            texts=_padded([example.facts[0] + example.answer[:-1] for example in examples]),
            predicts=torch.arange(int(lengths.max()), 0, -1) <= lengths[:, None],
        )

    def forward(self, batch: Batch) -> Losses:
        assert isinstance(batch, PaddedBatch)
        kept = batch.predicts.shape[1]
        logits, _ = self.read(batch.texts, batch.texts != PADDING, kept, use_cache=False)
        log_p = self.log_probability(logits[batch.predicts], batch.targets)
        return Losses(-log_p.sum(), log_p, log_p.new_zeros(()))

    def log_probability(self, logits: Tensor, gold: Tensor) -> Tensor:
        """[tokens, words] and [tokens] -> [tokens]. Any token that ends the line counts as EOS."""
        log_p = logits.float().log_softmax(-1)
        words = log_p.gather(1, (gold[:, None] - FIRST_WORD).clamp(min=0))[:, 0]
        return words.where(gold != EOS, log_p[:, self.subwords.ends].logsumexp(-1))

    def start_decoding(self, batch: Batch) -> "Continuations":
        assert isinstance(batch, PaddedBatch)
        return Continuations(self, batch.prompts)

    def read(
        self, ids: Tensor, is_text: Tensor, kept: int, cache: Any = None, use_cache: bool = True
    ) -> tuple[Tensor, Any]:
        """The last `kept` columns' logits, and any cache. `is_text` covers the cached ones too."""
        output = self.network(
            input_ids=ids.clamp(min=0),
            attention_mask=is_text.long(),
            position_ids=(is_text.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :],
            # Given a number, it would slice, and torch would copy the output layer for each row.
            logits_to_keep=torch.arange(ids.shape[1] - kept, ids.shape[1], device=ids.device),
            cache=cache,
            use_cache=use_cache,
        )
        return output.logits[:, -kept:, : self.vocab_size - FIRST_WORD], output.cache


class Continuations:
    """For the beam search. Its rows are all of one example's beams, then the next example's."""

    def __init__(self, model: LanguageModel, prompts: Tensor) -> None:
        self._model, self._prompts, self._is_text = model, prompts, prompts != PADDING
        self._first, self._cache = model.read(prompts, self._is_text, 1)
        self._rows: Tensor | None = None  # Of the cache, by example and beam.

    def yes_chances(self) -> list[float | None]:
        """Of a yes as the first word, given that it is a yes or a no."""
        first, subwords = self._first[:, 0].float(), self._model.subwords
        if not (subwords.yes and subwords.no):
            return [None] * len(first)
        yes, no = (first[:, ids].logsumexp(-1) for ids in (subwords.yes, subwords.no))
        return (yes - no).sigmoid().tolist()

    def reference_nll(self, answers: Sequence[list[int]]) -> list[float]:
        """The mean over each prompt's answer. Before any step, as it goes on from the prompts."""
        by_length = sorted(range(len(answers)), key=lambda row: len(answers[row]))
        found = {}
        for start in range(0, len(answers), SCORED_AT_ONCE):
            rows = by_length[start : start + SCORED_AT_ONCE]
            ids = _padded([answers[row] for row in rows], "right").to(self._first.device)
            later = self._after_prompts(rows, ids)
            for row, first, rest in zip(rows, self._first[rows], later, strict=True):
                gold = torch.tensor(answers[row], device=ids.device)
                logits = torch.cat([first, rest[: len(gold) - 1]])
                found[row] = -float(self._model.log_probability(logits, gold).mean())
        return [found[row] for row in range(len(answers))]

    def step(self, tokens: Tensor) -> Tensor:
        logits = self._first if self._rows is None else self._extend(tokens, self._rows.flatten())
        self._rows = torch.arange(tokens.numel(), device=tokens.device).view_as(tokens)
        words, ends = logits[:, 0].float().softmax(-1), self._model.subwords.ends
        special = words.new_zeros(len(words), FIRST_WORD)
        special[:, EOS], words[:, ends] = words[:, ends].sum(-1), 0
        return torch.cat([special, words], -1).unflatten(0, tokens.shape)

    def follow(self, parents: Tensor) -> None:
        assert self._rows is not None
        self._rows = self._rows.gather(1, parents)

    def keep(self, examples: Tensor) -> None:
        assert self._rows is not None
        self._rows = self._rows[examples]

    def _after_prompts(self, rows: list[int], ids: Tensor) -> Tensor:
        is_text = nn.functional.pad(self._is_text[rows], (0, ids.shape[1]), value=True)
        if any(self._cache.is_linear):  # Mamba's state can go on by only a token at a time.
            whole = torch.cat([self._prompts[rows], ids], 1)
            return self._model.read(whole, is_text, ids.shape[1], use_cache=False)[0]
        cache = deepcopy(self._cache)
        cache.reorder_cache(torch.tensor(rows, device=ids.device))
        return self._model.read(ids, is_text, ids.shape[1], cache)[0]

    def _extend(self, tokens: Tensor, rows: Tensor) -> Tensor:
        if rows.tolist() != list(range(len(self._is_text))):  # It copies the whole cache.
            self._cache.reorder_cache(rows)
        self._is_text = nn.functional.pad(self._is_text[rows], (0, 1), value=True)
        ids = tokens.reshape(-1, 1) - FIRST_WORD
        return self._model.read(ids, self._is_text, 1, self._cache)[0]


def _padded(texts: list[list[int]], side: str = "left") -> Tensor:
    rows = [torch.tensor(ids) - FIRST_WORD for ids in texts]
    return pad_sequence(rows, batch_first=True, padding_value=PADDING, padding_side=side)
