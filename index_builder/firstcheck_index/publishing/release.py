"""Writing a new version, verifying it, and then moving the pointer."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.data.packing import pack
from firstcheck_index.errors import FirstcheckError, Refused
from firstcheck_index.models.registry import Model
from firstcheck_index.progress import Progress
from firstcheck_index.publishing.drafting import drafting
from firstcheck_index.semantics.building import Embedder, Semantics
from firstcheck_index.store.admin import prune
from firstcheck_index.store.catalog import Catalog, Draft, Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion, write_version

_ALLOCATOR_SLACK = 1.25


@dataclass(frozen=True)
class Release:
    """What a version is made of, and what the catalog is to say once it is served."""

    events: Events
    origin: Origin
    models: Sequence[Model]
    embedder: Embedder
    data: str
    """A checksum of the events."""
    recipe: str
    """A checksum of the options and the builder's version."""
    after: float = 0
    """The pointer's last known move. This one is dated later, whatever Redis's clock says."""
    held: Collection[str] = ()
    """The holds that stay. A forced build has none, and ends them all."""


def publish(
    store: Store, draft: Draft, release: Release, keep: int, progress: Progress
) -> tuple[Entry, list[str]]:
    """Publish a release under a claimed draft. Gives its entry, and notes for the user."""
    version, events, origin = draft.version, release.events, release.origin
    with drafting(store, version, progress) as report:
        held_before = store.catalog().held
        prune(store, keep)
        models, semantics = release.models, release.embedder.semantics_of(events, report)
        _check_room(store, events, models, semantics)
        size, manifest = write_version(store, version, events, models, origin, semantics, report)
        checksums = (release.data, release.recipe)
        entry = Entry(version, draft.started, len(events), size, *checksums, manifest, origin.until)
        report("Verifying", 0, 1)
        stored = StoredVersion(store, entry)
        stored.verify()

        def serving_it(catalog: Catalog) -> Catalog:
            held_since = {*catalog.held} - {*held_before}
            if held_since & {entry.data}.union(*origin.checksums().values()):
                raise Refused("this data was rolled back during the build, so it stays unpublished")
            published = catalog.published(entry, max(store.now(), release.after))
            return published.holding({*release.held, *held_since})

        catalog, warning = store.update_replicated(serving_it)
    with suppress(FirstcheckError):  # The version is served, and the next build prunes again.
        prune(store, keep)
    return catalog.served_entry(), [*stored.notes, *filter(None, [warning])]


def _check_room(
    store: Store, events: Events, models: Sequence[Model], semantics: Semantics | None
) -> None:
    rows = sum(model.dense_bytes(events) for model in models)
    parts = chain(pack(events), semantics.pack() if semantics else ())
    needed = int(_ALLOCATOR_SLACK * (rows + sum(len(part) for _, part in parts)))
    room = store.room()
    if room is not None and needed > room:
        raise Refused(
            f"the index needs about {needed / 1e6:,.0f} MB, and Redis has {room / 1e6:,.0f} MB"
            " free; raise its maxmemory, prune, or build fewer models with --model"
        )
