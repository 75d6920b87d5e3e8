"""The sparse rows for filling a round: who tends to join an investor who has said yes."""

import numpy as np
from scipy.sparse import csr_array, vstack

from firstcheck_index.arrays import Floats, Ints, Sparse, binary, counts
from firstcheck_index.models.blend.history import FOREVER, History
from firstcheck_index.models.blend.signals import ALWAYS, Links, SignalTable, size_gate
from firstcheck_index.threads import in_threads

PARTNERS = SignalTable(
    {
        "any shared company": 0.5,
        "shared rounds": 0.3,
        "shared companies": 0.3,
        "share of the committed one's deals": 0.3,
        "share of the other's deals": 0.3,
    },
    row_gates=(ALWAYS, "size"),
    investor_gates=(ALWAYS, "size"),
)
MAX_BACKERS = 100
"""A company with more says little about any pair of them, and pairs grow as the square."""
_BLOCK_LINKS = 1_000_000


class Partners:
    def __init__(self, history: History) -> None:
        events = history.events
        usable = np.bincount(events.investor_company.indices)[events.company] <= MAX_BACKERS
        usable &= history.funding
        investor, shape = events.investor[usable], (len(events.investors), len(events))
        # Two investors' entries multiply, so a square root gives a shared round its weight.
        weight = np.sqrt(history.weights(1.5, np.ones(len(events)))[usable])
        self._rounds = csr_array((weight, (investor, events.round[usable])), shape)
        self._companies = binary(counts(investor, events.company[usable], shape))
        self._joined_by, self._backed_by = self._rounds.T.tocsr(), self._companies.T.tocsr()
        self._deals, self._deals_ever = history.deals(1.5), history.deals(FOREVER)
        self._size = size_gate(history)

    def rows(self, weights: Floats) -> Sparse:
        """Investor by investor."""
        investors = len(self._deals)
        links = (self._companies @ self._backed_by.sum(axis=1)).cumsum()
        edges = np.searchsorted(links, np.arange(_BLOCK_LINKS, links[-1], _BLOCK_LINKS))

        def fill(block: Ints) -> Sparse:
            return self.links(block).combined(weights, (len(block), investors))

        blocks = in_threads(fill, np.split(np.arange(investors), edges))
        rows: Sparse = vstack(list(blocks), format="csr")
        return rows

    def _gates(self, investors: Ints) -> dict[str, Floats]:
        return {ALWAYS: np.ones(len(investors)), "size": self._size[investors]}

    def links(self, rows: Ints) -> Links:
        """From some investors to each other one with whom they share a company."""
        shared = (self._companies[rows] @ self._backed_by).tocoo()
        other = rows[shared.row] != shared.col
        row, column, companies = shared.row[other], shared.col[other], shared.data[other]
        rounds = self._rounds[rows] @ self._joined_by
        rounds.sort_indices()
        together = rounds[row, column] if len(row) else companies
        of_committed = together / (self._deals[rows[row]] + 1)
        of_other = companies / (self._deals_ever[column] + 1)
        signals = {
            "any shared company": np.ones_like(companies),
            "shared rounds": np.log1p(together / 0.3),
            "shared companies": np.log(companies),
            "share of the committed one's deals": np.log1p(10 * of_committed),
            "share of the other's deals": np.log1p(10 * of_other),
        }
        return Links(
            row, column, PARTNERS.stack(signals, self._gates(rows[row]), self._gates(column))
        )
