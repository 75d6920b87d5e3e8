"""Describing the events that an evaluation was made from."""

from collections import Counter

import numpy as np

from firstcheck.v1.evaluation_pb2 import DataProfile, Preference
from firstcheck_index.arrays import Floats, Ints
from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.evaluation.preference import domain_preference


def profile(events: Events, origin: Origin) -> DataProfile:
    real, shuffled = domain_preference(events), domain_preference(events, shuffled=True)
    return DataProfile(
        sources=origin.sources,
        **events.summary(),
        undated_events=int((~events.dated).sum()),
        investor_degrees=_tally(np.diff(events.investor_company.indptr)),
        company_degrees=_tally(np.bincount(events.investor_company.indices)),
        tag_degrees=_tally(np.bincount(events.company_tag.indices)),
        favourite_tag_share=_preference(real[0], shuffled[0]),
        giant_component_share=_preference(real[1], shuffled[1]),
    )


def _tally(degrees: Ints) -> dict[int, int]:
    return Counter(degrees.tolist())


def _preference(real: Floats, shuffled: Floats) -> Preference | None:
    if not (len(real) and len(shuffled)):
        return None
    tenths = np.arange(11) / 10
    return Preference(
        mean=float(real.mean()),
        shuffled_mean=float(shuffled.mean()),
        histogram=np.histogram(real, tenths)[0] / len(real),
        shuffled_histogram=np.histogram(shuffled, tenths)[0] / len(shuffled),
    )
