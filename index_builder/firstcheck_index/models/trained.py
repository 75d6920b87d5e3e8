"""A trained model's rows, exactly as an index stores them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Sparse, dense_row
from firstcheck_index.data.events import Events
from firstcheck_index.errors import Refused
from firstcheck_index.models.fitted import Fill, block_size
from firstcheck_index.models.layout import PRIOR, Fetch, RowKey, Values
from firstcheck_index.models.registry import Model
from firstcheck_index.threads import in_threads


class Trained:
    """Fills rows on demand, and rounds them to their stored number type."""

    def __init__(self, model: Model, events: Events) -> None:
        self.name = model.name
        self.events = events
        rows = model.train(events)
        self._fills: dict[str, Fill] = {PRIOR: lambda _: rows.prior[np.newaxis], **rows.fills}
        layout = model.layout(events)
        self.layout = replace(layout, sparse=tuple(rows.sparse), calibration=rows.calibration)
        self._make_sparse = rows.sparse
        self._sparse: dict[str, Sparse] = {}
        self.notes = rows.notes

    def sparse(self, kind: str) -> Sparse:
        """The sparse rows of one of the kinds that have some."""
        if kind not in self._sparse:
            rows = self._make_sparse[kind]()
            rounded = (self._stored(kind, rows.data), rows.indices, rows.indptr)
            self._sparse[kind] = csr_array(rounded, shape=rows.shape)
        return self._sparse[kind]

    def stream(self, keys: Sequence[RowKey]) -> Iterator[tuple[RowKey, Values]]:
        """Dense rows, kind by kind, holding only a few blocks of them at a time."""
        size, blocks = block_size(self.events), list[Sequence[RowKey]]()
        for kind in dict.fromkeys(kind for kind, _ in keys):
            own = [key for key in keys if key[0] == kind]
            blocks += batched(own, size, strict=False)
        for block, rows in zip(blocks, in_threads(self._fill, blocks), strict=True):
            yield from zip(block, rows, strict=True)

    def _fill(self, block: Sequence[RowKey]) -> Values:
        kind, positions = block[0][0], np.array([position for _, position in block])
        return self._stored(kind, self._fills[kind](positions))

    def check(self) -> None:
        """Refuse a model that would give every investor the same score for every tag."""
        _prior, *keys = self.layout.dense_keys(self.events)
        rows = (self.fetch([key])[0] for key in keys)
        if keys and not self.layout.blended and not any(row.any() for row in rows):
            raise Refused(
                f"every row of {self.name} is zero: nothing flows to investors; lower its lambda"
            )

    def fetch(self, keys: Sequence[RowKey]) -> list[Values]:
        return self.picker(keys)(keys)

    def picker(self, needed: Sequence[RowKey]) -> Fetch:
        """Gives any of the needed rows. Dense ones are filled now, and sparse ones when picked."""
        dense = [key for key in needed if not self.layout.is_sparse(self.events, key)]
        rows = dict(self.stream(dense))
        return lambda keys: [
            rows[key] if key in rows else dense_row(self.sparse(key[0]), key[1]) for key in keys
        ]

    def _stored(self, kind: str, values: Floats) -> Values:
        if not np.isfinite(values).all():
            raise Refused(f"the model {self.name} produced a value that is not finite")
        number_type, values = self.layout.type_of(kind), values / self.layout.unit
        if number_type.kind == "i":
            values = np.rint(values).clip(np.iinfo(number_type).min, np.iinfo(number_type).max)
        return np.ascontiguousarray(values, number_type)
