"""`firstcheck index`: the versions in Redis."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from cyclopts import App

from firstcheck_cli.commands.build import Keep
from firstcheck_cli.options import POSITIONAL, Json, Namespace, Redis
from firstcheck_cli.output import print_json, print_table, say
from firstcheck_index.store.catalog import GRACE, KEEP, Catalog, Entry

if TYPE_CHECKING:
    from firstcheck_index.store.store import Store

app = App(
    name="index",
    help_flags="--help",
    version_flags=(),
    help="List, switch and prune index versions.",
)


def _store(redis: str, namespace: str | None) -> Store:
    from firstcheck_index.store.store import Store

    return Store.at(redis, namespace, retries=0)


@app.command(name="list")
def list_versions(*, redis: Redis, namespace: Namespace = None, as_json: Json = False) -> None:
    """List the kept versions, oldest first."""
    catalog = _store(redis, namespace).catalog()
    versions = [
        {
            "version": entry.version,
            "built_at": datetime.fromtimestamp(entry.started, UTC).isoformat(timespec="seconds"),
            "events": entry.events,
            "bytes": entry.bytes,
            "state": _state(entry, catalog),
        }
        for entry in catalog.entries
    ]
    building = catalog.draft.version if catalog.draft else None
    if as_json:
        print_json({"served": catalog.served or None, "versions": versions, "building": building})
    elif versions:
        header = ("Version", "Built", ">Events", ">Bytes", "State")
        cells = [[f"{c:,}" if isinstance(c, int) else c for c in v.values()] for v in versions]
        print_table(header, cells)
    else:
        say("No index yet in this Redis and namespace.")
    if building and not as_json:
        say(f"{building} is being built, or its builder died.")


def _state(entry: Entry, catalog: Catalog) -> str:
    if entry.version == catalog.served:
        return "served"
    return "rolled back" if entry.rolled_back else "kept"


@app.command
def rollback(*, redis: Redis, namespace: Namespace = None) -> None:
    """Serve the previous version, until the input changes."""
    from firstcheck_index.store import admin

    _report(admin.rollback(_store(redis, namespace)))


@app.command
def use(
    version: Annotated[str, POSITIONAL], /, *, redis: Redis, namespace: Namespace = None
) -> None:
    """Serve a kept version.

    Args:
        version: As `index list` shows it.
    """
    from firstcheck_index.store import admin

    _report(admin.use(_store(redis, namespace), version))


@app.command
def prune(*, redis: Redis, namespace: Namespace = None, keep: Keep = KEEP) -> None:
    """Delete old versions, and what dead builders left."""
    from firstcheck_index.store import admin

    store = _store(redis, namespace)
    deleted = admin.prune(store, keep)
    kept = len(store.catalog().entries)
    say(f"Deleted {deleted:,} keys. Versions kept: {kept}.")
    if kept > keep:
        say(f"A version stays for {GRACE:.0f} seconds after it was last served.")


def _report(catalog: Catalog) -> None:
    say(f"Now serving {catalog.served}.")
    if catalog.held:
        say("Builds will not publish the data of later versions again, unless forced.")
