"""Examples to fit on: the default split, repeated further and further into the past."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Ints
from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.errors import Refused
from firstcheck_index.events.split import cutoff_day, split_at
from firstcheck_index.events.table import Events
from firstcheck_index.models.blend.activity import Activity
from firstcheck_index.models.blend.affinity import Affinity
from firstcheck_index.models.blend.fitting import Asked, Examples, Weights
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.partners import Partners
from firstcheck_index.models.blend.signals import Signals, Source
from firstcheck_index.models.rows import block_size
from firstcheck_index.scoring import COMMITTED, DAMPING, PRIOR, damped
from firstcheck_index.startup import Startup, resolve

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

        queries = [resolve(events, _as_typed(split.targets[at], rng)).values for at in targets]
        asked = {PRIOR: _asked([{0: 1.0}] * len(queries), Activity(history), sample, 1)}
        for name in events.attributes:
            rows = [query.get(name, {}) for query in queries]
            if any(rows):
                asked[name] = _asked(rows, Affinity(history, name), sample, block_size(events))
        examples = Examples(
            asked,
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
    rows = [{investor: 1.0} for investor in backtest.sample[examples.investor[revealed]].tolist()]
    return replace(
        examples,
        asked={COMMITTED: _asked(rows, Partners(backtest.history), backtest.sample, len(rows))},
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
        texts = {}
    if pitch and rng.random() < PITCH_ONLY:
        tags = []
    return Startup({**texts, TAG.name: tags, **({PITCH.name: pitch} if pitch else {})})


def _asked(rows: Sequence[Mapping[int, float]], source: Source, sample: Ints, block: int) -> Asked:
    """Each startup's rows, given as weights by position, with their signals for the sample."""
    used, row = np.unique([position for own in rows for position in own], return_inverse=True)
    startup = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    weights = [it * damped(sum(own.values()), DAMPING) for own in rows for it in own.values()]
    queries = csr_array((np.array(weights, np.float32), (startup, row)), (len(rows), len(used)))
    parts = [source.signals(used[at : at + block], sample) for at in range(0, len(used), block)]
    values, row_gates, gates = zip(*parts, strict=True)
    return Asked(queries, Signals(np.concatenate(values), np.concatenate(row_gates), gates[0]))
