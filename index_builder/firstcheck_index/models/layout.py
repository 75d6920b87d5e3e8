"""Which rows a model has, how they are stored, and how their weights add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstcheck_index.data.events import Events

type RowKey = tuple[str, int]
"""A kind of row, such as `PRIOR` or an attribute's name, and a position in it."""
type Values = NDArray[Any]
"""A row in its stored number type."""
type Fetch = Callable[[Sequence[RowKey]], list[Values]]
"""Gets one model's rows, from Redis or from a trained model."""

PRIOR = "prior"
COMMITTED = "committed"
DAMPING = 2.0
"""With it, a second and a third tag add evidence, and ten count for only 2.5 times one."""
DENSE_ENTRIES = 32_000_000
"""A model always has room for this many entries in dense rows."""
BLENDED_ENTRIES_AN_EVENT, PLAIN_ENTRIES_AN_EVENT = 150, 50
"""Beyond that, its room grows only with the events."""


def rare_below(events: Events, attributes: Sequence[str], blended: bool) -> int:
    """How many deals a value needs for a dense row. 0 if all have room."""
    an_event = BLENDED_ENTRIES_AN_EVENT if blended else PLAIN_ENTRIES_AN_EVENT
    room = max(DENSE_ENTRIES, an_event * len(events)) // len(events.investors)
    if sum(len(events.attributes[name].values) for name in attributes) <= room:
        return 0
    deals = np.concatenate([events.deals_at(name) for name in attributes])
    return int(np.sort(deals)[-1 - room]) + 1


class Calibration(NamedTuple):
    """What a blended model's backtests say of its shares."""

    newcomer_share: float
    """Of new startups' investors, those who had no earlier deal."""
    sharpness: float
    sharpness_by_weight: float
    """Without these, a question that says little would get shares that are too even."""

    def scale(self, weight: float) -> float:
        """What scores are multiplied by, given their rows' total weight. It changes no order."""
        return max(self.sharpness + self.sharpness_by_weight * log(weight), 0.5)


@dataclass(frozen=True)
class Layout:
    """Which rows a model has, and how they add up."""

    attributes: Sequence[str]
    blended: bool
    """If set, rows are log odds, and a score is the prior plus the rows of all that is known.

    If not, a score is the sum of the tag rows, or the prior when no tag is known.
    """
    sparse: Sequence[str] = ()
    """The kinds that have sparse rows: `COMMITTED`, and attributes with rare values."""
    rare_below: int = 0
    """A value with fewer deals has no dense row in the store.

    A blended model has a sparse one for it. Any other computes the exact row when it is asked for.
    """
    damping: float = DAMPING
    """See `damped`. With none, an attribute's rows count as their mean."""
    unit: float = 1.0
    """What 1 in a row is worth in a score."""
    number_type: str = "float32"
    prior_type: str = "float32"
    """The prior is not rounded, so that it parts investors whose other rows tie."""
    calibration: Calibration | None = None
    """Only a blended model that had enough history to fit on has one."""

    def unit_of(self, weights: Sequence[float]) -> float:
        """What 1 is worth in the sum of some rows."""
        return self.unit * self.calibration.scale(sum(weights)) if self.calibration else self.unit

    def type_of(self, kind: str) -> np.dtype[Any]:
        """The stored number type of one kind of row."""
        return np.dtype(self.prior_type if kind == PRIOR else self.number_type).newbyteorder("<")

    def is_dense(self, events: Events, key: RowKey) -> bool:
        kind, position = key
        if kind not in self.attributes:
            return kind not in self.sparse
        return not self.rare_below or bool(events.deals_at(kind)[position] >= self.rare_below)

    def is_sparse(self, events: Events, key: RowKey) -> bool:
        return key[0] in self.sparse and not self.is_dense(events, key)

    def dense_keys(self, events: Events) -> list[RowKey]:
        sizes = {PRIOR: 1} | {name: len(events.attributes[name].values) for name in self.attributes}
        keys = ((kind, position) for kind, size in sizes.items() for position in range(size))
        return [key for key in keys if self.is_dense(events, key)]


def damped(total: float, damping: float) -> float:
    """What a blended score multiplies one attribute's weights by, given their total.

    >>> damped(1, 2), damped(2, 2), damped(2, 0)
    (1.0, 0.75, 0.5)
    """
    return (1 + damping) / (total + damping)
