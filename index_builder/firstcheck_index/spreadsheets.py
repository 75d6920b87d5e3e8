"""Cells that a spreadsheet must leave as text."""

import re

_FORMULA = r"\s*[=+\-@＝＋－＠]"
_NOT_TEXT = re.compile(rf"(?is)'*({_FORMULA}.*|[\d\W]*\d(e\+?\d+|%)?|\s*(true|false))")


def no_formula(text: str) -> str:
    """As `guarded`, but numbers stay as they are, for a file that programs read ids from."""
    return f"'{text}" if re.match(_FORMULA, text) else text


def guarded(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking a name for a formula or a number.

    >>> guarded("=Alder"), guarded("007"), guarded("3i")
    ("'=Alder", "'007", '3i')
    """
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """The text of a cell that may be `guarded`."""
    return cell.removeprefix("'") if _NOT_TEXT.fullmatch(cell) else cell
