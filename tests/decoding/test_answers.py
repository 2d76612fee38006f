from dataclasses import replace

import pytest
import torch

from pipeline.dataset.vocabulary import EOS, UNK, Vocabulary
from pipeline.decoding.answers import reference_nll, write_answers
from pipeline.decoding.params import DecodeSettings
from pipeline.decoding.topics import read_topics
from tests.builders import BOW, VOCAB, random_examples, tiny_model

WORDS = ["<unk>", "<s>", "</s>", ".", "n't", '"', "(", "-", *(f"w{n}" for n in range(8, VOCAB))]


def test_the_likelihood_is_over_the_same_tokens_whatever_can_be_copied():
    model = tiny_model()
    example = replace(random_examples(3)[2], answer=[5, VOCAB, UNK, EOS], history=[[VOCAB]])
    expected = -model(model.collate([example])).log_p[[0, 3]].mean().item()
    found = reference_nll(model, [replace(example, answer=[UNK]), example])
    assert found == [None, pytest.approx(expected)]


@pytest.mark.parametrize("system", ["page", "s2sar"])
def test_an_answers_pieces_make_up_its_text_and_each_has_a_source(system):
    how = Vocabulary(WORDS, BOW), DecodeSettings(beam_size=2, min_tokens=8, max_tokens=12), 3
    answers = list(write_answers(tiny_model(system), random_examples(7), *how))
    assert sorted(answer.example_id for answer in answers) == list("0123456")
    for answer in answers:
        assert "".join(answer.pieces) == answer.answer
        assert len(answer.sources) == len(answer.pieces) >= 8


@torch.no_grad()
def test_topics_list_their_likeliest_words_first():
    model = tiny_model()
    model.embedding.weight[[9, 12]] = (
        torch.tensor([[50.0], [45.0]]) * model.topic_model.embeddings[1]
    )
    found = read_topics(model, random_examples(1) + random_examples(9)[2:], Vocabulary(WORDS, BOW))
    assert found["words"][1][:2] == ["w9", "w12"]
    assert "0" not in found["leading"]
    assert set(found["leading"].values()) <= {0, 1, 2}
