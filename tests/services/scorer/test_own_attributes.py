"""A platform's own column becomes an attribute through `--column` alone."""

import csv

import numpy as np
import polars as pl
import pytest

from firstcheck.v1.scorer_pb2 import AttributeValue
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.reader import read_events
from tests.harness import error_of, run, run_json, write_csv

COLUMN = ("--column", "attribute.accelerator=Programme")
PROGRAMMES = [f"Hatch {number}" for number in range(8)]


@pytest.fixture(scope="module")
def planted(market, tmp_path_factory):
    """Each programme has a fund of its own, which joins most of its companies' rounds."""
    rng, companies = np.random.default_rng(0), market["company"].unique().sort()
    programmes = {"company": companies, "Programme": rng.choice(PROGRAMMES, len(companies))}
    deals = market.join(pl.DataFrame(programmes), on="company", maintain_order="left")
    rounds = deals.unique(["company", "date"], maintain_order=True).sample(fraction=0.6, seed=0)
    funds = rounds.with_columns(investor=pl.format("{} Fund", "Programme"))
    return write_csv(pl.concat([deals, funds]), tmp_path_factory.mktemp("own") / "deals.csv")


def test_blend_gains_from_it_offline_and_through_redis_and_grpc(planted, redis, start, tmp_path):
    offline = run_json("evaluate", planted, *COLUMN, "--model=blend", "--each-attribute")
    figures, without = offline["models"]["blend"], offline["models"]["blend without accelerator"]
    assert figures["mrr"] > 1.25 * without["mrr"] and figures["rs"] < without["rs"]
    assert without["rs"] == run_json("evaluate", planted, "--model=blend")["models"]["blend"]["rs"]

    where = ("--redis", redis.url, "--namespace", "past")
    run("build", planted, *COLUMN, *where, "--until", offline["cutoff"], "--model=blend")
    server = start("serve", *where, "--port", 0)
    live = run_json("evaluate", planted, *COLUMN, "--live", server.address)["models"]["blend"]
    assert (live["rs"], live["mrr"]) == (figures["rs"], figures["mrr"])

    client = server.client()
    [listed] = [found for found in client.get_index().attributes if found.field == "attributes"]
    assert (listed.name, sorted(listed.values)) == ("accelerator", PROGRAMMES)
    asked = ("recommend", "--server", server.address, "--explain")
    answer = run_json(*asked, "--attribute", "Accelerator=hatch 3")
    assert answer["investors"][0]["name"] == "Hatch 3 Fund"
    assert (answer["terms"][-1]["kind"], answer["terms"][-1]["name"]) == ("accelerator", "Hatch 3")

    typos = [("accelerator", "Hatsh 3"), ("acelerator", "Hatch 3")]
    unknown = client.recommend(attributes=[AttributeValue(name=n, value=v) for n, v in typos])
    assert [(found.kind, found.suggestions[0]) for found in unknown.unknown_names] == [
        ("accelerator", "Hatch 3"),
        ("attribute", "accelerator"),
    ]

    cohort = tmp_path / "cohort.csv"
    for header, flags in (("Accelerator", ()), ("Programme", COLUMN)):
        cohort.write_text(f"name,{header}\nBolt,Hatch 5\nDune,Hatch 1\n")
        lines = run("cohort", cohort, "--server", server.address, "--top", 1, *flags).stdout
        best = [row["investor"] for row in csv.DictReader(lines.splitlines())]
        assert best == ["Hatch 5 Fund", "Hatch 1 Fund"]


def test_a_build_that_forgets_it_is_refused(planted, redis):
    build = ("build", planted, "--redis", redis.url, "--model=popularity")
    run(*build, *COLUMN)
    assert "attribute.accelerator column" in error_of(*build)


def test_its_cells_are_kept_whole_unless_they_are_plainly_lists(tmp_path):
    path = tmp_path / "deals.csv"
    cells = ['"Berlin, 2020/21"', '"Berlin, 2021/22"', "Other", "N/A", "Hatch|Other"]
    path.write_text(
        "investor,company,Batch\n" + "".join(f"A,C{n}x,{c}\n" for n, c in enumerate(cells))
    )
    events = read_events([path], ReadOptions({"attribute.batch": "Batch"})).events
    assert events.attributes["batch"].texts == [
        "Berlin, 2020/21",
        "Berlin, 2021/22",
        "Hatch",
        "Other",
    ]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("attribute.a:b=Programme", "cannot be called"),
        ("attribute.prior=Programme", "cannot be called"),
        ("attribute.accelerator=Nothing", "no column is called"),
    ],
)
def test_a_mistake_is_named(planted, column, message):
    assert message in error_of("inspect", planted, "--column", column)
