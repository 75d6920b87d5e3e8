"""The paper's baselines that are sums of tag rows."""

import numpy as np

from firstcheck_index.arrays import Sparse, row_shares
from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.data.events import Events
from firstcheck_index.models.fitted import Fitted


def popularity(events: Events) -> Fitted:
    """Each investor's number of companies, whatever the startup."""
    return Fitted(np.diff(events.investor_company.indptr).astype(np.float64))


def tag_voting(events: Events) -> Fitted:
    """Each tag votes with its virtual links."""
    return _tag_rows(events, events.investor_tag.T.tocsr())


def tag_voting_normalized(events: Events) -> Fitted:
    """Each tag has one vote, shared out along its virtual links."""
    return _tag_rows(events, row_shares(events.investor_tag.T.tocsr()))


def neighbor_cf(events: Events) -> Fitted:
    """Companies vote for their investors by the cosine of their tags with the startup's.

    The startup's own norm and the total similarity scale every investor alike, so they drop out.
    """
    votes = row_shares(events.company_tag).sqrt()
    return _tag_rows(events, (events.investor_company @ votes).T.tocsr())


def _tag_rows(events: Events, tag_investor: Sparse) -> Fitted:
    return Fitted(popularity(events).prior, {TAG.name: lambda tags: tag_investor[tags].toarray()})
