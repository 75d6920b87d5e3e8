"""Where a scorer gets the version that answers a call."""

from typing import Protocol

from firstcheck_index.engine.index import Index
from firstcheck_index.engine.lookups.tables import Lookups
from firstcheck_index.engine.scores.cache import RowCache
from firstcheck_index.engine.scores.warming import most_used_rows
from firstcheck_index.engine.served import Served
from firstcheck_index.errors import VersionGone
from firstcheck_services import metrics


class Versions(Protocol):
    def current(self) -> Served: ...

    def named(self, version: str) -> Served:
        """The version that a page token names."""


def version_gone() -> VersionGone:
    return VersionGone("the page token's index version is gone; start again from the first page")


class FixedIndex:
    """An index built in this process."""

    def __init__(self, index: Index, cache: RowCache, warm: bool = False) -> None:
        lookups = Lookups(index)
        self._served = Served(lookups, index.fetchers, cache)
        metrics.INDEX.labels(index.version).set(1)
        if warm:
            lookups.completed()
            for rows in most_used_rows(index, cache.capacity):
                self._served.keep(rows)

    def current(self) -> Served:
        return self._served

    def named(self, version: str) -> Served:
        if version != self._served.version:
            raise version_gone()
        return self._served
