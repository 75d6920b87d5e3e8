"""The tables that answer for one version's events. Each is built when it is first needed."""

from functools import cached_property
from typing import Self

import numpy as np

from firstcheck_index.attributes.definitions import TAG
from firstcheck_index.engine.index import Index
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.engine.lookups.search import Search
from firstcheck_index.errors import BadInput
from firstcheck_index.vocabulary import Vocabulary


class Lookups:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.portfolios = Portfolios(index.events)
        self._searches: dict[str, Search] = {}

    def completed(self) -> Self:
        """With every table built now, so that no call waits for one and workers can share them."""
        events = self.index.events
        for name, data in events.attributes.items():
            if data.has_rows:
                events.deals_at(name)
                _ = data.finder, data.covered
        for kind in (*events.entities, *self._attributes):
            self.search(kind).complete()
        _ = events.pitch_reader, self.index.pitches.reader
        self.portfolios.complete()
        return self

    def search(self, kind: str) -> Search:
        """The search for a kind of name."""
        if kind not in self._searches:
            self._searches[kind] = self._new_search(kind)
        return self._searches[kind]

    def find(self, kind: str, text: str, limit: int) -> list[int]:
        """What a text would mean in a question comes first, however it is spelled."""
        search, events = self.search(kind), self.index.events
        text = events.aliases.renamed(kind, text)
        meant = events.attributes[kind].understand(text).weights if kind in self._attributes else {}
        first = [*meant] if len(meant) == 1 else []
        return [*dict.fromkeys([*first, *search.find(text, limit)])][:limit]

    @cached_property
    def _attributes(self) -> list[str]:
        every = self.index.events.attributes
        return [name for name, data in every.items() if data.attribute.has_rows]

    def _new_search(self, kind: str) -> Search:
        events, portfolios = self.index.events, self.portfolios
        if category := portfolios.categories.get(kind):
            return Search(category.values, category.sizes)
        match kind:
            case "investor":
                return Search(events.investors, portfolios.deals)
            case "company":
                return Search(events.companies, np.bincount(events.company))
            case "attribute":
                return Search(Vocabulary(list(events.readers)), np.ones(len(events.readers), int))
            case TAG.name:
                return Search(events.tags, portfolios.tag_sizes)
        if kind not in self._attributes:
            kinds = ", ".join(self._attributes)
            raise BadInput(f"kind must be investor, company or one of {kinds}, not {kind[:60]!r}")
        return Search(events.attributes[kind].values, events.attributes[kind].deals())
