"""What should be served, in a form that a builder can keep when Redis loses it."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass

from firstcheck_index.errors import Damaged
from firstcheck_index.index import Index, Origin
from firstcheck_index.store.catalog import Catalog, Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion


@dataclass(frozen=True)
class Baseline:
    """The served version and the holds, which a new build is checked against."""

    entry: Entry
    index: Index | None
    """Its events, origin and models, or None if they were damaged before they could be read."""
    held: frozenset[str]
    """Checksums of the events and of the files that were rolled back."""
    moved: float
    """When the pointer last moved. A catalog that is older than this has lost writes."""

    def holds(self, data: str, origin: Origin) -> bool:
        """Whether input with this checksum of its events, and this origin, was rolled back.

        The files count too, since another release may read or checksum them differently.
        """
        return data != self.entry.data and not self.held.isdisjoint({data, _checksum(origin)})


def latest_baseline(store: Store, catalog: Catalog, remembered: Baseline | None) -> Baseline | None:
    """The catalog's baseline, or the remembered one if the catalog has nothing newer."""
    if remembered and catalog.moved <= remembered.moved:
        return remembered
    served = catalog.entry(catalog.served)
    if not served:
        return None
    held = set(catalog.held)
    for entry in catalog.entries:
        if entry.data in held and entry.data != served.data and (index := _opened(store, entry)):
            held.add(_checksum(index.origin))
    return Baseline(served, _opened(store, served), frozenset(held), catalog.moved)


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


def _checksum(origin: Origin) -> str:
    """One checksum for the files' contents and the cut-off. Names and order do not count."""
    return hashlib.sha256(
        repr((sorted(origin.sources.values()), origin.until)).encode()
    ).hexdigest()
