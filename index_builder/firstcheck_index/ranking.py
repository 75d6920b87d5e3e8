"""From rows to the best investors, and from scores to ranks. Ties go to the lower position."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Mask
from firstcheck_index.scoring import Values, add

WHOLE = 16_384
"""Up to this many investors, adding whole rows is faster than pruning."""
HEAD = 2_048
BLOCK = 64
_ARRAY_HEADERS = 700


class Row(NamedTuple):
    """A row laid out for `top`. The most active investors come first, and usually win."""

    values: Values
    head: Values
    """The first investors, who are always scored."""
    blocks: Values
    """The rest, one block a line."""
    maxima: Values
    """The highest value in each block."""

    @property
    def bytes(self) -> int:
        copied = self.head.nbytes if self.head.dtype != self.values.dtype else 0
        return self.values.nbytes + copied + self.maxima.nbytes + _ARRAY_HEADERS


def lay_out(values: Values) -> Row:
    size = len(values)
    if size <= WHOLE:
        values = values.astype(np.float32, copy=False)
    head = size if size <= WHOLE else HEAD + (size - HEAD) % BLOCK
    blocks = values[head:].reshape(-1, BLOCK)
    maxima = blocks.max(axis=1).astype(np.float32)
    return Row(values, values[:head].astype(np.float32, copy=False), blocks, maxima)


def barrier(allowed: Mask) -> Row:
    """A row that, added to the others, keeps all but the allowed investors out of `top`."""
    return lay_out(np.where(allowed, np.float32(0), np.float32(-np.inf)))


def best(scores: Floats, count: int) -> Ints:
    """The positions of the highest scores, best first."""
    contenders = (scores >= _floor(scores, count)).nonzero()[0]
    return contenders[(-scores[contenders]).argsort(kind="stable")[:count]]


def _floor(scores: Floats, count: int) -> float:
    """A score that at least `count` reach, found cheaply among the first few."""
    if count > len(scores):
        return -np.inf
    first = scores[: 256 + 8 * count].copy()
    first.partition(-count)
    return first[-count]  # type: ignore[no-any-return]


def top(rows: Sequence[Row], averaged: int, count: int) -> tuple[list[int], list[float]]:
    """The best investors by the sum of rows, with their scores: exactly as if all were sorted.

    A block is added up only if the sum of its maxima beats the head's worst winner.
    """
    scores = add([row.head for row in rows], averaged)
    winners = best(scores, count)
    scores = scores[winners]
    if len(rows[0].maxima):
        to_beat = scores[-1] if len(scores) == count else -np.inf
        live = (add([row.maxima for row in rows], averaged) > to_beat).nonzero()[0]
        rest = add([row.blocks.take(live, axis=0) for row in rows], averaged).ravel()
        better = (rest > to_beat).nonzero()[0]
        positions = len(rows[0].head) + live[better // BLOCK] * BLOCK + better % BLOCK
        scores = np.concatenate([scores, rest[better]])
        order = best(scores, count)
        winners, scores = np.concatenate([winners, positions])[order], scores[order]
    if scores[-1] == -np.inf:
        winners, scores = winners[scores > -np.inf], scores[scores > -np.inf]
    return winners.tolist(), scores.tolist()


def placements(
    scores: Floats, investors: Sequence[int] | Ints, left_out: Sequence[int] = ()
) -> tuple[list[int], list[int]]:
    """For each investor, how many score higher, and how many the same (itself included).

    The rank, with ties sharing their mean, is above + (tied + 1) / 2. Those left out come last.

    >>> placements(np.array([5.0, 3, 3, 1]), [0, 2])
    ([0, 1], [1, 2])
    """
    if left_out:
        scores = scores.copy()
        scores[list(left_out)] = -np.inf
    own = [scores[investor] for investor in investors]
    above = [int(np.count_nonzero(scores > score)) for score in own]
    return above, [int(np.count_nonzero(scores == score)) for score in own]
