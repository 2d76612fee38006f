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
    # Of each example's finished beams: the best length-normalised score, and how many there are.
    best = torch.full((examples,), -math.inf, device=device)
    finished = torch.zeros(examples, dtype=torch.long, device=device)

    for length in range(1, settings.max_tokens + 1):
        previous_beams, norm = beams, length**settings.length_penalty
        words = decoding.step(beams[..., -1])
        beams, scores, parents, eos_scores = _extend(words, beams, scores, settings)
        del words  # The largest tensor here: free it before the next step makes another.
        finished += eos_scores.isfinite().sum(1)
        candidates = [(previous_beams, eos_scores)]
        if length == settings.max_tokens:
            candidates.append((beams, scores))
        for tokens, totals in candidates:
            top_score, top_beam = (totals / norm).max(1)
            improved = (top_score > best).nonzero()[:, 0]
            new_answers = tokens[improved, top_beam[improved], 1:].tolist()
            for row, answer in zip(improved.tolist(), new_answers, strict=True):
                answers[active[row]] = answer
            best = best.maximum(top_score)

        # The count alone would stop at a few poor short answers while a better beam is still live.
        done = (finished >= settings.beam_size) & (best >= scores[:, 0] / norm)
        remaining = (~done & scores[:, 0].isfinite()).nonzero()[:, 0]
        if not len(remaining):
            break
        if len(remaining) < len(active):
            active = [active[row] for row in remaining.tolist()]
            beams, scores, parents = beams[remaining], scores[remaining], parents[remaining]
            best, finished = best[remaining], finished[remaining]
            decoding.keep(remaining)
        decoding.follow(parents)
    return answers


def _extend(
    words: Tensor, beams: Tensor, scores: Tensor, settings: DecodeSettings
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The best longer beams, their scores and parents, and each old beam's score if it ends now."""
    eos_scores = scores + words[..., EOS].clamp(min=torch.finfo(words.dtype).tiny).log()
    words[..., UNK] = words[..., BOS] = words[..., EOS] = 0
    _forbid_repeats(words, beams[..., 1:], settings.no_repeat_ngram)

    probabilities, word_ids = top_words(words, min(settings.beam_size, words.shape[-1]))
    totals = (scores[..., None] + probabilities.log()).flatten(1)
    scores, places = totals.topk(min(settings.beam_size, totals.shape[1]))
    parents = places // word_ids.shape[-1]
    chosen = word_ids.flatten(1).gather(1, places)
    if beams.shape[-1] <= settings.min_tokens:  # Too soon to end, unless nothing else is left.
        eos_scores = eos_scores.masked_fill(scores[:, :1].isfinite(), -math.inf)
    # A beam ends only if EOS is among the `beam_size` best continuations.
    continuations = torch.cat([scores, eos_scores], 1)
    cutoff = continuations.topk(min(settings.beam_size, continuations.shape[1])).values[:, -1:]
    eos_scores = eos_scores.masked_fill(eos_scores < cutoff, -math.inf)
    beams = torch.cat([beams.take_along_dim(parents[..., None], 1), chosen[..., None]], -1)
    return beams, scores, parents, eos_scores


def _forbid_repeats(words: Tensor, tokens: Tensor, size: int) -> None:
    """Zero each word that would complete an n-gram which the beam already holds."""
    if 0 < size <= tokens.shape[-1]:
        grams = tokens.unfold(-1, size, 1)  # [examples, beams, n-grams, n]
        suffix = tokens[..., None, tokens.shape[-1] - size + 1 :]  # The last n - 1 tokens.
        repeats = (grams[..., :-1] == suffix).all(-1)
        # The other n-grams write to UNK, which is zero already.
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
