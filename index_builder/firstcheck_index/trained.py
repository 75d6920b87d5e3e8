"""A trained model's rows, exactly as an index stores them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Sparse
from firstcheck_index.errors import Refused
from firstcheck_index.events.split import Startup
from firstcheck_index.events.table import Events
from firstcheck_index.models.registry import Model
from firstcheck_index.models.rows import Fill, Kind, block_size
from firstcheck_index.scoring import Layout, RowKey, Values, add, resolve, terms_of


def dense_keys(events: Events, kinds: Sequence[Kind]) -> list[RowKey]:
    """Every dense row of a model with these kinds."""
    sizes = {
        "prior": 1,
        "tag": len(events.tags),
        "stage": len(events.stages),
        "region": len(events.regions),
    }
    return [(kind, position) for kind in kinds for position in range(sizes.get(kind, 0))]


class Trained:
    """Fills rows on demand, and rounds them to their stored number type."""

    def __init__(self, model: Model, events: Events) -> None:
        self.name = model.name
        self.events = events
        self._rows = rows = model.train(events)
        self._fills: dict[Kind, Fill] = {"prior": lambda _: rows.prior[np.newaxis], **rows.fills}
        sparse: tuple[Kind, ...] = ("committed",) if rows.committed else ()
        self.layout = Layout((*self._fills, *sparse), rows.blended)
        self.notes = rows.notes

    @cached_property
    def committed(self) -> Sparse:
        """The sparse rows, for a model that has them."""
        assert self._rows.committed
        rows = self._rows.committed()
        return csr_array((self._stored(rows.data), rows.indices, rows.indptr), shape=rows.shape)

    def stream(self, keys: Sequence[RowKey]) -> Iterator[tuple[RowKey, Values]]:
        """The rows, kind by kind, holding one block of them at a time."""
        size = block_size(self.events)
        for kind in self.layout.kinds:
            positions = [position for key_kind, position in keys if key_kind == kind]
            for start in range(0, len(positions), size):
                block = np.array(positions[start : start + size])
                if kind == "committed":
                    rows = self.committed[block].toarray()
                else:
                    rows = self._stored(self._fills[kind](block))
                for position, row in zip(block.tolist(), rows, strict=True):
                    yield (kind, position), row

    def check(self) -> None:
        """Refuse a model that would give every investor the same score for every tag."""
        keys = dense_keys(self.events, ["tag"])
        has_tag_rows = keys and "tag" in self.layout.kinds and not self.layout.blended
        if has_tag_rows and not any(row.any() for _, row in self.stream(keys)):
            raise Refused(
                f"every row of {self.name} is zero: nothing flows to investors; lower its lambda"
            )

    def fetch(self, keys: Sequence[RowKey]) -> list[Values]:
        rows = dict(self.stream(keys))
        return [rows[key] for key in keys]

    def scores(self, startups: Sequence[Startup]) -> Iterator[Floats]:
        """Each startup's scores over all investors, in stored units, as a scorer sums them."""
        every = [terms_of(self.layout, resolve(self.events, startup)) for startup in startups]
        needed = sorted({key for terms in every for key in terms.keys if key[0] != "committed"})
        rows = dict(self.stream(needed))
        return (
            add([rows[key] if key in rows else self.fetch([key])[0] for key in keys], averaged)
            for keys, averaged in every
        )

    def _stored(self, values: Floats) -> Values:
        if not np.isfinite(values).all():
            raise Refused(f"the model {self.name} produced a value that is not finite")
        if self.layout.blended:
            values = np.rint(values / self.layout.unit).clip(-32767, 32767)
        return np.ascontiguousarray(values, self.layout.number_type)
