"""Text from data or from callers, made unable to steer the terminal that shows it."""

import re

_STEERING = re.compile(
    "["
    r"\x00-\x1f\x7f-\x9f"  # Control codes, which start escape sequences.
    r"\u2028-\u202e\u2066-\u2069"  # Line breaks, and overrides of the text's direction.
    r"\ud800-\udfff"  # Undecodable bytes of a file's name, which would be written back raw.
    "]"
)


def plain(text: str) -> str:
    """Put a space in place of each character that could steer a terminal."""
    return _STEERING.sub(" ", text)


def plain_json(encoded: str) -> str:
    """Escape those characters in encoded JSON, which then decodes to the same value."""
    # An encoder escapes line feeds inside strings, so any that is left is indentation.
    return _STEERING.sub(
        lambda found: "\n" if found[0] == "\n" else f"\\u{ord(found[0]):04x}", encoded
    )
