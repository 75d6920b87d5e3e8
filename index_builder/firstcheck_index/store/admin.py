"""Moving the pointer by hand, and freeing memory."""

from contextlib import suppress

from firstcheck_index.errors import Damaged, Refused, Unavailable
from firstcheck_index.store.catalog import KEEP, Catalog, Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion


def use(store: Store, version: str) -> Catalog:
    """Serve a kept version, once it has been verified. It is an error if a replica lags."""
    if entry := store.catalog().entry(version):
        StoredVersion(store, entry).verify()

    def moved(catalog: Catalog) -> Catalog:
        served = catalog.serving(version, store.now())
        return served.holding(held_checksums(store, served))

    catalog, warning = store.update_replicated(moved)
    if warning:
        # Another rollback would go back one version further.
        raise Unavailable(f"{warning}; to try again, run `firstcheck index use {version}`")
    return catalog


def held_checksums(store: Store, catalog: Catalog) -> frozenset[str]:
    """The events that were rolled back, and each of their files that the served version lacks.

    Nothing tells which of several new files was at fault, so all of them are held.
    """
    served = catalog.served_entry()
    known = {served.data}.union(*_files_of(store, served))
    held = set(catalog.held) - known
    files = (
        own for entry in catalog.entries if entry.data in held for own in _files_of(store, entry)
    )
    return frozenset(held).union(*(own for own in files if not own & known))


def _files_of(store: Store, entry: Entry) -> list[set[str]]:
    with suppress(Damaged):
        return [*StoredVersion(store, entry).origin.checksums().values()]
    return []


def rollback(store: Store) -> Catalog:
    """Serve the latest version that is older than the served one, and was not rolled back."""
    catalog = store.catalog()
    served = catalog.served_entry()
    older = [e for e in catalog.entries if e.started < served.started and not e.rolled_back]
    if not older:
        raise Refused(f"there is no version older than {served.version} to roll back to")
    return use(store, older[-1].version)


def prune(store: Store, keep: int = KEEP) -> int:
    """Drop old versions and what dead builders left. Gives the number of keys deleted."""
    store.update(lambda catalog: catalog.pruned(keep, store.now()))
    return store.collect()
