"""What a founder reads, against the rows of the file as it was saved."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

from firstcheck_services.local import LocalClient, ReadOptions
from tests.harness import ROOT
from tests.recount import check_answer, check_held_back, key, with_context

QUIRKS = ROOT / "tests/reading/quirks"
INVESTORS = [f"{name} Fund" for name in ("Alder", "Birch", "Cedar", "Dunn", "Elm", "Fir", "Gorse")]
TAGS = ["Food", "Games", "Health", "Robots", "Water"]
PLACES = [
    "Austin, Texas, United States",
    "Waco, Texas, United States",
    "Lyon, France",
    "France",
    "",
]
AMOUNTS = {"$100k": 1e5, "$500,000": 5e5, "$1M": 1e6, "$1,000,001": 1e6 + 1, "$2M": 2e6}
AMOUNTS |= {"$5M": 5e6, "1,5 M€": 1.65e6, "$20k": 2e4, "$10k": 1e4, "Undisclosed": None}


def random_export(rng, path):
    """Saves one round a row, and gives one investor a row."""
    rounds, dated = [], rng.random() < 0.8
    for number in range(rng.randint(5, 25)):
        tags, place = rng.sample(TAGS, rng.randint(1, 2)), rng.choice(PLACES)
        for day in rng.sample(range(0, 1100, 20), rng.randint(1, 3) if dated else 1):
            investors = rng.sample(INVESTORS, rng.randint(1, 3))
            rounds.append(
                {
                    "Company": f"Firm {number}x",
                    "Investors": "; ".join(investors),
                    "Lead": investors[0] if rng.random() < 0.3 else "",
                    "Date": date(2020, 1, 1) + timedelta(day) if dated else None,
                    "Sectors": "; ".join(tags),
                    "Stage": rng.choice(["Seed", "Series A", None]),
                    "Location": place,
                    "Amount": rng.choice([*AMOUNTS]),
                }
            )
    raw = pd.DataFrame(rounds)
    raw.to_csv(path, index=False)
    raw = raw.assign(investor=raw["Investors"].str.split("; ")).explode("investor", True)
    return raw.assign(
        company=raw["Company"],
        date=pd.to_datetime(raw["Date"]),
        tags=raw["Sectors"].str.split("; ").map(set),
        stage=raw["Stage"],
        places=raw["Location"].map(lambda place: place.split(", ") if place else []),
        usd=raw["Amount"].map(AMOUNTS).astype(float),
        currency=raw["Amount"].str[0].map({"$": "USD", "1": "EUR"}),
        led=raw["investor"] == raw["Lead"],
    )


@pytest.mark.parametrize("seed", range(12))
def test_every_sentence_is_true_of_the_raw_rows(seed, tmp_path):
    rng = random.Random(seed)
    rows = with_context(random_export(rng, tmp_path / "deals.csv"))
    client = LocalClient(tmp_path / "deals.csv")
    known = [tag.name for tag in client.list_tags().tags]
    for raising in ("$15k", "$50k", "$200k", "$2M", "€900k"):
        tags = rng.sample(known, rng.randint(1, len(known)))
        answer = client.recommend(
            tags=tags,
            stage=rng.choice(["seed", "Series A"]),
            region=rng.choice(["Austin", "Texas", "Lyon", "France"]),
            raising=raising,
            committed_investors=[rows["investor"][0]],
            explain=True,
        )
        assert all(investor.reasons for investor in answer.investors)
        check_answer(answer, rows, tags)

    for name, own in rows.groupby("investor"):
        found = client.get_investor(name=name)
        assert sorted(
            (deal.company, round(deal.amount_usd), deal.region, deal.HasField("led"), deal.led)
            for deal in found.portfolio
        ) == sorted(
            own.assign(usd=own["usd"].fillna(0).round())[
                ["company", "usd", "Location", "has_lead", "led"]
            ].itertuples(index=False, name=None)
        )
        usual = set(found.facts.usual_regions)
        assert all(len(usual.intersection(places)) <= 1 for places in own["places"])
        assert bool(usual) == own["places"].map(bool).any()


def test_a_real_export_agrees_with_its_rows(shared):
    folder = shared / "as-saved/germany"
    raw = pd.concat(map(pd.read_csv, sorted(folder.iterdir()))).dropna(subset="Investor Names")
    raw = raw.drop_duplicates("Transaction Name URL", ignore_index=True)
    raw = raw.assign(investor=raw["Investor Names"].str.split(", ")).explode("investor", True)
    leads = raw["Lead Investors"].fillna("").str.split(", ")
    rows = raw.assign(
        company=raw["Organization Name URL"],
        date=pd.to_datetime(raw["Announced Date"]),
        tags=raw["Organization Industries"].fillna("").str.split(", ").map(set),
        places=raw["Organization Location"].str.split(", "),
        usd=raw["Money Raised (in USD)"].where(raw["Money Raised (in USD)"] >= 1_000),
        currency=raw["Money Raised Currency"],
        stage=raw["Funding Type"],
        led=[name in own for name, own in zip(raw["investor"], leads, strict=True)],
    )
    # Two rounds of a company on one day are one, and the rows cannot say which has the amount.
    same_day = rows.groupby(["company", "date"])["Transaction Name URL"].transform("nunique") > 1
    rows, unsure = with_context(rows), list(set(rows["investor"][same_day]))
    client = LocalClient(folder, models=["blend"])
    for tags, region, raising in (
        (["FinTech"], "Munich", "$2M"),
        (["SaaS", "Energy"], "Bayern", "€500k"),
    ):
        asked = {"tags": tags, "region": region, "raising": raising, "exclude_investors": unsure}
        check_answer(client.recommend(**asked, page_size=30, explain=True), rows, tags)

        del asked["exclude_investors"]
        names = [own.name for own in client.recommend(**asked, page_size=1000).investors]
        leaders = [rows[rows["investor"] == name] for name in names[:10]]
        spellings = rows["investor"].drop_duplicates().map(key).value_counts()
        chosen = [n for n in names[10::15] if n not in unsure and spellings.get(key(n)) == 1]
        held = client.recommend(**asked, only_investors=chosen, page_size=99, explain=True)
        assert len(held.investors) > 50
        for own in held.investors:
            check_held_back(own.held_back, rows[rows["investor"] == own.name], leaders, rows)


def test_a_range_has_both_its_ends():
    answer = LocalClient(QUIRKS / "range-ends.csv").recommend(raising="$2M", explain=True)
    assert {investor.name: investor.reasons for investor in answer.investors} == {
        "Alder Peak": ["3 rounds of $1M to $5M"],
        "Brill Fund": ["1 round of $1M to $5M", "Listed on only 1 deal in this data"],
    }


def test_nothing_is_said_of_leads_where_no_round_names_one():
    answer = LocalClient(QUIRKS / "one-lead-mark.csv").recommend(explain=True)
    assert {investor.name: investor.facts.leads_text for investor in answer.investors} == {
        "Alder Peak": "Led 1 of 1 round with a known lead",
        "Brill Fund": "Led none of 1 round with a known lead",
        "Corvo Capital": "",
    }


@pytest.mark.parametrize(
    "spelling", ["Fonds Émeraude", "fonds emeraude", "name:fondsémeraude", "name:fondsemeraude"]
)
def test_either_spelling_and_either_saved_id_excludes_a_firm(spelling):
    answer = LocalClient(QUIRKS / "accents.csv").recommend(exclude_investors=[spelling])
    assert [investor.name for investor in answer.investors] == ["Brill Fund"]


def test_every_type_passes_its_filter_and_the_unknown_are_counted():
    deals = pd.DataFrame({"investor": INVESTORS[:5], "company": [f"{n}x" for n in range(5)]})
    directory = pd.DataFrame(
        {
            "name": INVESTORS[:4],
            "type": ["Micro VC, Venture Capital", "venture capital", "Angel", None],
            "country": ["France", None, "France", "Spain"],
        }
    )
    client = LocalClient(deals, options=ReadOptions(investors=directory))
    answer = client.recommend(investor_types=["Venture Capital"], explain=True)
    assert [investor.facts.types for investor in answer.investors] == [
        ["Micro VC", "Venture Capital"],
        ["Venture Capital"],
    ]
    assert answer.notes == ["left out 2 investors whose type is unknown"]
    both = {"investor_types": ["Venture Capital"], "investor_countries": ["FR"]}
    assert client.recommend(**both).notes == [
        "left out 1 investor whose type is unknown",
        "left out 2 investors whose country is unknown",
    ]
    assert not client.recommend(**both, only_investors=INVESTORS[:1]).notes
