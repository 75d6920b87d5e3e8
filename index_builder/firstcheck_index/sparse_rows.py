"""Rows that keep only a few investors' entries: those of rare values and committed investors."""

from collections.abc import Callable, Mapping
from functools import cache

from firstcheck_index.arrays import Sparse, dense_row, row_of
from firstcheck_index.scoring import COMMITTED, RowKey, Values


class SparseRows:
    def __init__(self, makers: Mapping[str, Callable[[], Sparse]]) -> None:
        """Each maker gives a kind's rows by investor, and is called when they are first needed."""
        self._makers = {kind: cache(make) for kind, make in makers.items()}

    def matrix(self, kind: str) -> Sparse:
        return self._makers[kind]()

    def has(self, key: RowKey) -> bool:
        """Every value has an investor, so one without an entry here has a dense row."""
        kind, position = key
        if kind not in self._makers:
            return False
        return kind == COMMITTED or len(row_of(self.matrix(kind), position)) > 0

    def row(self, key: RowKey) -> Values:
        return dense_row(self.matrix(key[0]), key[1])
