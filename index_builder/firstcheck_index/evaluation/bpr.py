"""The paper's BPR-MF baseline. It is not linear in tags, so it is evaluated but never served."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from firstcheck_index.arrays import Floats, best, row_shares
from firstcheck_index.data.events import Events
from firstcheck_index.errors import Refused
from firstcheck_index.models.baselines import popularity
from firstcheck_index.queries.startup import Startup, resolve

FACTORS = 30
NEIGHBOURS = 6


def bpr_scores(events: Events, startups: Sequence[Startup]) -> Iterator[Floats]:
    """A startup takes the similarity-weighted mean factor of the companies most like it."""
    try:
        from implicit.cpu.bpr import BayesianPersonalizedRanking
    except ImportError:
        raise Refused("bpr-mf needs the implicit library; install firstcheck's bpr extra") from None
    # One thread makes the fit repeatable.
    model = BayesianPersonalizedRanking(FACTORS, num_threads=1, random_state=0)
    model.fit(csr_matrix(events.investor_company), show_progress=False)
    cosines = row_shares(events.company_tag).sqrt().T.tocsr()

    def scores(startup: Startup) -> Floats:
        tags = resolve(events, startup).tags
        if not tags:
            return popularity(events).prior
        similarity: Floats = cosines[tags].sum(axis=0, dtype=np.float64)
        nearest = best(similarity, NEIGHBOURS)
        factor = np.average(model.item_factors[nearest], axis=0, weights=similarity[nearest])
        return np.asarray(model.user_factors @ factor.astype(np.float32))

    return map(scores, startups)
