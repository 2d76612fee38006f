from collections import defaultdict
from math import inf

import numpy as np
import pytest

from pipeline.search.hybrid.ranker import DEFAULT_WEIGHTS
from pipeline.search.hybrid.weights import Example
from pipeline.search.typed.fitting import START, learn_defaults
from pipeline.search.typed.peers import PEERS, Document
from pipeline.search.typed.queries import Part, Query, by_category
from pipeline.search.typed.tables import best_ranks, breakdown_table, rank_frame, summary_table


def test_no_product_is_wanted_in_two_parts():
    parts = defaultdict(set)
    for queries in by_category().values():
        for query in queries:
            for asin in query.wanted:
                parts[asin].add(query.part)
    assert {len(each) for each in parts.values()} == {1}


def test_the_defaults_follow_any_wanted_product_and_keep_what_no_query_shows():
    assert list(START) == list(DEFAULT_WEIGHTS)
    signals = np.zeros((3, len(START)))
    signals[0, list(START).index("sales")] = 5
    signals[1, list(START).index("head")] = 1
    learnt = learn_defaults([Example(signals, np.ones(3, bool), np.array([0, 0.5, 0.5]))] * 50)
    assert {name for name in START if learnt[name] != START[name]} == {"sales", "head"}
    assert learnt["head"] > START["head"] and learnt["sales"] < START["sales"]


@pytest.mark.parametrize("peer", PEERS.values())
def test_a_peer_stems_and_takes_the_setting_that_suits_the_design_queries(peer):
    documents = [Document("A", "Desk Lamp 2", "", "It flickers."), Document("B", "Mug", "Tall", "")]
    queries = [
        Query("C", Part.DESIGN, "name", "flickering", ("A",)),
        Query("C", Part.REPORT, "name", 'lamps" OR 2', ("A",)),
        Query("C", Part.REPORT, "name", "tall", ("A",)),
    ]
    assert best_ranks(peer(documents), queries) == [1, 1, inf]


def test_the_tables_count_only_the_reported_part():
    parts = [Part.DESIGN] * 2 + [Part.REPORT] * 12
    queries = [Query("C", part, "name", "x", (str(n),)) for n, part in enumerate(parts)]
    ours = [inf] * 2 + [1, 3] * 6
    ranks = rank_frame(queries, {"hybrid": ours, "hybrid_no_model": [1] * 5 + [4] * 9})
    ours, theirs = summary_table(ranks).rows
    assert [cell.value for cell in ours[1:3] + theirs[1:3]] == [100, 50, 25, 25]
    assert theirs[-1].value == pytest.approx(2 / 2**9)
    rows = {row[0]: [cell.value for cell in row[1:-1]] for row in breakdown_table(ranks).rows}
    assert (rows["name"], rows["Part: design"]) == ([12, 100, 25], [2, 0, 100])
