"""What should be served, in a form that a builder can keep when Redis loses it."""

from contextlib import suppress
from dataclasses import dataclass

from firstcheck_index.data.origin import Origin
from firstcheck_index.engine.index import Index
from firstcheck_index.errors import Damaged
from firstcheck_index.store.admin import held_checksums
from firstcheck_index.store.catalog import Catalog, Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion


@dataclass(frozen=True)
class LastServed:
    """The served version and the holds, which a new build is checked against."""

    entry: Entry
    index: Index | None
    """Its events, origin and models, or None if they were damaged before they could be read."""
    held: frozenset[str]
    """Checksums of the events and of the files that were rolled back."""
    moved: float
    """When the pointer last moved. A catalog that is older than this has lost writes."""

    def held_among(self, data: str, origin: Origin) -> list[str]:
        """The names of an input's held files, or else a name for its events if those are held."""
        files = [name for name, own in origin.checksums().items() if own & self.held]
        return files or ["this data"] * (data in self.held)


def last_served_of(
    store: Store, catalog: Catalog, remembered: LastServed | None
) -> LastServed | None:
    """What the catalog serves, or what is remembered if it has nothing newer."""
    if remembered and catalog.moved <= remembered.moved:
        return remembered
    served = catalog.entry(catalog.served)
    if not served:
        return None
    return LastServed(served, _opened(store, served), held_checksums(store, catalog), catalog.moved)


def readable_catalog(store: Store) -> Catalog:
    """A corrupt catalog names no usable version, so a builder starts a new one."""
    try:
        return store.catalog()
    except Damaged:
        store.reset_catalog()
        return Catalog()


def is_whole(store: Store, entry: Entry) -> bool:
    """Whether every key of a version is there, and passes its checksum."""
    try:
        StoredVersion(store, entry).verify()
    except Damaged:
        return False
    return True


def _opened(store: Store, entry: Entry) -> Index | None:
    with suppress(Damaged):
        return StoredVersion(store, entry).open()
    return None
