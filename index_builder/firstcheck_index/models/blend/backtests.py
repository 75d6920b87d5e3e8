"""Examples to fit on: the default split, repeated further and further into the past."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from firstcheck_index.arrays import Ints, Sparse, counts, row_shares
from firstcheck_index.errors import Refused
from firstcheck_index.events.split import cutoff_day, split_at
from firstcheck_index.events.table import Events
from firstcheck_index.models.blend.fitting import Examples, Term, Weights
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.partners import Partners
from firstcheck_index.models.blend.signals import Activity, Affinity, Signals
from firstcheck_index.models.rows import Kind, block_size
from firstcheck_index.scoring import resolve

MAX_BACKTESTS = 6
MAX_PAIRS = 10_000
"""Enough for under two hundred weights, so the fit's cost stops growing with the market."""
SAMPLED_INVESTORS = 600
TAGS_ONLY = 0.25
"""The share of startups that hide their stage and region, as many real queries do."""


@dataclass(frozen=True, eq=False)
class Backtest:
    examples: Examples
    history: History
    sample: Ints


def backtests(events: Events) -> Iterator[Backtest]:
    """Latest first. Each knows only the events before its own cutoff."""
    rng, wanted = np.random.default_rng(0), MAX_PAIRS
    for _ in range(MAX_BACKTESTS):
        try:
            cutoff = cutoff_day(events)
            split = split_at(events, cutoff)
        except Refused:
            return
        shuffled = rng.permutation(len(split.targets))
        enough = np.searchsorted(np.diff(split.pairs.indptr)[shuffled].cumsum(), wanted) + 1
        targets = np.sort(shuffled[:enough])
        pairs, events = split.pairs[targets].tocoo(), split.train

        history = History(events)
        likely = (0.1 + history.deals()) ** 0.7 * (0.05 + history.deals(0.5)) ** 0.3
        chance = np.minimum(likely * (SAMPLED_INVESTORS / likely.sum()), 1)
        chance[pairs.col] = 1
        sample = np.flatnonzero(rng.random(len(chance)) < chance)

        queries = [resolve(events, split.targets[target]) for target in targets]
        told = rng.random(len(queries)) >= TAGS_ONLY
        asked: dict[Kind, list[list[int]]] = {
            "tag": [query.tags for query in queries],
            "stage": [_told(query.stage, t) for query, t in zip(queries, told, strict=True)],
            "region": [_told(query.region, t) for query, t in zip(queries, told, strict=True)],
        }
        terms: dict[Kind, Term] = {"prior": _term([[0]] * len(queries), Activity(history), sample)}
        for kind, rows in asked.items():
            if any(rows):
                terms[kind] = _term(rows, Affinity(history, kind), sample, block_size(events))
        examples = Examples(
            terms,
            startup=pairs.row,
            investor=np.searchsorted(sample, pairs.col),
            offset=np.broadcast_to(np.float32(0), (len(targets), len(sample))),
            log_weight=-np.log(chance[sample]),
        )
        yield Backtest(examples, history, sample)
        wanted -= pairs.nnz
        if wanted <= 0:
            return


def filling_a_round(backtest: Backtest, weights: Weights) -> Examples | None:
    """The same startups, with their scores settled and one of their investors revealed."""
    examples, rng = backtest.examples, np.random.default_rng(0)
    backers = np.bincount(examples.startup)
    startups = np.flatnonzero(backers > 1)
    if not len(startups):
        return None
    revealed = (backers.cumsum() - backers + rng.integers(backers))[startups]
    sought = backers[examples.startup] > 1
    sought[revealed] = False
    offset = examples.scores(weights)[startups]
    offset[np.arange(len(startups)), examples.investor[revealed]] = -np.inf
    rows = backtest.sample[examples.investor[revealed], np.newaxis].tolist()
    return replace(
        examples,
        terms={"committed": _term(rows, Partners(backtest.history), backtest.sample, len(rows))},
        startup=np.searchsorted(startups, examples.startup[sought]),
        investor=examples.investor[sought],
        offset=offset,
    )


def _told(position: int | None, told: bool) -> list[int]:
    return [position] if told and position is not None else []


def _term(
    rows: Sequence[list[int]], source: Activity | Affinity | Partners, sample: Ints, block: int = 1
) -> Term:
    """A term in which each startup has the mean of its rows."""
    used, row = np.unique([row for own in rows for row in own], return_inverse=True)
    startup = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    queries: Sparse = row_shares(counts(startup, row, (len(rows), len(used)))).astype(np.float32)
    parts = [source.signals(used[at : at + block], sample) for at in range(0, len(used), block)]
    values, row_gates, gates = zip(*parts, strict=True)
    return Term(queries, Signals(np.concatenate(values), np.concatenate(row_gates), gates[0]))
