"""What defines an attribute.

A cell or a query gives an attribute a *text*, such as "Series A". A text stands for one or more
*values*, each with a weight, and every value has a row.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from firstcheck_index.arrays import Ints, Sparse, binary, commonest
from firstcheck_index.attributes.columns import Read, Role
from firstcheck_index.vocabulary import Vocabulary


class Meaning(NamedTuple):
    """What a query's text stands for in an index."""

    weights: Mapping[int, float]
    """By the values' positions, in their order. Empty if the text is unknown or ambiguous."""
    label: str = ""
    """What it was understood as, for a person to check."""
    candidates: Sequence[int] = ()
    """The values that an ambiguous text may mean."""


type Expansion = tuple[list[str], Sequence[Mapping[int, float]]]
"""The names of the values, and each text's weights by their positions."""
type Expand = Callable[[Sequence[str], Sequence[int]], Expansion]
"""Is given the texts in the data, and how many events have each."""


class Known(NamedTuple):
    """What the data has of an attribute, for looking queries up."""

    texts: Sequence[str]
    deals: Ints
    """How many events have each text."""
    values: Vocabulary
    meanings: Sparse
    """Text by value: the weight that the text gives the value."""


type Finder = Callable[[Known], Callable[[str], Meaning]]
"""Gives the look-up. Workers share it, so it must be one that can be pickled."""


def each_itself(texts: Sequence[str], deals: Sequence[int]) -> Expansion:
    return list(texts), [{position: 1.0} for position in range(len(texts))]


def by_name(spell: Callable[[str], str] = str) -> Finder:
    """Looks a text up as it is, and then as `spell` gives it."""
    return lambda known: partial(_find_by_name, spell, known.values)


def _find_by_name(spell: Callable[[str], str], values: Vocabulary, text: str) -> Meaning:
    found = values.matches(text) or values.matches(spell(text))
    if len(found) != 1:
        return Meaning({}, candidates=found)
    return Meaning({found[0]: 1.0}, values[found[0]])


BY_NAME = by_name()


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    """As in explanations, and in the keys of its rows."""
    field: str
    """The request field that asks with it."""
    columns: Mapping[str, Role]
    """How its columns are found in a file, by their roles in `--column ROLE=HEADER`."""
    read: Read | None = None
    """Makes a row's one text from its columns. Without this, cells hold lists of texts."""
    by_country: bool = False
    """Whether `read` also gets the widest part of each row's place, as the role "country"."""
    lasting: bool = False
    """Whether it describes the company, so that what one deal says holds for all of them."""
    of_round: bool = False
    """Whether it is different in each of a company's rounds."""
    expand: Expand = each_itself
    covers: Callable[[Sequence[str], Sequence[str]], Sequence[Sequence[int]]] | None = None
    """Given the texts and values, the values whose names are true of each text, for counting.

    Without it, those are the values that the text gives a weight.
    """
    separable: bool = True
    """Whether what a text stands for is the same whatever other texts the data has."""
    finder: Finder = BY_NAME
    nearby: Callable[[str, Sequence[str]], list[str]] | None = None
    """For a text that the data lacks, gives the known values that are closest in meaning."""
    source: str = ""
    """Another attribute whose texts this one takes a second look at, in files and in queries."""
    instead_of: str = ""
    """An attribute that this one stands in for, so that data with that one does without this."""
    has_rows: bool = True
    """Whether its values have rows. A pitch's words only lead to tags."""
    shrinkage: int = 2
    """A value with this many companies has its row halved, and one with fewer shrinks fast."""
    investor_facts: Sequence[str] = ()
    """The facts that, joined by commas, give an investor a text of its own."""
    max_length: int = 300
    """Of a query's text, in characters."""
    check: Callable[[str], object] = str
    """Raises `BadInput` for a text that a caller must write again. No look-up ever raises."""
    phrase: str = "deal{s} with {name} {value}"
    """What follows a count in a reason. `s` is the plural's ending."""
    display: Callable[[str], str] = str
    """Gives a value as people write it."""
    ladder: Sequence[str] = ()
    """Values in their natural order, if they have one."""

    @property
    def role(self) -> str:
        """The main one of its roles, which also names its column in a clean frame."""
        return next(iter(self.columns))

    @property
    def many(self) -> bool:
        """Whether a deal can have several texts."""
        return self.read is None

    def settle(self, tally: Sparse) -> Sparse:
        """Which texts count, given how often each of some deals or rounds has each text."""
        return (binary(tally) if self.many else commonest(tally)).astype(np.uint8)
