"""Other names for the same thing, which only a person can know."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from firstcheck_index.vocabulary import plain_key


@dataclass(frozen=True)
class Aliases:
    names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For "investor", "company" or an attribute's name: from an alias's `plain_key` to the name.

    For "investor ids" and "company ids": from an id that was merged away to the one that took it.
    """

    @property
    def written(self) -> dict[str, Mapping[str, str]]:
        """Those that a person wrote, by kind."""
        return {kind: names for kind, names in self.names.items() if not kind.endswith(" ids")}

    def merged_id(self, kind: str, own_id: str) -> str | None:
        return self.names.get(f"{kind} ids", {}).get(own_id)

    def renamed(self, kind: str, text: str) -> str:
        """A text with the name in the place of its alias. Each level of a place may have one.

        >>> Aliases({"region": {"bangalore": "Bengaluru"}}).renamed("region", "Bangalore, India")
        'Bengaluru, India'
        """
        names = self.names.get(kind)
        if not names:
            return text
        if kind != "region" or plain_key(text) in names:
            return names.get(plain_key(text), text)
        *narrower, widest = (names.get(plain_key(part), part.strip()) for part in text.split(","))
        # A name may bring the places around it, but those that the text has come first.
        return ", ".join([*(part.partition(",")[0] for part in narrower), widest])
