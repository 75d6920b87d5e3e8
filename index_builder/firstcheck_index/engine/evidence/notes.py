"""What the reader of an answer should know, as sentences."""

import re
from collections.abc import Sequence

from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.data.events import Events
from firstcheck_index.engine.lookups.suggestions import UnknownName
from firstcheck_index.models.layout import RowKey
from firstcheck_index.queries.startup import Query
from firstcheck_index.wording import counted

FEW_DEALS = 10
_NOTED_NAMES = 20


def unknown_notes(events: Events, query: Query, names: Sequence[UnknownName]) -> list[str]:
    """A note for each of the first names, and one that counts the others."""
    notes = [_unknown_note(events, query, name) for name in names[:_NOTED_NAMES]]
    more = len(names) - len(notes)
    return [*notes, f"ignored {counted(more, 'more unknown name')}"] if more else notes


def _unknown_note(events: Events, query: Query, unknown: UnknownName) -> str:
    kind = unknown.kind
    if kind == PITCH.name:
        if query.pitch and query.pitch.fault:
            return f"the pitch {query.pitch.fault}"
        return "nothing in the data matches the pitch; add a tag, or say it in other words"
    if kind in events.attributes and not events.attributes[kind].values:
        words = kind.replace("_", " ")
        return f"ignored the {words} {unknown.name[:80]!r}, since this data has no {words}s"
    return ignored_name(kind, unknown.name, unknown.suggestions, unknown.ambiguous)


def ignored_name(kind: str, name: str, suggestions: Sequence[str], ambiguous: bool) -> str:
    hint = f"; did you mean {' or '.join(map(repr, suggestions))}?" if suggestions else ""
    if kind == TAG.name and re.search("[,;|，、]", name[:80]):
        hint = f"; give each tag on its own{hint}"
    fault = "ambiguous" if ambiguous else "unknown"
    return f"ignored the {fault} {kind.replace('_', ' ')} {name[:80]!r}{hint}"


def thin_note(events: Events, key: RowKey) -> str:
    """A note if an attribute's value has too few deals to say much, or else nothing."""
    kind, position = key
    data = events.attributes.get(kind)
    if not data or (deals := int(events.deals_covered(kind)[position])) >= FEW_DEALS:
        return ""
    value = data.attribute.display(data.values[position])
    return f"the {kind} {value!r} rests on only {counted(deals, 'deal')}"
