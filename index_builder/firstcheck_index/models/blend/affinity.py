"""An attribute's rows: how much more an investor does at a value than their size implies."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Mask, Sparse, counts
from firstcheck_index.data.events import Events
from firstcheck_index.models.blend.directory import Directory, directory_signals
from firstcheck_index.models.blend.history import FOREVER, History, RoundTrip
from firstcheck_index.models.blend.signals import (
    ALWAYS,
    EVERYONE,
    Columns,
    Links,
    Signals,
    SignalTable,
    centred,
    combine,
    size_gate,
)
from firstcheck_index.models.fitted import block_size
from firstcheck_index.threads import in_threads

AFFINITY = SignalTable(
    {
        "deals here": 0.0,
        "recent lift": 0.2,
        "lift ever": 0.1,
        "lift through partners": 0.3,
        "lift through peers": 0.1,
        "shrunk lift through peers": 0.2,
    },
    row_gates=(ALWAYS, "commonness", "no equity"),
    investor_gates=(ALWAYS, "size", "focus"),
)
RARE = replace(
    AFFINITY, plain={"any deal here": 0.3, "deals here": 0.2, "recent lift": 0.3, "lift ever": 0.1}
)
"""A rare value's row has entries only for the investors with a deal there."""
_TILE = 4_096
"""The signals of so many investors, for a block of rows, stay in a core's cache."""


def rare_kind(attribute: str) -> str:
    """The name of the weights of an attribute's sparse rows."""
    return f"rare {attribute}"


def affinity_table(events: Events, attribute: str) -> SignalTable:
    extra = dict.fromkeys(directory_signals(events, attribute), 0.3)
    return replace(AFFINITY, plain={**AFFINITY.plain, **extra})


class _Spread(NamedTuple):
    """Where some values' deals are, and where they flow to. Each is investor by value."""

    recent: Floats
    ever: Floats
    partners: Floats
    peers: Floats


class Affinity:
    def __init__(self, history: History, attribute: str) -> None:
        events = history.events
        values, counted = events.deal_values(attribute), history.counted_for(attribute)
        funding = history.deals_by(values, history.funding)
        recent = funding if counted is history.funding else history.deals_by(values, counted)
        ever = history.deals_by(values, counted, FOREVER)
        self._recent, self._ever = recent.T.tocsr(), ever.T.tocsr()
        self._deals, self._deals_ever = history.deals(), history.deals(FOREVER)
        self._everyone, self._everyone_ever = self._deals.sum(), self._deals_ever.sum()
        self._via_companies, self._via_peers = history.via_companies, RoundTrip.along(funding)
        self._block = block_size(events)

        self._table = affinity_table(events, attribute)
        self._directory = Directory(events, attribute, self._recent)

        self._totals: Floats = self._recent.sum(axis=1, dtype=np.float32)
        self._totals_ever: Floats = self._ever.sum(axis=1, dtype=np.float32)
        commonness = centred(np.log(self._totals / self._everyone + 1e-3), self._totals) / 2
        # A company or two should not decide a ranking, however many investors joined their rounds.
        companies = _companies_at(events, values, counted)
        shrinkage = events.attributes[attribute].attribute.shrinkage
        trust = companies**2 / (companies**2 + shrinkage**2)
        self._row_gates = {
            ALWAYS: trust,
            "commonness": trust * commonness,
            "no equity": trust * (1 - funding.T.sum(axis=1) / self._totals),
        }
        focus = centred(np.log(_focus(self._ever) + 0.01), self._deals)
        self._gates = {ALWAYS: np.ones_like(focus), "size": size_gate(history), "focus": focus}

    def signals(self, rows: Ints, sample: Ints) -> Signals:
        """For any number of rows, and a sample of the investors."""
        last_trips = (self._via_companies.ending_at(sample), self._via_peers.ending_at(sample))

        def of_block(block: Ints) -> Signals:
            return self._signals(block, sample, self._spread(block, sample, *last_trips))

        blocks = np.split(rows, range(self._block, len(rows), self._block))
        values, row_gates, gates = zip(*in_threads(of_block, blocks), strict=True)
        return Signals(np.concatenate(values), np.concatenate(row_gates), gates[0])

    def rows(self, weights: Floats, rows: Ints) -> Floats:
        """A block of rows, for all investors."""
        spread = self._spread(rows, EVERYONE, self._via_companies, self._via_peers)
        filled = np.empty((len(rows), len(self._deals)), np.float32)
        for start in range(0, len(self._deals), _TILE):
            tile = slice(start, start + _TILE)
            signals = self._signals(rows, tile, _Spread(*(part[tile] for part in spread)))
            filled[:, tile] = combine(weights, signals)
        return filled

    def _spread(
        self, rows: Ints, columns: Columns, to_partners: RoundTrip, to_peers: RoundTrip
    ) -> _Spread:
        """The two trips end at `columns`."""
        recent, ever = (deals[rows].T.toarray(order="C") for deals in (self._recent, self._ever))
        shares = recent / self._totals[rows]
        partners = to_partners(self._via_companies(shares))
        return _Spread(recent[columns], ever[columns], partners, to_peers(shares))

    def _signals(self, rows: Ints, columns: Columns, spread: _Spread) -> Signals:
        recent, ever, partners, peers = (np.ascontiguousarray(part.T) for part in spread)
        partners, peers = partners * self._everyone, peers * self._everyone
        deals = self._deals[columns]
        values = {
            **self._own(rows[:, np.newaxis], columns, recent, ever),
            "lift through partners": _lift(partners, deals, 0.5),
            "lift through peers": _lift(peers, deals, 0.05),
            "shrunk lift through peers": _lift(peers, deals, 4),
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
        scaled = recent * (self._everyone / self._totals[rows])
        scaled_ever = ever * (self._everyone_ever / self._totals_ever[rows])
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


def _companies_at(events: Events, values: Sparse, counted: Mask) -> Floats:
    """How many companies have a counted deal at each value. `values` is event by value."""
    deals = np.flatnonzero(counted)
    owners = counts(events.company[deals], deals, (len(events.companies), len(events))) @ values
    return np.bincount(owners.indices, minlength=values.shape[1]).astype(np.float64)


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
