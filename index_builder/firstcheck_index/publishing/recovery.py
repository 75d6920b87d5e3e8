"""A running builder's memory of what should be served, and putting it back when Redis loses it."""

import random

from firstcheck_index.models.registry import parse_models
from firstcheck_index.progress import silent
from firstcheck_index.publishing.drafting import claim
from firstcheck_index.publishing.last_served import (
    LastServed,
    is_whole,
    last_served_of,
    readable_catalog,
)
from firstcheck_index.publishing.release import Release, publish
from firstcheck_index.semantics.building import Embedder
from firstcheck_index.store.catalog import Catalog, Entry
from firstcheck_index.store.store import Store

_SAMPLE = 256
"""How many keys one check looks for. A lost shard shows at once, and one lost key in time."""


class Recovery:
    """Follows every deliberate move of the pointer, whoever made it, and undoes only losses."""

    def __init__(self, store: Store) -> None:
        self.last: LastServed | None = None
        self._store = store
        self._seen = Catalog()
        self._keys: list[bytes] = []
        """The served version's keys, or none if it was found damaged."""

    def check(self) -> str:
        """Catch up with Redis, and say what it has lost, if anything."""
        self._seen = readable_catalog(self._store)
        last = last_served_of(self._store, self._seen, self.last)
        if not last:
            return ""
        if last is not self.last:
            self._remember(last)
        if not self._seen.served:
            return "Redis has lost the catalog"
        if self._seen.moved < last.moved:
            return "Redis has gone back to an older catalog"
        sample = random.sample(self._keys, min(len(self._keys), _SAMPLE))
        if not sample or not self._store.has(sample):
            self._keys = []
            return f"the served version {last.entry.version} is damaged"
        return ""

    def restore(self, keep: int) -> Entry | None:
        """Serve what was last served again, with its holds, after `check` has found a loss.

        It needs no file, since the files may be the very ones that were refused. Gives None if
        someone else is writing or has moved the pointer, or if the events were never read.
        """
        store, last = self._store, self.last
        if not last:
            return None
        entry, index = last.entry, last.index
        if self._seen.entry(entry.version) and is_whole(store, entry):
            return self._point_at(last)
        if not index or not (draft := claim(store, self._seen, store.now())):
            return None
        release = Release(
            index.events,
            index.origin,
            parse_models(list(index.models)),
            Embedder.like(index.pitches.semantics),
            entry.data,
            entry.recipe,
            after=last.moved,
            held=last.held,
        )
        return publish(store, draft, release, keep, silent)[0]

    def _remember(self, last: LastServed) -> None:
        # List first: if the version is whole afterwards, the list missed nothing.
        keys = self._store.keys(last.entry.version)
        self._keys = keys if is_whole(self._store, last.entry) else []
        self.last = last

    def _point_at(self, last: LastServed) -> Entry | None:
        version = last.entry.version

        def restored(catalog: Catalog) -> Catalog:
            if catalog.moved != self._seen.moved:
                return catalog
            now = max(self._store.now(), last.moved)
            return catalog.serving(version, now).holding(last.held)

        return last.entry if self._store.update(restored).served == version else None
