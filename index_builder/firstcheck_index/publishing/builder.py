"""The builder job: read the files, check them against what is served, and publish them."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from importlib.metadata import version as package_version
from pathlib import Path
from typing import Literal

from firstcheck_index.data.days import to_day
from firstcheck_index.data.events import Events
from firstcheck_index.data.packing import checksum
from firstcheck_index.engine.index import embedder_for
from firstcheck_index.errors import Damaged, Refused
from firstcheck_index.models.registry import Model
from firstcheck_index.progress import Progress, silent
from firstcheck_index.publishing.drafting import claim, wait_for_turn
from firstcheck_index.publishing.guards import check_replaceable
from firstcheck_index.publishing.last_served import (
    LastServed,
    is_whole,
    last_served_of,
    readable_catalog,
)
from firstcheck_index.publishing.release import Release, publish
from firstcheck_index.queries.split import before
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.reader import Reading, read_events
from firstcheck_index.semantics.building import Embedder
from firstcheck_index.semantics.embeddings import Embeddings
from firstcheck_index.store.admin import prune
from firstcheck_index.store.catalog import KEEP, Catalog, Entry
from firstcheck_index.store.files import replaced_by, save_file
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import FORMAT, StoredVersion


@dataclass(frozen=True)
class Job:
    files: Sequence[Path]
    options: ReadOptions
    models: Sequence[Model]
    until: date | None = None
    force: bool = False
    keep: int = KEEP
    encoder: str = ""


@dataclass(frozen=True)
class Built:
    outcome: Literal["published", "unchanged", "held"]
    """"held": this data was rolled back, so it stays unpublished."""
    served: Entry
    reading: Reading
    events: Events
    notes: list[str]


def build(
    store: Store, job: Job, progress: Progress = silent, remembered: LastServed | None = None
) -> Built:
    """Publish the files unless there is no need. Whatever fails, the served version stays whole.

    `remembered` is what the caller last saw served. The guards use it if Redis has lost that.
    """
    started = store.now()
    progress("Reading", 0, 1)
    reading = read_events(job.files, job.options)
    embedder = embedder_for(job.models, job.encoder, _served_embeddings(store, remembered))
    release = _release(reading, job, embedder)

    while True:
        catalog = readable_catalog(store)
        last = None if job.force else last_served_of(store, catalog, remembered)
        if last:
            if outcome := _reason_to_skip(store, catalog, last, release):
                prune(store, job.keep)
                held = last.held_among(release.data, release.origin)
                notes = [f"{name} came with a version that was rolled back" for name in held]
                return Built(outcome, last.entry, reading, release.events, notes)
            catalog.check_not_overtaken(started)
            check_replaceable(last, release.events, release.origin)
            release = replace(release, after=last.moved, held=last.held)
        if draft := claim(store, catalog, started, job.force):
            break
        wait_for_turn(store, progress)

    entry, notes = publish(store, draft, release, job.keep, progress)
    return Built("published", entry, reading, release.events, notes)


def build_file(path: Path, job: Job, progress: Progress = silent) -> Built:
    """Save the version in a file. It keeps the encoder of the one that it replaces."""
    earlier = replaced_by(path, job.force)
    progress("Reading", 0, 1)
    reading = read_events(job.files, job.options)
    semantics = earlier.semantics() if earlier else None
    embedder = embedder_for(job.models, job.encoder, semantics.embeddings if semantics else None)
    release = _release(reading, job, embedder)
    events, semantics = release.events, embedder.semantics_of(release.events, progress)
    stored = save_file(path, events, job.models, release.origin, semantics, progress)
    return Built("published", stored.entry, reading, events, stored.notes)


def _served_embeddings(store: Store, remembered: LastServed | None) -> Embeddings | None:
    """So that a rebuild keeps the encoder, and encodes only what is new."""
    semantics = remembered.index.pitches.semantics if remembered and remembered.index else None
    catalog = readable_catalog(store)
    if entry := catalog.entry(catalog.served):
        with suppress(Damaged, Refused):
            semantics = StoredVersion(store, entry).semantics()
    return semantics.embeddings if semantics else None


def _release(reading: Reading, job: Job, embedder: Embedder) -> Release:
    events = before(reading.events, to_day(job.until)) if job.until else reading.events
    origin = replace(reading.origin, until=str(job.until or ""))
    names = [model.name for model in job.models]
    encoder = embedder.encoder.checksum if embedder.encoder else ""
    ingredients = (package_version("firstcheck"), FORMAT, origin.until, names, encoder)
    recipe = hashlib.sha256(repr(ingredients).encode()).hexdigest()
    return Release(events, origin, job.models, embedder, checksum(events), recipe)


def _reason_to_skip(
    store: Store, catalog: Catalog, last: LastServed, release: Release
) -> Literal["unchanged", "held"] | None:
    served = last.entry

    def intact() -> bool:
        return catalog.served == served.version and is_whole(store, served)

    if not last.held_among(release.data, release.origin):
        same = (served.data, served.recipe) == (release.data, release.recipe)
        return "unchanged" if same and intact() else None
    if not intact():
        raise Damaged(
            f"the served version {served.version} is damaged, and this data was rolled back;"
            " mend the data, or publish it with --force"
        )
    # An earlier release's rollback named no files, and their version may soon be pruned.
    held = last.held
    store.update(lambda found: found.holding(held) if found.moved == catalog.moved else found)
    return "held"
