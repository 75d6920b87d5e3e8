"""Rows in memory, capped in bytes across every model and version."""

import heapq
import threading
from collections.abc import Hashable
from itertools import count
from math import inf
from typing import Any, TypeAlias

from firstcheck_index.ranking import Row

DEFAULT_CACHE_BYTES = 1400 << 20
CachedRows: TypeAlias = dict[Any, Row]
"""One owner's rows. Readers use it as a plain dictionary, so a hit costs nothing more."""


class RowCache:
    """When full, it drops the least needed rows, and of those the ones that came first."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.used = 0
        self._heap: list[tuple[float, int, CachedRows, Hashable]] = []
        self._arrivals = count()
        self._lock = threading.Lock()

    def put(self, rows: CachedRows, key: Hashable, row: Row, need: float = 0) -> None:
        """Add a row to its owner's. One whose need is infinite is never dropped for room."""
        with self._lock:
            if key not in rows:
                rows[key] = row
                heapq.heappush(self._heap, (need, next(self._arrivals), rows, key))
                self.used += row.bytes
            while self.used > self.capacity and self._heap[0][0] < inf:
                _, _, owner, dropped = heapq.heappop(self._heap)
                self.used -= owner.pop(dropped).bytes

    def release(self, rows: CachedRows) -> list[Row]:
        """Take all of an owner's rows away. Their memory is freed when the caller drops them."""
        with self._lock:
            self._heap = [entry for entry in self._heap if entry[2] is not rows]
            heapq.heapify(self._heap)
            released = list(rows.values())
            rows.clear()
            self.used -= sum(row.bytes for row in released)
        return released
