"""Calls per second and latency, beside an empty handler and LightFM."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from statistics import median

import numpy as np
from google.protobuf.message import Message

from benchmarks.rig import CONNECTIONS, FIRSTCHECK, Rig, Server, cost
from benchmarks.world import world_table
from firstcheck.v1.scorer_pb2 import BatchRecommendRequest, RecommendRequest
from firstcheck_client import Client
from firstcheck_client.tables.cohorts import fields_of
from firstcheck_index.attributes.definitions import PITCH
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.queries.startup import Startup
from firstcheck_index.reading.reader import read_events
from firstcheck_index.store.store import Store

type Figure = tuple[str, str]
type Load = tuple[Server, str, Sequence[Sequence[Message]]]
"""A server, a method, and the requests of each round."""
ROUNDS = 5
BATCH = 100
SWAPS = 5
PITCHERS = 8


def real_queries(table: Path) -> list[RecommendRequest]:
    """The table's latest startups, shuffled, with their tags, stage, place and round size."""
    events = read_events([table]).events
    targets = split_at(events, cutoff_day(events)).targets
    drawn = [targets[at] for at in np.random.default_rng(0).integers(len(targets), size=4000)]
    return list(map(_by_tags, drawn))


def _by_tags(startup: Startup) -> RecommendRequest:
    request = RecommendRequest(**fields_of(startup))
    request.ClearField("pitch")
    return request


def _rounds(requests: Sequence[Message], size: int) -> list[Sequence[Message]]:
    return [requests[at * size : (at + 1) * size] for at in range(ROUNDS)]


def _rates(rig: Rig, loads: Mapping[str, Load]) -> dict[str, float]:
    """Medians over rounds. Servers take turns, so that noise falls on all of them alike."""
    rounds = [
        {name: rig.calls_per_second(s, method, r[at]) for name, (s, method, r) in loads.items()}
        for at in range(ROUNDS)
    ]
    return {name: median(rates[name] for rates in rounds) for name in loads}


def _versus(rates: Mapping[str, float], ours: str, theirs: str) -> str:
    return (
        f"{rates[ours] / rates[theirs]:.2f}x ({rates[ours]:,.0f} and {rates[theirs]:,.0f} a second)"
    )


def small(rig: Rig, table: Path) -> Iterator[Figure]:
    redis = rig.redis()
    for _ in range(2):
        cost(FIRSTCHECK, "build", table, "--redis", redis, "--force")
    ours, lightfm = rig.scorer(redis)[0], rig.rival("lightfm", table)
    queries, extras = real_queries(table), RecommendRequest(explain=True)
    varied = _rounds(queries, CONNECTIONS)
    explained = [
        RecommendRequest.FromString(query.SerializeToString() + extras.SerializeToString())
        for query in queries
    ]
    batches = [
        BatchRecommendRequest(requests=some) for some in batched(queries, BATCH, strict=False)
    ]
    rates = _rates(
        rig,
        {
            "ours": (ours, "Recommend", varied),
            "empty": (rig.rival("empty"), "Recommend", varied),
            "lightfm": (lightfm, "Recommend", varied),
            "explained": (ours, "Recommend", _rounds(explained, CONNECTIONS)),
            "batch": (ours, "BatchRecommend", _rounds(batches, 8)),
            "lightfm's batch": (lightfm, "BatchRecommend", _rounds(batches, 8)),
        },
    )
    rates["batch"] *= BATCH
    rates["lightfm's batch"] *= BATCH
    yield "Varied queries, against LightFM", _versus(rates, "ours", "lightfm")
    yield "Varied queries, against our server's empty handler", _versus(rates, "ours", "empty")
    yield "Explained, against plain", _versus(rates, "explained", "ours")
    yield f"Startups in batches of {BATCH}, against single calls", _versus(rates, "batch", "ours")
    yield "The same, against LightFM's batches", _versus(rates, "batch", "lightfm's batch")
    yield (
        "p99 during a swap, against steady",
        swap(rig, ours, redis, varied[0], rates["ours"] / 2, 100),
    )


def pitches(rig: Rig, table: Path) -> Iterator[Figure]:
    """On a table with descriptions. No pitch is asked twice, since a scorer keeps their vectors."""
    redis, events = rig.redis(), read_events([table]).events
    cost(FIRSTCHECK, "build", table, "--redis", redis, "--model", "blend")
    client, texts = Client(rig.scorer(redis)[0].address), events.attributes[PITCH.name].texts
    sentences = [text for text in texts if len(text.split()) <= 30]
    client.recommend(pitch=sentences.pop(), explain=True)

    def plain_call() -> float:
        time.sleep(0.02)
        started = time.perf_counter()
        client.recommend(tags=[events.tags[0]])
        return 1000 * (time.perf_counter() - started)

    quiet, busy = [plain_call() for _ in range(100)], []
    with ThreadPoolExecutor(PITCHERS) as pool:
        started = time.perf_counter()
        calls = [pool.submit(client.recommend, pitch=own, explain=True) for own in sentences[:1500]]
        while not calls[-1].done():
            busy.append(plain_call())
        answers = [call.result() for call in calls]
    rate = len(answers) / (time.perf_counter() - started)
    yield f"{table.stem}: new one-sentence pitches, explained", f"{rate:.0f} a second"
    yield (
        f"{table.stem}: a plain call's median beside {PITCHERS} callers with those, and alone",
        f"{median(busy):.1f} and {median(quiet):.1f} ms",
    )


def synthetic(rig: Rig, shrink: int) -> Iterator[Figure]:
    """Plain calls on a fraction of world size, from an index of blend alone."""
    redis, table = rig.redis(), world_table(rig.folder, shrink)
    cost(FIRSTCHECK, "build", table, "--redis", redis, "--model=blend", "--encoder=none")
    servers = {"ours": rig.scorer(redis)[0], "lightfm": rig.rival("lightfm", table)}
    varied = _rounds(real_queries(table), CONNECTIONS)
    rates = _rates(rig, {name: (server, "Recommend", varied) for name, server in servers.items()})
    investors = Client(servers["ours"].address).get_index().investors
    yield f"{investors:,} investors, against LightFM", _versus(rates, "ours", "lightfm")


def world(rig: Rig, table: Path, redis: str) -> Iterator[Figure]:
    """On an index that is in Redis already, in two versions."""
    started = time.monotonic()
    ours, _ = rig.scorer(redis)
    yield "World size: a scorer's start", f"{time.monotonic() - started:.1f} s"
    queries = real_queries(table)
    varied = _rounds(queries, CONNECTIONS)
    servers = {"ours": ours, "lightfm": rig.rival("lightfm", table)}
    rates = _rates(rig, {name: (server, "Recommend", varied) for name, server in servers.items()})
    yield "World size, against LightFM", _versus(rates, "ours", "lightfm")
    servers["lightfm"].process.terminate()
    yield "World size: p99 during a swap", swap(rig, ours, redis, varied[0], rates["ours"] / 2, 360)
    ours.process.terminate()
    one, four = (_memory(rig, redis, workers, queries) for workers in (1, 4))
    yield (
        "World size: four workers' memory, against one's",
        f"{four / one:.2f}x ({four / 1e9:.2f} and {one / 1e9:.2f} GB)",
    )


def _memory(rig: Rig, redis: str, workers: int, queries: Sequence[RecommendRequest]) -> int:
    """After each worker has had about its share of the queries, on connections of their own."""
    server, _ = rig.scorer(redis, "--workers", workers)
    for query in queries:
        server.call("Recommend", query)
    used = server.memory_bytes()
    server.process.terminate()
    return used


def swap(
    rig: Rig, ours: Server, redis: str, requests: Sequence[Message], rate: float, seconds: int
) -> str:
    """Flip between two stored versions. A swap lasts until half a second after its log line."""
    store = Store.at(redis, None)
    loaders = rig.steady_load(ours, requests, rate, seconds)
    windows = []
    time.sleep(3)
    for _ in range(SWAPS):
        flipped = time.time()
        store.update(
            lambda found: found.serving(
                next(e.version for e in found.entries if e.version != found.served), store.now()
            )
        )
        ours.wait_for("serving")
        windows.append((flipped, time.time() + 0.5))
        time.sleep(4.5)
    began, took = rig.latencies(loaders)
    if began.max() < windows[-1][1] + 4:
        raise RuntimeError(f"{SWAPS} swaps outlasted a load of {seconds} s")

    def typical_p99(periods: Sequence[tuple[float, float]]) -> float:
        """The median period's, so that one stall of the machine decides nothing."""
        within = [took[(start <= began) & (began <= end)] for start, end in periods]
        return 1000 * median(float(np.quantile(calls, 0.99)) for calls in within)

    during, steady = typical_p99(windows), typical_p99([(end + 1, end + 4) for _, end in windows])
    lasting = median(end - start for start, end in windows)
    return (
        f"{during / steady:.2f}x ({during:.1f} and {steady:.1f} ms); a swap takes {lasting:.1f} s"
    )
