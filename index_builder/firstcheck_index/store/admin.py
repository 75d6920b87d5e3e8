"""Moving the pointer by hand, and freeing memory."""

from firstcheck_index.errors import Refused, Unavailable
from firstcheck_index.store.catalog import KEEP, Catalog
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion


def use(store: Store, version: str) -> Catalog:
    """Serve a kept version, once it has been verified. It is an error if a replica lags."""
    if entry := store.catalog().entry(version):
        StoredVersion(store, entry).verify()
    catalog, warning = store.update_replicated(lambda found: found.serving(version, store.now()))
    if warning:
        # Another rollback would go back one version further.
        raise Unavailable(f"{warning}; to try again, run `firstcheck index use {version}`")
    return catalog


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
