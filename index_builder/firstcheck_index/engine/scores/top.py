"""From rows to the best investors, and from scores to ranks. Ties go to the lower position."""

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from firstcheck_index.arrays import Floats, Ints, Mask, best
from firstcheck_index.models.layout import Values

WHOLE = 16_384
"""Up to this many investors, adding whole rows is faster than pruning."""
HEAD = 2_048
BLOCK = 16
_ARRAY_HEADERS = 700


class Row(NamedTuple):
    """A row laid out for `top`. The most active investors come first, and usually win."""

    values: Values
    summary: Values
    """The first investors' values, and then for each block a value that none in it is above."""
    blocks: Values
    """The other investors' values, one block a line."""

    @property
    def bytes(self) -> int:
        copied = self.summary.nbytes if len(self.blocks) else 0
        return self.values.nbytes + copied + _ARRAY_HEADERS

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled field by field, each view of the values would become a copy."""
        return lay_out, (self.values, self.summary if len(self.blocks) else None)


def lay_out(values: Values, summary: Values | None = None) -> Row:
    """The row of some values. Its summary is made here, unless it is known."""
    if len(values) <= WHOLE:
        values = values.astype(np.float32, copy=False)  # Adding then converts nothing.
        return Row(values, values, values[:0])
    head, blocks = _parted(values)
    if summary is None:
        summary = np.concatenate([head, blocks.max(axis=1)])
    return Row(values, summary, blocks)


def scatter(size: int, investors: Ints, entries: Values, background: float = 0) -> Row:
    """The row that has `background` for all but a few investors. It looks only at those."""
    values = np.full(size, background, entries.dtype)
    values.put(investors, entries)
    if size <= WHOLE:
        return lay_out(values)
    head, blocks = _parted(values)
    summary = np.full(len(head) + len(blocks), background, entries.dtype)
    np.maximum.at(summary, len(head) + (investors - len(head)) // BLOCK, entries)
    summary[: len(head)] = head  # Last, since its own entries have landed somewhere in it.
    return Row(values, summary, blocks)


def _parted(values: Values) -> tuple[Values, Values]:
    """The first investors' values, and the others' in whole blocks."""
    head = HEAD + (len(values) - HEAD) % BLOCK
    return values[:head], values[head:].reshape(-1, BLOCK)


def filter_row(allowed: Mask) -> Row:
    """A row that, added to the others, keeps all but the allowed investors out of `top`."""
    return lay_out(np.where(allowed, np.float32(0), np.float32(-np.inf)))


def only_row(size: int, allowed: Ints) -> Row:
    """The same row as `filter_row`, from the positions of the few who are allowed."""
    return scatter(size, allowed, np.zeros(len(allowed), np.float32), -inf)


def add(rows: Sequence[Values], weights: Sequence[float]) -> Floats:
    """The sum of rows with positive weights, in stored units.

    The running total is rescaled wherever the weight changes, which needs no second array. Every
    step is element by element and never decreases with its inputs. So the same steps on a slice of
    the rows give exactly that slice of the sum, and on upper bounds give an upper bound.

    >>> add([np.array([2, 4]), np.array([6, 0]), np.array([1, 1])], [0.5, 0.5, 2]).tolist()
    [6.0, 4.0]
    """
    total: Floats
    if len(rows) > 1 and weights[0] == weights[1]:
        total, first = np.add(rows[0], rows[1], dtype=np.float32), 2
    else:
        total, first = rows[0].astype(np.float32), 1
    scale = weights[0]
    for at in range(first, len(rows)):
        if weights[at] != scale:
            total *= scale / weights[at]
            scale = weights[at]
        total += rows[at]
    if scale != 1:
        total *= scale
    return total


def top(rows: Sequence[Row], weights: Sequence[float], count: int) -> tuple[list[int], list[float]]:
    """The best investors by the sum of rows, with their scores: exactly as if all were sorted."""
    summary = add([row.summary for row in rows], weights)
    if len(rows[0].blocks):
        winners, scores = _top_of_blocks(rows, weights, count, summary)
    else:
        scores = summary[winners := best(summary, count)]
    investors, values = winners.tolist(), scores.tolist()
    if values[-1] == -inf:
        allowed = values.index(-inf)
        del investors[allowed:], values[allowed:]
    return investors, values


def _top_of_blocks(
    rows: Sequence[Row], weights: Sequence[float], count: int, summary: Floats
) -> tuple[Ints, Floats]:
    """A block is added up only if the sum of its maxima beats the head's worst winner."""
    head = len(summary) - len(rows[0].blocks)
    winners = best(summary[:head], count)
    to_beat = summary[winners[-1]] if count <= head else -inf
    live = (summary[head:] > to_beat).nonzero()[0]
    rest = add([row.blocks.take(live, axis=0) for row in rows], weights)
    block, place = (rest > to_beat).nonzero()
    scores = np.concatenate([summary[winners], rest[block, place]])
    order = best(scores, count)
    return np.concatenate([winners, head + live[block] * BLOCK + place])[order], scores[order]


def placements(
    scores: Floats, investors: Sequence[int] | Ints, left_out: Sequence[int] = ()
) -> tuple[list[int], list[int]]:
    """For each investor, how many score higher, and how many the same (itself included).

    Those left out come last.

    >>> placements(np.array([5.0, 3, 3, 1]), [0, 2])
    ([0, 1], [1, 2])
    """
    if left_out:
        scores = scores.copy()
        scores[list(left_out)] = -np.inf
    own = [scores[investor] for investor in investors]
    above = [int(np.count_nonzero(scores > score)) for score in own]
    return above, [int(np.count_nonzero(scores == score)) for score in own]


def mean_ranks(above: ArrayLike, tied: ArrayLike) -> Floats:
    """The ranks, from 1, for what `placements` gives. Tied scores share their mean rank.

    >>> mean_ranks([0, 1], [1, 2]).tolist()
    [1.0, 2.5]
    """
    return np.asarray(np.add(above, np.add(tied, 1) / 2))
