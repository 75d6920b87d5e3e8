"""One index version, loaded and ready to answer."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from firstcheck_index.errors import NotFound, VersionGone
from firstcheck_index.events.days import parse_date, to_day
from firstcheck_index.index import Index
from firstcheck_index.models.registry import parse_model
from firstcheck_index.portfolios import Portfolios
from firstcheck_index.progress import Pause, no_pause
from firstcheck_index.ranking import Row, barrier, lay_out
from firstcheck_index.scoring import Fetch, Layout, RowKey
from firstcheck_index.trained import dense_keys
from firstcheck_services import metrics
from firstcheck_services.scorer.cache import RowCache, Shelf
from firstcheck_services.scorer.profiles import Profiles

_WARM_BYTES = 256 << 10
"""How much to warm between two pauses."""


class ServedModel:
    def __init__(self, name: str, layout: Layout, fetch: Fetch, cache: RowCache) -> None:
        self.name = name
        self.layout = layout
        self.shelf: Shelf = {}
        self._fetch = fetch
        self._cache = cache

    def rows(self, keys: Sequence[RowKey]) -> list[Row]:
        shelf = self.shelf
        try:
            return [shelf[key] for key in keys]
        except KeyError:
            found = {key: row for key in keys if (row := shelf.get(key))}
            missing = [key for key in keys if key not in found]
            metrics.CACHE_MISSES.inc(len(missing))
            found |= self.load(missing)
            return [found[key] for key in keys]

    def load(self, keys: Sequence[RowKey]) -> dict[RowKey, Row]:
        rows = dict(zip(keys, map(lay_out, self._fetch(keys)), strict=True))
        for key, row in rows.items():
            self._cache.put(self.shelf, key, row)
        metrics.CACHE_BYTES.set(self._cache.used)
        return rows


class Served:
    def __init__(self, index: Index, cache: RowCache, pause: Pause = no_pause) -> None:
        self.index = index
        self.version = index.version
        self.events = index.events
        self.portfolios = Portfolios(index.events, pause)
        self.profiles = Profiles(self.portfolios)
        self._cache = cache
        self._models = {
            name: ServedModel(name, info.layout, index.fetchers[name], cache)
            for name, info in index.models.items()
        }
        self._default = next(iter(self._models.values()))
        self._barriers: Shelf = {}

    def model(self, text: str) -> ServedModel:
        if not text:
            return self._default
        if model := self._models.get(text) or self._models.get(_model_name(text)):
            return model
        raise NotFound(f"the index has no model {text!r}; it has {', '.join(self._models)}")

    def barrier(self, active_since: str, min_deals: int) -> Row:
        """The row that keeps out investors who are too quiet."""
        if row := self._barriers.get((active_since, min_deals)):
            return row
        allowed = self.portfolios.deals >= min_deals
        if active_since:
            allowed &= self.portfolios.last_day >= to_day(parse_date(active_since, "active_since"))
        row = barrier(allowed)
        if len(self._barriers) < 64:
            self._cache.put(self._barriers, (active_since, min_deals), row)
        return row

    def warm(self, pause: Pause = no_pause) -> None:
        """Load the default model as far as it fits, most used rows first, then the others.

        Those get only half of the cache, so that the next version can load beside them. Where
        they would have to be computed, they wait until a call asks for them.
        """
        events, sizes = self.events, self.portfolios.tag_sizes.tolist()
        for vocabulary in (events.tags, events.investors):
            vocabulary.prepare(pause)
        loaded, limit = 0, self._cache.capacity
        for model in self._models.values() if self.index.stored else [self._default]:
            keys = dense_keys(events, model.layout.kinds)
            keys.sort(key=lambda key: -sizes[key[1]] if key[0] == "tag" else -np.inf)
            row_bytes = model.rows(keys[:1])[0].bytes
            keys = keys[: max(limit - loaded, 0) // row_bytes]
            step = max(_WARM_BYTES // row_bytes, 1) if self.index.stored else 64
            for start in range(0, len(keys), step):
                model.load(keys[start : start + step])
                pause()
            loaded, limit = loaded + row_bytes * len(keys), self._cache.capacity // 2

    def release(self, pause: Pause = no_pause) -> None:
        for shelf in (self._barriers, *(model.shelf for model in self._models.values())):
            self._cache.release(shelf, pause)
        metrics.CACHE_BYTES.set(self._cache.used)


@lru_cache(maxsize=256)
def _model_name(text: str) -> str:
    return parse_model(text).name


class Versions(Protocol):
    """Where a scorer gets the version that answers a call."""

    def current(self) -> Served: ...

    def named(self, version: str) -> Served:
        """The version that a page token names."""


def version_gone() -> VersionGone:
    return VersionGone("the page token's index version is gone; start again from the first page")


class FixedIndex:
    """An index built in this process."""

    def __init__(self, index: Index, cache: RowCache, warm: bool = False) -> None:
        self._served = Served(index, cache)
        metrics.INDEX.labels(index.version).set(1)
        if warm:
            self._served.warm()

    def current(self) -> Served:
        return self._served

    def named(self, version: str) -> Served:
        if version != self._served.version:
            raise version_gone()
        return self._served
