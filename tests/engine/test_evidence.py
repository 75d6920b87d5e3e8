"""Every count and filter, against a plain recount of random events."""

import random
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from grpc import StatusCode

from firstcheck_client import CallError
from firstcheck_index.attributes.money.amounts import parse_money
from firstcheck_index.reading.options import ReadOptions
from firstcheck_services.local import LocalClient
from tests.harness import frame_of

NAMES = ["Alder", "Birch", "Cedar", "Dunn", "Elm", "Fir", "Gorse", "Holly", "Ivy"]
INVESTORS = [f"{name} Fund" for name in NAMES]
TAGS = ["food", "games", "health", "robots"]
PLACES = ["Austin, Texas, United States", "Waco, Texas, United States", "Lyon, France"]


class Deal(NamedTuple):
    investor: str
    company: str
    tags: list[str]
    date: date
    stage: str
    region: str
    amount: int
    is_lead: bool


def random_market(rng, folder):
    deals = []
    for number in range(rng.randint(6, 25)):
        tags, place = rng.sample(TAGS, rng.randint(1, 2)), rng.choice(PLACES)
        for day in rng.sample(range(0, 1100, 20), rng.randint(1, 3)):
            size = rng.choice([150_000, 400_000, 1_000_000, 3_000_000])
            facts = (
                tags,
                date(2020, 1, 1) + timedelta(day),
                rng.choice(["seed", "series-a"]),
                place,
            )
            for investor in rng.sample(INVESTORS, rng.randint(1, 3)):
                deals.append(Deal(investor, f"Firm {number}x", *facts, size, rng.random() < 0.15))
    deals[0] = deals[0]._replace(is_lead=True)
    directory = {
        name: (
            ["Angel", "Fund"][at % 2],
            ["France", "Germany", "Spain"][at % 3],
            rng.random() > 0.15,
        )
        for at, name in enumerate(INVESTORS)
    }
    rows = [(name, *facts) for name, facts in directory.items()]
    path = folder / "investors.csv"
    pl.DataFrame(rows, ["name", "type", "country", "active"], orient="row").write_csv(path)
    frame = pl.DataFrame(deals, Deal._fields, orient="row")
    return deals, directory, LocalClient(frame, options=ReadOptions(investors=path))


def counts_for(term, deal, deals):
    match term.kind:
        case "tag":
            return term.name in deal.tags
        case "stage":
            return term.name == deal.stage
        case "region":
            return term.name in deal.region.split(", ")
        case "amount":
            low, high = (parse_money(end).usd for end in term.name.split(" to "))
            return low <= deal.amount <= high
        case "committed":
            return any(
                (term.name, deal.company, deal.date) == (it.investor, it.company, it.date)
                for it in deals
            )
    return term.kind == "activity"


@pytest.mark.parametrize("seed", range(15))
def test_every_count_is_a_plain_recount(seed, tmp_path):
    rng = random.Random(seed)
    deals, directory, client = random_market(rng, tmp_path)
    like = rng.choice(deals)
    answer = client.recommend(
        tags=like.tags,
        stage=like.stage,
        region=like.region,
        raising="$700k",
        committed_investors=[like.investor],
        explain=True,
    )
    assert {term.kind for term in answer.terms} >= {"tag", "stage", "region", "amount", "committed"}
    for found in answer.investors:
        own = [deal for deal in deals if deal.investor == found.name]
        recount = [sum(counts_for(term, deal, deals) for deal in own) for term in answer.terms]
        assert found.term_deals == recount
        assert sum(found.term_scores) == pytest.approx(found.score, abs=1e-4)

        facts, said = found.facts, " | ".join(found.reasons)
        assert (facts.type, facts.country) == directory[found.name][:2]
        assert facts.rounds_led == sum(deal.is_lead for deal in own)
        usual = np.quantile([deal.amount for deal in own], (0.25, 0.75)).tolist()
        assert [facts.usual_round_low, facts.usual_round_high] == (usual if own[1:] else [0, 0])
        for tag in like.tags:
            tagged = [deal for deal in own if tag in deal.tags]
            companies = len({deal.company for deal in tagged})
            assert (f"{companies} {tag} compan" in said) == bool(tagged)
            assert not tagged or f"in {max(deal.date for deal in tagged).year}" in said
        assert said.startswith("No ") == (not any(recount[: len(like.tags)]))
        assert (f"{recount[-1]} round" in said and "who has said yes: Firm" in said) == (
            recount[-1] > 0
        )

        rounds = {(deal.company, deal.date) for deal in own}
        partners = Counter(it.investor for it in deals if (it.company, it.date) in rounds)
        del partners[found.name]
        assert {
            it.name: it.rounds for it in client.get_investor(name=found.id).co_investors
        } == partners


@pytest.mark.parametrize("seed", range(15))
def test_every_filter_is_a_plain_recount_and_a_page_stays_full(seed, tmp_path):
    rng = random.Random(seed)
    deals, directory, client = random_market(rng, tmp_path)
    tag, only = deals[-1].tags[0], rng.sample(INVESTORS, 5)
    kind, country, _ = directory[deals[0].investor]
    filters = {
        "in_sector": (True, lambda own: any(tag in deal.tags for deal in own)),
        "leads": (True, lambda own: any(deal.is_lead for deal in own)),
        "min_deals": (4, lambda own: len(own) >= 4),
        "active_since": ("2022-09-01", lambda own: any(str(d.date) >= "2022-09-01" for d in own)),
        "investor_types": ([kind.upper()], lambda own: directory[own[0].investor][0] == kind),
        "investor_countries": ([country], lambda own: directory[own[0].investor][1] == country),
        "exclude_investor_types": ([kind], lambda own: directory[own[0].investor][0] != kind),
        "only_investors": (only, lambda own: own[0].investor in only),
    }
    assert set(client.get_index().filters) == set(filters)
    ranking = [found.name for found in client.recommend(tags=[tag]).investors]
    assert set(ranking) == {deal.investor for deal in deals if directory[deal.investor][2]}
    for chosen in [*([name] for name in filters), *(rng.sample([*filters], 3) for _ in range(5))]:
        expected = [
            name
            for name in ranking
            if all(
                filters[it][1]([deal for deal in deals if deal.investor == name]) for it in chosen
            )
        ]
        answer = client.recommend(tags=[tag], page_size=2, **{it: filters[it][0] for it in chosen})
        assert [found.name for found in answer.investors] == expected[:2]
        assert bool(answer.next_page_token) == (len(expected) > 2)


@pytest.mark.parametrize(
    "fields",
    [
        {"leads": True},
        {"in_sector": True},
        {"investor_types": ["Fund"]},
        {"investor_countries": ["DE"]},
        {"active_since": "2020-01-01"},
    ],
)
def test_a_filter_that_the_data_cannot_support_is_an_error(fields):
    client = LocalClient(pl.DataFrame({"investor": ["Alder"], "company": ["Bolt"]}))
    assert client.get_index().filters == ["min_deals", "only_investors"]
    with pytest.raises(CallError, match=f"{next(iter(fields))} cannot be used") as error:
        client.recommend(**fields)
    assert error.value.code == StatusCode.FAILED_PRECONDITION


def test_filter_values_are_looked_up_and_never_dropped_silently(tmp_path):
    _, directory, client = random_market(random.Random(2), tmp_path)
    answer = client.recommend(investor_countries=["DE", "Spian"], explain=True)
    assert {found.facts.country for found in answer.investors} == {"Germany"}
    assert answer.unknown_names[0].suggestions == ["Spain"]
    with pytest.raises(CallError, match="no investor type 'Bank'; the data has Angel, Fund"):
        client.recommend(investor_types=["Bank"])
    with pytest.raises(CallError, match="needs a tag or a pitch"):
        client.recommend(in_sector=True)
    gone = next(name for name, (_, _, active) in directory.items() if not active)
    assert f"left out as no longer active: {gone}" in client.recommend(only_investors=[gone]).notes


def test_reasons_read_as_sentences():
    rows = [
        *(("Local", f"Near {n}x", "food", "2020-03-01", "Chicago") for n in range(12)),
        *(("Maker", f"Far {n}x", "robots", f"202{n}-03-01", "Boston") for n in range(2)),
        ("Lerer", "Far 1x", "robots", "2021-03-01", "Boston"),
    ]
    frame = pl.DataFrame(rows, ["investor", "company", "tags", "date", "region"], orient="row")
    answer = LocalClient(frame).recommend(
        tags=["robots"],
        region="Chicago",
        committed_investors=["Lerer"],
        competitors=["Far 0x"],
        explain=True,
    )
    found = {investor.name: investor for investor in answer.investors}
    assert found["Maker"].reasons == [
        "1 round with Lerer, who has said yes: Far 1x",
        "2 robots companies, the latest in 2021",
        "No deals in Chicago",
        "Listed on only 2 deals in this data",
    ]
    assert found["Local"].reasons[0].startswith("No robots deals; here because of its ")
    assert "12 deals in Chicago" in " ".join(found["Local"].reasons)
    assert found["Maker"].warning == "Has backed your competitor Far 0x"
    assert answer.notes == ["the tag 'robots' rests on only 3 deals"]


def test_many_sectors_and_a_list_typed_as_one_tag_get_plain_words():
    tags = ["drones", "farms", "robots", "seeds"]
    rows = [
        ("Grower", "Field Co", "|".join(tags), "2024-01-01"),
        ("CopyServer", "Pay Co", "loans", "2024-01-01"),
    ]
    client = LocalClient(frame_of(rows), models=["tag-voting"])
    lender = client.recommend(tags=tags, explain=True).investors[1]
    assert lender.reasons[0] == "No deals in any of these 4 sectors"
    assert "give each tag on its own" in client.recommend(tags=["drones,farms"]).notes[0]
