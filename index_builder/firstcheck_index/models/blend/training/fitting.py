"""Fitting weights as a softmax over investors: who did back each startup, out of all who might."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag, coo_array, hstack

from firstcheck_index.arrays import Floats, Ints, Sparse, counts
from firstcheck_index.models.blend.signals import Signals, combine
from firstcheck_index.threads import in_threads

type Weights = dict[str, Floats]
PULL = 6.0
"""How hard weights are drawn to their plain values, against a loss summed over pairs."""
GATED_PULL = 3 * PULL


class Asked(NamedTuple):
    """The rows of one kind that the startups of a backtest ask for."""

    queries: Sparse
    """Startup by row: how much of the row is in the startup's score."""
    signals: Signals


class Entries(NamedTuple):
    """The entries that one kind of sparse row adds to the scores of a backtest."""

    startup: Ints
    investor: Ints
    gated: Floats
    """Entry by weight: how much of the weight is in the entry."""


@dataclass(frozen=True, eq=False)
class Examples:
    """One backtest, over a sample of the investors that includes every real one."""

    asked: Mapping[str, Asked]
    entries: Mapping[str, Entries]
    """Both are by the name of their weights."""
    startup: Ints
    investor: Ints
    """With `startup`, the real pairs."""
    offset: Floats
    """Startup by investor, added to every score."""
    log_weight: Floats
    """How many investors each sampled one stands for, as a logarithm."""

    def scores(self, weights: Weights) -> Floats:
        if self.asked:
            # One product for all kinds, since each would make an array of this size.
            rows = [combine(weights[kind], signals) for kind, (_, signals) in self.asked.items()]
            queries = hstack([queries for queries, _ in self.asked.values()], format="csr")
            total: Floats = queries @ np.concatenate(rows)
            total += self.offset
        else:
            total = self.offset.copy()
        for kind, (startup, investor, gated) in self.entries.items():
            np.add.at(total, (startup, investor), gated @ weights[kind].ravel())
        return total


def fit(backtests: Sequence[Examples], plain: Weights) -> Weights:
    """The most likely weights. Those that no example bears on keep their plain values."""
    from scipy.optimize import minimize  # It is slow to import, and a scorer seldom fits.

    start = _flat(plain)
    pulls: Weights = {kind: np.full(values.shape, GATED_PULL) for kind, values in plain.items()}
    for values in pulls.values():
        values[0, 0] = PULL
    pull = _flat(pulls)
    pairs = sum(len(found.startup) for found in backtests)
    # The signals are much alike. In whitened coordinates L-BFGS needs tens of steps, not hundreds.
    curvature = _covariance(backtests[0], plain) + np.diag(pull / pairs)
    whiten = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def objective(point: Floats) -> tuple[float, Floats]:
        shift = whiten @ point
        weights = _shaped(start + shift, plain)
        loss, gradient = shift @ (pull * shift) / 2, pull * shift
        for own_loss, own_gradient in in_threads(partial(_loss, weights=weights), backtests):
            loss += own_loss
            gradient += _flat(own_gradient)
        return float(loss / pairs), whiten.T @ gradient / pairs

    settings = {"maxiter": 60, "ftol": 1e-5}
    found = minimize(objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=settings)  # type: ignore[call-overload]
    return _shaped(start + whiten @ found.x, plain)


def _loss(examples: Examples, weights: Weights) -> tuple[float, Weights]:
    """The negative log likelihood of the real pairs, and its gradient."""
    scores = examples.scores(weights)
    real = scores[examples.startup, examples.investor].sum(dtype=np.float64)
    scores += examples.log_weight
    peak = scores.max(axis=1, keepdims=True)
    odds = np.exp(np.subtract(scores, peak, out=scores), out=scores)
    totals = odds.sum(axis=1, keepdims=True)
    backers = np.bincount(examples.startup, minlength=len(odds))[:, np.newaxis]
    loss = (backers * (np.log(totals) + peak)).sum() - real

    residual = np.multiply(odds, (backers / totals).astype(np.float32), out=odds)
    residual[examples.startup, examples.investor] -= 1
    gradient: Weights = {kind: np.zeros_like(values) for kind, values in weights.items()}
    for kind, (queries, (values, row_gates, investor_gates)) in examples.asked.items():
        of_rows = queries.T @ residual
        by_gate = [np.vecdot((of_rows * gate)[:, np.newaxis], values) for gate in investor_gates]
        gradient[kind] = np.einsum("ra,brs->abs", row_gates, by_gate)
    for kind, (startup, investor, gated) in examples.entries.items():
        gradient[kind] = (residual[startup, investor] @ gated).reshape(weights[kind].shape)
    return float(loss), gradient


def _covariance(examples: Examples, plain: Weights) -> Floats:
    """Of the gated signals among likely investors, for one startup: roughly the loss's Hessian."""
    rng, size = np.random.default_rng(0), 2_000
    startups = rng.integers(len(examples.offset), size=size)
    contrasts = []
    one, other = rng.choice(examples.investor, (2, size))
    for kind, weights in plain.items():
        if kind not in examples.asked:
            contrasts.append(np.zeros((size, weights.size)))
            continue
        queries, (values, row_gates, gates) = examples.asked[kind]
        used = queries[startups].tocoo()
        gated = [
            np.einsum("na,bn,ns->nabs", row_gates[used.col], gates[:, at], values[used.col, :, at])
            for at in (one[used.row], other[used.row])
        ]
        shares = counts(used.row, np.arange(used.nnz), (size, used.nnz)) * used.data
        contrasts.append(shares @ (gated[0] - gated[1]).reshape(used.nnz, weights.size))
    contrast = np.hstack(contrasts, dtype=np.float64)
    sparse = [_entry_covariance(examples, kind, weights.size) for kind, weights in plain.items()]
    entries = block_diag([coo_array(block) for block in sparse]).toarray()
    return np.asarray(contrast.T @ contrast / (2 * size) + entries)


def _entry_covariance(examples: Examples, kind: str, size: int) -> Floats:
    """A sparse row's entries are as likely as they turned out to be real."""
    if kind not in examples.entries:
        return np.zeros((size, size))
    startup, investor, gated = examples.entries[kind]
    is_real = np.zeros(examples.offset.shape, np.bool_)
    is_real[examples.startup, examples.investor] = True
    real = gated[is_real[startup, investor]].astype(np.float64)
    return np.asarray(real.T @ real / len(examples.startup))


def _flat(weights: Weights) -> Floats:
    return np.concatenate([values.ravel() for values in weights.values()], dtype=np.float64)


def _shaped(flat: Floats, like: Weights) -> Weights:
    parts = np.split(flat.astype(np.float32), np.cumsum([values.size for values in like.values()]))
    return {kind: part.reshape(like[kind].shape) for kind, part in zip(like, parts, strict=False)}
