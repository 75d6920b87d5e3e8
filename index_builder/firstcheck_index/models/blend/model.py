"""From events to blend's rows."""

from functools import partial

import numpy as np

from firstcheck_index.arrays import Floats, Ints
from firstcheck_index.events.table import Events
from firstcheck_index.models.blend.backtests import backtests, filling_a_round
from firstcheck_index.models.blend.fitting import Weights, fit
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.partners import Partners
from firstcheck_index.models.blend.signals import Activity, Affinity, fold
from firstcheck_index.models.rows import Fill, Kind, Rows

MIN_PAIRS = 50


def blend(events: Events) -> Rows:
    """Fit on backtests inside the events, then fold the signals of all the events into rows."""
    vocabularies: dict[Kind, int] = {
        "tag": len(events.tags),
        "stage": len(events.stages),
        "region": len(events.regions),
    }
    kinds = [kind for kind, size in vocabularies.items() if size]
    notes = [f"blend has no {kind}s to use" for kind in vocabularies if kind not in kinds]
    history = History(events)
    activity = Activity(history)
    plain: Weights = {"prior": activity.plain, **dict.fromkeys(kinds, Affinity.plain)}
    weights, pairs = _fitted(events, plain)
    if not events.dated.any():
        notes.append(
            "blend has no dates: it uses its plain weights, and cannot favour recent deals"
        )
    elif pairs < MIN_PAIRS:
        notes.append(f"blend has too little history to fit ({pairs} pairs): it uses plain weights")

    # Only differences within a row matter. Zero is the average investor for the prior, and for
    # the other rows the investor in the average deal.
    prior = fold(weights["prior"], activity.signals(np.array([0])))[0]
    share = history.deals() / history.deals().sum()

    def fill(source: Affinity, own: Floats, positions: Ints) -> Floats:
        rows = fold(own, source.signals(positions))
        return np.asarray(rows - (rows * share).sum(axis=1, keepdims=True))

    fills: dict[Kind, Fill] = {k: partial(fill, Affinity(history, k), weights[k]) for k in kinds}
    return Rows(
        prior - prior.mean(),
        fills,
        blended=True,
        committed=lambda: Partners(history).rows(weights["committed"]),
        notes=tuple(notes),
    )


def _fitted(events: Events, plain: Weights) -> tuple[Weights, int]:
    """The weights of every kind of row, and how many pairs there were to fit on."""
    tests = list(backtests(events))
    pairs = sum(len(test.examples.startup) for test in tests)
    partners: Weights = {"committed": Partners.plain}
    if pairs < MIN_PAIRS:
        return plain | partners, pairs
    weights = fit([test.examples for test in tests], plain)
    rounds = [found for test in tests if (found := filling_a_round(test, weights))]
    return weights | (fit(rounds, partners) if rounds else partners), pairs
