"""Following the version that Redis publishes, and outliving Redis's faults."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from firstcheck_index.engine.lookups.tables import Lookups
from firstcheck_index.engine.scores.cache import RowCache
from firstcheck_index.engine.served import Served
from firstcheck_index.errors import Damaged, FirstcheckError, LoadFailed, Refused, Unavailable
from firstcheck_index.models.layout import RowKey, Values
from firstcheck_index.store.catalog import Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from firstcheck_services import logs, metrics
from firstcheck_services.calls.current import time_left
from firstcheck_services.calls.failures import loading
from firstcheck_services.scorer.versions import version_gone
from firstcheck_services.sharing.loader import Copy, Load
from firstcheck_services.sharing.mapped import map_objects

_WAIT_SECONDS = 5
_RETRY_SECONDS = 30
_OTHER_VERSIONS = 2
"""How many versions a worker keeps open beside the served one, for page tokens."""
_UNUSED_SECONDS = 120
"""After this long without a call, such a version is closed."""
_PAUSE_SECONDS = 0.002
"""Between the objects of a swap, so that calls never wait long for the interpreter."""


class Follower:
    def __init__(self, store: Store, load: Load, cache: RowCache) -> None:
        self._store = store
        self._copy_of = load
        self._cache = cache
        self._current: Served | None = None
        self._others: dict[str, Served] = {}
        self._last_asked = 0.0
        """When a token last named another version than the served one."""
        self._lock = threading.Lock()
        self._readers = ThreadPoolExecutor(4, "redis")
        self._not_ready: FirstcheckError = Unavailable("no index yet: it is loading")
        self._outage = ""
        self._failed: tuple[str, float, str] = ("", 0, "")
        """A version that would not load though Redis answered, when, and why."""

    @property
    def ready(self) -> bool:
        return self._current is not None

    def current(self) -> Served:
        if self._current is None:
            raise type(self._not_ready)(str(self._not_ready))
        return self._current

    def named(self, version: str) -> Served:
        """A token may name a version that this replica has left, or has not reached yet."""
        current = self.current()
        if version == current.version:
            return current
        self._last_asked = time.monotonic()
        return self._others.get(version) or self._from_redis(partial(self._open_other, version))

    def adopt(self, copy: Copy) -> None:
        """Serve a copy that was loaded for other workers, whatever state Redis is in."""
        with loading():
            self._swap(self._mapped(copy))

    def poll(self) -> None:
        """Swap in the published version if it is new. On any failure, keep what is loaded."""
        try:
            with loading():
                self._follow()
        except FirstcheckError as error:
            kind = LoadFailed if isinstance(error, LoadFailed) else Unavailable
            self._not_ready = kind(str(error))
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
        unused = time.monotonic() - self._last_asked > _UNUSED_SECONDS
        for version in list(self._others):
            if unused or not catalog.entry(version):
                self._forget(version)

    def _load(self, entry: Entry) -> Served:
        version, when, why = self._failed
        if version == entry.version and time.monotonic() - when < _RETRY_SECONDS:
            raise LoadFailed(why)
        try:
            with loading():
                return self._mapped(self._copy_of(entry, self.ready))
        except (Damaged, LoadFailed, Refused) as error:
            self._failed = (entry.version, time.monotonic(), str(error))
            raise LoadFailed(str(error)) from None

    def _mapped(self, copy: Copy) -> Served:
        """The version in the objects that `sharing.copying` wrote."""
        with copy.file:
            objects = map_objects(copy.file.fileno())
            if isinstance(lookups := next(objects), FirstcheckError):
                raise lookups
        served = self._served(lookups, copy.entry)
        for loaded in objects:
            if isinstance(loaded, Damaged) and not self.ready:
                # Its whole rows still answer, and a call that needs a damaged one fails.
                logs.failure("serving a damaged version", loaded)
            elif isinstance(loaded, FirstcheckError):
                served.release()
                raise loaded
            else:
                served.keep(loaded)
                time.sleep(_PAUSE_SECONDS * self.ready)
        return served

    def _served(self, lookups: Lookups, entry: Entry) -> Served:
        """Redis is first asked about the version when a call needs one of its rows."""
        stored = cache(partial(StoredVersion, self._store, entry))

        def fetch(model: str, keys: Sequence[RowKey]) -> list[Values]:
            return self._from_redis(lambda: stored().fetchers[model](keys))

        fetchers = {model: partial(fetch, model) for model in lookups.index.models}
        return Served(lookups, fetchers, self._cache)

    def _swap(self, served: Served) -> None:
        previous, self._current = self._current, served
        self._forget(served.version)
        metrics.INDEX.labels(served.version).set(1)
        if previous:
            metrics.INDEX.labels(previous.version).set(0)
            previous.release()
        logs.info("serving", version=served.version, events=len(served.events))

    def _open_other(self, version: str) -> Served:
        entry = self._store.catalog().entry(version)
        if not entry:
            raise version_gone()
        with self._lock:
            if not (served := self._others.get(version)):
                lookups = Lookups(StoredVersion(self._store, entry).open())
                served = self._others[version] = self._served(lookups, entry)
            for oldest in list(self._others)[:-_OTHER_VERSIONS]:
                self._forget(oldest)
        return served

    def _forget(self, version: str) -> None:
        if served := self._others.pop(version, None):
            served.release()

    def _from_redis[T](self, read: Callable[[], T]) -> T:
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
