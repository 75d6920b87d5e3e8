"""Where a scorer gets the version that answers a call."""

from typing import Protocol

from firstcheck_index.errors import VersionGone
from firstcheck_index.index import Index
from firstcheck_services import metrics
from firstcheck_services.scorer import warming
from firstcheck_services.scorer.cache import RowCache
from firstcheck_services.scorer.served import Served


class Versions(Protocol):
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
            warming.warm(self._served)

    def current(self) -> Served:
        return self._served

    def named(self, version: str) -> Served:
        if version != self._served.version:
            raise version_gone()
        return self._served
