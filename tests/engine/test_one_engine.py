"""What is measured is what is served."""

import numpy as np
import polars as pl
import pytest

from firstcheck.v1.scorer_pb2 import RankQuery
from firstcheck_client.tables.cohorts import fields_of
from firstcheck_index.data.days import to_day
from firstcheck_index.engine.evidence.reasons import Reasons
from firstcheck_index.engine.ranking import Ranker
from firstcheck_index.engine.scores.top import HEAD, WHOLE, lay_out, top
from firstcheck_index.queries.split import split_at
from firstcheck_index.queries.startup import BESIDE_TAGS, Query, Startup, resolve
from firstcheck_services.local import LocalClient
from tests.harness import events_of, frame_of


def reversing_the_top(rank, count):
    def reranked(ranker, query):
        ranking = rank(ranker, query)
        best, scores = ranking.top(count)
        change = np.zeros(len(ranking.rows[0].values), np.float32)
        change[best] = max(scores) + np.arange(1, count + 1) - scores
        first = ranking.rows[0].values + change / ranking.terms.weights[0]
        return ranking._replace(rows=[lay_out(first), *ranking.rows[1:]])

    return reranked


def test_a_reranker_in_one_place_changes_every_answer_together(market, events, monkeypatch):
    cutoff = market["date"][3600]
    split = split_at(events, to_day(cutoff))
    served, judged = LocalClient(market.filter(market["date"] < cutoff)), LocalClient(market)
    names = split.train.investors.names
    queries = [
        RankQuery(**fields_of(startup), investors=[names[at] for at in split.pairs[[row]].indices])
        for row, startup in enumerate(split.targets)
    ]

    def answers():
        shown = [found.name for found in served.recommend(tags=["fintech"], page_size=20).investors]
        [places] = served.rank_investors(
            queries=[RankQuery(tags=["fintech"], investors=shown)]
        ).results
        assert places.ranks == list(range(1, 21))
        [replayed, *_] = judged.evaluate(models=["blend"], cutoffs=[cutoff]).splits[0].models
        asked = served.rank_investors(queries=queries).results
        assert replayed.ranks == [rank for result in asked for rank in result.ranks]
        return shown, replayed.rs

    shown, rs = answers()
    monkeypatch.setattr(Ranker, "rank", reversing_the_top(Ranker.rank, 20))
    shown_after, rs_after = answers()
    assert shown_after == shown[::-1] and rs_after != rs


def test_a_given_tag_keeps_its_weight_when_the_pitch_names_it_too():
    events = events_of([("Alder", "Bolt", "robots|farms", "2024-01-01")])
    query = resolve(events, Startup({"tag": ["robots"], "pitch": ["Robots for farms"]}))
    weights = {events.tags[tag]: weight for tag, weight in query.values["tag"].items()}
    assert weights["robots"] == 1 and 0 < weights["farms"] <= BESIDE_TAGS
    assert [events.tags[tag] for tag in query.inferred] == ["farms"]


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"active_since": "2024-01-01"}, {"Alder", "Birch"}),
        ({"active_since": "2024-01-02"}, {"Birch"}),
        ({"min_deals": 2}, {"Birch"}),
    ],
)
def test_a_filter_keeps_those_on_its_boundary(fields, kept):
    rows = [
        ("Alder", "Bolt", "ai", "2024-01-01"),
        ("Birch", "Bolt", "ai", "2024-01-01"),
        ("Birch", "Dune", "ai", "2024-01-02"),
    ]
    assert {
        found.name for found in LocalClient(frame_of(rows)).recommend(**fields).investors
    } == kept


def test_more_than_the_head_may_be_asked_for():
    values = -np.arange(2 * WHOLE, dtype=np.float32)
    assert top([lay_out(values)], [1.0], HEAD + 952)[0] == list(range(HEAD + 952))


def test_a_committed_investor_counts_in_full_and_ranks_last(client):
    best = client.recommend(tags=["fintech"]).investors[0].name
    told = {"tags": ["fintech"], "committed_investors": [best]}
    assert client.recommend(**told, explain=True).terms[-1].weight == 1
    found = client.rank_investors(queries=[RankQuery(**told, investors=[best])])
    assert found.results[0].ranks == [found.candidates]


def reasons_for(deals, given, parts=(0,) * 6):
    """Five tags, of which the first `given` are no pitch's, and then a stage."""
    events = events_of([("Alder", "Bolt", "a|b|c|d|e", "2024-01-01", "seed")])
    keys = [*(("tag", tag) for tag in range(5)), ("stage", 0)]
    query = Query(Startup({}), {}, [], [], inferred=range(given, 5))
    return Reasons(events, query, keys, [1.0] * 6, justify=True).of(deals, "abcdeS", parts)


def test_given_tags_are_all_answered_and_a_pitch_fills_up_to_three():
    assert reasons_for([1, 2, 3, 4, 5, 1], given=0) == ["e", "d", "c", "S"]
    assert reasons_for([1, 0, 3, 4, 5, 1], given=2) == ["e", "d", "a", "No b deals", "S"]
    assert reasons_for([1, 2, 3, 4, 5, 1], given=5) == ["e", "d", "c", "b", "a", "S"]


def test_only_a_decisive_part_of_the_score_is_why_an_investor_is_listed():
    lack, deals = "No deals in any of these 5 sectors; here because of its", [0, 0, 0, 0, 0, 1]
    assert reasons_for(deals, 5, [0] * 5 + [0.3]) == [f"{lack} S"]
    assert reasons_for(deals, 5, [0] * 5 + [0.2]) == [f"{lack} overall activity", "S"]


@pytest.mark.parametrize("deals", [9, 10])
def test_a_tag_rests_on_little_under_ten_deals(deals):
    rows = [("Alder", f"Firm {number}x", "ai", "2024-01-01") for number in range(deals)]
    assert bool(LocalClient(frame_of(rows)).recommend(tags=["ai"]).notes) == (deals < 10)


def test_a_company_that_is_nothing_like_the_pitch_is_not_called_similar():
    rows = [
        ("Alder", "Bolt", "robots", "Robots that weld"),
        ("Alder", "Dune", "food", "Fresh bread"),
    ]
    frame = pl.DataFrame(rows, ["investor", "company", "tags", "description"], orient="row")
    [found] = LocalClient(frame).recommend(pitch="Robots that weld", explain=True).investors
    assert [deal.company for deal in found.similar_companies] == ["Bolt"]
