"""What a version was made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Origin:
    sources: Mapping[str, str]
    """The SHA-256 of each file, by its name."""
    until: str = ""
    """If set, only events strictly before this date were used."""
    contents: Mapping[str, str] = field(default_factory=dict)
    """A checksum of each file's rows, by its name, which saving it another way does not change."""
    cut_short: Sequence[str] = ()
    """The files whose last row breaks off."""

    def checksums(self) -> dict[str, set[str]]:
        """By name, the checksums that tell each file again."""
        return {name: {own, self.contents.get(name, own)} for name, own in self.sources.items()}
