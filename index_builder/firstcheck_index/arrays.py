"""Array types, and the few array operations that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Mask = NDArray[np.bool_]
type Sparse = csr_array[Any, tuple[int, int]]


def counts(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A matrix of how often each (row, column) occurs."""
    where = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    return csr_array((np.ones(len(rows), np.float32), where), shape=shape)


def binary(matrix: Sparse) -> Sparse:
    """The same links, each with weight 1."""
    matrix.sum_duplicates()
    ones = np.ones(matrix.nnz, np.float32)
    return csr_array((ones, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_shares(matrix: Sparse) -> Sparse:
    """Each row divided by its total. An empty row stays empty."""
    totals = np.repeat(matrix.sum(axis=1, dtype=np.float64), np.diff(matrix.indptr))
    return csr_array((matrix.data / totals, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_of(matrix: Sparse, row: int) -> Ints:
    """The columns that one row links to."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def links_from(matrix: Sparse, rows: Ints) -> tuple[Ints, Ints]:
    """Each link of some rows: its row's place among them, and its column.

    For a few rows this spares SciPy's indexing, which builds and checks a whole new matrix.

    >>> [part.tolist() for part in links_from(csr_array([[1, 0, 2], [0, 1, 0]]), np.array([1, 0]))]
    [[0, 1, 1], [1, 0, 2]]
    """
    ends = matrix.indptr[rows + 1]
    sizes = ends - matrix.indptr[rows]
    places = np.arange(len(rows)).repeat(sizes)
    return places, matrix.indices[np.arange(len(places)) + (ends - sizes.cumsum())[places]]


def entries_of(matrix: Sparse, row: int) -> tuple[Ints, NDArray[Any]]:
    """One row's columns, and its values there."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]


def dense_row(matrix: Sparse, row: int) -> NDArray[Any]:
    values = np.zeros(matrix.shape[1], matrix.dtype)
    values.put(*entries_of(matrix, row))
    return values


def commonest(tally: Sparse) -> Sparse:
    """Only each row's highest count, as 1. Of equal counts, the first column's stays.

    >>> commonest(csr_array([[1, 0, 2], [0, 1, 1], [0, 0, 0]])).toarray().astype(int).tolist()
    [[0, 0, 1], [0, 1, 0], [0, 0, 0]]
    """
    cells = tally.tocoo()
    worst_first = np.lexsort((-cells.col, cells.data))
    best = np.full(tally.shape[0], -1, np.int32)
    best[cells.row[worst_first]] = cells.col[worst_first]
    rows = np.flatnonzero(best >= 0)
    return counts(rows, best[rows], tally.shape)


def renumbered(positions: Ints, size: int) -> tuple[list[int], Ints]:
    """The positions below `size` that occur, and each given one's place among just those.

    >>> used, places = renumbered(np.array([7, 2, 7]), 9)
    >>> used, places.tolist()
    ([2, 7], [1, 0, 1])
    """
    occurs = np.bincount(positions, minlength=size) > 0
    return np.flatnonzero(occurs).tolist(), (occurs.cumsum(dtype=np.int32) - 1)[positions]


def used_columns(matrix: Sparse) -> tuple[list[int], Sparse]:
    """The columns that have an entry, and the matrix of just those."""
    used, columns = renumbered(matrix.indices, matrix.shape[1])
    return used, csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(used)))


def largest(sizes: Ints | Floats, limit: int) -> list[int]:
    """The positions of the largest sizes above zero, largest first."""
    some = np.flatnonzero(sizes)
    positions: list[int] = some[np.argsort(-sizes[some], kind="stable")[:limit]].tolist()
    return positions


def best(scores: Floats, count: int) -> Ints:
    """The positions of the highest scores, best first."""
    # The first few scores cheaply give a floor that at least `count` reach.
    first = scores[: 256 + 8 * count].copy()
    floor = -count if count <= len(first) else 0
    first.partition(floor)
    contenders: Ints = (scores >= first.item(floor)).nonzero()[0]
    return contenders[(-scores[contenders]).argsort(kind="stable")[:count]]
