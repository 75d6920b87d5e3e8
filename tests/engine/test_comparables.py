"""Companies like a startup, against the rows that they come from."""

import random

import polars as pl
import pytest

from firstcheck_services.local import LocalClient
from tests.engine.test_evidence import TAGS, random_market
from tests.pitches.test_pitches import FRAME


@pytest.mark.parametrize("seed", range(8))
def test_they_have_the_tag_and_their_rounds_are_the_first_three(seed, tmp_path):
    rng = random.Random(seed)
    deals, _, client = random_market(rng, tmp_path)
    tag = rng.choice(TAGS)
    answer = client.recommend(tags=[tag], explain=True)
    having = {deal.company for deal in deals if tag in deal.tags}
    assert len(answer.comparables) == min(len(having), 5)
    for company in answer.comparables:
        own = [deal for deal in deals if deal.company == company.company]
        assert company.company in having and {*company.tags} == {*own[0].tags}
        days = sorted({deal.date for deal in own})[:3]
        for day, found in zip(days, company.rounds, strict=True):
            rows = [deal for deal in own if deal.date == day]
            assert (found.date, found.stage) == (str(day), rows[0].stage)
            assert (found.amount_usd, found.amount) == (rows[0].amount, f"${rows[0].amount:,}")
            assert sorted(found.investors) == sorted(deal.investor for deal in rows)
            assert {*found.leads} == {deal.investor for deal in rows if deal.is_lead}


@pytest.mark.parametrize("encoder", ["", "none"])
def test_what_is_not_near_is_left_out_here_and_from_an_investors_own(encoder):
    market = LocalClient(FRAME, encoder=encoder)
    answer = market.recommend(pitch="Bookkeeping for small shops", explain=True)
    near = [company.company for company in answer.comparables]
    assert near[:2] == ["Tally", "Ledgr"] and {*near} <= {"Tally", "Ledgr", "Paywell"}
    assert answer.comparables[0].description == "Bookkeeping and invoices for small shops"
    assert [deal.company for own in answer.investors for deal in own.similar_companies] == near
    assert not market.recommend(pitch="Bookkeeping for small shops").comparables


def test_an_exit_is_no_round_and_a_common_tag_alone_is_not_near():
    rows = [("Elm", f"Firm {n}x", "Software", "2020-01-01", "seed") for n in range(20)]
    rows += [
        ("Elm", "Vetto", "Software|Pets", "2020-02-01", "seed"),
        ("Giant", "Vetto", "Software|Pets", "2021-02-01", "acquired"),
        ("Giant", "Bought", "Software|Pets", "2021-02-01", "acquired"),
    ]
    frame = pl.DataFrame(rows, ["investor", "company", "tags", "date", "stage"], orient="row")
    [company] = LocalClient(frame).recommend(tags=["software", "pets"], explain=True).comparables
    assert [(found.stage, [*found.investors]) for found in company.rounds] == [("seed", ["Elm"])]
