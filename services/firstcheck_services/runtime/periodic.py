"""`build --every`: rebuild on a timer, and between builds put back what Redis loses."""

import signal
import time
from contextlib import suppress

from firstcheck_index.errors import FirstcheckError, Unavailable
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.publishing.recovery import Recovery
from firstcheck_index.store.store import Store
from firstcheck_services import logs, metrics

RETRY_SECONDS = 60
"""The longest wait after a failed run, or between two tries at mending."""
WATCH_SECONDS = 1


def build_periodically(store: Store, job: Job, every: float) -> None:
    """Run until SIGTERM or Ctrl-C. A build that is under way then removes what it wrote."""
    with suppress(Unavailable):  # Redis may come up later, but a wrong URL never mends itself.
        store.now()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for outcome in ("published", "unchanged", "held", "failed", "restored"):
        metrics.BUILDS.labels(outcome)  # A series that is born at 1 shows no increase.
    builder = _Builder(store, job, every)
    with suppress(KeyboardInterrupt):
        while True:
            builder.watch()
            if builder.due > time.monotonic():
                time.sleep(max(min(builder.due - time.monotonic(), WATCH_SECONDS), 0))
            else:
                builder.run()
    logs.info("stopped")


class _Builder:
    def __init__(self, store: Store, job: Job, every: float) -> None:
        self.due = time.monotonic()
        """When the next run should start."""
        self._store = store
        self._job = job
        self._every = every
        self._recovery = Recovery(store)
        self._last_good = 0.0
        self._trouble = ""
        self._next_mend = 0.0
        self._mend_pause = WATCH_SECONDS

    def run(self) -> None:
        """Build from the files, report how it went, and set the time of the next run."""
        started = time.monotonic()
        try:
            built = build(self._store, self._job, remembered=self._recovery.last)
        except Exception as error:
            self._count("failed")
            logs.failure("build failed", error, expected=isinstance(error, FirstcheckError))
            self.due = time.monotonic() + min(self._every, RETRY_SECONDS)
            return
        self._last_good = time.time()
        self._count(built.outcome)
        self.watch()  # Once the log says that a version is served, it is remembered too.
        logs.info(
            built.outcome,
            version=built.served.version,
            events=built.served.events,
            skipped=built.reading.skipped_by_reason,
            notes=[*built.reading.notes, *built.notes],
        )
        self.due = started + self._every

    def watch(self) -> None:
        """Mend what Redis has lost. A lasting failure is logged once."""
        try:
            if loss := self._recovery.check():
                self._mend(loss)
            else:
                self._mend_pause = WATCH_SECONDS
        except Exception as error:
            if str(error) != self._trouble:
                logs.failure("cannot keep the index", error, isinstance(error, FirstcheckError))
            self._trouble = str(error)
        else:
            self._trouble = ""

    def _mend(self, loss: str) -> None:
        if time.monotonic() < self._next_mend:
            return
        try:
            restored = self._recovery.restore(self._job.keep)
        finally:
            # Mending trains every model, so a Redis that keeps losing keys gets ever longer pauses.
            self._next_mend = time.monotonic() + self._mend_pause
            self._mend_pause = min(2 * self._mend_pause, RETRY_SECONDS)
        if restored:
            metrics.BUILDS.labels("restored").inc()
            logs.info("published", version=restored.version, events=restored.events, because=loss)
        else:
            self.due = time.monotonic()  # The files may do what memory could not.

    def _count(self, outcome: str) -> None:
        metrics.BUILDS.labels(outcome).inc()
        metrics.LAST_GOOD_BUILD.set(self._last_good)
