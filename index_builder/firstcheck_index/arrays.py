"""Array types, and the few array operations that NumPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = "csr_array[Any, tuple[int, int]]"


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


def dense_row(matrix: Sparse, row: int) -> NDArray[Any]:
    values = np.zeros(matrix.shape[1], matrix.dtype)
    values[row_of(matrix, row)] = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
    return values


def commonest(groups: Ints, values: Ints, size: int) -> Ints:
    """Each group's commonest value: the lowest on a tie, and -1 where it has none but -1.

    >>> commonest(np.array([0, 0, 0, 1, 1, 2]), np.array([4, 2, 4, 3, 1, -1]), 3).tolist()
    [4, 1, -1]
    """
    known = values >= 0
    tally = counts(groups[known], values[known], (size, int(values.max(initial=0)) + 1)).tocoo()
    worst_first = np.lexsort((-tally.col, tally.data))
    result = np.full(size, -1, np.int32)
    result[tally.row[worst_first]] = tally.col[worst_first]
    return result
