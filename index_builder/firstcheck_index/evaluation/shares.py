"""Checking a blended model's shares: against real cheques, and as a way to rank startups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, row_of
from firstcheck_index.engine.ranking import Ranking
from firstcheck_index.engine.scores.shares import Standings, running_totals
from firstcheck_index.engine.scores.top import mean_ranks, placements
from firstcheck_index.queries.split import Split
from firstcheck_index.queries.startup import Query

_CELLS = 10_000_000
"""Where targets times investors come to more, a sample of the investors stands for all."""


class ShareFigures(NamedTuple):
    """Under the names that a result gives them."""

    expected_recall_at: dict[int, float]
    picks: int
    picks_by_share: float
    picks_by_sector: float


class ShareCheck:
    """Is given each target's ranking in turn."""

    def __init__(self, split: Split, sizes: Sequence[int]) -> None:
        """`sizes` are the lengths of list to check."""
        self._split, self._done = split, 0
        targets, backers = len(split.targets), np.unique(split.pairs.indices)
        self._investors = np.random.default_rng(0).permutation(backers)[: _CELLS // targets + 1]
        self._expected = dict.fromkeys(sizes, 0.0)
        self._shares = np.zeros((len(self._investors), targets), np.float32)
        self._overlaps = self._shares.copy()
        portfolios = split.train.investor_company[self._investors] @ split.train.company_sector
        self._having = portfolios.T.tocsr()

    def add(self, query: Query, ranking: Ranking) -> None:
        shares = Standings(ranking.scores(), ranking.unit, query.committed).shares()
        _, totals = running_totals(shares)
        pairs = self._split.pairs
        for size in self._expected:
            self._expected[size] += totals.get(size, 1) * len(row_of(pairs, self._done)) / pairs.nnz
        self._shares[:, self._done] = shares[self._investors]
        # For one investor, this orders startups as the cosine with its portfolio's sectors does.
        if sectors := query.values.get(self._split.train.sector):
            weights = np.array([*sectors.values()])
            overlaps = weights @ self._having[np.array([*sectors])]
            self._overlaps[:, self._done] = overlaps / np.linalg.norm(weights)
        self._done += 1

    def figures(self) -> ShareFigures:
        picks = self._split.pairs.T.tocsr()[self._investors]

        def mean_place(scores: Floats) -> float:
            found = (placements(own, row_of(picks, at)) for at, own in enumerate(scores))
            return float(np.concatenate([mean_ranks(*own) for own in found]).mean() / len(scores.T))

        by_share, by_sector = mean_place(self._shares), mean_place(self._overlaps)
        return ShareFigures(self._expected, picks.nnz, by_share, by_sector)
