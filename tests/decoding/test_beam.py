import itertools
import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pipeline.dataset.vocabulary import BOS, EOS, UNK
from pipeline.decoding.answers import decode
from pipeline.decoding.beam import beam_search, top_words
from pipeline.decoding.params import DecodeSettings
from tests.builders import PAGE_FAMILY, VOCAB, random_examples, tiny_model
from tests.models import plain_page

A, B, C, D = range(3, 7)
SHORT = DecodeSettings(beam_size=3, max_tokens=8)


class Markov:
    """A decoder in which each example's next word depends on the last alone."""

    def __init__(self, tables):
        self.tables = tables

    def step(self, tokens):
        return self.tables[torch.arange(len(tokens))[:, None], tokens]

    def follow(self, parents):
        pass

    def keep(self, examples):
        self.tables = self.tables[examples]


def search(tables, settings):
    return beam_search(Markov(tables), len(tables), settings, torch.device("cpu"))


def table_of(chances):
    table = torch.zeros(1, 7, 7)
    for (last, word), chance in chances.items():
        table[0, last, word] = chance
    return table


def random_tables(count, seed, words=7):
    generator = torch.Generator().manual_seed(seed)
    return (2 * torch.randn(count, words, words, generator=generator)).softmax(-1)


def has_repeat(tokens, size):
    grams = [tuple(tokens[at : at + size]) for at in range(len(tokens) - size + 1)]
    return size > 0 and len(set(grams)) < len(grams)


def plain_search(next_words, settings):
    """One example, with Python lists."""
    live, ended = [(0.0, [])], []
    for length in range(1, settings.max_tokens + 1):
        moves = [
            (score + math.log(chance), [*tokens, word])
            for score, tokens in live
            for word, chance in enumerate(next_words(tokens).tolist())
            if chance > 0 and word not in (UNK, BOS)
            if word != EOS or len(tokens) >= settings.min_tokens
            if not has_repeat([*tokens, word], settings.no_repeat_ngram)
        ]
        moves.sort(reverse=True)
        norm, size = length**settings.length_penalty, settings.beam_size
        ended += [
            (score / norm, tokens[:-1]) for score, tokens in moves[:size] if tokens[-1] == EOS
        ]
        live = [move for move in moves if move[1][-1] != EOS][:size]
        if length == settings.max_tokens:
            ended += [(score / norm, tokens) for score, tokens in live]
        elif not live or (len(ended) >= size and max(ended)[0] >= live[0][0] / norm):
            break
    return max(ended)[1]


@pytest.mark.parametrize("system", PAGE_FAMILY)
@torch.no_grad()
def test_beam_1_equals_greedy(system):
    model, examples = tiny_model(system), random_examples(5)
    model.output.bias[EOS] += 2
    settings = SHORT.replace(beam_size=1, no_repeat_ngram=0)
    for example, found in zip(examples, decode(model, examples, settings), strict=True):
        greedy = []
        while len(greedy) < settings.max_tokens and EOS not in greedy:
            words = plain_page.distributions(model, example, greedy)[0][-1]
            words[[UNK, BOS] if greedy else [UNK, BOS, EOS]] = 0
            greedy.append(int(words.argmax()))
        assert found == [word for word in greedy if word != EOS]


@pytest.mark.parametrize("attention", ["dot", "additive"])
@torch.no_grad()
def test_the_batched_cached_search_equals_the_plain_one(attention):
    model = tiny_model(pointer_attention=attention, persona_prior=True)
    model.output.bias[EOS] += 3
    examples = random_examples(6)
    found = decode(model, examples, SHORT)
    assert len(set(map(len, found))) > 1, "some examples must leave the batch early"
    for example, tokens in zip(examples, found, strict=True):
        assert tokens == plain_search(
            lambda prefix, e=example: plain_page.distributions(model, e, prefix)[0][-1], SHORT
        )
        assert [tokens] == decode(model, [example], SHORT)
        assert max(tokens) < VOCAB + len(example.unknown)


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(0, 3), st.integers(1, 3))
def test_any_search_keeps_its_rules_whatever_its_batch_mates(seed, beams, ngram, shortest):
    settings = DecodeSettings(
        beam_size=beams, min_tokens=shortest, max_tokens=7, no_repeat_ngram=ngram
    )
    tables = random_tables(3, seed)
    for table, tokens in zip(tables, search(tables, settings), strict=True):
        assert [tokens] == search(table[None], settings)
        assert shortest <= len(tokens) <= 7
        assert not {UNK, BOS, EOS} & set(tokens)
        assert not has_repeat(tokens, ngram)


@given(st.integers(0, 10**6), st.sampled_from([0.0, 1.0]))
def test_a_wide_beam_finds_the_best_of_all_answers(seed, penalty):
    (table,) = tables = random_tables(1, seed)

    def score(tokens):
        path = [BOS, *tokens, EOS][:4]
        total = sum(math.log(table[pair]) for pair in itertools.pairwise(path))
        return total / (len(path) - 1) ** penalty

    everything = [t for n in (1, 2, 3) for t in itertools.product((A, B, C, D), repeat=n)]
    (found,) = search(tables, DecodeSettings(beam_size=100, max_tokens=3, length_penalty=penalty))
    assert score(found) == pytest.approx(max(map(score, everything)), abs=1e-5)


@pytest.mark.parametrize("beams", [1, 3])
def test_a_repeat_is_masked_and_the_beam_lives(beams):
    loop = {(BOS, A): 1, (A, B): 1, (B, C): 0.9, (B, D): 0.1, (C, A): 1, (D, EOS): 1}
    settings = DecodeSettings(beam_size=beams, max_tokens=20)
    assert search(table_of(loop), settings) == [[A, B, C, A, B, D]]


def test_a_beam_with_no_word_left_ends_early():
    settings = DecodeSettings(beam_size=2, min_tokens=9, max_tokens=20)
    assert search(table_of({(BOS, A): 1, (A, A): 1}), settings) == [[A, A, A]]


@given(st.integers(1, 9000), st.integers(1, 10), st.integers(0, 10**6))
def test_top_words_equals_topk(size, count, seed):
    words = torch.randperm(6 * size, generator=torch.Generator().manual_seed(seed)).view(2, 3, size)
    words[0, 0, -2:] += 10**6  # In the tail past the last whole block.
    count = min(count, size)
    torch.testing.assert_close(tuple(top_words(words, count)), tuple(words.topk(count)))
