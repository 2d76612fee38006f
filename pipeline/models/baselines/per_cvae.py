"""Per-CVAE (Song et al., 2019): a CVAE that picks one persona sentence, and favours its words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pipeline.dataset.vocabulary import FIRST_WORD
from pipeline.models.batch import Batch, Text
from pipeline.models.kernels import MASKED
from pipeline.models.stepwise import Reading, attend_one_head
from pipeline.models.variational import Cvae

HOPS = 3


class Context(NamedTuple):
    states: Tensor
    mask: Tensor
    persona_words: Tensor  # [examples, words], true at the chosen sentence's content words


class PerCvae(Cvae[Context]):
    def create_layers(self) -> None:
        super().create_layers()
        size = self.settings.hidden_size
        # Each hop's values are the next one's keys. No bias, so that padding stays zero.
        self.memory = nn.ModuleList(nn.Linear(size, size, bias=False) for _ in range(HOPS + 1))
        self.selection = nn.Linear(size, size + 1)
        self.word_type = nn.Linear(size, 2)

    def read(self, batch: Batch) -> Reading[Context]:
        dialogue, history = self.read_dialogue(batch), batch.history
        layout, present = history.by_sequence, history.grouping.mask
        sums = layout.pad(self.embedding(history.ids)).sum(1)
        sentences = history.grouping.pad(sums / layout.mask.sum(1, keepdim=True).sqrt())
        query, values = dialogue.summary[:, None], self.memory[0](sentences)
        for project in self.memory[1:]:
            keys, values = values, project(sentences)
            query = query + attend_one_head(query, keys, values, present)
        latent = self.latent(batch, dialogue.summary, query[:, 0])

        # Choice 0 is no sentence at all.
        no_sentence_score, selector = self.selection(latent.condition).tensor_split([1], -1)
        scores = (values * selector[:, None]).sum(-1).masked_fill(~present, MASKED)
        scores = torch.cat([no_sentence_score, scores], -1)
        # [examples, 1 + sentences, BoW words]
        words = nn.functional.pad(history.grouping.pad(self._content(history)), (0, 0, 1, 0))
        choice, loss = scores.argmax(-1), latent.loss
        if latent.posterior:
            choice = self._nearest_to_answer(words, batch)
            loss = loss + nn.functional.cross_entropy(scores, choice, reduction="sum")
        chosen = words.take_along_dim(choice[:, None, None], 1)[:, 0]
        to_vocabulary = (FIRST_WORD, self.vocab_size - FIRST_WORD - self.bow_size)
        context = Context(dialogue.states, dialogue.mask, nn.functional.pad(chosen, to_vocabulary))
        return Reading(context, self.first_state(latent), loss)

    def logits(self, states: Tensor, owners: Tensor, context: Context) -> Tensor:
        """Soft decoding: a softmax over persona words and one over the rest, mixed by type."""
        log_type = self._log_type(states, owners, context)
        logits = super().logits(states, owners, context).to(log_type.dtype)
        persona = context.persona_words[owners]
        log_sum_other = logits.masked_fill(persona, MASKED).logsumexp(-1)
        log_sum_persona = logits.masked_fill(~persona, MASKED).logsumexp(-1)
        log_sums = torch.stack([log_sum_other, log_sum_persona], -1)
        for_other, for_persona = (log_type - log_sums).split(1, -1)
        return logits + torch.where(persona, for_persona, for_other)

    def token_loss(self, states: Tensor, batch: Batch, context: Context) -> Tensor:
        owners = batch.prefix.by_example.rows
        types = context.persona_words[owners, batch.targets].long()
        return -self._log_type(states, owners, context).gather(1, types[:, None]).sum()

    def _log_type(self, states: Tensor, owners: Tensor, context: Context) -> Tensor:
        """log P(another word), log P(a persona word): [tokens, 2]"""
        impossible = nn.functional.pad(~context.persona_words.any(-1, keepdim=True), (1, 0))
        scores = self.word_type(states).to(self.word_type.bias.dtype)
        return scores.masked_fill(impossible[owners], MASKED).log_softmax(-1)

    def _content(self, text: Text, ids: Tensor | None = None) -> Tensor:
        """[sequences, BoW words], true at the words that each one holds."""
        places = (text.ids if ids is None else ids) - FIRST_WORD
        # Other words go to a spare last column.
        places = places.where((places >= 0) & (places < self.bow_size), self.bow_size)
        layout, width = text.by_sequence, self.bow_size + 1
        found = layout.mask.new_zeros(len(layout.mask) * width)
        return found.scatter_(0, layout.rows * width + places, True).view(-1, width)[:, :-1]

    def _nearest_to_answer(self, words: Tensor, batch: Batch) -> Tensor:
        """The first sentence with the most content words of the answer; 0 if none has any."""
        return (words & self._content(batch.prefix, batch.targets)[:, None]).sum(-1).argmax(-1)
