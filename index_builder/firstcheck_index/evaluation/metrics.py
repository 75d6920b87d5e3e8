"""From where the real investors were placed to figures, with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firstcheck_index.arrays import Floats, Ints
from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.engine.scores.top import mean_ranks
from firstcheck_index.evaluation.shares import ShareFigures
from firstcheck_index.queries.split import Split
from firstcheck_index.queries.startup import resolve

TOP = 10
RECALL_AT = (1, 3, 5, 10, 20, 50, 100)
RESAMPLES = 1_000
type Ratios = dict[str, tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a model ranked a split. `above` and `tied` follow the order of the split's pairs."""

    above: Ints
    tied: Ints
    recommended: Ints
    """Every target's top ten, one after another."""
    seconds: float
    """For the median target. A mean would mostly measure what else the machine was doing."""
    notes: tuple[str, ...] = ()
    left_out: str = ""
    """An attribute that the model was trained without, to see what it adds."""
    shares: ShareFigures | None = None

    @property
    def ranks(self) -> Floats:
        return mean_ranks(self.above, self.tied)

    def hits(self, k: int) -> Floats:
        """Each pair's chance of being in the top k, if ties are broken at random."""
        return np.clip((k - self.above) / self.tied, 0, 1)


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    resampled: Floats

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.resampled, (0.025, 0.975))
        return float(low), float(high)

    def __sub__(self, other: Estimate) -> Estimate:
        """Paired: every model of a split is measured on the same resamples."""
        return Estimate(self.value - other.value, self.resampled - other.resampled)


def estimates(outcome: Outcome, split: Split) -> dict[str, Estimate]:
    """The headline figures of one split."""
    return pooled_estimates([ratios(outcome, split)], split.companies.ids)


def ratios(outcome: Outcome, split: Split) -> Ratios:
    """What each target adds to the numerator and to the denominator of each headline figure."""
    targets, candidates = split.pairs.shape
    starts, pairs = split.pairs.indptr[:-1], np.diff(split.pairs.indptr).astype(np.float64)
    rank_sum = np.add.reduceat(outcome.ranks, starts)
    comparisons = pairs * (candidates - pairs)
    lost = rank_sum - pairs * (pairs + 1) / 2
    # A target that every candidate backed has nobody to outrank, and counts as a coin toss.
    auc = 1 - np.divide(lost, comparisons, out=np.full(targets, 0.5), where=comparisons > 0)

    discounts = np.concatenate([[0], np.cumsum(1 / np.log2(np.arange(TOP) + 2))])
    first, last = np.minimum(outcome.above, TOP), np.minimum(outcome.above + outcome.tied, TOP)
    gain = np.add.reduceat((discounts[last] - discounts[first]) / outcome.tied, starts)
    one = np.ones(targets)
    return {
        "rs": (rank_sum / candidates, pairs),
        "auc": (auc, one),
        "recall_at_10": (np.add.reduceat(outcome.hits(TOP), starts), pairs),
        "ndcg_at_10": (gain / discounts[np.minimum(pairs, TOP).astype(int)], one),
        "mrr": (1 / np.minimum.reduceat(outcome.ranks, starts), one),
    }


def pooled_estimates(parts: Sequence[Ratios], companies: Sequence[str]) -> dict[str, Estimate]:
    """The headline figures of several splits together, given a model's `ratios` in each.

    `companies` has the ids of their targets, one split after another. Companies are what is
    resampled, so one that several splits test is no extra evidence.
    """
    numbers: dict[str, int] = {}
    company = [numbers.setdefault(own, len(numbers)) for own in companies]
    targets = len(numbers)
    sums = np.zeros((len(parts[0]), 2, targets))
    np.add.at(sums.T, company, np.concatenate([np.array([*part.values()]).T for part in parts]))
    rng = np.random.default_rng(0)
    draws = (rng.integers(targets, size=targets) for _ in range(RESAMPLES))
    resampled = np.array([sums @ np.bincount(draw, minlength=targets) for draw in draws])
    return {
        name: Estimate(float(top.sum() / bottom.sum()), resampled[:, at, 0] / resampled[:, at, 1])
        for at, (name, (top, bottom)) in enumerate(zip(parts[0], sums, strict=True))
    }


def coverage(outcome: Outcome, split: Split) -> float:
    return len(np.unique(outcome.recommended)) / split.pairs.shape[1]


def popularity_bias(outcome: Outcome, split: Split) -> float:
    """Above 1, the recommended investors have larger portfolios than the real ones."""
    sizes = np.diff(split.train.investor_company.indptr)
    return float(sizes[outcome.recommended].mean() / sizes[split.pairs.indices].mean())


def tag_guessing(split: Split) -> tuple[float, float]:
    """How often a target's hidden tags include its pitch's best tag, and the commonest tag."""
    train = split.train
    commonest = np.bincount(train.company_tag.indices, minlength=1).argmax()
    right = []
    for target, whole in zip(split.targets, split.hidden, strict=True):
        real = {train.tags.find(name) for name in whole.texts.get(TAG.name, ())}
        pitch = resolve(train, target, split.read_pitch).pitch
        if real and pitch:
            right.append((next(iter(pitch.tags), -1) in real, commonest in real))
    by_pitch, by_commonest = np.mean(right or [(False, False)], axis=0).tolist()
    return by_pitch, by_commonest
