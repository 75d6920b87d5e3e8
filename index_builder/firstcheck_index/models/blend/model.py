"""From events to blend's rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Sparse
from firstcheck_index.data.events import Events
from firstcheck_index.models.blend.activity import ACTIVITY, Activity
from firstcheck_index.models.blend.affinity import RARE, Affinity, affinity_table, rare_kind
from firstcheck_index.models.blend.history import History
from firstcheck_index.models.blend.partners import PARTNERS, Partners
from firstcheck_index.models.blend.signals import combine
from firstcheck_index.models.blend.training.backtests import backtests, filling_a_round
from firstcheck_index.models.blend.training.calibration import calibrate
from firstcheck_index.models.blend.training.fitting import Weights, fit
from firstcheck_index.models.fitted import Fill, Fitted
from firstcheck_index.models.layout import COMMITTED, PRIOR, Calibration, rare_below
from firstcheck_index.threads import in_threads

MIN_PAIRS = 50


def blend(events: Events) -> Fitted:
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
    least = rare_below(events, used, blended=True)
    rare = {name: np.flatnonzero(events.deals_at(name) < least) for name in used}
    if least:
        plain |= {rare_kind(name): RARE.plain_weights() for name in used}
    weights, pairs, calibration = _fitted(events, plain, least)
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
        rows = source.rows(own, positions)
        for row in rows:
            row -= (row * share).sum()
        return rows

    def rare_rows(name: str) -> Sparse:
        links = sources[name].links(rare[name])
        shape = (len(events.attributes[name].values), len(events.investors))
        return links._replace(row=rare[name][links.row]).combined(weights[rare_kind(name)], shape)

    sources = dict(zip(used, in_threads(partial(Affinity, history), used), strict=True))
    fills: dict[str, Fill] = {name: partial(fill, sources[name], weights[name]) for name in used}
    sparse: dict[str, Callable[[], Sparse]] = {
        n: partial(rare_rows, n) for n in used if len(rare[n])
    }
    sparse[COMMITTED] = lambda: Partners(history).rows(weights[COMMITTED])
    return Fitted(prior - prior.mean(), fills, sparse, tuple(notes), calibration)


def _fitted(events: Events, plain: Weights, least: int) -> tuple[Weights, int, Calibration | None]:
    """The weights of every kind of row, how many pairs there were to fit on, and what they say."""
    tests = list(backtests(events, least))
    pairs = sum(len(test.examples.startup) for test in tests)
    partners: Weights = {COMMITTED: PARTNERS.plain_weights()}
    if pairs < MIN_PAIRS:
        return plain | partners, pairs, None
    weights = fit([test.examples for test in tests], plain)
    rounds = [found for test in tests if (found := filling_a_round(test, weights))]
    partners = fit(rounds, partners) if rounds else partners
    return weights | partners, pairs, calibrate(tests, weights)
