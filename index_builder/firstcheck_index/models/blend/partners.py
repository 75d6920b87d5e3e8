"""The sparse rows for filling a round: who tends to join an investor who has said yes."""

import numpy as np
from scipy.sparse import csr_array, vstack

from firstcheck_index.arrays import Floats, Ints, Sparse, binary, counts
from firstcheck_index.models.blend.history import FOREVER, History
from firstcheck_index.models.blend.signals import Signals, plain_weights, size_gate

MAX_BACKERS = 100
"""A company with more says little about any pair of them, and pairs grow as the square."""
_BLOCK_LINKS = 1_000_000


class Partners:
    plain = plain_weights(2, 2, [0.5, 0.3, 0.3, 0.3, 0.3])

    def __init__(self, history: History) -> None:
        events = history.events
        usable = np.bincount(events.investor_company.indices)[events.company] <= MAX_BACKERS
        investor, shape = events.investor[usable], (len(events.investors), len(events))
        # Two investors' entries multiply, so a square root gives a shared round its weight.
        weight = np.sqrt(history.weights(1.5, np.ones(len(events)))[usable])
        self._rounds = csr_array((weight, (investor, history.round[usable])), shape)
        self._companies = binary(counts(investor, events.company[usable], shape))
        self._joined_by, self._backed_by = self._rounds.T.tocsr(), self._companies.T.tocsr()
        self._deals, self._deals_ever = history.deals(1.5), history.deals(FOREVER)
        size = size_gate(history)
        self._gates = np.array([np.ones_like(size), size], np.float32)

    def signals(self, rows: Ints, columns: Ints) -> Signals:
        """Zero wherever the two share no company."""
        row, column, found = self._links(rows)
        place = np.full(len(self._deals), -1)
        place[columns] = np.arange(len(columns))
        wanted = place[column] >= 0
        values = np.zeros((len(rows), found.shape[1], len(columns)), np.float32)
        values[row[wanted], :, place[column[wanted]]] = found[wanted]
        return Signals(values, self._gates[:, rows].T, self._gates[:, columns])

    def rows(self, weights: Floats) -> Sparse:
        """Investor by investor."""
        investors = len(self._deals)
        links = (self._companies @ self._backed_by.sum(axis=1)).cumsum()
        edges = np.searchsorted(links, np.arange(_BLOCK_LINKS, links[-1], _BLOCK_LINKS))
        blocks = []
        for block in np.split(np.arange(investors), edges):
            row, column, found = self._links(block)
            gates = self._gates[:, block[row]], self._gates[:, column]
            values = np.einsum("abs,an,bn,ns->n", weights, *gates, found, optimize=True)
            blocks.append(csr_array((values, (row, column)), (len(block), investors)))
        return vstack(blocks, format="csr")

    def _links(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Each (place in `rows`, other investor) that shares a company, and its signals."""
        shared = (self._companies[rows] @ self._backed_by).tocoo()
        other = rows[shared.row] != shared.col
        row, column, companies = shared.row[other], shared.col[other], shared.data[other]
        rounds = self._rounds[rows] @ self._joined_by
        rounds.sort_indices()
        together = rounds[row, column] if len(row) else companies
        signals = [
            np.ones_like(companies),
            np.log1p(together / 0.3),
            np.log(companies),
            np.log1p(10 * together / (self._deals[rows[row]] + 1)),
            np.log1p(10 * companies / (self._deals_ever[column] + 1)),
        ]
        return row, column, np.array(signals, np.float32).T
