import numpy as np
import polars as pl
import pytest

from firstcheck_index.data.days import day_text
from firstcheck_index.data.packing import checksum
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.errors import Refused
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.frame import from_frame
from firstcheck_index.synthetic.market import synthetic_market
from tests.harness import events_of, startup


def test_a_worked_example():
    events = events_of(
        [
            ("Alder", "Old", "food", "2020-01-01"),
            ("Birch", "Old", "food", "2020-01-01"),
            ("Alder", "Undated", "food", None),
            ("Alder", "Old", "late", "2021-01-01"),
            ("Alder", "New", "ai", "2021-01-01", "seed", "West"),
            ("Cedar", "New", "food", "2021-01-01", "angel", "West"),
            ("Birch", "New", "later", "2021-06-01", "series-a", "East"),
            ("Cedar", "Unreached", "ai", "2021-06-01"),
        ]
    )
    split = split_at(events, cutoff_day(events, 0.5))
    assert day_text(split.cutoff) == "2021-01-01"
    assert (split.train.tags.names, split.train.companies.names) == (["food"], ["Old"])
    assert split.targets == [startup("ai", "food", stage="angel", region="West")]
    assert (split.pairs.toarray().tolist(), split.unreachable_pairs) == ([[1, 1]], 2)


def test_row_order_changes_nothing(market, events):
    shuffled = market.sample(fraction=1, shuffle=True, seed=1)
    assert checksum(from_frame(shuffled)) == checksum(events)


def test_a_subset_is_as_if_read_alone(market, events):
    day = int(np.median(events.day))
    alone = from_frame(market.filter(market["date"].to_physical() < day))
    assert checksum(events.where(events.day < day)) == checksum(alone)


def test_the_synthetic_market_is_seeded():
    first, again, other = (synthetic_market(500, 50, 200, 12, seed) for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("A", "B", "t", None)], "no dates"),
        ([("A", "B", "t", "2020-01-01")], "no dated event comes before"),
        ([("A", "B", "t", "2020-01-01"), ("C", "D", "t", "2021-01-01")], "no new company"),
    ],
)
def test_too_little_data_gets_a_message(rows, message):
    events = events_of(rows)
    with pytest.raises(Refused, match=message):
        split_at(events, cutoff_day(events))


@pytest.mark.parametrize("size", [30, 4000])
def test_one_mistyped_year_moves_neither_now_nor_anyones_recent_deals(market, size):
    market = market.tail(size)
    first = market.row(-20, named=True)
    in_round = (pl.col("company") == first["company"]) & (pl.col("date") == first["date"])
    mistyped = pl.when(in_round).then(pl.col("date").dt.offset_by("10y")).otherwise("date")
    clean, typed = from_frame(market), from_frame(market.with_columns(date=mistyped))
    assert typed.day[-1] > typed.now == clean.now == clean.day[-1]
    for name in market.filter(~in_round.any().over("investor"))["investor"].unique():
        recent = [
            Record(Portfolios(e), e.investors.find(name)).recent_deals for e in (clean, typed)
        ]
        assert recent[0] == recent[1]
