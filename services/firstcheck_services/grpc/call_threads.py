"""The threads that handle gRPC calls."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from firstcheck_services import logs
from firstcheck_services.calls.turns import PITCHES
from firstcheck_services.calls.waits import Waits

_CHECK_SECONDS = 0.025
type _Job = tuple[Future[None], Callable[..., Any], tuple[Any, ...]]


class CallThreads:
    """A pool of `size` threads, and a stand-in for each that a stalled caller or a pitch holds.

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

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[None]:
        """Queue a job. This is all that gRPC asks of an executor."""
        done: Future[None] = Future()
        self._jobs.put((done, function, arguments))
        return done

    def close(self) -> None:
        self._closed.set()

    def _supervise(self) -> None:
        while not self._closed.wait(_CHECK_SECONDS):
            stalled = self._waits.count_older_than(_CHECK_SECONDS / 2)
            self._resize(self._size + stalled + len(PITCHES.threads))
        self._resize(0)

    def _resize(self, wanted: int) -> None:
        for _ in range(self._threads, wanted):
            threading.Thread(target=self._work, name="call", daemon=True).start()
        for _ in range(wanted, self._threads):
            self._jobs.put(None)  # Whichever thread takes this ends.
        self._threads = wanted

    def _work(self) -> None:
        for done, function, arguments in iter(self._jobs.get, None):
            try:
                function(*arguments)
            except Exception as error:
                logs.failure("a call's thread failed", error, expected=False)
            done.set_result(None)
            del done, function, arguments  # An idle thread must not keep its last call alive.
