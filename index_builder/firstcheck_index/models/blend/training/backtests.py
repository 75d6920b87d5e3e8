"""Examples to fit on: the default split, repeated further and further into the past."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Floats, Ints, Mask, Sparse, counts, used_columns
from firstcheck_index.attributes.definitions import PITCH, STAGE, TAG
from firstcheck_index.data.equity import NON_EQUITY
from firstcheck_index.data.events import Events
from firstcheck_index.errors import Refused
from firstcheck_index.models.blend.activity import Activity
from firstcheck_index.models.blend.affinity import Affinity, rare_kind
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.partners import Partners
from firstcheck_index.models.blend.signals import Source, SparseSource
from firstcheck_index.models.blend.training.fitting import Asked, Entries, Examples, Weights
from firstcheck_index.models.layout import COMMITTED, DAMPING, PRIOR, damped
from firstcheck_index.queries.split import cutoff_day, split_at
from firstcheck_index.queries.startup import Startup, resolve
from firstcheck_index.threads import in_threads

MAX_BACKTESTS = 10
MAX_PAIRS = 10_000
"""Enough for a few hundred weights, so the fit's cost stops growing with the market."""
SAMPLED_INVESTORS = 2_500
"""With fewer, a rare tag's own investors are seldom drawn unless real, which flatters it."""
TAGS_ONLY = 0.25
"""The share of startups that say only what they do, as many real queries do."""
FEW_TAGS = 0.5
"""The share of startups that give only one or two of their tags."""
PITCH_ONLY = 0.3
"""The share of described startups that give a pitch in the place of tags."""


@dataclass(frozen=True, eq=False)
class Backtest:
    examples: Examples
    history: History
    sample: Ints
    told: Floats
    """The total weight of each startup's rows."""
    pairs: int
    unreachable_pairs: int
    """These two count all of its split."""


def backtests(events: Events, least: int) -> Iterator[Backtest]:
    """Latest first. Each knows only the events before its own cutoff.

    A value with under `least` deals is rare, and has a sparse row.
    """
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

        queries = [resolve(events, _as_typed(split.targets[at], rng)).values for at in targets]
        asked, entries = _rows_for(queries, history, sample, least)
        examples = Examples(
            asked,
            entries,
            startup=pairs.row,
            investor=np.searchsorted(sample, pairs.col),
            offset=np.broadcast_to(np.float32(0), (len(targets), len(sample))),
            log_weight=-np.log(chance[sample]),
        )
        totals = ([sum(own.values()) for own in query.values()] for query in queries)
        told = np.array([1 + sum(own * damped(own, DAMPING) for own in each) for each in totals])
        yield Backtest(examples, history, sample, told, split.pairs.nnz, split.unreachable_pairs)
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
    partners = backtest.sample[examples.investor[revealed]]
    shape = (len(partners), len(backtest.history.events.investors))
    queries = counts(np.arange(len(partners)), partners, shape)
    return replace(
        examples,
        asked={},
        entries={COMMITTED: _entries(queries, Partners(backtest.history), backtest.sample)},
        startup=np.searchsorted(startups, examples.startup[sought]),
        investor=examples.investor[sought],
        offset=offset,
    )


def _as_typed(startup: Startup, rng: np.random.Generator) -> Startup:
    """All that the data says of a startup, cut down to what its founder might type."""
    texts = dict(startup.texts)
    tags = list(texts.pop(TAG.name, ()))
    pitch = texts.pop(PITCH.name, ())
    if rng.random() < FEW_TAGS:
        tags = [tags[at] for at in rng.permutation(len(tags))[: rng.integers(1, 3)]]
    if rng.random() < TAGS_ONLY:
        # Whoever seeks a grant says so. Otherwise every list would learn to offer grants.
        stage = [own for own in texts.get(STAGE.name, ()) if own in NON_EQUITY]
        texts = {STAGE.name: stage} if stage else {}
    if pitch and rng.random() < PITCH_ONLY:
        tags = []
    return Startup({**texts, TAG.name: tags, **({PITCH.name: pitch} if pitch else {})})


def _rows_for(
    queries: Sequence[Mapping[str, Mapping[int, float]]], history: History, sample: Ints, least: int
) -> tuple[dict[str, Asked], dict[str, Entries]]:
    """The dense and the sparse rows that some queries ask for, with their signals for a sample."""
    events = history.events
    asked = {PRIOR: _asked(_shares([{0: 1.0}] * len(queries), 1), Activity(history), sample)}
    entries = {}
    names = sorted({name for query in queries for name in query})
    for name, source in zip(names, in_threads(partial(Affinity, history), names), strict=True):
        is_common = events.deals_at(name) >= least
        shares = _shares([query.get(name, {}) for query in queries], len(is_common))
        if (common := _in_columns(shares, is_common)).nnz:
            asked[name] = _asked(common, source, sample)
        if (rare := _in_columns(shares, ~is_common)).nnz:
            entries[rare_kind(name)] = _entries(rare, source, sample)
    return asked, entries


def _shares(rows: Sequence[Mapping[int, float]], size: int) -> Sparse:
    """Startup by row: how much of the row is in its score, given its weights by position."""
    startup = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    weights = [
        weight * damped(sum(own.values()), DAMPING) for own in rows for weight in own.values()
    ]
    where = (startup, np.array([position for own in rows for position in own]))
    return csr_array((np.array(weights, np.float32), where), (len(rows), size))


def _in_columns(matrix: Sparse, keep: Mask) -> Sparse:
    kept: Sparse = (matrix * keep).tocsr()
    kept.eliminate_zeros()
    return kept


def _asked(shares: Sparse, source: Source, sample: Ints) -> Asked:
    used, queries = used_columns(shares)
    return Asked(queries, source.signals(np.array(used), sample))


def _entries(shares: Sparse, source: SparseSource, sample: Ints) -> Entries:
    used, queries = used_columns(shares)
    links = source.links(np.array(used))
    sampled = np.flatnonzero(np.isin(links.investor, sample))
    row_link = counts(links.row[sampled], sampled, (len(used), len(links.row)))
    startup_link = (queries @ row_link).tocoo()
    gated = links.gated(startup_link.col) * startup_link.data[:, np.newaxis]
    investor = np.searchsorted(sample, links.investor[startup_link.col])
    return Entries(startup_link.row, investor, gated)
