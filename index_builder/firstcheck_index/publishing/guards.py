"""Refusing input that would replace a good index with a worse one."""

from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Ints
from firstcheck_index.errors import Refused
from firstcheck_index.events.table import Events
from firstcheck_index.publishing.baseline import Baseline

SHRINK_LIMIT = 0.8
"""Input with less than this share of the served events, or of a column, is a broken export."""
_VARIETY_LIMIT = 0.5
"""The same for a column's varied values, which move more as the market changes."""
_DRIFT = 0.01
"""A column may always lose this share of the events, so that a sparse one raises no false alarm."""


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


def check_replaceable(baseline: Baseline, events: Events, until: str) -> None:
    """Refuse events, cut off at `until` if that is set, that should not replace the baseline."""
    served = baseline.entry
    if until and not served.until:
        raise Refused("this namespace serves current data; give --until a namespace of its own")
    if until and until != served.until:
        return  # Another period has other figures.
    if len(events) < SHRINK_LIMIT * served.events:
        raise Refused(
            f"the input has {len(events):,} events, and the served version {served.events:,};"
            " if it is not a truncated export, build with --force"
        )
    if baseline.index:
        _check_columns(baseline.index.events, events)


def _check_columns(served: Events, events: Events) -> None:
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
        raise Refused(
            f"the {column} column {loss} in the served version; check the export with"
            " `firstcheck inspect`, or if it is right, build with --force"
        )
