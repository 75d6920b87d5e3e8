"""The region in a location, for files and queries alike."""

import re

from firstcheck_index.attributes.columns import Columns, first_filled

_CONTINENT = re.compile(r"(?i)(north|south|latin) america|europe|asia|africa|oceania")


def region_of(location: str) -> str:
    """The state of a "city, state, country" location, and otherwise its first part.

    >>> region_of("Fremont, California, United States, North America"), region_of("Pune, India")
    ('California', 'Pune')
    """
    parts = [part.strip() for part in re.split("[,，]", location) if part.strip()]
    if len(parts) > 1 and _CONTINENT.fullmatch(parts[-1]):
        parts.pop()
    if len(parts) >= 3:
        return parts[-2]
    return parts[0] if parts else ""


def read_regions(columns: Columns) -> list[str]:
    """The region of the first of each row's places that is filled."""
    levels = (first_filled(columns, role) for role in ("region", "state", "city", "country"))
    places = (next(filter(None, cells), "") for cells in zip(*levels, strict=True))
    # Crunchbase fills the state's place with "NA - South Africa" where it knows none.
    return [region_of(re.sub(r"\bNA - [^,]*,?", "", place)) for place in places]
