from dataclasses import replace

import pytest

from pipeline.decoding.answers import decode
from pipeline.decoding.beam import Candidate
from pipeline.decoding.choice import choose
from pipeline.settings import DecodeSettings
from tests.builders import random_examples, tiny_model

EXAMPLE = replace(random_examples(1)[0], question=[3, 4], facts=[[3, 4, 5], [6, 7]])
LIKELIEST = Candidate(-1.0, [8, 9])


@pytest.mark.parametrize(("weight", "wins"), [(0, False), (0.9, False), (1.1, True)])
def test_half_an_answer_from_the_facts_is_worth_half_the_weight(weight, wins):
    supported = Candidate(-1.5, [4, 5, 9])
    assert choose([supported, LIKELIEST], EXAMPLE, weight) == (supported if wins else LIKELIEST)[1]


@pytest.mark.parametrize("tokens", [[3, 4], [5, 6], [7, 6], [5]])
def test_echoes_and_pairs_that_no_one_fact_has_earn_nothing(tokens):
    assert choose([Candidate(-1.1, tokens), LIKELIEST], EXAMPLE, 100) == LIKELIEST.tokens


def test_a_repeated_pair_counts_once():
    repeated, once = Candidate(-1.0, [6, 7, 6, 7]), Candidate(-1.0, [6, 7, 8])
    assert choose([repeated, once], EXAMPLE, 1) == once.tokens


def test_the_param_reaches_the_choice():
    model, examples = tiny_model(), random_examples(20)
    plain = DecodeSettings(beam_size=8, max_tokens=4)
    keen = replace(plain, support_weight=100)
    assert decode(model, examples, keen) != decode(model, examples, plain)
