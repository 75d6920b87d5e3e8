"""What a caller may have meant by a name that is unknown, or that several have."""

from firstcheck_index.errors import BadInput, NotFound
from firstcheck_index.events.table import Events
from firstcheck_index.startup import MAX_TEXT, Unknown
from firstcheck_index.vocabulary import Vocabulary

MAX_CANDIDATES = 20
_COMPARISONS = 3_000_000
"""How many known names one call may search for suggestions: a fraction of a second's work."""


def vocabulary_of(events: Events, kind: str) -> Vocabulary:
    """Where the names of an `Unknown`'s kind are looked up."""
    match kind:
        case "investor":
            return events.investors
        case "company":
            return events.companies
        case "attribute":
            return Vocabulary(list(events.readers))
    return events.attributes[kind].values


class Suggester:
    """Near matches for one call. Once its budget is spent, names go without."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._found: dict[tuple[str, str], list[str]] = {}
        self._budget = _COMPARISONS

    def suggest(self, unknown: Unknown) -> list[str]:
        kind, text = unknown.kind, unknown.text[:MAX_TEXT]
        vocabulary = vocabulary_of(self._events, kind)
        if unknown.candidates:
            return [vocabulary.reference(at) for at in unknown.candidates[:MAX_CANDIDATES]]
        if (kind, text) not in self._found and self._budget > 0:
            self._budget -= len(vocabulary) + 100
            data = self._events.attributes.get(kind)
            nearby = (
                data.attribute.nearby(text, vocabulary.names)
                if data and data.attribute.nearby
                else []
            )
            self._found[kind, text] = nearby or vocabulary.near(text)
        return self._found.get((kind, text), [])


def investor_named(events: Events, name: str) -> int:
    """The one investor with a name or an id. Otherwise the error says who may have been meant."""
    matches = events.investors.matches(name)
    if len(matches) == 1:
        return matches[0]
    near = " or ".join(map(repr, Suggester(events).suggest(Unknown("investor", name, matches))))
    if matches:
        raise BadInput(f"{len(matches)} investors are called {name[:80]!r}; give an id: {near}")
    hint = f"; did you mean {near}?" if near else ""
    raise NotFound(f"the index has no investor {name[:80]!r}{hint}")
