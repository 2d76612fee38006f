"""Batched beam search, for any model. An example's result never depends on its batch-mates."""

import math

import torch
from torch import Tensor

from pipeline.dataset.vocabulary import BOS, EOS, UNK
from pipeline.decoding.params import DecodeSettings
from pipeline.models.base import Decoding

_BLOCK = 128


def beam_search(
    decoding: Decoding, examples: int, settings: DecodeSettings, device: torch.device
) -> list[list[int]]:
    """Each example's best answer, without BOS and EOS."""
    answers: list[list[int]] = [[] for _ in range(examples)]
    active = list(range(examples))
    beams = torch.full((examples, 1, 1), BOS, device=device)  # [active, beams, 1 + length]
    scores = torch.zeros(examples, 1, device=device)
    best = torch.full((examples,), -math.inf, device=device)  # Of the ended beams, normalised.
    ended = torch.zeros(examples, dtype=torch.long, device=device)

    for length in range(1, settings.max_tokens + 1):
        earlier, norm = beams, length**settings.length_penalty
        beams, scores, parents, endings = _extend(
            decoding.step(beams[..., -1]), beams, scores, settings
        )
        ended += endings.isfinite().sum(1)
        candidates = [(earlier, endings)]
        if length == settings.max_tokens:
            candidates.append((beams, scores))
        for tokens, totals in candidates:
            top, place = (totals / norm).max(1)
            better = (top > best).nonzero()[:, 0]
            found = tokens[better, place[better], 1:].tolist()
            for row, answer in zip(better.tolist(), found, strict=True):
                answers[active[row]] = answer
            best = best.maximum(top)

        # Counting endings alone would stop at a few poor short answers while a good one is live.
        settled = (ended >= settings.beam_size) & (best >= scores[:, 0] / norm)
        going = (~settled & scores[:, 0].isfinite()).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(active):
            active = [active[row] for row in going.tolist()]
            beams, scores, parents, best, ended = (
                each[going] for each in (beams, scores, parents, best, ended)
            )
            decoding.keep(going)
        decoding.follow(parents)
    return answers


def _extend(
    words: Tensor, beams: Tensor, scores: Tensor, settings: DecodeSettings
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The best longer beams, their scores and parents, and the scores of those that end instead."""
    endings = scores + words[..., EOS].clamp(min=torch.finfo(words.dtype).tiny).log()
    words[..., UNK] = words[..., BOS] = words[..., EOS] = 0
    _forbid_repeats(words, beams[..., 1:], settings.no_repeat_ngram)

    chances, choices = top_words(words, min(settings.beam_size, words.shape[-1]))
    totals = (scores[..., None] + chances.log()).flatten(1)
    scores, places = totals.topk(min(settings.beam_size, totals.shape[1]))
    parents = places // choices.shape[-1]
    chosen = choices.flatten(1).gather(1, places)
    if beams.shape[-1] <= settings.min_tokens:  # Too soon to end, unless nothing else is left.
        endings = endings.masked_fill(scores[:, :1].isfinite(), -math.inf)
    # A beam ends only if that is among the best moves.
    moves = torch.cat([scores, endings], 1)
    worst_taken = moves.topk(min(settings.beam_size, moves.shape[1])).values[:, -1:]
    endings = endings.masked_fill(endings < worst_taken, -math.inf)
    beams = torch.cat([beams.take_along_dim(parents[..., None], 1), chosen[..., None]], -1)
    return beams, scores, parents, endings


def _forbid_repeats(words: Tensor, tokens: Tensor, size: int) -> None:
    """Zero each word that would complete an n-gram which the beam already holds."""
    if 0 < size <= tokens.shape[-1]:
        grams = tokens.unfold(-1, size, 1)  # [examples, beams, n-grams, n]
        ending = tokens[..., None, tokens.shape[-1] - size + 1 :]
        repeats = (grams[..., :-1] == ending).all(-1)
        words.scatter_(-1, grams[..., -1].where(repeats, UNK), 0)


def top_words(words: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` over the last dimension, searching only the blocks with the highest maxima."""
    blocks = words.shape[-1] // _BLOCK
    if blocks < 4 * count:
        return words.topk(count)
    whole = blocks * _BLOCK
    top_blocks = words[..., :whole].unflatten(-1, (blocks, _BLOCK)).amax(-1).topk(count).indices
    inside = top_blocks[..., None] * _BLOCK + torch.arange(_BLOCK, device=words.device)
    tail = torch.arange(whole, words.shape[-1], device=words.device)
    places = torch.cat([inside.flatten(-2), tail.expand(*words.shape[:-1], -1)], -1)
    values, found = words.gather(-1, places).topk(count)
    return values, places.gather(-1, found)
