"""Waiting on callers, in such a way that those who stall cannot lock out the rest."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from firstcheck_services.calls.limits import MAX_WAITS

type Cancel = Callable[[], object]


class Waits:
    """The calls that are waiting for their caller to send or to read something.

    A healthy caller is waited on only for a moment. So past `MAX_WAITS`, it is the longest wait
    that is cancelled, and the newcomer is never refused. Each wait is known by the function that
    cancels it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._began: dict[Cancel, float] = {}

    def begin(self, cancel: Cancel) -> None:
        with self._lock:
            self._began[cancel] = monotonic()
            if len(self._began) > MAX_WAITS:
                self._cancel(next(iter(self._began)))

    def end(self, cancel: Cancel) -> None:
        with self._lock:
            self._began.pop(cancel, None)

    @contextmanager
    def during(self, cancel: Cancel) -> Iterator[None]:
        self.begin(cancel)
        try:
            yield
        finally:
            self.end(cancel)

    def count_older_than(self, seconds: float) -> int:
        with self._lock:
            return len(self._older_than(seconds))

    def cancel_older_than(self, seconds: float) -> None:
        with self._lock:
            for cancel in self._older_than(seconds):
                self._cancel(cancel)

    def _older_than(self, seconds: float) -> list[Cancel]:
        latest = monotonic() - seconds
        return [cancel for cancel, began in self._began.items() if began < latest]

    def _cancel(self, cancel: Cancel) -> None:
        del self._began[cancel]
        cancel()
