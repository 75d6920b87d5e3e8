"""The signals that investors' facts add to an attribute's rows. They help most with few deals."""

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Sparse, counts
from firstcheck_index.data.events import Events
from firstcheck_index.data.facts import APART
from firstcheck_index.models.blend.signals import Columns

TYPE_LIFT, BASED_HERE = "lift of its type", "based here"
_SHRINK = 5
"""In deals."""


def directory_signals(events: Events, attribute: str) -> list[str]:
    """The names of the signals that the facts of these events give for an attribute."""
    facts, own = events.investors.facts, events.attributes[attribute].attribute.investor_facts
    return [TYPE_LIFT] * ("type" in facts) + [BASED_HERE] * any(fact in facts for fact in own)


class Directory:
    def __init__(self, events: Events, attribute: str, deals: Sparse) -> None:
        """`deals` is value by investor."""
        self._names = directory_signals(events, attribute)
        if TYPE_LIFT in self._names:
            main = [text.partition(APART)[0] for text in events.investors.facts["type"]]
            types, self._type = np.unique(main, return_inverse=True)
            shape = (len(self._type), len(types))
            by_type = (deals @ counts(np.arange(shape[0]), self._type, shape)).toarray()
            overall = by_type.sum(axis=0) / by_type.sum() + 1e-6
            shares = (by_type + _SHRINK * overall) / (by_type.sum(axis=1, keepdims=True) + _SHRINK)
            self._lift = np.log(shares / overall)
        if BASED_HERE in self._names:
            self._homes = _homes(events, attribute)

    def signals(self, rows: Ints, columns: Columns) -> dict[str, Floats]:
        """By name, each row by investor."""
        found = {}
        if TYPE_LIFT in self._names:
            found[TYPE_LIFT] = self._lift[rows][:, self._type[columns]]
        if BASED_HERE in self._names:
            found[BASED_HERE] = self._homes[columns][:, rows].toarray().T
        return found


def _homes(events: Events, attribute: str) -> Sparse:
    """Investor by value: 1 where the investor's own facts have the value."""
    data, facts = events.attributes[attribute], events.investors.facts
    parts = zip(
        *(facts[fact] for fact in data.attribute.investor_facts if fact in facts), strict=True
    )
    homes = [data.understand(", ".join(filter(None, own))).weights for own in parts]
    values = np.array([value for home in homes for value in home], np.int32)
    investors = np.repeat(np.arange(len(homes)), [len(home) for home in homes])
    return counts(investors, values, (len(homes), len(data.values)))
