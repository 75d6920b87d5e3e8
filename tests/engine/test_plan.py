"""Shares, real ranks, the outlook, and who really writes cheques."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from firstcheck_client import CallError
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.options import ReadOptions
from firstcheck_services.local import LocalClient
from tests.harness import frame_of


@pytest.mark.parametrize("told", [{}, {"stage": "seed", "region": "Northport"}])
def test_shares_and_ranks_are_those_of_the_whole_ranking(client, told):
    best = client.recommend(tags=["fintech"]).investors[0].id
    asked = {"tags": ["fintech"], "committed_investors": [best], "explain": True, **told}
    whole = client.recommend(**asked, page_size=1000)
    shares = softmax([own.score for own in whole.investors])
    assert [own.share for own in whole.investors] == pytest.approx(shares, rel=1e-4)
    assert [own.rank for own in whole.investors] == [*range(1, len(shares) + 1)]
    totals = shares.cumsum()
    assert totals[whole.half_list_size - 2] < 0.5 <= totals[whole.half_list_size - 1]
    assert whole.share_of_first[50] == pytest.approx(totals[49], rel=1e-4)
    assert f"the first {whole.half_list_size} names." in whole.outlook[0]

    chosen = whole.investors[9:11] + whole.investors[-2:]
    only = client.recommend(**asked, only_investors=[own.id for own in chosen])
    assert [(own.rank, own.share) for own in only.investors] == [(c.rank, c.share) for c in chosen]
    assert [bool(own.held_back) for own in only.investors] == [False, True, True, True]
    assert only.half_list_size == whole.half_list_size and "before your filters" in only.outlook[0]


def test_only_an_explained_blend_has_shares_and_only_a_tested_one_an_outlook(client):
    plain = client.recommend(tags=["fintech"])
    paper = client.recommend(tags=["fintech"], model="probs-cit-w", explain=True)
    for answer in (plain, paper):
        assert not (
            answer.investors[0].HasField("share") or answer.half_list_size or answer.outlook
        )
    assert paper.investors[3].rank == 4
    small = LocalClient(frame_of([("Alder", "Bolt", "ai", "2024-01-01")])).recommend(explain=True)
    assert small.investors[0].share == 1 and not (small.HasField("newcomer_share") or small.outlook)


def test_the_newcomers_are_those_of_the_three_latest_splits(client):
    found = client.evaluate(models=["blend"], rolling=3)
    new = sum(split.unreachable_pairs for split in found.splits)
    pairs = sum(split.pairs for split in found.splits)
    assert client.recommend(explain=True).newcomer_share == pytest.approx(new / (new + pairs))

    check = found.overall.shares
    assert check.real_recall_at[10] == pytest.approx(
        found.overall.models[0].intervals["recall_at_10"].value
    )
    assert check.expected_recall_at[50] == pytest.approx(check.real_recall_at[50], rel=0.15)
    assert check.picks == pairs and max(check.picks_by_share, check.picks_by_sector) < 0.45


def test_a_list_says_when_it_rests_on_little(client):
    assert not client.recommend(tags=["fintech"], explain=True).caution
    assert "no sector was understood" in client.recommend(tags=["zzz"], explain=True).caution
    rows = [(f"Fund {n}x", f"Firm {n}x", "ai" if n else "pets", "2024-01-01") for n in range(12)]
    market = LocalClient(frame_of(rows))
    for tag, cause in (("pets", "9 of its first 10 have no deal"), ("ai", "one or two deals")):
        answer = market.recommend(tags=[tag], explain=True, page_size=1)
        assert cause in answer.caution
        assert answer.investors[0].reasons[-1] == "Listed on only 1 deal in this data"


@pytest.mark.parametrize(
    ("stage", "kind"),
    [
        ("Non-equity Assistance", "non-equity help"),
        ("Grant", "grants"),
        ("Debt Financing", "debt"),
        ("Equity Crowdfunding", "crowdfunding"),
    ],
)
def test_a_programme_is_listed_only_for_its_own_stage(market, stage, kind):
    deals = market.with_columns(is_lead=False, amount=pl.lit("$1M"))
    helped = deals.filter(pl.col("company").is_first_distinct()).gather_every(4)
    helped = helped.with_columns(
        pl.col("company") + " Labs", investor=pl.lit("Hatch"), stage=pl.lit(stage), is_lead=True
    )
    client = LocalClient(pl.concat([deals, helped]))

    def names(**asked):
        return [own.name for own in client.recommend(tags=["fintech"], **asked).investors]

    assert "Hatch" not in names(stage="pre-seed", page_size=100) + names(page_size=100)
    assert "Hatch" in names(stage=stage) and names(model="popularity")[0] == "Hatch"
    assert "Hatch" not in names(stage=stage, exclude_investor_types=[f"mostly {kind}"])
    facts = client.get_investor("Hatch").facts
    assert facts.types == [f"Mostly {kind}"] and facts.deals == len(helped)
    assert not (facts.rounds_led or facts.leads_text or facts.usual_round_text)


@pytest.fixture(scope="module")
def directed(tmp_path_factory):
    path = tmp_path_factory.mktemp("directory") / "investors.csv"
    path.write_text(
        "Name,Type,Sector focus,Stages,Investment thesis,Ticket size\n"
        'Alder,VC,"Health, Food","Series A, Growth",We back clinics,$2-5M\n'
        'Birch,Accelerator,"Health, Anything","4. Scaling, Whenever",,Up to $100k\n'
        "Cedar,,Robots,Seed,,ask us\n"
    )
    tags = {"Alder": "health", "Birch": "food", "Cedar": "robots", "Dunn": "robots"}
    frame = frame_of(
        [(name, f"{name} Co", tag, "2024-01-01", "seed") for name, tag in tags.items()]
    )
    return LocalClient(frame, options=ReadOptions(investors=path)), LocalClient(frame)


def test_what_an_investor_states_is_shown_and_never_scored(directed):
    asked = {"tags": ["robots"], "stage": "pre-seed", "raising": "$1M", "explain": True}
    found = {own.name: own for own in directed[0].recommend(**asked).investors}
    facts = found["Alder"].facts
    assert (facts.stated_sectors, facts.stated_stages) == (
        ["Health", "Food"],
        ["Series A", "Growth"],
    )
    assert (facts.thesis, facts.cheque_low, facts.cheque_high) == ("We back clinics", 2e6, 5e6)
    assert found["Birch"].facts.stated_text.endswith("Scaling, Whenever. Cheques up to $100k")
    assert not found["Cedar"].facts.HasField("cheque_low")
    assert {name: [*own.mismatches] for name, own in found.items() if own.mismatches} == {
        "Alder": [
            "States other sectors than yours: Health and Food",
            "States other stages than Pre-Seed: Series A and Growth",
            "States cheques from $2M, more than your whole round",
        ]
    }
    with_it, without = ([own.score for own in one.recommend().investors] for one in directed)
    assert np.array_equal(with_it, without)


def test_excluding_a_type_keeps_those_of_no_known_type(directed):
    answer = directed[0].recommend(tags=["robots"], exclude_investor_types=["accelerators"])
    assert {own.name for own in answer.investors} == {"Alder", "Cedar", "Dunn"}
    with pytest.raises(CallError, match="no investor types"):
        directed[1].recommend(exclude_investor_types=["VC"])


def test_a_directory_with_only_a_header_is_refused_in_words(market):
    directory = pl.DataFrame(schema={"Name": pl.String, "Ticket size": pl.String})
    with pytest.raises(BadInput, match="none of the investors"):
        LocalClient(market, options=ReadOptions(investors=directory))
