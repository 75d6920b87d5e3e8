"""The paper's method: ProbS and HeatS on a chain of companies, tags and investors.

Xu, Zhang, Lü and Mariani, "Recommending investors for new startups by integrating network
diffusion and investors' domain preference".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from firstcheck_index.arrays import Floats, Ints, Sparse, binary, row_shares
from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.data.events import Events
from firstcheck_index.models.baselines import popularity
from firstcheck_index.models.fitted import Fitted

PAPER_BEST = {
    "probs": {
        "cit-w": (4, 0.82),
        "cit": (5, 0.92),
        "cti-w": (2, 0.18),
        "cti": (2, 0.10),
        "tci": (4, 0.14),
    },
    "heats": {
        "cit-w": (2, 0.56),
        "cit": (2, 0.44),
        "cti-w": (2, 0.34),
        "cti": (2, 0.32),
        "tci": (2, 0.60),
    },
}
"""The paper's best (reach, λ) for each process and representation."""


@dataclass(frozen=True, eq=False)
class Chain:
    """Three layers, such as "cit", and the flows between neighbours as target-by-source."""

    layers: str
    middle_to_left: Sparse
    middle_to_right: Sparse
    left_to_middle: Sparse
    right_to_middle: Sparse

    def enter(self, tags: Floats) -> Floats:
        """The middle layer's values when the flow from the tags first gets there."""
        if self.layers[1] == "t":
            return tags
        return (self.left_to_middle if self.layers[0] == "t" else self.right_to_middle) @ tags


def flow(process: str, links: Sparse) -> Sparse:
    """The flow along source-by-target links.

    ProbS shares a source's value out among its links. HeatS gives a target the mean over its own.
    """
    return row_shares(links).T.tocsr() if process == "probs" else row_shares(links.T.tocsr())


def chain_of(events: Events, process: str, representation: str, dtype: type = np.float64) -> Chain:
    """A representation names its layers in order; "-w" weights the virtual links."""

    def links(source: str, target: str) -> Sparse:
        match source + target:
            case "ic":
                return events.investor_company
            case "ct":
                return events.company_tag
            case "it":
                virtual = events.investor_tag
                return virtual if representation.endswith("-w") else binary(virtual)
        return links(target, source).T.tocsr()

    left, middle, right = layers = tuple(representation[:3])
    steps = ((middle, left), (middle, right), (left, middle), (right, middle))
    return Chain("".join(layers), *(flow(process, links(*step)).astype(dtype) for step in steps))


def diffuse(chain: Chain, lam: float, start: Floats) -> Iterator[Floats]:
    """The investors' values at reach 1, 2, 3..., from tag values with one column per query.

    All value is either in the middle layer or on the two sides, so the steps alternate.
    """
    middle = chain.enter(start)
    while True:
        if chain.layers[1] == "i":
            yield middle
        left = chain.middle_to_left @ (lam * middle)
        right = chain.middle_to_right @ ((1 - lam) * middle)
        if chain.layers[2] == "i":
            yield right
        middle = chain.left_to_middle @ left + chain.right_to_middle @ right


def diffusion(events: Events, process: str, representation: str, reach: int, lam: float) -> Fitted:
    """One row per tag. The process is linear, so a tag set scores the sum of its tags' rows."""
    chain = chain_of(events, process, representation)

    def fill(tags: Ints) -> Floats:
        start = np.zeros((len(events.tags), len(tags)))
        start[tags, np.arange(len(tags))] = 1
        return next(islice(diffuse(chain, lam, start), reach - 1, None)).T

    return Fitted(popularity(events).prior, {TAG.name: fill})
