"""Loading a version's rows before calls ask for them, and freeing them afterwards."""

from math import inf

import numpy as np

from firstcheck_index.ranking import lay_out
from firstcheck_index.scoring import RowKey
from firstcheck_services import metrics
from firstcheck_services.scorer.pacing import Pause, no_pause
from firstcheck_services.scorer.served import Served, ServedModel

_DEFAULT_MODEL_SHARE = 7 / 8
"""Of the cache. The rest is for rows that calls ask for."""
_ALL_MODELS_SHARE = 1 / 2
"""Other models fill the cache only so far, so that the next version can load beside them."""
_SLICE_BYTES = 256 << 10


def warm(served: Served, pause: Pause = no_pause) -> None:
    """Load each model's prior and its most used rows, as far as they fit.

    Where rows would have to be computed, other models than the default wait for a call.
    """
    stored, capacity = served.index.stored, served.cache.capacity
    _index_names(served, pause)
    loaded = 0
    for model in served.models.values() if stored else [served.default_model]:
        pause()
        is_default = model is served.default_model
        row_bytes = lay_out(np.zeros(len(served.events.investors), model.layout.number_type)).bytes
        room = capacity * (_DEFAULT_MODEL_SHARE if is_default else _ALL_MODELS_SHARE) - loaded
        needs = _needs(served, model, bonus=1 if is_default else 0)
        keys = sorted(needs, key=lambda key: -needs[key])[: max(int(room // row_bytes), 1)]
        model.needs = {key: needs[key] for key in keys}
        loaded += row_bytes * len(keys)

        missing = [key for key in keys if key not in model.cached]
        step = max(_SLICE_BYTES // row_bytes, 1) if stored else 64
        for start in range(0, len(missing), step):
            rows = model.load(missing[start : start + step])
            pause()
            if not rows.keys() <= model.cached.keys():
                return  # The cache is full of rows that are needed more.


def _index_names(served: Served, pause: Pause) -> None:
    """The first look-up of each sort builds its tables, which no call should wait for."""
    events = served.events
    events.investors.find("")
    for data, *_ in events.readers.values():
        pause()
        if data.has_rows:
            data.understand(data.texts[0])
    pause()
    events.pitch_reader.read("")


def _needs(served: Served, model: ServedModel, bonus: float) -> dict[RowKey, float]:
    """A row is needed as often as deals have its value, and the prior by nearly every call."""
    prior, *keys = model.layout.dense_keys(served.events)
    shares = {
        name: (served.events.deals_at(name) / len(served.events)).tolist()
        for name in model.layout.attributes
    }
    return {prior: inf} | {(name, at): bonus + shares[name][at] for name, at in keys}


def release(served: Served, pause: Pause = no_pause) -> None:
    """Free a version's rows."""
    for cached in (served.filters.cached, *(model.cached for model in served.models.values())):
        rows = served.cache.release(cached)
        while rows:
            del rows[-32:]
            pause()
    metrics.CACHE_BYTES.set(served.cache.used)
