"""A fact about investors that has few values, such as their type."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from firstcheck_index.arrays import Ints, Mask
from firstcheck_index.data.facts import Fact
from firstcheck_index.errors import BadInput
from firstcheck_index.queries.startup import Unknown
from firstcheck_index.vocabulary import Vocabulary


class Category:
    def __init__(self, fact: Fact, texts: Sequence[str]) -> None:
        """`texts` has each investor's."""
        self._role, self._clean = fact.role, fact.clean
        holders = defaultdict(list)
        for investor, own in enumerate(texts):
            for text in fact.values_in(own):
                holders[text].append(investor)
        self.values = Vocabulary(sorted(holders, key=lambda text: (-len(holders[text]), text)))
        """Commonest first."""
        self._holders = [np.array(holders[text]) for text in self.values.names]
        self.sizes: Ints = np.array([*map(len, self._holders)], int)
        self.is_unknown: Mask = np.array([not own for own in texts], bool)

    def positions(self, texts: Sequence[str], unknown: list[Unknown]) -> tuple[int, ...]:
        """The values that some texts name, perhaps in the plural. It is an error if none do."""
        kind, matches = self._role, self.values.matches
        found = {
            text: matches(text) or matches(self._clean(text)) or matches(text.removesuffix("s"))
            for text in texts
        }
        if not any(found.values()):
            known = ", ".join(self.values.names[:20]) + ", ..." * (len(self.values) > 20)
            raise BadInput(
                f"there is no {kind.replace('_', ' ')} {texts[0][:60]!r}; the data has {known}"
            )
        unknown += [Unknown(kind, text) for text, positions in found.items() if not positions]
        return tuple(sorted({at for positions in found.values() for at in positions}))

    def mask(self, positions: Sequence[int]) -> Mask:
        """The investors who have any of some values."""
        has = np.zeros_like(self.is_unknown)
        has[np.concatenate([self._holders[position] for position in positions])] = True
        return has
