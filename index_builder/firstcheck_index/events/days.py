"""Dates as arrays hold them: days since 1970."""

from datetime import date, timedelta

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
