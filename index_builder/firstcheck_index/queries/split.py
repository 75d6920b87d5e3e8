"""The temporal split: what a model may learn from, and the startups that it is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firstcheck_index.arrays import Ints, Sparse, counts, row_of
from firstcheck_index.data.days import day_text
from firstcheck_index.data.entities import Entities
from firstcheck_index.data.events import Events
from firstcheck_index.errors import BadInput, Refused
from firstcheck_index.pitches.reader import ReadPitch
from firstcheck_index.queries.startup import Startup

TEST_FRACTION = 0.1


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
    companies: Entities
    """Who the targets are. No model is told."""
    hidden: Sequence[Startup] = ()
    """The targets in full, where a scenario has hidden their tags behind a pitch."""
    read_pitch: ReadPitch | None = None
    """What reads a pitch by its meaning, having seen only `train`."""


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

    candidate = np.array([train.investors.by_id.get(own, -1) for own in events.investors.ids])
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
    startups = _described(events, targets, opening)
    unreachable = int((~reachable).sum())
    return Split(
        cutoff, train, startups, pairs, unreachable, events.companies.take(targets.tolist())
    )


def _described(events: Events, companies: Ints, chosen: Ints) -> list[Startup]:
    """Each of the companies, as its events among `chosen` describe it."""
    shape = (len(events.companies), len(events))
    own_events = counts(events.company[chosen], chosen, shape)[companies]
    described: list[dict[str, list[str]]] = [{} for _ in companies]
    for name, (data, *_) in events.readers.items():
        said = data.attribute.settle(own_events @ data.said)
        for at in np.flatnonzero(np.diff(said.indptr)).tolist():
            described[at][name] = [data.texts[text] for text in row_of(said, at).tolist()]
    return [Startup(texts) for texts in described]
