"""How a user overrides the reader's guesses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line flag of the same name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """From a role, such as "investor", to its header. An empty header leaves the role unused."""
    separators: Mapping[str, str] = field(default_factory=dict)
    """From "investor" or "tags" to what separates names in a cell, or "none"."""
    companies: Path | None = None
    encoding: str | None = None
    date_order: str | None = None
    """"dmy", "mdy" or "ymd"."""
