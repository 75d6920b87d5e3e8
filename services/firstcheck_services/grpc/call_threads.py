"""The threads that handle gRPC calls."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from firstcheck_services import logs
from firstcheck_services.calls.waits import Waits

_CHECK_SECONDS = 0.025
_JOB_LOCK = threading.Lock()


class _Job:
    """The little of a `Future` that gRPC uses. A real one costs a twentieth of a quick call."""

    __slots__ = ("_callbacks", "arguments", "function")

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments = function, arguments
        self._callbacks: list[Callable[[_Job], object] | None] = []

    def add_done_callback(self, callback: Callable[[_Job], object] | None) -> None:
        """gRPC adds one callback, and the job's end adds None. Whichever comes second calls it."""
        with _JOB_LOCK:
            self._callbacks.append(callback)
            both_came = len(self._callbacks) == 2
        if both_came and (waiting := self._callbacks[0] or self._callbacks[1]):
            waiting(self)


class CallThreads:
    """A pool of `size` threads, and a stand-in for each that a stalled caller is holding.

    A pool that is always large enough for every stalled caller answers a fifth fewer calls under
    load, since its threads fight over the interpreter.
    """

    def __init__(self, size: int, waits: Waits) -> None:
        self._size = size
        self._waits = waits
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads = 0
        self._closed = threading.Event()
        self._resize(size)
        threading.Thread(target=self._supervise, name="call threads", daemon=True).start()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> _Job:
        """Queue a job. This is all that gRPC asks of an executor."""
        job = _Job(function, arguments)
        self._jobs.put(job)
        return job

    def close(self) -> None:
        self._closed.set()

    def _supervise(self) -> None:
        while not self._closed.wait(_CHECK_SECONDS):
            self._resize(self._size + self._waits.count_older_than(_CHECK_SECONDS / 2))
        self._resize(0)

    def _resize(self, wanted: int) -> None:
        for _ in range(self._threads, wanted):
            threading.Thread(target=self._work, name="call", daemon=True).start()
        for _ in range(wanted, self._threads):
            self._jobs.put(None)  # Whichever thread takes this ends.
        self._threads = wanted

    def _work(self) -> None:
        for job in iter(self._jobs.get, None):
            try:
                job.function(*job.arguments)
            except Exception as error:
                logs.failure("a call's thread failed", error, expected=False)
            job.add_done_callback(None)
            del job  # An idle thread must not keep its last call alive.
