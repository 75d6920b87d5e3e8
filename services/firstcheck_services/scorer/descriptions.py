"""Messages that describe an index version and the names in it."""

from datetime import UTC, datetime

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_index.arrays import largest
from firstcheck_index.attributes.definitions import PITCH, REGION, STAGE
from firstcheck_index.data.entities import Entities
from firstcheck_index.data.facts import FILTERED
from firstcheck_index.engine.lookups.search import Search
from firstcheck_index.engine.served import Served

MAX_LISTED = 1_000


def describe_index(served: Served) -> pb.GetIndexResponse:
    index, events = served.index, served.events
    # Tags' own names are enough to understand a pitch by.
    askable = [
        n
        for n in events.readers
        if events.attributes[events.sector if n == PITCH.name else n].values
    ]
    described = pb.GetIndexResponse(
        index_version=index.version,
        built_at=datetime.fromtimestamp(index.built_at, UTC).isoformat(timespec="seconds"),
        **events.summary(),
        until=index.origin.until,
        models=list(index.models),
        stages=events.attributes[STAGE.name].most_used(MAX_LISTED),
        regions=events.attributes[REGION.name].most_used(MAX_LISTED),
        sources=index.origin.sources,
        notes=[note for model in index.models.values() for note in model.notes],
        attributes=[_describe_attribute(served, name) for name in askable],
        filters=served.filters.supported,
    )
    for fact in FILTERED:
        if hasattr(described, fact.filter):  # Search lists the values of any other.
            values = served.portfolios.categories[fact.role].values
            getattr(described, fact.filter).extend(values.names[:MAX_LISTED])
    return described


def _describe_attribute(served: Served, name: str) -> pb.AttributeInfo:
    data = served.events.attributes[name]
    attribute = data.attribute
    info = pb.AttributeInfo(name=name, field=attribute.field, many=attribute.many)
    if data.has_rows:
        deals, steps = (
            served.events.deals_at(name),
            {step: at for at, step in enumerate(attribute.ladder)},
        )
        for at in sorted(
            largest(deals, MAX_LISTED), key=lambda at: steps.get(data.values[at], len(steps))
        ):
            info.values.append(data.values[at])
            info.labels.append(attribute.display(data.values[at]))
            info.deals.append(deals[at])
    return info


def describe_match(search: Search, position: int) -> pb.Match:
    names = search.vocabulary
    return pb.Match(
        name=names[position],
        id=names.ids[position] if isinstance(names, Entities) else "",
        reference=names.reference(position),
        count=search.sizes[position],
    )
