"""Asking Redis, again and again, what is published. Pub/sub would lose messages."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from firstcheck_index.errors import BadInput, FirstcheckError
from firstcheck_services import logs, metrics

POLL_SECONDS = 0.5


class Watcher(Protocol):
    @property
    def ready(self) -> bool: ...

    def poll(self) -> None: ...


@contextmanager
def polling(watcher: Watcher, set_ready: Callable[[bool], None]) -> Iterator[None]:
    """Poll once, and then in the background. A wrong URL is an error; an outage is logged."""
    stop = threading.Event()
    trouble = ""

    def attempt(fatal: tuple[type[Exception], ...] = ()) -> None:
        nonlocal trouble
        try:
            watcher.poll()
        except fatal:
            raise
        except Exception as error:
            if str(error) != trouble:
                logs.failure("cannot follow the index", error, isinstance(error, FirstcheckError))
            trouble = str(error)
        else:
            if trouble:
                logs.info("following the index again")
            trouble = ""
        set_ready(watcher.ready)
        metrics.FOLLOWING.set(not trouble)

    def repeat() -> None:
        while not stop.wait(POLL_SECONDS):
            attempt()

    set_ready(watcher.ready)
    attempt(fatal=(BadInput,))
    threading.Thread(target=repeat, name="poll", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
