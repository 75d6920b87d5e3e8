"""Cells that a spreadsheet must leave as text: one rule for writing them, and for reading back."""

import calendar
import re

_FORMULA = r"\s*[=+\-@＝＋－＠].*"
_NUMBER_OR_DATE = r"[\d\W]*\d(e[+-]?\d+|%|\)| ?[ap]m)?"
_MONTH = f"({'|'.join((*calendar.month_name[1:], *calendar.month_abbr[1:]))}|sept)"
_DAY = rf"{_MONTH}[ /-]?\d{{1,4}}|\d{{1,2}}[ /-]?{_MONTH}"
_NOT_TEXT = rf"(?is:'*({_FORMULA}|{_NUMBER_OR_DATE}|{_DAY}|\s*(true|false)))"
"""What a spreadsheet would take for something else, after any apostrophes."""
MAX_CELL = 32_767
"""The characters that Excel keeps of a cell."""


def guarded(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from changing a text. A short whole number is safe.

    >>> [guarded(text) for text in ("=Alder", "007", "1E10", "3-2", "March 8", "3i", "212")]
    ["'=Alder", "'007", "'1E10", "'3-2", "'March 8", '3i', '212']
    """
    is_changed = re.fullmatch(_NOT_TEXT, text) and not re.fullmatch(r"0|[1-9][0-9]{0,10}", text)
    return f"'{text}" if is_changed else text


def unguarded(cell: str) -> str:
    """The text of a cell that may be `guarded`."""
    return cell.removeprefix("'") if re.fullmatch(_NOT_TEXT, cell) else cell
