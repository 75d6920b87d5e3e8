"""The metrics of several workers as one. Their parent asks each over a pipe, at every scrape."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection

from prometheus_client import REGISTRY, Metric
from prometheus_client.registry import Collector

from firstcheck_services.metrics import ACROSS_WORKERS

_PATIENCE_SECONDS = 2


def report_metrics(parent: Connection) -> None:
    """A worker's side, until its parent is gone."""
    with suppress(EOFError, OSError):
        while True:
            parent.recv()
            parent.send([own for own in REGISTRY.collect() if own.name.startswith("firstcheck_")])


class WorkerMetrics(Collector):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[Connection, list[Metric]] = {}
        """A worker that is slow to answer counts with its last answer."""
        self._of_the_dead: list[Metric] = []
        """Their counts stay in the totals, which must never fall."""

    def add(self, worker: Connection) -> None:
        with self._lock:
            self._latest[worker] = []

    def retire(self, worker: Connection) -> None:
        with self._lock, worker:
            counts = [own for own in self._latest.pop(worker) if own.type != "gauge"]
            self._of_the_dead = _combined([*self._of_the_dead, *counts])

    def collect(self) -> list[Metric]:
        with self._lock:
            for worker in self._latest:
                with suppress(EOFError, OSError):
                    while worker.poll():  # An answer that came too late for its scrape.
                        self._latest[worker] = worker.recv()
                    worker.send(None)
                    if worker.poll(_PATIENCE_SECONDS):
                        self._latest[worker] = worker.recv()
            living = [own for metrics in self._latest.values() for own in metrics]
            return _combined([*self._of_the_dead, *living])


def _combined(metrics: Iterable[Metric]) -> list[Metric]:
    families: dict[str, Metric] = {}
    series = defaultdict(list)
    for metric in metrics:
        families.setdefault(metric.name, Metric(metric.name, metric.documentation, metric.type))
        for sample in metric.samples:
            if not sample.name.endswith("_created"):
                series[metric.name, sample.name, tuple(sample.labels.items())].append(sample.value)
    for (family, name, labels), values in series.items():
        families[family].add_sample(name, dict(labels), ACROSS_WORKERS.get(name, sum)(values))
    return list(families.values())
