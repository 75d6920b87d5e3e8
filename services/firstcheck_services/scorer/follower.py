"""Following the version that Redis publishes, and outliving Redis's faults."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TypeVar

from firstcheck_index.errors import Damaged, FirstcheckError, Unavailable
from firstcheck_index.scoring import Fetch, RowKey, Values
from firstcheck_index.store.catalog import Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from firstcheck_services import logs, metrics
from firstcheck_services.current_call import time_left
from firstcheck_services.scorer.cache import RowCache
from firstcheck_services.scorer.pacing import Pace, no_pause
from firstcheck_services.scorer.served import Served
from firstcheck_services.scorer.versions import version_gone
from firstcheck_services.scorer.warming import release, warm

T = TypeVar("T")
_WAIT_SECONDS = 5
_RETRY_DAMAGED_SECONDS = 30
_OTHER_VERSIONS = 2
"""How many versions stay open beside the served one, for page tokens."""


class Follower:
    def __init__(self, store: Store, cache: RowCache) -> None:
        self._store = store
        self._cache = cache
        self._current: Served | None = None
        self._others: dict[str, Served] = {}
        self._lock = threading.Lock()
        self._readers = ThreadPoolExecutor(4, "redis")
        self._poller: int | None = None
        self._not_ready = "no index yet: it is loading"
        self._outage = ""
        self._damaged: tuple[str, float, str] = ("", 0, "")
        """A version that would not load, when, and why."""

    @property
    def ready(self) -> bool:
        return self._current is not None

    def current(self) -> Served:
        if self._current is None:
            raise Unavailable(self._not_ready)
        return self._current

    def named(self, version: str) -> Served:
        """A token may name a version that this replica has left, or has not reached yet."""
        current = self.current()
        served = current if version == current.version else self._others.get(version)
        return served or self._from_redis(partial(self._open_other, version))

    def poll(self) -> None:
        """Swap in the published version if it is new. On any failure, keep what is loaded."""
        self._poller = threading.get_ident()
        try:
            self._follow()
        except FirstcheckError as error:
            self._not_ready = str(error)
            raise
        finally:
            if self._current:
                metrics.INDEX_AGE.set(time.time() - self._current.index.built_at)

    def _follow(self) -> None:
        try:
            catalog = self._store.catalog()
        except Unavailable as error:
            self._outage = str(error)
            raise
        self._outage = ""
        entry = catalog.served_entry()
        if not self._current or self._current.version != entry.version:
            self._swap(self._load(entry))
        for version in [version for version in list(self._others) if not catalog.entry(version)]:
            self._forget(version)

    def _load(self, entry: Entry) -> Served:
        version, when, why = self._damaged
        if version == entry.version and time.monotonic() - when < _RETRY_DAMAGED_SECONDS:
            raise Damaged(why)
        served = None
        try:
            served = self._open(entry)
            warm(served, Pace() if self._current else no_pause)
        except FirstcheckError as error:
            if served and not self._current and isinstance(error, Damaged):
                # Its whole rows still answer, and a call that needs a damaged one fails.
                logs.failure("serving a damaged version", error)
                return served
            if served:
                release(served)
            if isinstance(error, Damaged):
                self._damaged = (entry.version, time.monotonic(), str(error))
            raise
        return served

    def _swap(self, served: Served) -> None:
        previous, self._current = self._current, served
        self._forget(served.version)
        metrics.INDEX.labels(served.version).set(1)
        if previous:
            metrics.INDEX.labels(previous.version).set(0)
            release(previous, Pace())
        logs.info("serving", version=served.version, events=len(served.events))
        if previous:
            warm(served, Pace())  # Rows that did not fit beside the previous version do now.

    def _open(self, entry: Entry) -> Served:
        index = StoredVersion(self._store, entry).open()
        guarded = {name: partial(self._fetch, fetch) for name, fetch in index.fetchers.items()}
        return Served(replace(index, fetchers=guarded), self._cache)

    def _open_other(self, version: str) -> Served:
        entry = self._store.catalog().entry(version)
        if not entry:
            raise version_gone()
        with self._lock:
            if not (served := self._others.get(version)):
                served = self._others[version] = self._open(entry)
            for oldest in list(self._others)[:-_OTHER_VERSIONS]:
                self._forget(oldest)
        return served

    def _forget(self, version: str) -> None:
        if served := self._others.pop(version, None):
            release(served)

    def _fetch(self, fetch: Fetch, keys: Sequence[RowKey]) -> list[Values]:
        if threading.get_ident() == self._poller:
            return fetch(keys)
        return self._from_redis(partial(fetch, keys))

    def _from_redis(self, read: Callable[[], T]) -> T:
        """Read for a call: within its deadline, and not at all during a known outage.

        So a hung Redis cannot tie up the threads that answer from memory.
        """
        if self._outage:
            raise Unavailable(self._outage)
        future = self._readers.submit(read)
        try:
            return future.result(time_left(_WAIT_SECONDS))
        except TimeoutError:
            future.cancel()
            raise Unavailable("Redis did not answer in time") from None
