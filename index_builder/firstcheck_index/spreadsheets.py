"""Cells that a spreadsheet must leave as text."""

import re

_NOT_TEXT = re.compile(r"(?i)'*\s*([=+\-@＝＋－＠].*|[\d\W]*\d(e\+?\d+|%)?|true|false)", re.DOTALL)


def guarded(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking a name for a formula or a number.

    >>> guarded("=Alder"), guarded("007"), guarded("3i")
    ("'=Alder", "'007", '3i')
    """
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """The text of a cell that may be `guarded`."""
    return cell.removeprefix("'") if _NOT_TEXT.fullmatch(cell) else cell
