"""Data that once gave bad rankings, from the file through Redis to a scorer."""

from datetime import date, timedelta

import polars as pl
import pytest

from firstcheck_client.tables.cohorts import fields_of
from firstcheck_index.data.days import to_day
from firstcheck_index.queries.split import split_at
from firstcheck_services.local import LocalClient, ReadOptions
from tests.harness import ROOT, frame_of, run, write_csv


def test_acquirers_one_round_and_a_mistyped_year(market, client, redis, start, tmp_path):
    last = str(market["date"].max())
    rows = [("Buyer", f"Grown {n}x", "health", last, "Acquisition") for n in range(60)]
    rows += [(f"Guest {name}", "Party", "oddity", last, "seed") for name in "ABCDEF"]
    rows.append(("Typist", "Early", "health", "2027-03-01", "seed"))
    path = write_csv(pl.concat([market, frame_of(rows)]), tmp_path / "deals.csv")
    run("build", path, "--redis", redis.url, "--model=blend")
    served = start("serve", "--redis", redis.url, "--port", 0).client()
    assert served.get_index().last_date == "2027-03-01"
    for tag in ("health", "oddity"):
        for found in served.recommend(tags=[tag], stage="seed", explain=True).investors:
            assert not found.name.startswith(("Buyer", "Guest"))
            assert found.facts.recent_deals == client.get_investor(name=found.id).facts.recent_deals


ODD_CELLS = ["3", "0.4 EUR", "1e400", "-", ",", "(", "+#", "é" * 400, "A, " * 200, "中国·", "1.5"]


@pytest.mark.parametrize("role", ["tags", "stage", "region", "amount", "description", "batch"])
def test_whatever_cell_is_read_can_be_built_and_replayed(role):
    usual = {"tags": "Energy", "stage": "seed", "region": "Austin, TX", "amount": "$2M"}
    usual |= {"description": "Solar roofs", "batch": "W24"}
    rows = []
    for number in range(20 * len(ODD_CELLS)):
        day = date(2020, 1, 1) + timedelta(number)
        row = {"investor": f"Fund {number % 7}", "company": f"Firm {number}", "date": day, **usual}
        rows.append(row if number % 3 else row | {role: ODD_CELLS[number // 3 % len(ODD_CELLS)]})
    options = ReadOptions({"attribute.batch": "batch"})
    client = LocalClient(pl.DataFrame(rows), options=options)
    assert len(client.recommend(tags=["Energy"], explain=True).investors) == 7
    for target in split_at(client.reading.events, to_day(rows[-40]["date"])).targets:
        assert client.recommend(**fields_of(target)).investors


def test_a_tiny_amount_is_unknown():
    client = LocalClient(ROOT / "tests/reading/quirks/tiny-amount.csv")
    assert client.recommend(raising="$1M").investors
    assert client.reading.events.attributes["amount"].said.nnz == 18
