"""An attribute's rows: how much more an investor does at a value than their size implies."""

from dataclasses import replace

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Sparse, counts
from firstcheck_index.events.table import Events
from firstcheck_index.models.blend.directory import Directory, directory_signals
from firstcheck_index.models.blend.history import FOREVER, History, round_trip
from firstcheck_index.models.blend.signals import (
    ALWAYS,
    EVERYONE,
    Columns,
    Links,
    Signals,
    SignalTable,
    centred,
    size_gate,
)

AFFINITY = SignalTable(
    {
        "deals here": 0.0,
        "recent lift": 0.2,
        "lift ever": 0.1,
        "lift through partners": 0.3,
        "lift through peers": 0.1,
        "shrunk lift through peers": 0.2,
    },
    row_gates=(ALWAYS, "commonness", "exit"),
    investor_gates=(ALWAYS, "size", "focus"),
)
RARE = replace(
    AFFINITY, plain={"any deal here": 0.3, "deals here": 0.2, "recent lift": 0.3, "lift ever": 0.1}
)
"""A rare value's row has entries only for the investors with a deal there."""


def rare_kind(attribute: str) -> str:
    """The name of the weights of an attribute's sparse rows."""
    return f"rare {attribute}"


def affinity_table(events: Events, attribute: str) -> SignalTable:
    extra = dict.fromkeys(directory_signals(events, attribute), 0.3)
    return replace(AFFINITY, plain={**AFFINITY.plain, **extra})


class Affinity:
    def __init__(self, history: History, attribute: str) -> None:
        self._via_companies = history.via_companies
        values, counted = history.events.deal_values(attribute), history.counted_for(attribute)
        self._recent = history.deals_by(values, counted)
        self._ever = history.deals_by(values, counted, FOREVER)
        self._deals, self._deals_ever = history.deals(), history.deals(FOREVER)
        funding = history.deals_by(values, history.funding)
        self._via_peers = round_trip(funding.T.tocsr())

        self._table = affinity_table(history.events, attribute)
        self._directory = Directory(history.events, attribute, self._recent)

        self._totals: Floats = self._recent.sum(axis=1, dtype=np.float32)
        self._totals_ever: Floats = self._ever.sum(axis=1, dtype=np.float32)
        commonness = centred(np.log(self._totals / self._deals.sum() + 1e-3), self._totals) / 2
        # A company or two should not decide a ranking, however many investors joined their rounds.
        having = values[counted].tocoo()
        owners = counts(having.col, history.events.company[counted][having.row], values.T.shape)
        companies = np.diff(owners.indptr).astype(np.float64)
        half_trusted = history.events.attributes[attribute].attribute.half_trusted
        trust = companies**2 / (companies**2 + half_trusted**2)
        self._row_gates = {
            ALWAYS: trust,
            "commonness": trust * commonness,
            "exit": trust * (1 - funding.sum(axis=1) / self._totals),
        }
        focus = centred(np.log(_focus(self._ever) + 0.01), self._deals)
        self._gates = {ALWAYS: np.ones_like(focus), "size": size_gate(history), "focus": focus}

    def signals(self, rows: Ints, columns: Columns = EVERYONE) -> Signals:
        totals = self._totals[rows, np.newaxis]
        recent, ever = self._recent[rows].toarray(), self._ever[rows].toarray()
        shares = np.ascontiguousarray((recent / totals).T)
        (out, back), (out_to_peers, back_from_peers) = self._via_companies, self._via_peers
        partners = back @ (out @ shares)
        their_partners = _rows_of(back, columns) @ (out @ partners)
        peers = _rows_of(back_from_peers, columns) @ (out_to_peers @ shares)

        everyone, deals = self._deals.sum(), self._deals[columns]
        scaled_partners = np.multiply(their_partners.T, everyone, order="C")
        scaled_peers = np.multiply(peers.T, everyone, order="C")
        values = {
            **self._own(rows[:, np.newaxis], columns, recent[:, columns], ever[:, columns]),
            "lift through partners": _lift(scaled_partners, deals, 0.5),
            "lift through peers": _lift(scaled_peers, deals, 0.05),
            "shrunk lift through peers": _lift(scaled_peers, deals, 4),
            **self._directory.signals(rows, columns),
        }
        return self._stacked(self._table, values, rows, columns)

    def links(self, rows: Ints) -> Links:
        ever, recent = self._ever[rows].tocoo(), self._recent[rows]
        value, investor = rows[ever.row], ever.col
        own = self._own(value, investor, recent[ever.row, investor], ever.data)
        signals = self._stacked(RARE, own | {"any deal here": np.ones(ever.nnz)}, value, investor)
        return Links(ever.row, investor, signals)

    def _own(self, rows: Ints, columns: Columns, recent: Floats, ever: Floats) -> dict[str, Floats]:
        """The signals of the investors' own deals at some values."""
        scaled = recent * (self._deals.sum() / self._totals[rows])
        scaled_ever = ever * (self._deals_ever.sum() / self._totals_ever[rows])
        return {
            "deals here": np.log(1 + recent / 0.3),
            "recent lift": _lift(scaled, self._deals[columns], 2, floor=0),
            "lift ever": _lift(scaled_ever, self._deals_ever[columns], 8),
        }

    def _stacked(
        self, table: SignalTable, values: dict[str, Floats], rows: Ints, columns: Columns
    ) -> Signals:
        row_gates = {name: gate[rows] for name, gate in self._row_gates.items()}
        return table.stack(values, row_gates, {n: gate[columns] for n, gate in self._gates.items()})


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
