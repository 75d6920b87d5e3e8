"""What an investor's real counts say for one term of a score."""

from typing import NamedTuple

from firstcheck_index.attributes.definitions import AMOUNT
from firstcheck_index.data.days import UNDATED, day_text, to_date
from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.models.layout import RowKey
from firstcheck_index.wording import counted, listed

_ENOUGH_ROUNDS = 3
_NEITHER = (0.4, 0.5)
"""Whoever leads nearly half of its rounds is no follower."""


class Evidence(NamedTuple):
    """An investor's deals for one term."""

    deals: int
    sentence: str


def last_year(events: Events) -> str:
    """After a few stray dates, a reader could not tell which year is the last."""
    is_plain = events.now == events.day[-1]
    return "in the data's last year" if is_plain else f"since {day_text(events.last_year)}"


def overall(events: Events, record: Record, key: RowKey) -> Evidence:
    return Evidence(len(record.deals), "")


def at_value(events: Events, record: Record, key: RowKey) -> Evidence:
    kind, position = key
    data, tally = events.attributes[kind], record.tally(kind, position)
    value = data.attribute.display(data.values[position])
    if kind == events.sector:
        companies = counted(tally.companies, f"{value} company", f"{value} companies")
        if tally.last_day != UNDATED:
            latest = ", the latest" if tally.companies > 1 else ","
            companies += f"{latest} in {to_date(tally.last_day).year}"
        return Evidence(tally.deals, companies)
    phrase = data.attribute.phrase.format(s="s" * (tally.deals != 1), name=kind, value=value)
    if tally.deals:
        return Evidence(tally.deals, f"{tally.deals:,} {phrase}")
    known, what = record.known(kind), data.attribute.source or kind
    if not known:
        return Evidence(0, f"The data gives no {what} for its deals")
    return Evidence(
        0, f"No {phrase}" + f", where the {what} is known" * (known < len(record.deals))
    )


def with_partner(events: Events, record: Record, key: RowKey) -> Evidence:
    _, partner = key
    rounds, companies = record.shared_with(partner)
    who = f"{events.investors[partner]}, who has said yes"
    names = listed([events.companies[company] for company in dict.fromkeys(rounds or companies)])
    if rounds:
        return Evidence(len(rounds), f"{counted(len(rounds), 'round')} with {who}: {names}")
    return Evidence(0, f"Backed {names} in another round than {who}" if companies else "")


class Role(NamedTuple):
    """What an investor usually does in a round, under the names that an answer gives it."""

    role: str = ""
    role_text: str = ""


def role_of(events: Events, record: Record, size: int | None) -> Role:
    """From its rounds with a known lead: those in a range of amounts, if one is given."""
    led, rounds = record.leads(size)
    if rounds < _ENOUGH_ROUNDS or _NEITHER[0] < led / rounds <= _NEITHER[1]:
        return Role()
    sized = "" if size is None else f" of {events.attributes[AMOUNT.name].values[size]}"
    count = f"led {led or 'none'} of {rounds:,} rounds{sized} with a known lead"
    if 2 * led > rounds:
        return Role("lead", f"Usually leads: {count}")
    return Role("follower", f"Usually follows: {count}")
