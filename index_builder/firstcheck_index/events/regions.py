"""The region in a location, for files and queries alike."""

import re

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
