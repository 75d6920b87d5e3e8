"""What the reader of an answer should know, as sentences."""

import re
from typing import TYPE_CHECKING

from firstcheck.v1.scorer_pb2 import UnknownName
from firstcheck_index.attributes.definitions import PITCH, TAG
from firstcheck_index.data.events import Events
from firstcheck_index.models.layout import COMMITTED, PRIOR, RowKey
from firstcheck_index.wording import counted, listed

if TYPE_CHECKING:
    from firstcheck_index.engine.recommend import Shortlist

FEW_DEALS = 10


def unknown_note(events: Events, unknown: UnknownName) -> str:
    kind = unknown.kind
    if kind == PITCH.name:
        return "nothing in the data matches the pitch; add a tag, or say it in other words"
    if kind in events.attributes and not events.attributes[kind].values:
        words = kind.replace("_", " ")
        return f"ignored the {words} {unknown.name[:80]!r}, since this data has no {words}s"
    return ignored_name(unknown)


def ignored_name(unknown: UnknownName) -> str:
    kind, text, suggestions = unknown.kind.replace("_", " "), unknown.name[:80], unknown.suggestions
    fault = "ambiguous" if unknown.ambiguous else "unknown"
    hint = f"; did you mean {' or '.join(map(repr, suggestions))}?" if suggestions else ""
    if unknown.kind == TAG.name and re.search("[,;|，、]", text):
        hint = f"; give each tag on its own{hint}"
    return f"ignored the {fault} {kind} {text!r}{hint}"


def thin_note(events: Events, key: RowKey) -> str:
    """A note if a value has too few deals to say much, or else nothing."""
    kind, position = key
    if (
        kind in (PRIOR, COMMITTED)
        or (deals := int(events.deals_covered(kind)[position])) >= FEW_DEALS
    ):
        return ""
    data = events.attributes[kind]
    value = data.attribute.display(data.values[position])
    return f"the {kind} {value!r} rests on only {counted(deals, 'deal')}"


def list_notes(events: Events, shortlist: Shortlist) -> list[str]:
    """Notes on the list as a whole."""
    notes = []
    if events.sector not in shortlist.query.values and events.attributes[events.sector].values:
        basis = "activity and the other inputs" if shortlist.model.layout.blended else "popularity"
        notes.append(f"no known tag, so this ranks by {basis}")
    if shortlist.dropped.inactive:
        names = listed([events.investors[investor] for investor in shortlist.dropped.inactive])
        notes.append(f"left out as no longer active: {names}")
    for fact, count in shortlist.dropped.unknown.items():
        notes.append(f"left out {counted(count, 'investor')} whose {fact} is unknown")
    if not shortlist.investors:
        notes.append("no investor passes the filters")
    return notes
