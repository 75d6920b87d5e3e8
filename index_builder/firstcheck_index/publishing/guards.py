"""Refusing input that has lost what the served version had from it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Ints
from firstcheck_index.data.days import day_text
from firstcheck_index.data.events import Events
from firstcheck_index.data.facts import ACTIVE
from firstcheck_index.data.origin import Origin
from firstcheck_index.errors import Refused
from firstcheck_index.publishing.last_served import LastServed

SHRINK_LIMIT = 0.8
"""Input with less than this share of the served events, or of a column, is a broken export."""
_VARIETY_LIMIT = 0.5
"""The same for a column's varied values, which move more as the market changes."""
_DRIFT = 0.01
"""A column may always lose this share of the events, so that a sparse one raises no false alarm."""
_THINNING, _EDITS = 0.05, 5
"""Corrections may remove this share of the deals that the input still spans, or this many."""


class Fill(NamedTuple):
    """How well a column is filled, in events."""

    filled: int
    varied: int
    """Those whose value is not the commonest one. A constant column has none."""


def column_fills(events: Events) -> dict[str, Fill]:
    """How well each column that may be blank is filled, by its name."""
    fills = {"date": _fill(events.day[events.dated])}
    for data, *_ in events.readers.values():
        # Equal sets of texts have equal sums, and few others do.
        sets = data.said @ np.arange(1, len(data.texts) + 1) ** 2
        fills[data.attribute.role] = _fill(sets[sets > 0])
    fills["lead"] = _fill(events.investor[events.led])
    for fact, texts in events.investors.facts.items():
        numbers = {text: number for number, text in enumerate(dict.fromkeys(["", *texts]))}
        values = np.array([numbers[text] for text in texts])[events.investor]
        fills[f"investor_{fact}"] = _fill(values[values > 0])
    return fills


def _fill(values: Ints) -> Fill:
    commonest = np.unique(values, return_counts=True)[1].max(initial=0)
    return Fill(len(values), len(values) - int(commonest))


def check_replaceable(last: LastServed, events: Events, origin: Origin) -> None:
    """Refuse events that should not replace what is served, and name the first loss."""
    served, until = last.entry, origin.until
    if until and not served.until:
        raise Refused("this namespace serves current data; give --until a namespace of its own")
    if until and until != served.until:
        return  # Another period has other figures.
    for loss in _losses(last, events, origin):
        raise Refused(
            f"{loss}; check for a truncated or damaged file with `firstcheck inspect`, or if all is"
            " right, build with --force"
        )


def _losses(last: LastServed, events: Events, origin: Origin) -> Iterator[str]:
    if len(events) < SHRINK_LIMIT * (before := last.entry.events):
        yield f"the input has {len(events):,} events, and the served version {before:,}"
    if index := last.index:
        if origin.cut_short and not index.origin.cut_short:
            yield f"the last row of {origin.cut_short[0]} breaks off"
        for find in (_lost_columns, _lost_deals, _lost_descriptions, _lost_aliases):
            yield from find(index.events, events)


def _lost_columns(served: Events, events: Events) -> Iterator[str]:
    # Fewer events may fill less. More events need not fill more, since nothing was lost.
    scale = min(len(events) / len(served), 1)

    def lost(before: int, after: int, limit: float) -> bool:
        expected = scale * before
        return after < limit * expected and expected - after > _DRIFT * len(served)

    fills = column_fills(events)
    for column, was in column_fills(served).items():
        now = fills.get(column, Fill(0, 0))
        if lost(was.filled, now.filled, SHRINK_LIMIT):
            loss = f"is filled for {now.filled:,} events, and was for {was.filled:,}"
        elif lost(was.varied, now.varied, _VARIETY_LIMIT):
            loss = f"has the same value for {now.filled - now.varied:,} events, and was varied"
        else:
            continue
        yield f"the {column} column {loss} in the served version"


def _lost_deals(served: Events, events: Events) -> Iterator[str]:
    """A rolling window drops the oldest deals, and a cut drops any others."""
    if not (days := events.day[events.dated]).size:
        return
    # Mending a mistyped year moves only the first of these.
    if events.day[-1] < served.day[-1] and events.now < served.now:
        ends, ended = day_text(events.now), day_text(served.now)
        yield f"the input ends on {ends}, and the served version on {ended}"
    start = int(days[len(days) // 100])  # A few stray old deals may outlast the window.
    before, after = (
        int(((own.day > start) & (own.day <= served.now)).sum()) for own in (served, events)
    )
    if before - after > max(_THINNING * before, _EDITS):
        yield f"the input has {after:,} of the {before:,} served events after {day_text(start)}"


def _lost_descriptions(served: Events, events: Events) -> Iterator[str]:
    """What a directory or a file of companies said of those who still have all of their deals."""
    before, after = _still_there(served, events, "investor")
    for fact, texts in served.investors.facts.items():
        was = np.array(texts, object)[before]
        now = np.array(events.investors.facts.get(fact) or [""] * len(events.investors), object)
        lost = (was != "") & (now[after] == "")
        if (closed := lost & (was == "no") & (fact == ACTIVE.name)).any():
            yield f"nothing says any more that {served.investors[before[closed][0]]!r} is inactive"
        elif _is_loss(int(lost.sum()), int((was != "").sum())):
            yield f"{lost.sum():,} investors have lost their investor_{fact}"
    before, after = _still_there(served, events, "company")
    for name, (data, *_) in served.readers.items():
        if data.texts and name in events.attributes and not data.attribute.of_round:
            had, has = (np.diff(own.company_values(name).indptr) > 0 for own in (served, events))
            if _is_loss(count := int((had[before] & ~has[after]).sum()), len(before)):
                yield f"{count:,} companies have lost their {data.attribute.role}"


def _still_there(served: Events, events: Events, kind: str) -> tuple[Ints, Ints]:
    """The positions in both of the investors or companies that have at least the deals they had."""
    by_id = events.entities[kind].by_id
    after = np.array([by_id.get(own_id, -1) for own_id in served.entities[kind].ids])
    had, has = (np.bincount(getattr(own, kind)) for own in (served, events))
    before = np.flatnonzero((after >= 0) & (has[after] >= had))
    return before, after[before]


def _lost_aliases(served: Events, events: Events) -> Iterator[str]:
    before, after = (sum(map(len, own.aliases.written.values())) for own in (served, events))
    if _is_loss(before - after, before):
        yield f"the input has {after:,} aliases, and the served version {before:,}"


def _is_loss(lost: int, among: int) -> bool:
    return lost > max(_DRIFT * among, 1) or lost == among > 0
