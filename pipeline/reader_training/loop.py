"""Fine-tuning, which resumes after a kill with the result of an unbroken run."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from pipeline.reader.encoding import Encoder, padded
from pipeline.reader.labels import Label
from pipeline.reader.network import Network
from pipeline.reader_training.pair_table import Pair
from pipeline.reader_training.params import ReaderTraining
from pipeline.runtime.progress import progress
from pipeline.training.checkpoint import Checkpoint
from pipeline.training.hardware import uses_bf16

WARM_UP = 0.04  # Of training. The rate then falls to zero.
HEAD_RATE = 5  # Times the others'.
MISJUDGED = math.log(2)  # A pair with a greater loss comes again in the next epoch.
SORTED_BATCHES = 40
TYPO_SHARE, BARE_SHARE = 0.06, 0.15  # Of questions that lose a letter, and their question mark.
SHORTEST_MISTYPED = 6


class Trainer:
    def __init__(
        self, network: Network, encoder: Encoder, params: ReaderTraining, device: torch.device
    ) -> None:
        self._network, self._encoder = network.to(device), encoder
        self._params, self._device = params, device
        self.in_bf16 = uses_bf16(params.precision, device)
        body = torch.nn.ModuleList([*network.layers[params.frozen_layers :], network.pooler])
        groups = [
            {"params": list(body.requires_grad_().parameters()), "pace": 1},
            {"params": list(network.head.requires_grad_().parameters()), "pace": HEAD_RATE},
        ]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
        self._learnt = {
            name: each for name, each in network.named_parameters() if each.requires_grad
        }

    def train(self, pairs: Sequence[Pair], checkpoint: Checkpoint) -> list[dict[str, float]]:
        """Return each epoch's size and mean loss."""
        params = self._params
        losses = torch.full((params.epochs, len(pairs)), math.nan)
        done = (0, 0)  # The epoch, and the steps taken in it.
        if state := checkpoint.load():
            self._network.load_state_dict(state["weights"], strict=False)
            self._optimizer.load_state_dict(state["optimizer"])
            losses, done = state["losses"], state["done"]
        for epoch in range(done[0], params.epochs):
            again = (losses[epoch - 1] > MISJUDGED).numpy()  # None in the first epoch.
            batches = self._batches(pairs, epoch, again)
            start = done[1] if epoch == done[0] else 0
            with progress(f"epoch {epoch + 1}", len(batches), "step", initial=start) as bar:
                for step, batch in enumerate(batches[start:], start + 1):
                    share_done = (epoch + (step - 0.5) / len(batches)) / params.epochs
                    found = self._step(
                        [pairs[at] for at in batch], list(batch.values()), share_done
                    )
                    losses[epoch, list(batch)] = found
                    if step % checkpoint.every == 0:
                        learnt = {
                            "weights": self._learnt,
                            "optimizer": self._optimizer.state_dict(),
                        }
                        checkpoint.save(learnt | {"losses": losses, "done": (epoch, step)})
                    bar.set_postfix(loss=f"{losses[epoch].nanmean():.3f}", refresh=False)
                    bar.update()
        return [
            {"pairs": int(each.isfinite().sum()), "loss": round(float(each.nanmean()), 4)}
            for each in losses
        ]

    def _batches(
        self, pairs: Sequence[Pair], epoch: int, again: np.ndarray
    ) -> list[dict[int, list[int]]]:
        """Each holds its pairs' subwords, by their places. Rarer pairs take turns."""
        size, random = self._params.batch_size, Random(f"{self._params.seed} {epoch}")
        shares = np.array([pair.share for pair in pairs])
        turns = np.random.default_rng(self._params.seed).random(len(pairs))
        drawn = np.flatnonzero(again | ((turns + epoch * shares) % 1 < shares)).tolist()
        random.shuffle(drawn)
        rows = [
            (at, self._encoder.encode(_as_typed(pairs[at].question, random), pairs[at].fact))
            for at in drawn
        ]
        batches = []
        for start in range(0, len(rows), size * SORTED_BATCHES):
            pool = sorted(rows[start : start + size * SORTED_BATCHES], key=lambda row: len(row[1]))
            batches += [dict(pool[at : at + size]) for at in range(0, len(pool), size)]
        random.shuffle(batches)
        return batches

    def _step(self, pairs: list[Pair], rows: list[list[int]], share_done: float) -> Tensor:
        schedule = min(share_done / WARM_UP, (1 - share_done) / (1 - WARM_UP))
        for group in self._optimizer.param_groups:
            group["lr"] = self._params.learning_rate * group["pace"] * schedule
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self.in_bf16):
            logits = self._network(*padded(rows, self._device))
        losses = _log_total(logits, [pair.among for pair in pairs])
        losses = losses - _log_total(logits, [pair.allowed for pair in pairs])
        losses.mean().backward()
        torch.nn.utils.clip_grad_norm_(self._learnt.values(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return losses.detach().cpu()


def _log_total(logits: Tensor, labels: list[tuple[Label, ...]]) -> Tensor:
    others = [[label not in own for label in Label] for own in labels]
    return logits.masked_fill(torch.tensor(others, device=logits.device), -math.inf).logsumexp(1)


def _as_typed(question: str, random: Random) -> str:
    words = question.split()
    long = [
        at for at, word in enumerate(words) if len(word) >= SHORTEST_MISTYPED and word.isalpha()
    ]
    if long and random.random() < TYPO_SHARE:
        at = random.choice(long)
        lost = random.randrange(1, len(words[at]))
        words[at] = words[at][:lost] + words[at][lost + 1 :]
    return " ".join(words).rstrip("?" if random.random() < BARE_SHARE else "")
