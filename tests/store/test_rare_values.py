"""Beyond a budget of dense rows, a value has a sparse row, or one that is computed when asked."""

from dataclasses import replace

import numpy as np
import pytest

from firstcheck_index.engine.ranking import rankings_of
from firstcheck_index.evaluation.replay import replay
from firstcheck_index.models import layout as scoring
from firstcheck_index.models.registry import parse_model
from firstcheck_index.models.trained import Trained
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.store.store import Store
from tests.harness import startup

DENSE_ROWS = 20


@pytest.fixture
def tight(monkeypatch, events):
    monkeypatch.setattr(scoring, "DENSE_ENTRIES", DENSE_ROWS * len(events.investors))
    monkeypatch.setattr(scoring, "BLENDED_ENTRIES_AN_EVENT", 0)
    monkeypatch.setattr(scoring, "PLAIN_ENTRIES_AN_EVENT", 0)


def test_a_rare_value_has_entries_only_for_its_own_investors(tight, events):
    trained = Trained(parse_model("blend"), events)
    dense = trained.layout.dense_keys(events)
    assert DENSE_ROWS - 2 < len(dense) <= DENSE_ROWS + 1
    rarest = int(events.deals_at("tag").argmin())
    row, own = trained.fetch([("tag", rarest)])[0], events.investor_tag.toarray()[:, rarest] > 0
    assert not row[~own].any() and row[own].mean() > 0


def test_sparse_rows_still_help(tight, events):
    split = split_at(events, cutoff_day(events))
    without = replace(split, train=split.train.without("tag"))
    assert replay("blend", split).ranks.mean() < 0.9 * replay("blend", without).ranks.mean()


@pytest.mark.parametrize("name", ["blend", "probs-cit-w", "neighbor-cf"])
def test_they_are_served_as_trained_even_without_redis(tight, events, deals, redis, start, name):
    build(Store.at(redis.url, None), Job([deals], ReadOptions(), [parse_model(name)]))
    assert 0 < len(redis.client.keys(f"*:{name}/tag/[0-9]*")) <= DENSE_ROWS < len(events.tags)
    client = start("serve", "--redis", redis.url, "--port", 0).client()
    redis.kill()
    tags = [events.tags[at] for at in np.argsort(events.deals_at("tag"))[[0, -1]]]
    trained = Trained(parse_model(name), events)
    [(_, ranking)] = rankings_of(trained, [startup(*tags)])
    served = [found.score for found in client.recommend(tags=tags).investors]
    assert served == [ranking.unit * score for score in sorted(ranking.scores().tolist())[:-11:-1]]
