"""Rows in memory, capped in bytes across every model and version."""

import threading
from collections import deque
from collections.abc import Hashable
from typing import Any, TypeAlias

from firstcheck_index.ranking import Row
from firstcheck_services import metrics

DEFAULT_CACHE_BYTES = 1400 << 20
Shelf: TypeAlias = dict[Any, Row]
"""One model's cached rows. Readers use it as a plain dictionary, so a hit costs nothing more."""


class RowCache:
    """When full, it drops the rows that came first. One that is still wanted soon returns."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.used = 0
        self._order: deque[tuple[Shelf, Hashable]] = deque()
        self._lock = threading.Lock()

    def put(self, shelf: Shelf, key: Hashable, row: Row) -> None:
        with self._lock:
            if key not in shelf:
                shelf[key] = row
                self._order.append((shelf, key))
                self.used += row.bytes
            while self.used > self.capacity:
                oldest, old_key = self._order.popleft()
                self.used -= oldest.pop(old_key).bytes
            metrics.CACHE_BYTES.set(self.used)

    def release(self, shelf: Shelf) -> None:
        with self._lock:
            self.used -= sum(row.bytes for row in shelf.values())
            shelf.clear()
            self._order = deque(entry for entry in self._order if entry[0] is not shelf)
            metrics.CACHE_BYTES.set(self.used)
