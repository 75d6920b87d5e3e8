"""Every Prometheus metric. deploy/alerts.yaml has the alerts."""

import threading
from collections.abc import Callable
from functools import cache, partial

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client import start_http_server as _start_http_server

from firstcheck_index.errors import Refused


class _GaugeOnceSet:
    """A gauge that is exported only by a process that has set it.

    A plain one reads 0 in every process that imports this module, which sets off alerts.
    """

    def __init__(self, name: str, text: str) -> None:
        self._gauge = cache(partial(Gauge, name, text))
        self._lock = threading.Lock()

    def set(self, value: float) -> None:
        with self._lock:
            self._gauge().set(value)


CALLS = Histogram(
    "firstcheck_call_seconds",
    "Calls handled, and the time spent in their handlers.",
    ["method", "code"],
    buckets=(0.0002, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 30),
)
UNKNOWN_TAGS = Counter("firstcheck_unknown_tags", "Tags asked for that the index does not have.")
INDEX = Gauge(
    "firstcheck_index_version",
    "How many workers serve each version.",
    ["version"],
)
INDEX_AGE = _GaugeOnceSet(
    "firstcheck_index_age_seconds",
    "Time since the served version was built.",
)
FOLLOWING = _GaugeOnceSet(
    "firstcheck_index_current",
    "1 if the last poll reached Redis and its published version is the one served.",
)
CACHE_BYTES = _GaugeOnceSet("firstcheck_cache_bytes", "Rows in the fullest worker's memory.")
CACHE_MISSES = Counter("firstcheck_cache_misses", "Rows that a call had to wait for.")
BUILDS = Counter("firstcheck_builds", "Periodic builds, by outcome.", ["outcome"])
LAST_GOOD_BUILD = _GaugeOnceSet(
    "firstcheck_last_good_build_timestamp_seconds",
    "When a periodic build last ended without an error, or 0 if all have failed.",
)
ACROSS_WORKERS: dict[str, Callable[[list[float]], float]] = {
    "firstcheck_index_age_seconds": max,
    "firstcheck_index_current": min,
    "firstcheck_cache_bytes": max,
}
"""How the values of several workers combine, where they do not add up."""


def expect_calls(method: str) -> None:
    """Start the series that alerts watch at zero. One that is born at 1 shows no increase."""
    for code in ("OK", "INTERNAL", "DATA_LOSS", "UNAVAILABLE"):
        CALLS.labels(method, code)


def serve_metrics(host: str, port: int, registry: CollectorRegistry = REGISTRY) -> int:
    """Serve /metrics from a background thread, and give its port."""
    try:
        return _start_http_server(port, host, registry)[0].server_port
    except OSError as error:
        raise Refused(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None
