"""EvaluationService: streamed progress, cancellation, and a limit on work at once."""

import queue
import threading
import time
from collections.abc import Callable, Iterator

from firstcheck.v1 import evaluation_pb2 as pb
from firstcheck_index.errors import FirstcheckError, Overloaded
from firstcheck_index.store.store import Store
from firstcheck_index.store.versions import StoredVersion
from firstcheck_services import logs
from firstcheck_services.calls.current import current
from firstcheck_services.evaluation.study import study
from firstcheck_services.scorer.sources import Loaded, loaded_from

MAX_EVALUATIONS = 2


class PublishedEvents:
    """The events of whichever version is published when an evaluation starts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.ready = False

    def poll(self) -> None:
        try:
            self._store.catalog().served_entry()
        except FirstcheckError:
            self.ready = False
            raise
        self.ready = True

    def load(self) -> Loaded:
        return loaded_from(StoredVersion(self._store, self._store.catalog().served_entry()))


class _Cancelled(Exception):
    pass


class Evaluator:
    def __init__(self, load: Callable[[], Loaded]) -> None:
        self._load = load
        self._slots = threading.Semaphore(MAX_EVALUATIONS)

    def Evaluate(self, request: pb.EvaluateRequest) -> Iterator[pb.EvaluateResponse]:
        context = current.context
        updates: queue.SimpleQueue[pb.EvaluateResponse | Exception | None] = queue.SimpleQueue()
        last_sent = 0.0

        def progress(step: str, done: int, total: int) -> None:
            nonlocal last_sent
            if context and not context.is_active():
                raise _Cancelled
            if done in (0, total) or time.monotonic() - last_sent > 0.2:
                last_sent = time.monotonic()
                report = pb.Progress(step=step, done=done, total=total)
                updates.put(pb.EvaluateResponse(progress=report))

        def work() -> None:
            try:
                events, origin, embedder, version = self._load()
                evaluation = study(events, origin, request, progress, embedder)
                evaluation.data.index_version = version
                updates.put(pb.EvaluateResponse(evaluation=evaluation))
            except _Cancelled:
                logs.info("evaluation cancelled")
            except Exception as error:
                updates.put(error)
            finally:
                self._slots.release()
                updates.put(None)

        if not self._slots.acquire(blocking=False):
            raise Overloaded(f"{MAX_EVALUATIONS} evaluations are running already; try again later")
        threading.Thread(target=work, name="evaluation", daemon=True).start()
        while (update := updates.get()) is not None:
            if isinstance(update, Exception):
                raise update
            yield update
