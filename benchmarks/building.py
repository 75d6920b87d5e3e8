"""The time and memory of reading, building and sweeping, each beside its yardstick."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl
import redis

from benchmarks import peer
from benchmarks.rig import FIRSTCHECK, Rig, cost
from benchmarks.serving import Figure
from benchmarks.world import world_table
from firstcheck_index.evaluation.replay import replay
from firstcheck_index.evaluation.sweep import LAMBDAS, REACHES, sweep
from firstcheck_index.events.reading.reader import read_events
from firstcheck_index.events.split import cutoff_day, split_at
from firstcheck_index.models.diffusion import PAPER_BEST

ONE_FIT = peer.Settings(factors=32, epochs=15, l2=1e-6, half_life=3)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def _versus(one: float, other: float) -> str:
    return f"{one / other:.1f}x ({one:.2f} and {other:.2f} s)"


def small(rig: Rig, table: Path) -> Iterator[Figure]:
    ours = cost(FIRSTCHECK, "build", table, "--redis", rig.redis(), "--model", "blend")
    events = read_events([table]).events
    theirs = seconds(lambda: peer.fit(events, ONE_FIT, seed=0))
    yield "One LightFM fit, against reading and building blend", _versus(theirs, ours.seconds)

    split = split_at(events, cutoff_day(events))
    chains = [(process, shape) for process, shapes in PAPER_BEST.items() for shape in shapes]
    shared = seconds(lambda: [sweep(split, *chain) for chain in chains])
    points = [f"{p}-{s}:reach={r},lambda=0.5" for p, s in chains for r in range(1, REACHES + 1)]
    alone = len(LAMBDAS) * seconds(lambda: [replay(point, split) for point in points])
    yield "Each grid point alone (one λ, scaled up), against the sweep", _versus(alone, shared)


def world(rig: Rig, url: str) -> Iterator[Figure]:
    """Leaves the world-size index in Redis."""
    table, tenth = world_table(rig.folder), world_table(rig.folder, 10)
    bare, ours = seconds(lambda: pl.read_csv(table), 3), seconds(lambda: read_events([table]), 3)
    yield "Reading the world-size file, against a bare polars parse", _versus(ours, bare)
    smaller = cost(FIRSTCHECK, "build", tenth, "--redis", rig.redis(), "--model", "blend")
    larger = cost(FIRSTCHECK, "build", table, "--redis", url, "--model", "blend")
    yield "Ten times the events: build time", _versus(larger.seconds, smaller.seconds)
    yield "Ten times the events: build memory", f"{larger.peak_bytes / smaller.peak_bytes:.1f}x"
    yield "World size: the builder's peak memory", f"{larger.peak_bytes / 1e9:.2f} GB"
    used = redis.Redis.from_url(url).info("memory")["used_memory"]
    yield "World size: Redis's memory", f"{used / 1e9:.2f} GB"
