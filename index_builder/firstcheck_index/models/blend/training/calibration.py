"""Making the softmax of a score a share that a founder can plan with."""

from collections.abc import Sequence

import numpy as np

from firstcheck_index.models.blend.training.backtests import Backtest
from firstcheck_index.models.blend.training.fitting import Weights
from firstcheck_index.models.layout import Calibration

_LATEST = 3
"""How many backtests count the newcomers. Early in any table, nearly everyone is new."""
_PULL = 20.0


def calibrate(tests: Sequence[Backtest], weights: Weights) -> Calibration:
    """The likeliest sharpness is so near 1 that one step of Newton's method finds it."""
    slope, curvature = np.zeros(2), _PULL * np.eye(2)
    for test in tests:
        examples, scores = test.examples, test.examples.scores(weights)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds *= np.exp(examples.log_weight)
        weighted = scores * odds / odds.sum(axis=1, keepdims=True)
        mean = weighted.sum(axis=1)
        variance = np.vecdot(weighted, scores) - mean**2
        startup = examples.startup
        signals = np.stack([np.ones(len(startup)), np.log(test.told[startup])])
        slope += signals @ (scores[startup, examples.investor] - mean[startup])
        curvature += (signals * variance[startup]) @ signals.T
    always, by_weight = np.linalg.solve(curvature, slope).tolist()

    newcomers = sum(test.unreachable_pairs for test in tests[:_LATEST])
    everyone = newcomers + sum(test.pairs for test in tests[:_LATEST])
    return Calibration(newcomers / everyone, 1 + always, by_weight)
