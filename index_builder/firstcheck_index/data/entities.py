"""Investors and companies. Each has an id, a name and facts, and a name is a way to look one up."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice

from firstcheck_index.vocabulary import Vocabulary, fold, name_key

DERIVED = "name:"


def derived_id(name: str) -> str:
    """The id of an entity that the data gives none. It is the same in every build.

    >>> derived_id("Alder  Ventures")
    'name:alderventures'
    """
    return DERIVED + fold(name)


class Entities(Vocabulary):
    """Ids are distinct, and names need not be.

    `facts` has a text for each entity under the fact's name, and an empty one where it is unknown.
    """

    _key = staticmethod(name_key)

    def __init__(
        self,
        names: Sequence[str],
        ids: Sequence[str],
        facts: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        super().__init__(names)
        self.ids = list(ids)
        self.facts = dict(facts or {})

    @cached_property
    def by_id(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self)), strict=True))

    def matches(self, name: str) -> Sequence[int]:
        """The entity with this id, or else all with this name, or else that of "Name [id]"."""
        if (position := self.by_id.get(name)) is not None:
            return (position,)
        if named := self.spelled(name):
            return named
        # A name and an id may both have brackets of their own.
        ids = (name[at.end() :].removesuffix("]") for at in islice(re.finditer(r" \[", name), 9))
        return [self.by_id[own_id] for own_id in ids if own_id in self.by_id][:1]

    def spelled(self, name: str) -> Sequence[int]:
        """Accents and apostrophes count only where they tell two entities apart."""
        found = super().spelled(name)
        if len(found) < 2:
            return found
        return [at for at in found if fold(self.names[at]) == fold(name)] or found

    def reference(self, position: int) -> str:
        name = self.names[position]
        return name if self.find(name) == position else f"{name} [{self.ids[position]}]"

    def take(self, positions: Sequence[int]) -> Entities:
        """The entities at some positions, in that order."""

        def taken(texts: Sequence[str]) -> list[str]:
            return [texts[position] for position in positions]

        facts = {fact: taken(texts) for fact, texts in self.facts.items()}
        return Entities(taken(self.names), taken(self.ids), facts)
