"""Rows in memory, capped in bytes across every model and version."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any, TypeAlias

from firstcheck_index.progress import Pause, no_pause
from firstcheck_index.ranking import Row

DEFAULT_CACHE_BYTES = 1400 << 20
Shelf: TypeAlias = dict[Any, Row]
"""One model's cached rows. Readers use it as a plain dictionary, so a hit costs nothing more."""


class RowCache:
    """When full, it drops the rows that came first. One that is still wanted soon returns."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.used = 0
        self._order: OrderedDict[tuple[int, Hashable], Shelf] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, shelf: Shelf, key: Hashable, row: Row) -> None:
        with self._lock:
            if key not in shelf:
                shelf[key] = row
                self._order[id(shelf), key] = shelf
                self.used += row.bytes
            while self.used > self.capacity:
                self._drop(next(iter(self._order)))

    def release(self, shelf: Shelf, pause: Pause = no_pause) -> None:
        for number, key in enumerate(list(shelf)):
            with self._lock:
                if key in shelf:
                    self._drop((id(shelf), key))
            if number % 32 == 31:
                pause()

    def _drop(self, entry: tuple[int, Hashable]) -> None:
        self.used -= self._order.pop(entry).pop(entry[1]).bytes
