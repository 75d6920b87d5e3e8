"""Being the one builder that writes: taking a turn, showing signs of life, and cleaning up."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from firstcheck_index.errors import Damaged, FirstcheckError, Refused
from firstcheck_index.progress import Progress
from firstcheck_index.store.catalog import Catalog, Draft, new_version
from firstcheck_index.store.store import Store

_HEARTBEAT_SECONDS = 1
_WAIT_SECONDS = 0.2


def claim(store: Store, seen: Catalog, started: float, force: bool = False) -> Draft | None:
    """Enter the catalog as its writer, for a build that began at `started`.

    Gives None if a live builder is writing, or if the pointer has moved since the catalog `seen`
    was read, which outdates what was decided from it. With `force`, neither matters.
    """
    version = new_version(started)

    def claimed(catalog: Catalog) -> Catalog:
        now = store.now()
        if force or not (catalog.busy(now) or catalog.moved != seen.moved):
            return catalog.claimed(Draft(version, started, now))
        return catalog

    draft = store.update(claimed).draft
    return draft if draft and draft.version == version else None


def wait_for_turn(store: Store, progress: Progress) -> None:
    """Wait until no live builder is writing. Builders that displaced each other would starve."""
    while store.catalog().busy(store.now()):
        progress("Waiting for another build", 0, 1)
        time.sleep(_WAIT_SECONDS)


@contextmanager
def drafting(store: Store, version: str, progress: Progress) -> Iterator[Progress]:
    """Keep a claim while its version is written. On any failure, remove what was written.

    Gives a `Progress` that also stops the build once it has been displaced.
    """
    try:
        with _heartbeat(store, version, progress) as report:
            yield report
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


@contextmanager
def _heartbeat(store: Store, version: str, progress: Progress) -> Iterator[Progress]:
    """Touch the draft from a thread, since training reports no progress for minutes."""
    stop = threading.Event()
    refusals: list[Refused] = []

    def beat() -> None:
        while not stop.wait(_HEARTBEAT_SECONDS):
            try:
                store.update(lambda catalog: catalog.touched(version, store.now()))
            except Refused as refusal:
                refusals.append(refusal)
            except FirstcheckError:
                continue  # If the outage lasts, the build's own writes will report it.

    def report(step: str, done: int, total: int) -> None:
        progress(step, done, total)
        if refusals:
            raise refusals[0]

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield report
    finally:
        stop.set()
