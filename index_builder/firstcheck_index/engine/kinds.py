"""The kinds of row: which of each a query adds up, and what an explanation says of one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.engine.evidence.sentences import Evidence, at_value, overall, with_partner
from firstcheck_index.models.layout import COMMITTED, PRIOR, Layout, RowKey, damped
from firstcheck_index.queries.startup import Query


@dataclass(frozen=True)
class Kind:
    """An attribute's rows need no definition here: `kind_named` gives theirs."""

    shown: str
    """What a term of this kind is called in an answer."""
    label: Callable[[Events, RowKey], tuple[str, str]]
    """The name and the id of what a row stands for."""
    evidence: Callable[[Events, Record, RowKey], Evidence]
    asked: Callable[[Query], Sequence[int]] = lambda query: ()
    """The positions that a query adds, each with weight 1, where the model has such sparse rows."""


def _investor(events: Events, key: RowKey) -> tuple[str, str]:
    return events.investors[key[1]], events.investors.ids[key[1]]


def _value(events: Events, key: RowKey) -> tuple[str, str]:
    return events.attributes[key[0]].values[key[1]], ""


KINDS = {
    PRIOR: Kind("activity", lambda events, key: ("", ""), overall),
    COMMITTED: Kind(COMMITTED, _investor, with_partner, lambda query: query.committed),
}


def kind_named(name: str) -> Kind:
    return KINDS.get(name) or Kind(name, _value, at_value)


class Terms(NamedTuple):
    """The rows that score a query, and the weight of each."""

    keys: list[RowKey]
    weights: list[float]


def terms_of(layout: Layout, query: Query) -> Terms:
    """The terms in the order that explanations show: tags, the prior, and then the others."""
    keys: list[RowKey] = []
    weights: list[float] = []
    after_tags = 0
    for name in layout.attributes:
        if values := query.values.get(name):
            scale = damped(sum(values.values()), layout.damping) if layout.blended else 1.0
            for position, weight in values.items():
                keys.append((name, position))
                weights.append(scale * weight)
            if name == TAG.name:
                after_tags = len(keys)
    if layout.blended or not keys:
        keys.insert(after_tags, (PRIOR, 0))
        weights.insert(after_tags, 1.0)
    for name in layout.sparse:
        if name in KINDS and (positions := KINDS[name].asked(query)):
            keys += [(name, position) for position in positions]
            weights += [1.0] * len(positions)
    return Terms(keys, weights)
