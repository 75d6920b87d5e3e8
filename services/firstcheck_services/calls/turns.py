"""Slow work that takes turns, so that quick calls do not queue behind it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """One thread works for each core. The pool of threads has a stand-in for each that is here."""

    def __init__(self) -> None:
        self.threads = set[int]()
        self._cores = threading.Semaphore(os.process_cpu_count() or 1)

    @contextmanager
    def taken(self) -> Iterator[None]:
        self.threads.add(threading.get_ident())
        try:
            with self._cores:
                yield
        finally:
            self.threads.remove(threading.get_ident())


PITCHES = Turns()
"""Encoding a pitch takes as long as dozens of other calls."""
