"""Frames in and out, on every kind of client."""

import asyncio
import csv
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

from firstcheck_client import AsyncClient, CallError
from firstcheck_index.errors import BadInput
from firstcheck_services.local import LocalClient, ReadOptions
from tests.harness import run, run_json

STARTUPS = {
    "name": ["=Bolt", "Dune"],
    "tags": [["fintech", "security"], ["health", "zzz"]],
    "stage": ["seed", None],
}


@pytest.fixture(scope="module")
def local(deals):
    return LocalClient(deals, models=["blend"])


@pytest.fixture(scope="module")
def evaluation(local):
    return local.evaluate(models=["probs-cit"], rolling=2)


def test_every_client_gives_the_same_frames(local, client, server):
    async def ask():
        async with AsyncClient(server.address) as remote:
            one = await remote.shortlist(tags=["fintech"], top=3)
            return one, await remote.shortlists(pl.DataFrame(STARTUPS), top=3)

    one, many = asyncio.run(ask())
    best = local.recommend(tags=["fintech"], page_size=3).investors
    assert one.select("investor", "score").rows() == [(it.name, it.score) for it in best]
    assert many["rank"].to_list() == [1, 2, 3] * 2 and all(many["why"])
    for other in (local, client):
        assert other.shortlist(tags=["fintech"], top=3).equals(one)
        assert other.shortlists(pl.DataFrame(STARTUPS), top=3).equals(many)


def test_a_frame_is_the_cohorts_csv_with_plain_names_and_real_numbers(client, server, tmp_path):
    path = tmp_path / "startups.csv"
    path.write_text("name,tags,stage\n=Bolt,fintech|security,seed\nDune,health|zzz,\n")
    asked = ("cohort", path, "--server", server.address)
    sheet = list(csv.DictReader(run(*asked).stdout[1:].splitlines()))
    frame = client.shortlists(pd.DataFrame(STARTUPS))
    assert list(frame.columns) == list(sheet[0])
    for column in ("investor", "why", "notes"):
        assert frame[column].tolist() == [row[column] for row in sheet] and any(frame[column])
    assert (frame["startup"][0], sheet[0]["startup"]) == ("=Bolt", "'=Bolt")
    assert [frame[it].dtype.kind for it in ("rank", "score", "last_deal_date")] == ["i", "f", "M"]
    assert sheet[0]["last_deal_date"] == f"{frame['last_deal_date'][0]:%Y-%m-%d}"
    explained = run(*asked, "--explain").stdout[1:].splitlines()[0].split(",")
    assert explained == [*sheet[0], "score_parts"] == client.shortlists(path, explain=True).columns
    assert not run_json(*asked)["startups"][0]["terms"]


def test_the_kind_of_frame_is_the_callers(deals):
    def kind(source, **settings):
        return type(LocalClient(source, models=["popularity"], **settings).shortlist())

    assert kind(pd.read_csv(deals)) is kind(deals, frames="pandas") is pd.DataFrame
    assert kind(pl.read_csv(deals)) is kind(deals) is pl.DataFrame
    with pytest.raises(ValueError, match="frames is"):
        kind(deals, frames="excel")


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda local, deals: LocalClient([deals], frames="pandas"), "DataFrame, not a list"),
        (lambda local, deals: LocalClient(deals, models="blend"), "models takes a list"),
        (lambda local, deals: LocalClient(deals, options={}), "options takes a ReadOptions"),
        (lambda local, deals: local.shortlists(STARTUPS), "DataFrame, not a dict"),
        (lambda local, deals: local.batch_recommend(pd.DataFrame(STARTUPS)), "to shortlists"),
    ],
)
def test_a_wrong_kind_of_argument_says_what_is_wanted(local, deals, mistake, said):
    with pytest.raises(TypeError, match=said):
        mistake(local, deals)


def test_numpys_dates_are_dates(local):
    def investors(since):
        return local.recommend(active_since=since, page_size=1000).investors

    assert investors(np.datetime64("2024-12-01T10:00")) == investors("2024-12-01")
    assert investors(np.datetime64("NaT", "D")) == investors(None) != investors("2024-12-01")


def test_a_shortlist_may_be_longer_than_a_page_or_empty():
    names = [f"Fund {number}" for number in range(1200)]
    client = LocalClient(pl.DataFrame({"investor": names, "company": names}), models=["popularity"])
    assert client.shortlist(top=1100)["investor"].n_unique() == 1100
    assert len(client.shortlist(top=5000)) == 1200
    assert client.shortlist(min_deals=9)["rank"].to_list() == [None]


def test_an_unused_column_is_warned_of_and_can_be_named(local):
    startups = pd.DataFrame({"name": ["Bolt"], "stage": ["seed"], "Beat": ["health"]})
    with pytest.warns(UserWarning, match="Beat") as warned:
        local.shortlists(startups)
    assert warned[0].filename == __file__
    assert "health" in local.shortlists(startups, columns={"tags": "Beat"})["understood"][0]


def test_one_startups_mistake_costs_the_others_nothing(local, client):
    startups = pl.DataFrame(
        {
            "name": ["Bolt", "Dune", "Fern"],
            "tags": ["fintech", None, "health"],
            "stage": ["seed"] * 3,
            "leads": [True, False, False],
        }
    )
    for asked in (local, client):
        with pytest.warns(UserWarning, match="Bolt: ignored the filter leads.*\nDune got no list"):
            found = asked.shortlists(startups, top=1, in_sector=True)
        assert found["rank"].to_list() == [1, None, 1]
        assert "filter leads" in found["notes"][0] and "needs a tag" in found["notes"][1]
        with pytest.raises(BadInput, match="for Bolt: active_since must be a date"):
            asked.shortlists(startups, active_since="soon")


@pytest.mark.parametrize("given", [str, pd.read_csv, pl.read_csv])
def test_the_other_tables_may_be_paths_as_text_or_frames(tmp_path, given):
    tables = {
        "investors": "investor,type\nAlder,Angel\n",
        "companies": "company,tags\nBolt,food\n",
        "aliases": "kind,alias,name\ninvestor,Aldr,Alder\n",
    }
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    options = ReadOptions(**{name: given(tmp_path / name) for name in tables})
    client = LocalClient(pl.DataFrame({"investor": ["Aldr"], "company": ["Bolt"]}), options=options)
    found = client.shortlist(tags=["food"]).select("investor", "type", "understood")
    assert found.rows() == [("Alder", "Angel", "tag food")]


def test_the_remote_client_needs_no_frame_library(server):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["narwhals", "numpy", "pandas", "polars"]))
from firstcheck_client import Client
client = Client("{server.address}")
print(client.recommend(raising=None).model, client.evaluate(models=["popularity"]))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.startswith("blend On ")


def test_an_evaluation_is_short_and_has_the_fields_of_its_message(evaluation):
    assert repr(evaluation).startswith(evaluation.verdict) and repr(evaluation).count("\n") < 8
    assert evaluation._repr_html_().count("<tr>") == 3
    assert pickle.loads(pickle.dumps(evaluation)).message == evaluation.message
    assert "sweeps" in dir(evaluation) and evaluation.findings == evaluation.message.findings


def test_the_ranks_add_up_to_the_figures(evaluation, market):
    figures, ranks = evaluation.figures(), evaluation.ranks()
    assert figures["recall_at_10"][0] == evaluation.splits[0].models[0].recall_at_10
    means = ranks.group_by("cutoff", "model", maintain_order=True).agg(pl.mean("rank"))
    assert np.allclose(means["rank"] / figures["candidates"], figures["rs"]) and len(figures) == 4
    real = set(market.select("company", "investor").rows())
    assert set(ranks.select("startup", "investor").rows()) <= real


@pytest.mark.parametrize("scenario", [None, "early-stage", "filling-round"])
def test_ones_own_popularity_measures_as_ours_does(local, scenario):
    seen = []

    def train(past):
        seen.append(past["date"].max())
        sizes = Counter(past.unique(["investor", "company"])["investor"])
        return lambda startup: seen.append(startup) or pd.Series(sizes)

    asked = {"models": ["popularity"], "scenario": scenario}
    [split] = local.evaluate(**asked, own_models={"<mine>": train}).splits
    ours, mine = split.models
    assert mine.model == "<mine>" and (mine.ranks, mine.intervals) == (ours.ranks, ours.intervals)
    assert f"{seen[0]:%Y-%m-%d}" < split.cutoff and len(seen) == 1 + split.targets
    assert set(seen[1]) == {"tags", "stage", "region", "committed_investors"}


@pytest.mark.parametrize(
    ("name", "train", "said"),
    [
        ("blend", lambda past: lambda startup: {}, "another name"),
        ("mine", lambda past: {}, "give a function"),
        ("mine", lambda past: lambda startup: [1], "must give a dict"),
        ("mine", lambda past: lambda startup: {"Nobody": 1}, "'Nobody'"),
        ("mine", lambda past: lambda startup: {past["investor"][0]: "high"}, "'high'"),
    ],
)
def test_a_mistake_in_ones_own_model_is_named(local, name, train, said):
    with pytest.raises(CallError, match=said):
        local.evaluate(models=["popularity"], own_models={name: train})
