"""Models that need no download: plain rules to test logic with, and tiny random networks."""

import string

import numpy as np
import torch
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

from pipeline.facts import Fact
from pipeline.grounding.verdicts import statement_of
from pipeline.grounding.words import content_stems, is_negated
from pipeline.reader.labels import Label
from pipeline.retrieval import semantic
from pipeline.systems.grounded import system
from pipeline.systems.messages import Question
from pipeline.text.cross_encoder import NLI_LABELS


def question(text, *facts, history=(), sources=None):
    sources = sources or ["review"] * len(facts)
    given = [
        fact if isinstance(fact, Fact) else Fact(fact, source)
        for fact, source in zip(facts, sources, strict=True)
    ]
    return Question(text, given, list(map(Fact, history)))


def past_answer(asked, text):
    return Fact(text, "answer", question=asked)


class WordMatcher:
    """A text is relevant if it has the question's words, and contradicts if it negates them."""

    def __init__(self, *arguments):
        pass

    def relevance(self, pairs):
        return np.array([16 * _covered(asked, text) - 8 for asked, text in pairs])

    def inference(self, pairs):
        rows = []
        for premise, hypothesis in pairs:
            label = 2 * (is_negated(premise) != is_negated(hypothesis))
            rows.append(np.eye(3)[label if _covered(hypothesis, premise) > 0.5 else 1])
        return np.log(np.array(rows).reshape(-1, 3) * 0.997 + 0.001)

    def save(self, folder):
        folder.mkdir()


class WordReader:
    """The same rule, in place of the reader. Only a yes/no question has sides."""

    def __init__(self, *arguments, **options):
        pass

    def properness(self, word):
        return 0

    def read(self, asked, facts):
        rows = []
        for fact in facts:
            label = Label.ANSWERS
            if statement_of(asked):
                label = Label.NO if is_negated(fact.text) else Label.YES
            rows.append(label if _covered(asked, fact.in_full) > 0.5 else Label.NONE)
        return np.eye(len(Label))[np.array(rows, int)] * 0.995 + 0.001


class NoEncoder:
    """It knows no words, and finds all texts alike."""

    def __init__(self, *arguments):
        self.words = {}

    def neighbours(self, word):
        return {}

    def vectors(self, texts):
        return np.ones((len(texts), 1))


def use_stand_ins(set_attribute, reader=WordReader):
    set_attribute(system, "FactReader", reader)
    set_attribute(semantic, "SentenceEncoder", NoEncoder)


def _covered(wanted, text):
    return len(content_stems(wanted) & content_stems(text)) / max(1, len(content_stems(wanted)))


def write_cross_encoder(folder, labels=("score",), kind=BertForSequenceClassification):
    characters = string.ascii_lowercase + string.digits + ".,?"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{each}" for each in characters]
    BertTokenizer(vocab={piece: id for id, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 1}
    config = BertConfig(
        vocab_size=len(pieces),
        intermediate_size=8,
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
        **sizes,
    )
    torch.manual_seed(0)
    kind(config).save_pretrained(folder)
    return str(folder)


def write_models(folder):
    """A ranker and an entailment model."""
    return write_cross_encoder(folder / "ranker"), write_cross_encoder(folder / "nli", NLI_LABELS)
