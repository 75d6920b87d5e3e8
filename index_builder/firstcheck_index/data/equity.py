"""Deals that say nothing about who buys a young company's shares: exits, grants and the like."""

from collections.abc import Collection

import numpy as np

from firstcheck_index.arrays import Mask
from firstcheck_index.attributes.definitions import STAGE
from firstcheck_index.attributes.stages import canonical_stage
from firstcheck_index.data.events import Events

NON_EQUITY = {
    "grant": "grants",
    "debt": "debt",
    "crowdfunding": "crowdfunding",
    "non-equity-assistance": "non-equity help",
}
"""Each such stage, with a word for its deals."""
_LISTED = ("ipo", "post-ipo")
EXITS = ("acquisition", *_LISTED)


def at_stage(events: Events, stages: Collection[str]) -> Mask:
    """A stored index may spell a stage as its file did, so each text is looked up again."""
    data = events.attributes[STAGE.name]
    is_one = np.array([canonical_stage(text) in stages for text in data.texts], np.uint8)
    return np.asarray(data.said @ is_one > 0)


def while_private(events: Events) -> Mask:
    """The events that are no exit, and follow no dated listing of their company."""
    listing = at_stage(events, _LISTED) & events.dated
    listed_on = np.full(len(events.companies), np.iinfo(np.int32).max)
    np.minimum.at(listed_on, events.company[listing], events.day[listing])
    return np.asarray(~at_stage(events, EXITS) & (events.day <= listed_on[events.company]))


def usual_kinds(events: Events) -> list[str]:
    """For each investor, a type such as "Mostly grants" if its deals show one, or else ""."""
    deals = np.bincount(events.investor)
    kinds = np.full(len(deals), "", object)
    for stage, words in NON_EQUITY.items():
        own = np.bincount(events.investor[at_stage(events, [stage])], minlength=len(deals))
        kinds[(own > 1) & (2 * own > deals)] = f"Mostly {words}"
    return list(kinds)
