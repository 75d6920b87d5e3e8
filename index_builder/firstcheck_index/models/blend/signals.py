"""What blend knows about each investor, and about each investor in a tag, stage or region.

A row is a weighted sum of signals. A signal's weight is not one number: it varies with "gates",
such as how common the tag is and how large the investor. See `fold`.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Sparse, counts
from firstcheck_index.models.blend.history import FOREVER, History, round_trip
from firstcheck_index.models.rows import Kind

Columns: TypeAlias = Ints | slice
EVERYONE = slice(None)


class Signals(NamedTuple):
    """For some rows and some investors. The first gate of each sort is neutral: 1, or nearly."""

    values: Floats
    """Row by signal by investor."""
    row_gates: Floats
    """Row by gate."""
    investor_gates: Floats
    """Gate by investor."""


def fold(weights: Floats, signals: Signals) -> Floats:
    """Row by investor, from weights shaped (row gate, investor gate, signal)."""
    by_row = (signals.row_gates[:, :, np.newaxis, np.newaxis] * weights).sum(axis=1)
    return np.asarray(((by_row @ signals.values) * signals.investor_gates).sum(axis=1))


def plain_weights(row_gates: int, investor_gates: int, weights: list[float]) -> Floats:
    """Weights that ignore the gates. A fit starts from these, and little data keeps it near."""
    plain = np.zeros((row_gates, investor_gates, len(weights)), np.float32)
    plain[0, 0] = weights
    return plain


def centred(values: Floats, weights: Floats) -> Floats:
    return np.asarray(values - (values * weights).sum() / weights.sum())


def size_gate(history: History) -> Floats:
    return centred(np.log1p(history.deals(FOREVER)), history.deals()) / 2


class Activity:
    """The one prior row: how likely each investor is to back some new company."""

    def __init__(self, history: History) -> None:
        events, every = history.events, np.ones(len(history.events))
        investors = len(events.investors)
        since_last, since_first = np.full(investors, np.inf), np.zeros(investors)
        np.minimum.at(since_last, events.investor, history.age)
        np.maximum.at(since_first, events.investor, history.age)
        days = counts(
            events.investor, events.day - events.day[0], (investors, 1 + np.ptp(events.day))
        )

        def log_deals(half_life: float, base: Floats | None, floor: float = 0.1) -> Floats:
            return np.asarray(np.log(floor + history.deals(half_life, base)))

        lately = log_deals(0.5, every)
        weighted = [
            (0.4, lately),
            (0.0, lately**2 / 4),
            (0.0, log_deals(FOREVER, every)),
            (0.3, log_deals(1.5, None, floor=1)),
            (0.1, log_deals(1.5, 1 / history.round_size)),
            *((0.0, log_deals(h, every * history.entry)) for h in (0.15, 0.5, 1.5)),
            *((0.05, log_deals(h, every * history.debut)) for h in (0.15, 0.5, 1.5, FOREVER)),
            (0.0, np.log(0.05 + since_last)),
            (0.0, np.log(0.05 + since_first)),
            (0.1, np.log(np.diff(days.indptr))),
        ]
        self.plain = plain_weights(1, 1, [weight for weight, _ in weighted])
        self._values = np.array([[signal for _, signal in weighted]], np.float32)

    def signals(self, rows: Ints, columns: Columns = EVERYONE) -> Signals:
        values = self._values[:, :, columns]
        return Signals(values, np.ones((1, 1), np.float32), np.ones_like(values[0, :1]))


class Affinity:
    """Tag, stage or region rows: how much more an investor does there than their size implies."""

    plain = plain_weights(2, 3, [0.0, 0.2, 0.1, 0.3, 0.1, 0.2])

    def __init__(self, history: History, kind: Kind) -> None:
        self._via_companies = history.via_companies
        self._recent, self._ever = history.deals_by(kind), history.deals_by(kind, FOREVER)
        self._deals, self._deals_ever = history.deals(), history.deals(FOREVER)
        self._via_peers = round_trip(self._recent.T.tocsr())

        self._totals: Floats = self._recent.sum(axis=1, dtype=np.float32)
        commonness = centred(np.log(self._totals / self._deals.sum() + 1e-3), self._totals) / 2
        # A value seen in one or two deals should not decide a ranking, so its whole row shrinks.
        seen = self._ever.sum(axis=1)
        trust = seen / (seen + 3)
        self._row_gates = np.array([trust, trust * commonness], np.float32).T
        focus = centred(np.log(_focus(self._ever) + 0.01), self._deals)
        self._gates = np.array([np.ones_like(focus), size_gate(history), focus], np.float32)

    def signals(self, rows: Ints, columns: Columns = EVERYONE) -> Signals:
        totals = self._totals[rows, np.newaxis]
        recent, ever = self._recent[rows].toarray(), self._ever[rows].toarray()
        shares = np.ascontiguousarray((recent / totals).T)
        (out, back), (out_to_peers, back_from_peers) = self._via_companies, self._via_peers
        partners = back @ (out @ shares)
        their_partners = _rows_of(back, columns) @ (out @ partners)
        peers = _rows_of(back_from_peers, columns) @ (out_to_peers @ shares)

        everyone = self._deals.sum()
        recent, deals = recent[:, columns], self._deals[columns]
        scaled_ever = ever[:, columns] * (self._deals_ever.sum() / ever.sum(axis=1, keepdims=True))
        scaled_peers = np.multiply(peers.T, everyone, order="C")
        values = [
            np.log(1 + recent / 0.3),
            _lift(recent * (everyone / totals), deals, 2, floor=0),
            _lift(scaled_ever, self._deals_ever[columns], 8),
            _lift(np.multiply(their_partners.T, everyone, order="C"), deals, 0.5),
            _lift(scaled_peers, deals, 0.05),
            _lift(scaled_peers, deals, 4),
        ]
        return Signals(np.stack(values, axis=1), self._row_gates[rows], self._gates[:, columns])


def _rows_of(matrix: Sparse, columns: Columns) -> Sparse:
    return matrix if isinstance(columns, slice) else matrix[columns]


def _lift(scaled: Floats, deals: Floats, shrink: float, floor: float = 0.02) -> Floats:
    """The log of an investor's share here over their share of all deals, both given in deals.

    Shrinking pulls it to zero for a thin portfolio, which says little.
    """
    ratio = scaled + shrink
    ratio /= deals + shrink
    ratio += floor
    np.log(ratio, out=ratio)
    return ratio


def _focus(deals: Sparse) -> Floats:
    """The chance that two of an investor's deals agree, shrunk towards the market's."""
    market = deals.sum(axis=1) / deals.sum()
    return np.asarray(
        (deals.power(2).sum(axis=0) + 4 * market @ market) / (deals.sum(axis=0) ** 2 + 4)
    )
