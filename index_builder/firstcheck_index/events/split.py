"""The temporal split: what a model may learn from, and the startups that it is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Sparse, binary, commonest, counts, row_of
from firstcheck_index.errors import BadInput, Refused
from firstcheck_index.events.days import day_text
from firstcheck_index.events.table import Events

TEST_FRACTION = 0.1


class Startup(NamedTuple):
    """What is known of a startup, by name."""

    tags: Sequence[str] = ()
    stage: str = ""
    region: str = ""
    committed: Sequence[str] = ()
    """Investors who have already said yes."""


@dataclass(frozen=True, eq=False)
class Split:
    """The cutoff day belongs to the test side. Undated events belong to neither."""

    cutoff: int
    train: Events
    targets: list[Startup]
    """Companies first seen from the cutoff on, as their first day's events describe them."""
    pairs: Sparse
    """Target by training investor: 1 if they invested."""
    unreachable_pairs: int


def cutoff_day(events: Events, test_fraction: float = TEST_FRACTION) -> int:
    """The day of the event that has `test_fraction` of the dated events from it on."""
    if not 0 < test_fraction < 1:
        raise BadInput(f"the test fraction must be between 0 and 1, not {test_fraction}")
    days = events.day[events.dated]
    if not len(days):
        raise Refused("evaluation replays the latest deals, and this data has no dates")
    return int(days[min(int(len(days) * (1 - test_fraction)), len(days) - 1)])


def before(events: Events, day: int) -> Events:
    """The dated events strictly before a day."""
    keep = events.dated & (events.day < day)
    if not keep.any():
        raise Refused(f"too little data to split: no dated event comes before {day_text(day)}")
    return events.where(keep)


def split_at(events: Events, cutoff: int) -> Split:
    """Train on what came before the cutoff, and test on the companies that are new after it."""
    train = before(events, cutoff)
    companies = len(events.companies)
    first_day = np.full(companies, np.iinfo(np.int32).max, np.int32)
    np.minimum.at(first_day, events.company[events.dated], events.day[events.dated])
    tested = np.flatnonzero(events.dated & (first_day[events.company] >= cutoff))

    positions = {name: position for position, name in enumerate(train.investors.names)}
    candidate = np.array([positions.get(name, -1) for name in events.investors.names])
    company, investor = events.company[tested], events.investor[tested]
    every = counts(company, investor, (companies, len(events.investors))).tocoo()
    reachable = candidate[every.col] >= 0
    targets, target = np.unique(every.row[reachable], return_inverse=True)
    if not len(targets):
        raise Refused(
            f"too little data to split: from {day_text(cutoff)} on, no new company has an"
            " investor who was seen earlier"
        )
    pairs = counts(target, candidate[every.col[reachable]], (len(targets), len(train.investors)))

    opening = tested[events.day[tested] == first_day[company]]
    owner = events.company[opening]
    tags = binary(counts(owner, opening, (companies, len(events))) @ events.tagged)
    stage = commonest(owner, events.stage[opening], companies)
    region = commonest(owner, events.region[opening], companies)
    startups = [
        Startup(
            tuple(events.tags[tag] for tag in row_of(tags, c).tolist()),
            events.stages[stage[c]] if stage[c] >= 0 else "",
            events.regions[region[c]] if region[c] >= 0 else "",
        )
        for c in targets.tolist()
    ]
    return Split(cutoff, train, startups, pairs, int((~reachable).sum()))
