"""RS over the whole grid of reach and λ, at little more than the cost of a few points.

One round trip from the middle layer is λ·L + (1-λ)·R, for the trips L and R through either side.
After n trips the values are a polynomial Σ_j λ^j (1-λ)^(n-j) C_j, whose coefficients do not
depend on λ. So they are diffused once, and each λ is a weighted sum of at most seven vectors.
"""

from collections.abc import Iterator

import numpy as np

from firstcheck_index.arrays import Floats, row_of
from firstcheck_index.events.split import Split
from firstcheck_index.models.baselines import popularity
from firstcheck_index.models.diffusion import Chain, chain_of
from firstcheck_index.progress import Progress, silent
from firstcheck_index.ranking import placements
from firstcheck_index.scoring import resolve

REACHES = 7
LAMBDAS = np.arange(51) / 50
_BLOCK_VALUES = 400_000


def sweep(split: Split, process: str, representation: str, progress: Progress = silent) -> Floats:
    """RS by reach (from 1) and λ."""
    train = split.train
    chain = chain_of(train, process, representation)
    tags = [resolve(train, startup).tags for startup in split.targets]
    rank_sum = np.zeros((REACHES, len(LAMBDAS)))
    for target in (target for target, known in enumerate(tags) if not known):
        above, tied = placements(popularity(train).prior, row_of(split.pairs, target))
        rank_sum += sum(above) + (sum(tied) + len(tied)) / 2

    tagged = [target for target, known in enumerate(tags) if known]
    size = max(_BLOCK_VALUES // max(len(train.companies), len(train.investors)), 4)
    for first in range(0, len(tagged), size):
        block = tagged[first : first + size]
        start = np.zeros((len(train.tags), len(block)))
        for column, target in enumerate(block):
            start[tags[target], column] = 1
        for reach, (weights, coefficients) in enumerate(_polynomials(chain, start)):
            for target, own in zip(block, coefficients, strict=True):
                rank_sum[reach] += _rank_sums(weights @ own, row_of(split.pairs, target).tolist())
        progress(f"Sweeping {process}-{representation}", first + len(block), len(tagged))
    return np.asarray(rank_sum / split.pairs.nnz / len(train.investors))


def _polynomials(chain: Chain, start: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each reach, weights (λ by term) and coefficients (query by term by investor)."""
    terms = [chain.enter(start)]
    lam = LAMBDAS[:, np.newaxis]
    for trips in range(REACHES):
        powers = np.arange(trips + 1)
        weights = lam**powers * (1 - lam) ** (trips - powers)
        rights = [chain.middle_to_right @ term for term in terms]
        if chain.layers[2] == "i":
            weights = weights * (1 - lam)
        investors = np.array(rights if chain.layers[2] == "i" else terms, np.float32)
        yield weights.astype(np.float32), np.ascontiguousarray(investors.transpose(2, 0, 1))
        if trips + 1 < REACHES:
            lefts = [chain.left_to_middle @ (chain.middle_to_left @ term) for term in terms]
            backs = [chain.right_to_middle @ right for right in rights]
            terms = [backs[0], *map(np.add, backs[1:], lefts), lefts[-1]]


def _rank_sums(scores: Floats, investors: list[int]) -> Floats:
    """The investors' mean-of-ties ranks, added up, in each line of scores."""
    doubled = np.full(len(scores), len(investors))
    for investor in investors:
        own = scores[:, investor, np.newaxis]
        for outranks in (scores > own, scores >= own):
            # Several times faster than count_nonzero along an axis.
            doubled += np.bitwise_count(np.packbits(outranks, axis=1)).sum(axis=1, dtype=np.int32)
    return np.asarray(doubled / 2)
