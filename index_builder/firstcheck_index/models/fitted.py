"""What every served model produces: rows of one number per investor."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from firstcheck_index.arrays import Floats, Ints, Sparse
from firstcheck_index.data.events import Events
from firstcheck_index.models.layout import Calibration

type Fill = Callable[[Ints], Floats]
"""From some positions among an attribute's values to their rows, shaped (positions, investors)."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A trained model. Dense rows are filled on demand, a block at a time, to bound memory.

    A row must not depend on the block that it is asked for in.
    """

    prior: Floats
    fills: Mapping[str, Fill] = field(default_factory=dict)
    """For each attribute that the model uses, by name."""
    sparse: Mapping[str, Callable[[], Sparse]] = field(default_factory=dict)
    """Makes each kind of sparse row, shaped (positions, investors). See `Layout`."""
    notes: tuple[str, ...] = ()
    """What the model had to do without, for the user to read."""
    calibration: Calibration | None = None


def block_size(events: Events) -> int:
    """How many rows to fill at once: enough to vectorise, and few enough to keep memory small."""
    return min(max(8_000_000 // max(len(events.investors), len(events.companies)), 16), 64)
