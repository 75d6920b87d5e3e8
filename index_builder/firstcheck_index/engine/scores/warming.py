"""Which of a version's rows are loaded before calls ask for them."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from firstcheck_index.engine.index import Index
from firstcheck_index.engine.scores.top import Row, lay_out
from firstcheck_index.models.layout import PRIOR, RowKey

_CACHE_SHARE = 1 / 2
"""So that the next version can load beside this one."""
_SLICE = 64


class LoadedRows(NamedTuple):
    model: str
    rows: dict[RowKey, Row]


def most_used_rows(index: Index, cache_bytes: int) -> Iterator[LoadedRows]:
    """Every prior, and then each model's other rows as far as they fit, a few at a time.

    Where rows would have to be computed, other models than the default wait for a call.
    """

    def fetched(model: str, keys: Sequence[RowKey]) -> LoadedRows:
        rows = map(lay_out, index.fetchers[model](keys))
        return LoadedRows(model, dict(zip(keys, rows, strict=True)))

    models = list(index.models)[: None if index.stored else 1]
    yield from (fetched(model, [(PRIOR, 0)]) for model in models)
    room = int(cache_bytes * _CACHE_SHARE)
    for model in models:
        layout, events = index.models[model].layout, index.events
        row_bytes = lay_out(np.zeros(len(events.investors), layout.number_type)).bytes
        _prior, *keys = layout.dense_keys(events)
        keys.sort(key=lambda key: -events.deals_at(key[0])[key[1]])
        keys = keys[: room // row_bytes]
        room -= row_bytes * len(keys)
        yield from (fetched(model, some) for some in batched(keys, _SLICE, strict=False))
