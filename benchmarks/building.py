"""The time and memory of reading, building and sweeping, each beside its yardstick."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl
import redis

from benchmarks import peer
from benchmarks.rig import FIRSTCHECK, Cost, Rig, cost
from benchmarks.serving import Figure
from benchmarks.world import world_table
from firstcheck_index.data.events import Events
from firstcheck_index.evaluation.replay import replay
from firstcheck_index.evaluation.sweep import LAMBDAS, REACHES, sweep
from firstcheck_index.models.diffusion import PAPER_BEST
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.reading.reader import read_events
from firstcheck_index.threads import THREADS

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


def _read(table: Path) -> tuple[Events, float]:
    """A table's events, and the seconds that reading them took."""
    started = time.perf_counter()
    return read_events([table]).events, time.perf_counter() - started


def _against_lightfm(table: Path, events: Events, reading: float, ours: Cost) -> Iterator[Figure]:
    """LightFM gets every core, as the builder does. It is handed events that were read already."""
    theirs = seconds(lambda: peer.fit(events, ONE_FIT, seed=0, threads=THREADS))
    yield f"{table.stem}: one LightFM fit, against `build`", _versus(theirs, ours.seconds)
    yield f"{table.stem}: the same, less reading", _versus(theirs, ours.seconds - reading)


def small(rig: Rig, table: Path) -> Iterator[Figure]:
    ours = cost(FIRSTCHECK, "build", table, "--redis", rig.redis(), "--model", "blend")
    events, reading = _read(table)
    yield from _against_lightfm(table, events, reading, ours)

    split = split_at(events, cutoff_day(events))
    chains = [(process, shape) for process, shapes in PAPER_BEST.items() for shape in shapes]
    shared = seconds(lambda: [sweep(split, *chain) for chain in chains])
    points = [f"{p}-{s}:reach={r},lambda=0.5" for p, s in chains for r in range(1, REACHES + 1)]
    alone = len(LAMBDAS) * seconds(lambda: [replay(point, split) for point in points])
    yield "Each grid point alone (one λ, scaled up), against the sweep", _versus(alone, shared)


def world(rig: Rig, url: str) -> Iterator[Figure]:
    """Leaves two versions of the world-size index in Redis."""
    table, tenth = world_table(rig.folder), world_table(rig.folder, 10)
    bare = seconds(lambda: pl.read_csv(table), 3)
    events, reading = _read(table)
    yield "Reading the world-size file, against a bare polars parse", _versus(reading, bare)
    smaller, smaller_bytes = _built(tenth, rig.redis(), "--model", "blend")
    larger, larger_bytes = _built(table, url, "--model", "blend")
    yield "World size: building blend", _costs(larger, larger_bytes)
    yield from _against_lightfm(table, events, reading, larger)
    yield "Ten times the events: build time", _versus(larger.seconds, smaller.seconds)
    yield "Ten times the events: build memory", f"{larger.peak_bytes / smaller.peak_bytes:.1f}x"
    yield "Ten times the events: Redis's memory", f"{larger_bytes / smaller_bytes:.1f}x"
    yield "World size: building every default model", _costs(*_built(table, rig.redis()))
    _built(table, url, "--model", "blend", "--force")


def _built(table: Path, url: str, *flags: str) -> tuple[Cost, int]:
    """What a build costs, and the memory that Redis then uses."""
    spent = cost(FIRSTCHECK, "build", table, "--redis", url, *flags)
    return spent, redis.Redis.from_url(url).info("memory")["used_memory"]


def _costs(spent: Cost, in_redis: int) -> str:
    builder = f"{spent.seconds:.0f} s and {spent.peak_bytes / 1e9:.2f} GB"
    return f"{builder}; {in_redis / 1e9:.2f} GB in Redis"
