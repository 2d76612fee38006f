"""The signals that depend on where in a product's name the query's words are."""

import numpy as np

from pipeline.search.benchmark.ragged import Ids
from pipeline.search.text.index import Hits, Values, ranges
from pipeline.search.text.names import Names, Spans, joined
from pipeline.search.text.spellings import Kind, Term
from pipeline.search.text.terms import parts_of
from pipeline.search.text.titles import Role, head_of

GAP, NEAR, TOGETHER = 3, 6, 10


def in_names(names: Names, term: Term) -> dict[str, Hits]:
    """The products that have the term exactly as typed, and those that have it in the main part."""
    aliases = (each.spans for each in term.spellings if each.kind is Kind.ALIAS)
    exact = joined([names.spans([[piece] for piece in parts_of(term.word)]), *aliases])
    starts = term.spans.starts
    main = starts[names.roles[starts] == Role.MAIN]
    return {"spelling": names.having(exact.starts), "main": names.having(main)}


def name_signals(
    names: Names, query: str, terms: list[Term], in_title: Values, in_main: Values
) -> dict[str, Values]:
    """`in_title` and `in_main` are shares of the query. Most signals count only with nearly all."""
    spans, fits = [term.spans for term in terms], np.square(in_title)
    signals = _shares(names, joined(spans))
    signals["whole"] = fits * (signals["main_share"] > 0.999)
    for first in spans[:1]:
        before = names.tokens[names.before_stop_word(first.starts) - 1]
        signals["start"] = _only(names, first.starts[before == 0], fits)
    head = head_of(query)
    for term in [each for each in terms if head and head.endswith(each.word)][-1:]:
        starts, ends = term.spans
        is_main = names.roles[starts] == Role.MAIN
        is_head = is_main & names.starts_part[ends]
        signals["head"] = _only(names, starts[is_head], fits)
        # `controller` mostly ends a name, and so says what a thing is. `wii` mostly does not.
        if term.word.isalpha() and is_head.any():
            signals["kind"] = signals["head"] * np.float32(is_head.sum() / is_main.sum())
    if len(spans) > 1:
        signals["phrase"] = _in_order(names, terms)
    # `ps4` is mostly what other things are for, so whoever types only that wants the host.
    aside = [(names.roles[each.starts] != Role.MAIN).mean() for each in spans if len(each.starts)]
    signals["host"] = names.host * np.square(in_main)
    signals["host_asked"] = signals["host"] * np.float32(min(aside, default=0))
    return signals


def _shares(names: Names, spans: Spans) -> dict[str, Values]:
    """Of each name, and of its main part, where rare words count most."""
    is_covered = np.zeros(len(names.tokens), bool)
    is_covered[ranges(*spans)] = True
    covered = np.flatnonzero(is_covered)
    rarity, owners = names.rarity[names.tokens[covered]], names.owners[covered]
    in_title, in_main = np.zeros_like(names.weight), np.zeros_like(names.weight)
    np.add.at(in_title, owners, rarity)
    np.add.at(in_main, owners, rarity * (names.roles[covered] == Role.MAIN))
    return {"title_share": in_title / names.weight, "main_share": in_main / names.main_weight}


def _in_order(names: Names, terms: list[Term]) -> Values:
    """The share of the query's pairs of words that are together, but for a stop word.

    A pair counts in part if a few words are between, as in `PS3 Wireless Controller`.
    """
    share, nearness = np.zeros_like(names.weight), np.zeros(len(names.tokens), np.uint8)
    for (starts, ends), term in zip((each.spans for each in terms), terms[1:], strict=False):
        near = [ends]
        for _ in range(GAP if term.word.isalpha() else 0):
            near.append(near[-1] + (names.tokens.take(near[-1]) != 0))  # It stays at a name's end.
        # Words that were joined have the same span.
        marked = np.concatenate(near), np.concatenate([starts, ends, names.past_stop_word(ends)])
        nearness[marked[0]], nearness[marked[1]] = NEAR, TOGETHER
        places = term.spans.starts
        places = places[nearness.take(places) > 0]
        hits = names.having(places, nearness.take(places).astype(np.float32))
        hits.add_to(share, 1 / TOGETHER / (len(terms) - 1))
        nearness[marked[0]] = nearness[marked[1]] = 0
    return share


def _only(names: Names, places: Ids, values: Values) -> Values:
    """0 for the products that have none of these places."""
    kept, owners = np.zeros_like(values), names.owners[places]
    kept[owners] = values[owners]
    return kept
