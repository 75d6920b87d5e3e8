"""Dates as arrays hold them: days since 1970."""

from datetime import date, timedelta

import numpy as np

from firstcheck_index.arrays import Ints
from firstcheck_index.errors import BadInput

EPOCH = date(1970, 1, 1)
YEAR = 365.25
UNDATED = -1_000_000
"""The day of an event without a date. It comes before every real day."""


def to_day(when: date) -> int:
    return (when - EPOCH).days


def to_date(day: int) -> date:
    return EPOCH + timedelta(days=day)


def day_text(day: int) -> str:
    """YYYY-MM-DD, or nothing for an undated event."""
    return "" if day == UNDATED else to_date(day).isoformat()


def parse_date(text: str, what: str) -> date:
    """The date that a user gave for `what`."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadInput(f"{what} must be a date such as 2024-06-30, not {text[:40]!r}") from None


def present_day(days: Ints) -> int:
    """Where the data ends, given the day of each round in order.

    A few rounds that stand far beyond all others have a mistyped year, and do not count.

    >>> present_day(np.array([*range(0, 700, 7), 4_000])), present_day(np.array([0, 365, 730]))
    (693, 730)
    """
    distinct = np.unique(days)
    if len(distinct) < 3:
        return int(days[-1])
    gaps = np.diff(distinct)
    usual_gap = np.sort(gaps)[(len(gaps) - 1) // 2]
    later_rounds = len(days) - np.searchsorted(days, distinct[1:])
    few = min(max(len(days) / 100, 3), len(days) / 4)
    ends = distinct[:-1][(gaps > max(90, 5 * usual_gap)) & (later_rounds <= few)]
    return int(ends[0] if len(ends) else days[-1])
