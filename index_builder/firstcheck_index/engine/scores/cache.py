"""Rows in memory, capped in bytes across every model and version."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from firstcheck_index.engine.scores.top import Row

DEFAULT_CACHE_BYTES = 1400 << 20
type CachedRows = dict[Any, Row]
"""One owner's rows. Readers use it as a plain dictionary, so a hit costs nothing more."""


class RowCache:
    """When full, it drops the rows that calls asked for, oldest first.

    `resized` is told its new size in bytes, and `missed` how many rows a call had to wait for.
    """

    def __init__(
        self,
        capacity: int,
        resized: Callable[[int], object] = int,
        missed: Callable[[int], object] = int,
    ) -> None:
        self.capacity, self._resized, self.missed = capacity, resized, missed
        self.used = 0
        self._droppable: deque[tuple[CachedRows, Hashable]] = deque()
        self._lock = threading.Lock()

    def put(self, rows: CachedRows, new: Mapping[Any, Row], keep: bool = False) -> None:
        """Add some rows to their owner's. With `keep`, they are never dropped for room."""
        with self._lock:
            for key in [key for key in new if key not in rows]:
                rows[key] = new[key]
                self.used += new[key].bytes
                if not keep:
                    self._droppable.append((rows, key))
            while self.used > self.capacity and self._droppable:
                owner, dropped = self._droppable.popleft()
                self.used -= owner.pop(dropped).bytes
            self._resized(self.used)

    def release(self, rows: CachedRows) -> None:
        """Take all of an owner's rows away."""
        with self._lock:
            self._droppable = deque(entry for entry in self._droppable if entry[0] is not rows)
            self.used -= sum(row.bytes for row in rows.values())
            rows.clear()
            self._resized(self.used)
