"""Every other feature, through the interface that users call."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl

from benchmarks.building import seconds
from benchmarks.rig import FIRSTCHECK, Rig, cost
from benchmarks.serving import Figure, real_queries
from firstcheck_client import Client

PITCH = "Software that helps small clinics to book patients and take payments on a mobile app"


def _command(name: str, *arguments: object) -> Figure:
    found = cost(FIRSTCHECK, *arguments)
    return name, f"{found.seconds:.1f} s, {found.peak_bytes / 1e9:.2f} GB"


def features(rig: Rig, table: Path, label: str, with_sweep: bool) -> Iterator[Figure]:
    redis = rig.redis()
    yield _command(f"{label}: inspect", "inspect", table)
    yield _command(f"{label}: build, every default model", "build", table, "--redis", redis)
    yield _command(f"{label}: build --to", "build", table, "--to", saved := rig.folder / "index")
    for asked in (("--tag", "health"), ("--pitch", PITCH)):
        for source in (("--events", table), ("--index", saved)):
            name = f"{label}: recommend {source[0]} {asked[0]}"
            yield _command(name, "recommend", *source, *asked)
    yield _command(f"{label}: evaluate", "evaluate", table)
    if with_sweep:
        yield _command(f"{label}: sweep", "sweep", table)
    yield from answers(rig, table, label, redis)


def answers(rig: Rig, table: Path, label: str, redis: str) -> Iterator[Figure]:
    """From a new scorer, on the table's index in Redis."""
    queries, cohort = real_queries(table), rig.folder / "cohort.csv"
    rows = [(f"Startup {n}", "|".join(q.tags), q.stage, q.region) for n, q in enumerate(queries)]
    pl.DataFrame(rows[:1000], ["name", "tags", "stage", "region"], orient="row").write_csv(cohort)
    tag = next(query.tags[0] for query in queries if query.tags)

    started = time.monotonic()
    server, addresses = rig.scorer(redis, "--http-port", 0)
    yield f"{label}: a scorer's start", f"{time.monotonic() - started:.1f} s"
    client, web = Client(server.address), HTTPConnection(urlsplit(addresses["http"]).netloc)

    def over_http() -> None:
        body = json.dumps({"tags": [tag], "explain": True})
        web.request("POST", "/firstcheck.v1.ScorerService/Recommend", body)
        assert json.load(web.getresponse())["investors"]

    def as_the_page_starts() -> None:
        for method in ("GetIndex", "Recommend"):
            web.request("POST", f"/firstcheck.v1.ScorerService/{method}", "{}")
            assert json.load(web.getresponse())["indexVersion"]

    ask = partial(client.recommend, tags=[tag])
    token, filters = "", {"in_sector": True, "min_deals": 3}
    calls: list[tuple[str, Callable[[], object], int]] = [
        ("its first call, connecting included", ask, 1),
        ("its first explained call", partial(ask, explain=True), 1),
        ("a call from the Python client", ask, 50),
        ("the page's first two requests", as_the_page_starts, 1),
        ("an explained call over HTTP", over_http, 50),
        ("its first pitch", partial(client.recommend, pitch=PITCH), 1),
        ("a pitch, explained", partial(client.recommend, pitch=PITCH, explain=True), 50),
        ("a call in its sector, among active investors", partial(ask, **filters), 50),
        ("a search for an investor", partial(client.search, kind="investor", text="cap"), 50),
        ("its first unknown competitor, with suggestions", partial(ask, competitors=["Acme"]), 1),
    ]
    for name, call, repeats in calls:
        yield f"{label}: {name}", f"{1000 * seconds(call, repeats):.1f} ms"
    for _ in range(4):
        token = ask(page_size=1000, page_token=token).next_page_token
    deep = seconds(partial(ask, page_token=token), 20)
    yield f"{label}: a page at rank 4,000", f"{1000 * deep:.1f} ms"
    asking = ("--server", server.address)
    yield _command(f"{label}: cohort of 1,000, explained", "cohort", cohort, "--explain", *asking)
    handouts = ("--handouts", rig.folder / "handouts")
    yield _command(f"{label}: the same, with handouts", "cohort", cohort, *handouts, *asking)
    long = [(f"Startup {n}", f"Since {n}: " + f"{PITCH}. " * 12) for n in range(1000)]
    pl.DataFrame(long, ["name", "pitch"], orient="row").write_csv(cohort)
    yield _command(f"{label}: cohort of 1,000 pitches of 200 words", "cohort", cohort, *asking)

    floor = cost(sys.executable, "-c", "import grpc", repeats=9).seconds
    for arguments in (("--help",), ("recommend", *asking, "--tag", tag)):
        taken = cost(FIRSTCHECK, *arguments, repeats=9).seconds
        name = f"{label}: {' '.join(arguments[:2])}, against importing grpc"
        yield name, f"{taken / floor:.1f}x ({1000 * taken:.0f} and {1000 * floor:.0f} ms)"
