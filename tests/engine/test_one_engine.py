"""What is measured is what is served."""

import numpy as np
import pytest

from firstcheck.v1.scorer_pb2 import RankQuery
from firstcheck_client.tables.cohorts import fields_of
from firstcheck_index.data.days import to_day
from firstcheck_index.engine.ranking import Ranker
from firstcheck_index.engine.scores.top import HEAD, WHOLE, lay_out, top
from firstcheck_index.queries.split import split_at
from firstcheck_index.queries.startup import BESIDE_TAGS, Startup, resolve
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
