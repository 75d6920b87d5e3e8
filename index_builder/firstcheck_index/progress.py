"""How long work reports on itself."""

from collections.abc import Callable

type Progress = Callable[[str, int, int], None]
"""Told what is being done, and how much of how much. It may raise, to stop the work."""


def silent(step: str, done: int, total: int) -> None:
    """A `Progress` for when nobody is watching."""
