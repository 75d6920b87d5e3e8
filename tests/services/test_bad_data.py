"""Data that once gave bad rankings, from the file through Redis to a scorer."""

import polars as pl

from tests.harness import frame_of, run, write_csv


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
