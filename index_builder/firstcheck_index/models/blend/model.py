"""From events to blend's rows."""

from functools import partial

import numpy as np

from firstcheck_index.arrays import Floats, Ints
from firstcheck_index.events.table import Events
from firstcheck_index.models.blend.activity import ACTIVITY, Activity
from firstcheck_index.models.blend.affinity import Affinity, affinity_table
from firstcheck_index.models.blend.backtests import backtests, filling_a_round
from firstcheck_index.models.blend.fitting import Weights, fit
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.partners import PARTNERS, Partners
from firstcheck_index.models.blend.signals import combine
from firstcheck_index.models.rows import Fill, Rows
from firstcheck_index.scoring import COMMITTED, PRIOR

MIN_PAIRS = 50


def blend(events: Events) -> Rows:
    """Fit on backtests inside the events, then combine the signals of all the events into rows."""
    used = [name for name, data in events.attributes.items() if data.has_rows]
    notes = [
        f"blend has no {name}s to use"
        for name, (data, *_) in events.readers.items()
        if data.attribute.has_rows and not data.values
    ]
    plain = {
        PRIOR: ACTIVITY.plain_weights(),
        **{name: affinity_table(events, name).plain_weights() for name in used},
    }
    weights, pairs = _fitted(events, plain)
    if not events.dated.any():
        notes.append(
            "blend has no dates: it uses its plain weights, and cannot favour recent deals"
        )
    elif pairs < MIN_PAIRS:
        notes.append(f"blend has too little history to fit ({pairs} pairs): it uses plain weights")

    # Only differences within a row matter. Zero is the average investor for the prior, and for
    # the other rows the investor in the average deal.
    history = History(events)
    prior = combine(weights[PRIOR], Activity(history).signals(np.array([0])))[0]
    share = history.deals() / history.deals().sum()

    def fill(source: Affinity, own: Floats, positions: Ints) -> Floats:
        rows = combine(own, source.signals(positions))
        return np.asarray(rows - (rows * share).sum(axis=1, keepdims=True))

    fills: dict[str, Fill] = {n: partial(fill, Affinity(history, n), weights[n]) for n in used}
    return Rows(
        prior - prior.mean(),
        fills,
        committed=lambda: Partners(history).rows(weights[COMMITTED]),
        notes=tuple(notes),
    )


def _fitted(events: Events, plain: Weights) -> tuple[Weights, int]:
    """The weights of every kind of row, and how many pairs there were to fit on."""
    tests = list(backtests(events))
    pairs = sum(len(test.examples.startup) for test in tests)
    partners: Weights = {COMMITTED: PARTNERS.plain_weights()}
    if pairs < MIN_PAIRS:
        return plain | partners, pairs
    weights = fit([test.examples for test in tests], plain)
    rounds = [found for test in tests if (found := filling_a_round(test, weights))]
    return weights | (fit(rounds, partners) if rounds else partners), pairs
