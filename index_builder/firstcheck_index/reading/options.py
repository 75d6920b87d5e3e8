"""How a user overrides the reader's guesses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from firstcheck_index.attributes.attribute import Attribute
    from firstcheck_index.reading.files.sources import Source

type SideFile = Source | None
"""Through this name, a signature can be shown without the slow import."""


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line flag of the same name. A frame will do for a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """From a role, such as "investor", to its header. An empty header leaves the role unused.

    The role "attribute.NAME" makes a column an attribute of the platform's own.
    """
    separators: Mapping[str, str] = field(default_factory=dict)
    """From a role that holds lists to what separates names in a cell, or "none"."""
    companies: SideFile = None
    encoding: str | None = None
    date_order: str | None = None
    """"dmy", "mdy" or "ymd"."""
    units: Mapping[str, str] = field(default_factory=dict)
    """From a role that holds bare numbers to their unit, such as "USD millions"."""
    investors: SideFile = None
    aliases: SideFile = None

    @property
    def attributes(self) -> list[Attribute]:
        """The built-in attributes, and the platform's own that `columns` names."""
        # The command line makes options before it knows that it needs NumPy.
        from firstcheck_index.attributes.definitions import attributes_among

        return [attribute for attribute in attributes_among(self.columns) if not attribute.source]
