"""Against an independent implementation's figures, on real tables that are not in this project."""

import json

import pytest

from firstcheck_index.reading.reader import read_events
from tests.harness import run_json

TABLES = ["crunchbase-us", "cyzone", "itjuzi"]
AS_SAVED = [
    *("crunchbase-2013.csv", "itjuzi-2016.csv", "cyzone-2011.csv", "us-series-ab.csv"),
    *("crunchbase-pro-europe.csv", "india.csv", "turkey-2021.xlsx", "crypto-raises.json"),
]


@pytest.mark.parametrize("table", TABLES)
def test_benchmark_figures(shared, table):
    expected = json.loads((shared / "benchmarks/expected.json").read_text())[table]
    models = [f"--model={model}" for model in ("blend", *expected["models"])]
    found = run_json("evaluate", shared / f"benchmarks/{table}.csv", *models)
    for key in ("cutoff", "candidates", "targets", "pairs", "unreachable_pairs"):
        assert found[key] == expected[key]
    for key in ("events", "investors", "companies", "tags"):
        assert found["data"][key] == expected[key]
    for key in ("favourite_tag_share", "giant_component_share"):
        assert found["data"][key]["mean"] == pytest.approx(expected[key], abs=0.001)
    for model, figures in expected["models"].items():
        ours = {name: found["models"][model][name] for name in figures}
        assert ours == pytest.approx(figures, abs=0.001), model
        assert found["models"]["blend"]["rs"] < figures["rs"]
        assert found["models"]["blend"]["recall_at_10"] > 1.5 * figures["recall_at_10"]


@pytest.mark.parametrize("name", AS_SAVED)
def test_files_as_saved(shared, name):
    path = shared / "as-saved" / name
    found = run_json("inspect", path)
    for key, value in json.loads((shared / "as-saved/expected.json").read_text())[name].items():
        slack = 0.1 if key == "tags" or name == "india.csv" else 0.03
        assert found[key] == (value if "date" in key else pytest.approx(value, rel=slack)), key


@pytest.mark.parametrize("name", [*AS_SAVED, "germany"])
def test_each_export_is_built_served_and_explained(shared, redis, scorer, name):
    built = run_json("build", shared / "as-saved" / name, "--redis", redis.url, "--model=blend")
    client = scorer(redis.url).client()
    assert client.get_index().events == built["events"]
    tag = client.list_tags().tags[0].name
    answer = client.recommend(pitch=f"We are a young {tag} company", explain=True)
    assert tag in answer.inferred_tags and len(answer.investors) == 10
    assert all(investor.reasons and investor.facts.deals for investor in answer.investors)


@pytest.mark.parametrize("table", ["as-saved/us-series-ab.csv"])
def test_one_tag_is_no_worse_than_popularity(shared, table):
    asked = ("--scenario=one-tag", "--rolling=3", "--model=blend")
    splits = run_json("evaluate", shared / table, *asked)["splits"]
    blend, popularity = (
        sum(split["pairs"] * split["models"][model]["recall_at_10"] for split in splits)
        for model in ("blend", "popularity")
    )
    assert blend > 0.95 * popularity


def test_namesakes_in_two_markets_stay_two(shared):
    files = [shared / "as-saved" / name for name in ("india.csv", "us-series-ab.csv")]
    companies = read_events(files).events.companies
    assert len(companies.matches("Axio")) == 2
