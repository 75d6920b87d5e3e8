from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from firstcheck_index.engine.ranking import scores_of
from firstcheck_index.evaluation import scenarios
from firstcheck_index.evaluation.replay import place, replay
from firstcheck_index.models.blend import partners
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.model import blend
from firstcheck_index.models.blend.training import fitting
from firstcheck_index.models.blend.training.backtests import backtests
from firstcheck_index.models.registry import parse_model
from firstcheck_index.models.trained import Trained
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.frame import from_frame
from tests.harness import frame_of, startup


def test_it_beats_the_papers_model_and_gains_from_stage_and_region(events):
    split = split_at(events, cutoff_day(events))
    full, tags = (replay("blend", s).ranks.mean() for s in (split, scenarios.tags_only(split)))
    assert full < tags < replay("probs-cit-w", split).ranks.mean()


def test_a_committed_investor_brings_their_usual_partner(market):
    lead = market["investor"].value_counts(sort=True)["investor"][3]
    shadow = market.filter(investor=lead).with_columns(investor=pl.lit("Shadow Fund"))
    events = from_frame(pl.concat([market, shadow]))
    trained = Trained(parse_model("blend"), events)
    alone, told = scores_of(trained, [startup("health"), startup("health", committed=[lead])])
    assert events.investors[(told - alone).argmax()] == "Shadow Fund"


def test_revealing_an_investor_leaves_them_out_of_the_pairs_and_the_list(events):
    split = scenarios.filling_round(split_at(events, cutoff_day(events)))
    revealed = [split.train.investors.find(startup.committed[0]) for startup in split.targets]
    assert not split.pairs[np.arange(len(revealed)), np.array(revealed)].any()
    outcome = place(np.eye(len(split.train.investors))[revealed], split)
    assert not outcome.above.any()
    assert not (revealed == outcome.recommended.reshape(-1, 10).T).any()


def test_sparse_rows_are_the_rows_that_were_fitted(events, monkeypatch):
    monkeypatch.setattr(partners, "_BLOCK_LINKS", 500)
    source, size = partners.Partners(History(events)), len(events.investors)
    weights = np.random.default_rng(0).normal(size=partners.PARTNERS.plain_weights().shape)
    links = source.links(np.arange(size))
    fitted = np.zeros((size, size))
    fitted[links.row, links.investor] = links.gated(np.arange(len(links.row))) @ weights.ravel()
    np.testing.assert_allclose(source.rows(weights).toarray(), fitted, atol=1e-4)


def test_a_backtest_learns_nothing_from_its_own_future(market, events):
    """Old companies' later rounds are neither history nor examples, so they must change nothing."""
    past = pl.col("date").to_physical() < cutoff_day(events)
    follow_on = ~past & past.any().over("company")
    changed = market.with_columns(
        pl.when(follow_on)
        .then(pl.format("Later {}", "investor"))
        .otherwise("investor")
        .alias("investor"),
        pl.when(follow_on).then(pl.lit(["health"])).otherwise("tags").alias("tags"),
    )
    assert market.filter(follow_on).height > 50
    one, other = (next(backtests(source, 0)).examples for source in (events, from_frame(changed)))
    assert one.asked.keys() == other.asked.keys()
    for kind, (queries, signals) in one.asked.items():
        assert np.array_equal(queries.toarray(), other.asked[kind].queries.toarray())
        assert all(map(np.array_equal, signals, other.asked[kind].signals, strict=True))


def test_the_gradient_is_the_slope_of_the_loss(events):
    examples, rng = next(backtests(events, 150)).examples, np.random.default_rng(0)
    examples = replace(examples, offset=examples.offset.astype(float))
    shapes = {
        kind: (found.row_gates.shape[1], len(found.investor_gates), found.values.shape[1])
        for kind, (_, found) in examples.asked.items()
    }
    assert "rare tag" in examples.entries
    shapes |= {kind: found.gated.shape[1:] for kind, found in examples.entries.items()}
    weights = {kind: rng.normal(0, 0.05, shape) for kind, shape in shapes.items()}
    loss, gradient = fitting._loss(examples, weights)
    for kind, shape in shapes.items():
        step = rng.normal(0, 1e-6, shape)
        moved, _ = fitting._loss(examples, weights | {kind: weights[kind] + step})
        assert moved - loss == pytest.approx((gradient[kind] * step).sum(), rel=0.01)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda market: market.with_columns(date=pl.lit(None, pl.Date)), "no dates"),
        (lambda market: market.with_columns(region=pl.lit(None, pl.String)), "no regions"),
        (lambda market: market.with_columns(stage=pl.lit(None, pl.String)), "no stages"),
        (lambda market: market.head(60), "too little history"),
    ],
)
def test_it_says_what_it_did_without(market, change, note):
    [said] = set(blend(from_frame(change(market))).notes) - {"blend has no amounts to use"}
    assert note in said


def test_one_rare_tag_does_not_hand_the_list_to_one_round(market):
    """Most tags here are noise, which a fit to whole tag sets alone would scale up."""
    rng, companies = np.random.default_rng(0), market["company"].unique().sort()
    keywords = [
        [f"kw{n}" for n in row] for row in (2000 ** rng.random((len(companies), 5))).astype(int)
    ]
    keywords = pl.DataFrame({"company": companies, "keywords": keywords})
    noisy = market.join(keywords, on="company").with_columns(pl.col("tags").list.concat("keywords"))
    party = (
        noisy.sort("date")
        .tail(6)
        .with_columns(
            investor=pl.format("Guest {}", pl.int_range(6)),
            company=pl.lit("Party"),
            tags=pl.lit(["rare"]),
        )
    )
    events = from_frame(pl.concat([noisy, party]))
    [scores] = scores_of(Trained(parse_model("blend"), events), [startup("rare")])
    assert not [at for at in np.argsort(-scores)[:10] if "Guest" in events.investors[at]]


@pytest.mark.parametrize("size", [40, 4000])
@pytest.mark.parametrize("stage", ["acquisition", "ipo", "post-ipo", "strategic"])
def test_exits_recommend_nobody_for_an_early_round(market, size, stage):
    """The strategic deals are no exits by their stage, but follow their companies' listings."""
    market = market.tail(size)
    lead, last = market["investor"][-1], market["date"].max()
    rows = [("Bank", f"Grown {n}", "health", "2023-01-01", "ipo") for n in range(60)]
    for buyer in ("Buyer", lead):
        rows += [(buyer, f"Grown {n}", "health|games", str(last), stage) for n in range(60)]
    events = from_frame(pl.concat([market, frame_of(rows)]))
    asked = [startup("health", stage="seed"), startup("games"), startup(committed=[lead])]
    for scores in scores_of(Trained(parse_model("blend"), events), asked):
        assert scores[events.investors.find("Buyer")] < np.median(scores)
    [by_popularity] = scores_of(Trained(parse_model("popularity"), events), [startup()])
    assert by_popularity[events.investors.find("Buyer")] == 60


def test_a_rare_word_for_a_stage_does_not_hand_the_list_to_its_few_investors(market):
    last = str(market["date"].max())
    rows = [(f"Guest {n}", f"Party {n}", "health", last, "angel") for n in range(4)]
    events = from_frame(pl.concat([market, frame_of(rows)]))
    [scores] = scores_of(Trained(parse_model("blend"), events), [startup("health", stage="angel")])
    assert not [at for at in np.argsort(-scores)[:10] if "Guest" in events.investors[at]]


def test_a_directory_tells_investors_with_the_same_deals_apart(market):
    twins = [
        (name, "Twin Co", "health", "2024-06-01", "seed", "Eastmere") for name in ("Near", "Far")
    ]
    city = pl.col("investor").replace_strict(
        {"Near": "Northport", "Far": "Southvale"},
        default=pl.col("region").mode().min().over("investor"),
    )
    events = from_frame(
        pl.concat([market, frame_of(twins)]).with_columns(city.alias("investor.city"))
    )
    [scores] = scores_of(
        Trained(parse_model("blend"), events), [startup("health", region="Northport")]
    )
    assert scores[events.investors.find("Near")] > scores[events.investors.find("Far")]
