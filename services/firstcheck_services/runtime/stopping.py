"""Being told to stop, by SIGTERM or Ctrl-C."""

import math
import signal
import time


class StopSignal:
    """Takes over SIGTERM and Ctrl-C, for the main thread to wait for.

    It is a plain flag, since a `threading.Event` fails in two ways. A second signal can interrupt
    the first one's handler, and deadlock on the event's lock. And a signal that the system hands
    to another thread does not wake a main thread that is blocked.
    """

    def __init__(self) -> None:
        self._requested = False
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.set())

    def set(self) -> None:
        self._requested = True

    def wait(self, seconds: float = math.inf) -> bool:
        """Whether a request to stop came in time."""
        deadline = time.monotonic() + seconds
        while not self._requested and time.monotonic() < deadline:
            time.sleep(0.05)
        return self._requested
