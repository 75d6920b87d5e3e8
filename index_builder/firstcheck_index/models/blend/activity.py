"""The one prior row: how likely each investor is to back some new company."""

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Mask, counts
from firstcheck_index.models.blend.history import FOREVER, History
from firstcheck_index.models.blend.signals import ALWAYS, EVERYONE, Columns, Signals, SignalTable

ACTIVITY = SignalTable(
    {
        "deals lately": 0.4,
        "deals lately, squared": 0.0,
        "deals ever": 0.0,
        "companies": 0.0,
        "companies, squared": 0.0,
        "weighted deals": 0.3,
        "shares of rounds": 0.1,
        "entries just now": 0.0,
        "entries lately": 0.0,
        "recent entries": 0.0,
        "first rounds just now": 0.05,
        "first rounds lately": 0.05,
        "recent first rounds": 0.05,
        "first rounds ever": 0.05,
        "time since the last deal": 0.0,
        "time since the first deal": 0.0,
        "active days": 0.1,
        "no equity deal": -4.0,
    }
)
JUST_NOW, LATELY, RECENT = 0.15, 0.5, 1.5
"""Half-lives, in years."""


class Activity:
    def __init__(self, history: History) -> None:
        events, every = history.events, np.ones(len(history.events))
        investors = len(events.investors)
        investor, age = events.investor[history.funding], history.age[history.funding]
        since_last, since_first = np.full(investors, history.age.max()), np.zeros(investors)
        np.minimum.at(since_last, investor, age)
        np.maximum.at(since_first, investor, age)
        day = events.day[history.funding] - events.day[0]
        days = np.diff(counts(investor, day, (investors, 1 + np.ptp(events.day))).indptr)

        def log_deals(half_life: float, base: Floats | Mask) -> Floats:
            return np.asarray(np.log(0.1 + history.deals(half_life, base)))

        # An investor with no equity deal starts from where one very old deal would put them.
        deals_ever = np.maximum(log_deals(FOREVER, every), np.log(1.1))
        companies = np.maximum(log_deals(FOREVER, history.entry), np.log(1.1))
        self._values = {
            "deals lately": log_deals(LATELY, every),
            "deals lately, squared": log_deals(LATELY, every) ** 2 / 4,
            "deals ever": deals_ever,
            "companies": companies,
            "companies, squared": companies**2 / 4,
            "weighted deals": np.log1p(history.deals(RECENT)),
            "shares of rounds": log_deals(RECENT, 1 / np.bincount(events.round)[events.round]),
            "entries just now": log_deals(JUST_NOW, history.entry),
            "entries lately": log_deals(LATELY, history.entry),
            "recent entries": log_deals(RECENT, history.entry),
            "first rounds just now": log_deals(JUST_NOW, history.first_round),
            "first rounds lately": log_deals(LATELY, history.first_round),
            "recent first rounds": log_deals(RECENT, history.first_round),
            "first rounds ever": log_deals(FOREVER, history.first_round),
            "time since the last deal": np.log(0.05 + since_last),
            "time since the first deal": np.log(0.05 + np.maximum(since_first, since_last)),
            "active days": np.log(np.maximum(days, 1)),
            "no equity deal": days == 0,
        }
        self._always = np.ones(investors)

    def signals(self, rows: Ints, sample: Columns = EVERYONE) -> Signals:
        values = {name: signal[np.newaxis, sample] for name, signal in self._values.items()}
        return ACTIVITY.stack(values, {ALWAYS: np.ones(1)}, {ALWAYS: self._always[sample]})
