"""Other names for the same thing, which only a person can know."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from firstcheck_index.vocabulary import plain_key


@dataclass(frozen=True)
class Aliases:
    names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For "investor", "company" or an attribute's name: from an alias's `plain_key` to the name."""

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
