"""PAGE's snippet memories, topic memory and pointer, around a pretrained T5."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from pipeline.dataset.vectors import Example
from pipeline.dataset.vocabulary import EOS, Vocabulary
from pipeline.models.base import Decoding
from pipeline.models.batch import Batch, Layout, Text
from pipeline.models.decoder import CachedBeams
from pipeline.models.kernels import MASKED
from pipeline.models.layers import Memory
from pipeline.models.page import Context, Page
from pipeline.models.pointer import Mixture, Pointer
from pipeline.models.pretrained.checkpoints import Checkpoint
from pipeline.models.pretrained.stacks import Stack
from pipeline.models.topic_fitting import fit_topics
from pipeline.models.topics import TopicModel
from pipeline.models.views import TokenView, View

PROMPTS = {"question": "Question:", "facts": "Review:", "history": "I wrote:"}
QUESTION_PER_SNIPPET = 24  # Subwords.
VOCABULARY_LOGIT = 4.0  # The gate starts out trusting T5, as the copy views are untrained.
COPY_VIEWS = 4  # Question, facts, history and persona words.


@dataclass(frozen=True, kw_only=True)
class PromptedBatch(Batch):
    prompts: Text  # Each question, then each snippet with the start of its question before it.
    kept: Tensor  # Where the tokens of `question`, `facts` and `history` are in `prompts`.


class PageT5(Page):
    def create_layers(self) -> None:
        settings = self.settings
        self.checkpoint = Checkpoint(settings.checkpoint)
        size, self.vocab_size = self.checkpoint.config.d_model, self.checkpoint.config.vocab_size
        self.noise_size = settings.num_topics
        self._prompts = {name: self.checkpoint.ids(text) for name, text in PROMPTS.items()}

        self.t5, self.output = self.checkpoint.untrained(), nn.Linear(size, self.vocab_size)
        self.stacks = (
            Stack(self.t5.encoder, settings.dropout),
            Stack(self.t5.decoder, settings.dropout),
        )
        self.topic_model = TopicModel(settings, self.bow_size)
        self.topic_vectors = self.topic_model.new_word_vectors()
        self.from_topics = nn.Linear(settings.hidden_size, size, bias=False)
        self.first_subwords = nn.Buffer(torch.zeros(self.bow_size, dtype=torch.long))
        self.pointer = _NormedPointer(settings.replace(hidden_size=size, heads=1), COPY_VIEWS)
        nn.init.zeros_(self.pointer.gate.weight)
        nn.init.constant_(self.pointer.gate.bias[:1], VOCABULARY_LOGIT)
        self.t5.shared.requires_grad_(False)
        self.output.requires_grad_(False)
        self.t5.encoder.block[: settings.frozen_layers].requires_grad_(False)

    def prepare(self, train: Sequence[Example], vocabulary: Vocabulary) -> None:
        super().prepare(train, vocabulary)
        assert self.topic_model and self.topic_vectors is not None
        fit_topics(self.topic_model, self.topic_vectors, train)
        weights = self.checkpoint.weights()
        head = {"weight": weights.pop("lm_head.weight"), "bias": torch.zeros(self.vocab_size)}
        self.output.load_state_dict(head)
        self.t5.load_state_dict(weights)
        firsts = [self.checkpoint.ids(word)[0] for word in vocabulary.bow_words]
        self.first_subwords.copy_(torch.tensor(firsts))

    def in_own_tokens(self, examples: Sequence[Example]) -> list[Example]:
        return list(map(self.checkpoint.in_subwords, examples))

    def spell(self, ids: list[int]) -> list[str]:
        return self.checkpoint.pieces(ids)

    def save_checkpoint(self, folder: Path) -> None:
        self.checkpoint.save(folder)

    def collate(self, examples: Sequence[Example]) -> PromptedBatch:
        # Each of the encoder's inputs is a prefix, a text and EOS. Only the text's states are kept.
        start = self._prompts["question"]
        inputs = [(start, example.question) for example in examples]
        for name in ("facts", "history"):
            for example in examples:
                prefix = start + example.question[:QUESTION_PER_SNIPPET] + self._prompts[name]
                inputs += [(prefix, snippet) for snippet in getattr(example, name)]
        prompts = Text.of([[[*prefix, *text, EOS] for prefix, text in inputs]])
        is_text: list[bool] = []
        for prefix, text in inputs:
            is_text += [False] * len(prefix) + [True] * len(text) + [False]
        kept = torch.tensor(is_text).nonzero()[:, 0]
        return PromptedBatch(**vars(super().collate(examples)), prompts=prompts, kept=kept)

    def encode(self, batch: Batch) -> Context:
        assert isinstance(batch, PromptedBatch) and self.pointer
        texts, prompts = [batch.question, batch.facts, batch.history], batch.prompts
        encoder, _ = self.stacks
        states = encoder(self.t5.shared(prompts.ids), prompts.by_sequence)
        parts = states.index_select(0, batch.kept).split([len(text.ids) for text in texts])
        memories = [Memory(part, text.by_example) for part, text in zip(parts, texts, strict=True)]
        user = self.preferences(batch)
        copyable = [
            (Memory(_rms_norm(part), text.by_example), text.ids)
            for part, text in zip(parts, texts, strict=True)
        ]
        # A persona word is offered by its first subword, and T5 spells the rest.
        weights, places = user.words.topk(min(self.settings.persona_words, self.bow_size))
        ids = self.first_subwords[places].flatten()
        layout = Layout.full(len(places), places.shape[1], places.device)
        copyable.append((Memory(_rms_norm(self.t5.shared(ids)), layout), ids))
        *views, persona = self.pointer.views(copyable)
        assert isinstance(persona, TokenView)
        persona = replace(persona, bias=weights.log().masked_fill(user.absent[:, None], MASKED))
        topics = user.memory._replace(states=self.from_topics(user.memory.states))
        return Context([*memories, topics], [*views, persona], user)

    def start_decoding(self, batch: Batch) -> Decoding:
        return PageT5Decoding(self, batch)

    def repeated_layers(self) -> list[nn.Module]:
        return []

    def diagnose(self, examples: Sequence[Example]) -> dict[str, float]:
        return self._topic_use(examples)

    def _read_answer(self, batch: Batch) -> tuple[Context, Tensor]:
        _, decoder = self.stacks
        context = self.encode(batch)
        words = self.t5.shared(batch.prefix.ids)
        return context, decoder(words, batch.prefix.by_example, decoder.read(context.memories))


class PageT5Decoding(CachedBeams):
    def __init__(self, model: PageT5, batch: Batch) -> None:
        context = model.encode(batch)
        self._model, self._views = model, context.views
        _, self._decoder = model.stacks
        # T5 attends to all the memories at once, so each layer has only one.
        super().__init__([[memory] for memory in self._decoder.read(context.memories)])

    def step(self, tokens: Tensor) -> Tensor:
        model, layout = self._model, self.lay_out(tokens)
        assert model.pointer
        memories = [layer_memories[0] for layer_memories in self._memories]
        words = model.t5.shared(tokens.flatten())
        states = self._decoder.step(words, layout, memories, self._past)
        mixture = model.pointer(states, layout, self._views)
        return layout.pad(mixture.distribution(model.output(states).softmax(-1)))

    def keep(self, examples: Tensor) -> None:
        super().keep(examples)
        self._views = [view.keep(examples) for view in self._views]


class _NormedPointer(Pointer):
    def forward(self, states: Tensor, layout: Layout, views: list[View]) -> Mixture:
        return super().forward(_rms_norm(states), layout, views)


def _rms_norm(states: Tensor) -> Tensor:
    """The scale of T5's states varies by checkpoint, and is far from what the pointer expects."""
    return nn.functional.rms_norm(states, states.shape[-1:])
