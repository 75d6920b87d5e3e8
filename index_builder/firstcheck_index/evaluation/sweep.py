"""RS over the whole grid of reach and λ, at little more than the cost of a few points.

One round trip from the middle layer is λ·L + (1-λ)·R, for the trips L and R through either side.
After n trips the values are a polynomial Σ_j λ^j (1-λ)^(n-j) C_j, whose coefficients do not
depend on λ. So they are diffused once, and each λ is a weighted sum of at most seven vectors.

It works in float32, which halves its time. Rounding can then split a true tie, which moves RS by
about 0.00001 on a real table, and more on a tiny one.
"""

from collections.abc import Iterator

import numpy as np

from firstcheck_index.arrays import Floats, row_of
from firstcheck_index.engine.scores.top import mean_ranks, placements
from firstcheck_index.models.baselines import popularity
from firstcheck_index.models.diffusion import Chain, chain_of
from firstcheck_index.progress import Progress, silent
from firstcheck_index.queries.split import Split
from firstcheck_index.queries.startup import resolve

REACHES = 7
LAMBDAS = np.arange(51) / 50
_BLOCK_VALUES = 400_000


def sweep(split: Split, process: str, representation: str, progress: Progress = silent) -> Floats:
    """RS by reach (from 1) and λ."""
    train = split.train
    chain = chain_of(train, process, representation, np.float32)
    tags = [resolve(train, startup).tags for startup in split.targets]
    rank_sum = np.zeros((REACHES, len(LAMBDAS)))
    fallback = 0.0
    for target in (target for target, known in enumerate(tags) if not known):
        above, tied = placements(popularity(train).prior, row_of(split.pairs, target))
        fallback += float(mean_ranks(above, tied).sum())

    tagged = [target for target, known in enumerate(tags) if known]
    size = max(_BLOCK_VALUES // max(len(train.companies), len(train.investors)), 4)
    for first in range(0, len(tagged), size):
        block = tagged[first : first + size]
        start = np.zeros((len(train.tags), len(block)), np.float32)
        for column, target in enumerate(block):
            start[tags[target], column] = 1
        for reach, (weights, coefficients) in enumerate(_polynomials(chain, start)):
            for target, own in zip(block, coefficients, strict=True):
                for investor in row_of(split.pairs, target).tolist():
                    rank_sum[reach] += _ranks(weights, own, investor)
        progress(f"Sweeping {process}-{representation}", first + len(block), len(tagged))
    if chain.layers[2] == "i":  # At λ = 1 nothing flows to investors, so all of them tie.
        pairs = np.diff(split.pairs.indptr)[tagged].sum()
        rank_sum[:, -1] = pairs * mean_ranks(0, len(train.investors))
    return np.asarray((rank_sum + fallback) / split.pairs.nnz / len(train.investors))


def _polynomials(chain: Chain, start: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each reach, weights (λ by power) and coefficients (query by power by investor)."""
    middles = [chain.enter(start)]
    lam = LAMBDAS[:, np.newaxis]
    for trips in range(REACHES):
        powers = np.arange(trips + 1)
        weights = lam**powers * (1 - lam) ** (trips - powers)
        rights = [chain.middle_to_right @ middle for middle in middles]
        investors = np.array(rights if chain.layers[2] == "i" else middles, np.float32)
        yield weights.astype(np.float32), np.ascontiguousarray(investors.transpose(2, 0, 1))
        if trips + 1 < REACHES:
            lefts = [chain.left_to_middle @ (chain.middle_to_left @ middle) for middle in middles]
            backs = [chain.right_to_middle @ right for right in rights]
            middles = [backs[0], *map(np.add, backs[1:], lefts[:-1], strict=True), lefts[-1]]


def _ranks(weights: Floats, coefficients: Floats, investor: int) -> Floats:
    """An investor's rank at each λ, with ties sharing their mean.

    No weight is negative, so a rival who leads, or trails, in every power does so at every λ.
    Only the others need weighing.
    """
    leads = coefficients - coefficients[:, investor, np.newaxis]
    ahead, behind = leads.min(axis=0) > 0, leads.max(axis=0) < 0
    close = leads.compress(~(ahead | behind) & leads.any(axis=0), axis=1)
    balance = np.count_nonzero(ahead) - np.count_nonzero(behind) + np.sign(weights @ close).sum(1)
    # From a tie of all, each rival who is ahead adds half a place, and each behind takes one off.
    return np.asarray(mean_ranks(balance / 2, len(ahead)))
