"""Letting background work give way to calls."""

import time
from collections.abc import Callable
from typing import TypeAlias

Pause: TypeAlias = Callable[[], None]
"""Called between small slices of background work."""


def no_pause() -> None:
    """A `Pause` for when no call is waiting."""


class Pace:
    """A `Pause` that sleeps in proportion to the work done, so that calls keep most of the core."""

    def __init__(self) -> None:
        self._spent = time.thread_time()

    def __call__(self) -> None:
        time.sleep(min(4 * (time.thread_time() - self._spent), 0.05))
        self._spent = time.thread_time()
