"""Deals that say nothing about who backs a young company: acquisitions, listings and later ones."""

from collections.abc import Collection

import numpy as np

from firstcheck_index.arrays import Mask
from firstcheck_index.attributes.definitions import STAGE
from firstcheck_index.data.events import Events

_LISTED = ("ipo", "post-ipo")
_EXITS = ("acquisition", *_LISTED)


def at_exit(events: Events) -> Mask:
    """The events whose stage is an acquisition, a listing or a deal of a listed company."""
    return _at_stage(events, _EXITS)


def after_listing(events: Events) -> Mask:
    """The events that follow a dated listing of their company, whatever their stage."""
    listing = _at_stage(events, _LISTED) & events.dated
    listed_on = np.full(len(events.companies), np.iinfo(np.int32).max)
    np.minimum.at(listed_on, events.company[listing], events.day[listing])
    return np.asarray(events.day > listed_on[events.company])


def _at_stage(events: Events, stages: Collection[str]) -> Mask:
    data = events.attributes[STAGE.name]
    return np.asarray(data.said @ np.array([text in stages for text in data.texts], np.uint8) > 0)
