"""The builder job: read, train, write a new version, verify it, then move the pointer."""

import hashlib
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from importlib.metadata import version as package_version
from pathlib import Path
from typing import Literal

from firstcheck_index.errors import Damaged, FirstcheckError, Refused
from firstcheck_index.events.days import to_day
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.reader import Reading, read_events
from firstcheck_index.events.split import before
from firstcheck_index.events.table import Events
from firstcheck_index.index import Origin
from firstcheck_index.models.registry import Model
from firstcheck_index.progress import Progress, silent
from firstcheck_index.store.admin import prune
from firstcheck_index.store.catalog import FORMAT, KEEP, Catalog, Draft, Entry
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion, write_version

SHRINK_LIMIT = 0.8
"""A build with less than this share of the served events looks like a truncated export."""
_ALLOCATOR_SLACK = 1.25


@dataclass(frozen=True)
class Job:
    files: Sequence[Path]
    options: ReadOptions
    models: Sequence[Model]
    until: date | None = None
    force: bool = False
    keep: int = KEEP


@dataclass(frozen=True)
class Built:
    outcome: Literal["published", "unchanged", "held"]
    """"held": this data was rolled back, so it stays unpublished."""
    served: Entry
    reading: Reading
    events: Events
    notes: list[str]


def build(store: Store, job: Job, progress: Progress = silent) -> Built:
    """Publish the files unless there is no need. Whatever fails, the served version stays whole."""
    started = store.now()
    progress("Reading", 0, 1)
    reading = read_events(job.files, job.options)
    events = before(reading.events, to_day(job.until)) if job.until else reading.events
    origin = Origin(reading.checksums, str(job.until or ""))
    ingredients = (
        package_version("firstcheck"),
        FORMAT,
        origin.until,
        [m.name for m in job.models],
    )
    data, recipe = events.checksum(), hashlib.sha256(repr(ingredients).encode()).hexdigest()

    catalog = _readable_catalog(store)
    served = catalog.entry(catalog.served)
    if served and not job.force:
        held = data in catalog.held and data != served.data
        if (held or (served.data, served.recipe) == (data, recipe)) and _whole(store, served):
            prune(store, job.keep)
            return Built("held" if held else "unchanged", served, reading, events, [])
        _check_replaceable(served, events, job, held)

    version = f"{datetime.fromtimestamp(started, UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    with _drafting(store, version, started):
        prune(store, job.keep)
        _check_room(store, events, job.models)
        heartbeat = _with_heartbeat(store, version, progress)
        size, manifest = write_version(store, version, events, job.models, origin, heartbeat)
        entry = Entry(version, started, len(events), size, data, recipe, manifest, origin.until)
        progress("Verifying", 0, 1)
        stored = StoredVersion(store, entry)
        stored.verify()
        store.update(lambda catalog: catalog.published(entry, store.now()))
    with suppress(FirstcheckError):  # The version is served, and the next build prunes again.
        prune(store, job.keep)
    return Built("published", entry, reading, events, stored.notes)


@contextmanager
def _drafting(store: Store, version: str, started: float) -> Iterator[None]:
    """Be the one builder that writes. On any failure, remove what was written."""
    try:
        store.update(lambda catalog: catalog.claimed(Draft(version, started, store.now())))
        yield
    except BaseException as failure:
        displaced = False
        with suppress(FirstcheckError):
            draft = store.catalog().draft
            displaced = not draft or draft.version != version
            store.update(lambda catalog: catalog.released(version))
            store.collect()
        if displaced and isinstance(failure, Damaged):
            raise Refused("another build or a prune removed this one's keys") from None
        raise


def _readable_catalog(store: Store) -> Catalog:
    """A corrupt catalog names no usable version, so a build starts a new one."""
    try:
        return store.catalog()
    except Damaged:
        store.reset_catalog()
        return Catalog()


def _whole(store: Store, entry: Entry) -> bool:
    try:
        StoredVersion(store, entry).verify()
    except Damaged:
        return False
    return True


def _check_replaceable(served: Entry, events: Events, job: Job, held: bool) -> None:
    if held:
        raise Damaged(
            f"the served version {served.version} is damaged, and this data was rolled back;"
            " mend the data, or publish it with --force"
        )
    if job.until and not served.until:
        raise Refused("this namespace serves current data; give --until a namespace of its own")
    if not job.until and len(events) < SHRINK_LIMIT * served.events:
        raise Refused(
            f"the input has {len(events):,} events, and the served version {served.events:,};"
            " if it is not a truncated export, build with --force"
        )


def _check_room(store: Store, events: Events, models: Sequence[Model]) -> None:
    rows = sum(model.row_bytes(events) for model in models) * len(events.investors)
    needed = int(_ALLOCATOR_SLACK * (rows + sum(len(part) for _, part in events.parts())))
    room = store.room()
    if room is not None and needed > room:
        raise Refused(
            f"the index needs about {needed / 1e6:,.0f} MB, and Redis has {room / 1e6:,.0f} MB"
            " free; raise its maxmemory, prune, or build fewer models with --model"
        )


def _with_heartbeat(store: Store, version: str, progress: Progress) -> Progress:
    """Progress that also shows the builder is alive, and stops it once it has been displaced."""
    last = time.monotonic()

    def report(step: str, done: int, total: int) -> None:
        nonlocal last
        progress(step, done, total)
        if time.monotonic() - last > 1:
            store.update(lambda catalog: catalog.touched(version, store.now()))
            last = time.monotonic()

    return report
