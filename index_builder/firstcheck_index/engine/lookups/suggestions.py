"""What a caller may have meant by a name that is unknown, or that several have."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from firstcheck_index.attributes.definitions import PITCH
from firstcheck_index.data.events import Events
from firstcheck_index.engine.lookups.search import Search
from firstcheck_index.errors import BadInput, NotFound
from firstcheck_index.queries.startup import MAX_TEXT, Unknown, entities_named

MAX_CANDIDATES = 20
_SUGGESTIONS = 3
_COMPARISONS = 3_000_000
"""How many known names one call may search for suggestions: a fraction of a second's work."""


class UnknownName(NamedTuple):
    """An `Unknown`, as an answer gives it."""

    kind: str
    name: str
    suggestions: Sequence[str]
    ambiguous: bool
    candidate_ids: Sequence[str]


class Suggester:
    """Near matches for one call. Once its budget is spent, names go without."""

    def __init__(self, events: Events, searches: Callable[[str], Search]) -> None:
        self._events = events
        self._searches = searches
        self._found: dict[tuple[str, str], list[str]] = {}
        self._budget = _COMPARISONS

    def described(self, unknown: Unknown) -> UnknownName:
        among, candidates = self._events.entities.get(unknown.kind), unknown.candidates
        ids = [among.ids[at] for at in candidates[:MAX_CANDIDATES]] if among else []
        suggestions = [] if unknown.kind == PITCH.name else self.suggest(unknown)
        return UnknownName(unknown.kind, unknown.text, suggestions, bool(candidates), ids)

    def suggest(self, unknown: Unknown) -> list[str]:
        kind, text = unknown.kind, unknown.text[:MAX_TEXT]
        search = self._searches(kind)
        if unknown.candidates:
            return [search.vocabulary.reference(at) for at in unknown.candidates[:MAX_CANDIDATES]]
        if (kind, text) not in self._found and self._budget > 0:
            self._budget -= len(search.vocabulary) + 1_000
            self._found[kind, text] = self._nearby(kind, text) or [
                search.vocabulary.reference(at) for at in search.find(text, _SUGGESTIONS)
            ]
        return self._found.get((kind, text), [])

    def _nearby(self, kind: str, text: str) -> list[str]:
        data = self._events.attributes.get(kind)
        if not (data and data.attribute.nearby):
            return []
        return data.attribute.nearby(text, data.values.names)

    def investor_named(self, name: str) -> int:
        """The one investor with a name or an id. Otherwise the error says who may be meant."""
        matches = entities_named(self._events, "investor", name)
        if len(matches) == 1:
            return matches[0]
        near = " or ".join(map(repr, self.suggest(Unknown("investor", name, matches))))
        if matches:
            raise BadInput(f"{len(matches)} investors are called {name[:80]!r}; give an id: {near}")
        hint = f"; did you mean {near}?" if near else ""
        raise NotFound(f"the index has no investor {name[:80]!r}{hint}")
