"""`build --every`: rebuild on a timer, whatever happened last time."""

import signal
import time
from contextlib import suppress

from firstcheck_index.builder import Job, build
from firstcheck_index.errors import FirstcheckError, Unavailable
from firstcheck_index.store.store import Store
from firstcheck_services import logs, metrics

RETRY_SECONDS = 60
"""The longest wait after a failed run."""
WATCH_SECONDS = 5


def build_periodically(store: Store, job: Job, every: float) -> None:
    """Run until SIGTERM or Ctrl-C. A build that is under way then removes what it wrote."""
    with suppress(Unavailable):  # Redis may come up later, but a wrong URL never mends itself.
        store.now()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            started = time.monotonic()
            succeeded = _run(store, job)
            due = started + every if succeeded else time.monotonic() + min(every, RETRY_SECONDS)
            while (left := due - time.monotonic()) > 0:
                time.sleep(min(left, WATCH_SECONDS))
                if succeeded and _index_lost(store):
                    break
    logs.info("stopped")


def _run(store: Store, job: Job) -> bool:
    try:
        built = build(store, job)
    except Exception as error:
        logs.failure("build failed", error, expected=isinstance(error, FirstcheckError))
        metrics.BUILDS.labels("failed").inc()
        return False
    metrics.BUILDS.labels(built.outcome).inc()
    metrics.LAST_GOOD_BUILD.set_to_current_time()
    logs.info(
        built.outcome,
        version=built.served.version,
        events=built.served.events,
        skipped=built.reading.skipped_by_reason,
        notes=[*built.reading.notes, *built.notes],
    )
    return True


def _index_lost(store: Store) -> bool:
    """Whether Redis has come back empty, which should not wait for the next run."""
    try:
        return not store.catalog().served
    except FirstcheckError:
        return False
