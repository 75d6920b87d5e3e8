"""What holds for every served model."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstcheck_index.data.packing import checksum
from firstcheck_index.engine.ranking import scores_of
from firstcheck_index.errors import BadInput, Refused
from firstcheck_index.models.fitted import Fitted
from firstcheck_index.models.registry import SERVED_NAMES, Model, parse_model
from firstcheck_index.models.trained import Trained
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.frame import from_frame
from tests.harness import events_of, startup

# A second blended model shows that nothing depends on the first one's name.
MODELS = [*map(parse_model, SERVED_NAMES), replace(parse_model("blend"), name="second blend")]


@pytest.fixture(scope="module", params=MODELS, ids=lambda model: model.name)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def trained(model, events):
    return Trained(model, events)


def every_row(trained):
    keys = trained.layout.dense_keys(trained.events)
    sparse = [trained.sparse(kind).toarray() for kind in trained.layout.sparse]
    return np.vstack([trained.fetch(keys), *sparse])


def test_events_from_the_cutoff_on_change_no_row(model, market, events):
    cutoff = cutoff_day(events)
    past = pl.col("date").to_physical() < cutoff
    other_future = market.filter(~past).with_columns(
        pl.col("investor").shuffle(1),
        pl.col("company").shuffle(2),
        tags=pl.lit(["only later"]),
        region=pl.lit("Later Land"),
    )
    changed = from_frame(pl.concat([market.filter(past), other_future]))
    one, other = (
        every_row(Trained(model, split_at(source, cutoff).train)) for source in (events, changed)
    )
    assert checksum(changed) != checksum(events)
    assert np.array_equal(one, other)


def test_a_row_is_the_same_in_any_block(trained):
    keys = trained.layout.dense_keys(trained.events)
    assert np.array_equal(trained.fetch(keys), [trained.fetch([key])[0] for key in keys])


def test_the_size_estimate_is_right(model, trained, events):
    rows = trained.fetch(trained.layout.dense_keys(events))
    estimate = model.dense_bytes(events)
    assert estimate == sum(row.nbytes for row in rows)


def test_case_order_repeats_and_unknown_tags_change_nothing(trained):
    messy = startup("HEALTH", "no such tag", "Fintech", "health")
    assert np.array_equal(*scores_of(trained, [startup("fintech", "health"), messy]))


def test_no_known_tag_falls_back(trained, events):
    [scores] = scores_of(trained, [startup("no such tag")])
    if trained.layout.blended:
        assert np.array_equal(scores, trained.fetch([("prior", 0)])[0])
    else:
        assert np.array_equal(scores, events.investor_company.sum(axis=1))


@given(
    st.lists(
        st.tuples(
            st.sampled_from("ABC"),
            st.sampled_from("pqrs"),
            st.sampled_from([None, "x", "x|y"]),
            st.sampled_from([None, "1950-01-01", "2020-01-01", "2021-01-01"]),
            st.sampled_from([None, "seed"]),
            st.sampled_from([None, "East", "West"]),
        ),
        min_size=1,
        max_size=8,
    )
)
def test_any_tiny_table_gives_finite_scores(rows):
    events = events_of(rows)
    for name in SERVED_NAMES:
        asked = startup("x", "y", stage="seed", region="East", committed=["A"])
        [scores] = scores_of(Trained(parse_model(name), events), [asked])
        assert scores.shape == (len(events.investors),) and np.isfinite(scores).all()


@pytest.mark.parametrize("name", ["probs-cti:lambda=1", "heats-tci:lambda=1"])
def test_all_zero_rows_are_refused(events, name):
    with pytest.raises(Refused, match="is zero"):
        Trained(parse_model(name), events).check()


def test_values_that_are_not_finite_are_refused(events):
    trained = Trained(Model("broken", lambda _: Fitted(np.array([np.nan]))), events)
    with pytest.raises(Refused, match="not finite"):
        trained.fetch([("prior", 0)])


@pytest.mark.parametrize(
    "text",
    [
        "probs",
        "bpr-mf",
        "blend:reach=2",
        "probs-cit:reach=0",
        "probs-cit:lambda=nan",
        "probs-cit:x",
    ],
)
def test_bad_model_strings(text):
    with pytest.raises(BadInput):
        parse_model(text)
