"""How a column is recognised in a file, and what an attribute gets to see of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Role:
    """In a list of headers, "|" separates them, and " > " starts a group that fits less well.

    Letter case, punctuation, plurals, bracketed remarks and words such as "main" do not matter.
    """

    headers: str
    """Of the columns with one of these, the best is used. One marked "+" is used besides it."""
    holds: Literal["anything", "names", "flags", "dates"] = "anything"
    """What its cells look like. A column whose cells do wins over the others."""
    strict: bool = False
    """Whether a column that does not suit the role is left out even when there is no other."""
    hint: str = ""
    """A pattern for other headers, which count only if their cells suit the role."""
    recognises: Callable[[str], object] | None = None
    """Tells the cells that are plainly of this role. A hinted column of them adds to the others."""
    numbered: bool = False
    """Whether columns such as "Tag 1" and "Tag 2" add up."""
    any_will_do: bool = False
    """Whether columns that fit equally say the same, as "Country" and "Country code" do."""
    part_of: str = ""
    """A role that takes this one with it when the user leaves it unused."""


class Column(NamedTuple):
    header: str
    unit: str
    """What the user gave for it with `--unit`, or else the header, which may name one."""
    cells: Sequence[str]
    """Tidied, and empty where a cell is blank or a placeholder."""


type Columns = Mapping[str, Sequence[Column]]
"""For each of an attribute's roles, its columns, best first; or one blank column."""
type Read = Callable[[Columns], list[str]]
"""Gives each row's text, or an empty one."""


class Unclear(Exception):
    """An attribute's columns can be read in several ways, so the data must do without them."""


def first_filled(columns: Columns, role: str) -> list[str]:
    """In each row, the first of a role's cells that is filled."""
    rows = zip(*(column.cells for column in columns[role]), strict=True)
    return [next(filter(None, cells), "") for cells in rows]
