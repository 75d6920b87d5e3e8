"""One index version, loaded and ready to answer."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial

from firstcheck_index.arrays import entries_of
from firstcheck_index.data.entities import Entities
from firstcheck_index.engine.evidence.comparables import comparable
from firstcheck_index.engine.evidence.notes import thin_note
from firstcheck_index.engine.explaining import Explainer
from firstcheck_index.engine.filters import FilterRows
from firstcheck_index.engine.index import Index
from firstcheck_index.engine.lookups.suggestions import Suggester
from firstcheck_index.engine.lookups.tables import Lookups
from firstcheck_index.engine.ranking import Ranker
from firstcheck_index.engine.scores.cache import CachedRows, RowCache
from firstcheck_index.engine.scores.top import Row, lay_out, scatter
from firstcheck_index.engine.scores.warming import LoadedRows
from firstcheck_index.errors import NotFound
from firstcheck_index.models.layout import Fetch, RowKey
from firstcheck_index.models.registry import parse_model
from firstcheck_index.models.trained import Trained


class ServedModel:
    def __init__(self, name: str, index: Index, fetch: Fetch, cache: RowCache) -> None:
        self.name = name
        self.layout = index.models[name].layout
        self.cached: CachedRows = {}
        self._events = index.events
        self._fetch, self._sparse = fetch, index.models[name].sparse
        self._cache = cache

    @property
    def ranker(self) -> Ranker:
        return Ranker(self.layout, self._rows)

    def _rows(self, keys: Sequence[RowKey]) -> list[Row]:
        cached = self.cached
        try:
            return [cached[key] for key in keys]
        except KeyError:
            found = {key: row for key in keys if (row := cached.get(key) or self._scatter(key))}
            if missing := [key for key in keys if key not in found]:
                self._cache.missed(len(missing))
                found |= self._load(missing)
            return [found[key] for key in keys]

    def _load(self, keys: Sequence[RowKey]) -> dict[RowKey, Row]:
        """Fetch rows into the cache. Those that are too rare to be stored are computed."""
        stored = [key for key in keys if self.layout.is_dense(self._events, key)]
        rare = [key for key in keys if key not in stored]
        values = dict(zip(stored, self._fetch(stored), strict=True)) if stored else {}
        if rare:
            values.update(self._trained.stream(rare))
        rows = {key: lay_out(own) for key, own in values.items()}
        self._cache.put(self.cached, rows)
        return rows

    def _scatter(self, key: RowKey) -> Row | None:
        """A sparse row is quick to lay out, so it is not kept."""
        if not self.layout.is_sparse(self._events, key):
            return None
        return scatter(len(self._events.investors), *entries_of(self._sparse(key[0]), key[1]))

    @cached_property
    def _trained(self) -> Trained:
        return Trained(parse_model(self.name), self._events)


class Served:
    def __init__(self, lookups: Lookups, fetchers: Mapping[str, Fetch], cache: RowCache) -> None:
        self.index = index = lookups.index
        self.version = index.version
        self.events = index.events
        self.portfolios = lookups.portfolios
        self.search, self.find = lookups.search, lookups.find
        self.explainer = Explainer(self.portfolios)
        self.named = lru_cache(maxsize=32_768)(partial(_named, index.events.investors))
        self.comparable = lru_cache(maxsize=4_096)(partial(comparable, self.portfolios))
        self.filters = FilterRows(self.portfolios, cache)
        self.thin_note = lru_cache(maxsize=16_384)(partial(thin_note, index.events))
        self.models = {
            name: ServedModel(name, index, fetchers[name], cache) for name in index.models
        }
        self.default_model = next(iter(self.models.values()))
        self._cache = cache

    def keep(self, loaded: LoadedRows) -> None:
        self._cache.put(self.models[loaded.model].cached, loaded.rows, keep=True)

    def release(self) -> None:
        """Give the room of its rows back to the cache."""
        for cached in (self.filters.cached, *(model.cached for model in self.models.values())):
            self._cache.release(cached)

    def suggester(self) -> Suggester:
        return Suggester(self.events, self.search)

    def model(self, text: str) -> ServedModel:
        """The model that a MODEL string names, or the default one for an empty string."""
        if not text:
            return self.default_model
        if model := self.models.get(text) or self.models.get(_model_name(text)):
            return model
        raise NotFound(f"the index has no model {text!r}; it has {', '.join(self.models)}")


def _named(investors: Entities, position: int) -> tuple[str, str]:
    return investors[position], investors.ids[position]


@lru_cache(maxsize=256)
def _model_name(text: str) -> str:
    return parse_model(text).name
