"""Signals: the named numbers that a row is a weighted sum of.

A signal's weight is not one number. It varies with named *gates*, such as how common the tag is and
how large the investor. docs/method.md lists them all.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Ints, Sparse
from firstcheck_index.models.blend.history import FOREVER, History

type Columns = Ints | slice
EVERYONE = slice(None)
ALWAYS = "always"
"""The first gate of each sort. It is neutral: 1, or nearly."""


class Signals(NamedTuple):
    """For some rows and some investors, in the order of their `SignalTable`."""

    values: Floats
    """Row by signal by investor."""
    row_gates: Floats
    """Row by gate."""
    investor_gates: Floats
    """Gate by investor."""


@dataclass(frozen=True)
class SignalTable:
    """The signals and gates of one kind of row. Only this turns their names into positions."""

    plain: Mapping[str, float]
    """Each signal's weight before any fit. Little data keeps it near."""
    row_gates: tuple[str, ...] = (ALWAYS,)
    investor_gates: tuple[str, ...] = (ALWAYS,)

    def plain_weights(self) -> Floats:
        """Row gate by investor gate by signal."""
        shape = (len(self.row_gates), len(self.investor_gates), len(self.plain))
        weights = np.zeros(shape, np.float32)
        weights[0, 0] = list(self.plain.values())
        return weights

    def stack(
        self,
        values: Mapping[str, Floats],
        row_gates: Mapping[str, Floats],
        investor_gates: Mapping[str, Floats],
    ) -> Signals:
        """Arrays by name, as one `Signals`. Each of `values` is row by investor."""
        return Signals(
            np.stack([values[name] for name in self.plain], axis=1, dtype=np.float32),
            np.stack([row_gates[name] for name in self.row_gates], axis=1, dtype=np.float32),
            np.stack([investor_gates[name] for name in self.investor_gates], dtype=np.float32),
        )


class Links(NamedTuple):
    """The entries of some sparse rows. Each counts as a row with one investor in `signals`."""

    row: Ints
    """Its place among the rows that were asked for."""
    investor: Ints
    signals: Signals
    """Its values are link by signal."""

    def gated(self, links: Ints) -> Floats:
        """Some of the links by weight, in the order of the flattened weights."""
        values, row_gates, gates = self.signals
        gated = np.einsum("na,bn,ns->nabs", row_gates[links], gates[:, links], values[links])
        return np.asarray(gated.reshape(len(links), math.prod(gated.shape[1:])))

    def combined(self, weights: Floats, shape: tuple[int, int]) -> Sparse:
        values = np.einsum("abs,ns,na,bn->n", weights, *self.signals, optimize=True)
        return csr_array((values, (self.row, self.investor)), shape)


class Source(Protocol):
    """What gives the signals of one kind of dense row."""

    def signals(self, rows: Ints, sample: Ints) -> Signals: ...


class SparseSource(Protocol):
    """What gives the signals of one kind of sparse row."""

    def links(self, rows: Ints) -> Links: ...


def combine(weights: Floats, signals: Signals) -> Floats:
    """Row by investor, from weights shaped (row gate, investor gate, signal)."""
    by_row = (signals.row_gates[:, :, np.newaxis, np.newaxis] * weights).sum(axis=1)
    return np.asarray(np.einsum("rbi,bi->ri", by_row @ signals.values, signals.investor_gates))


def centred(values: Floats, weights: Floats) -> Floats:
    return np.asarray(values - (values * weights).sum() / weights.sum())


def size_gate(history: History) -> Floats:
    return centred(np.log1p(history.deals(FOREVER)), history.deals()) / 2
