"""The small pieces of English that reasons, notes, facts and verdicts share."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "deal"), counted(1200, "company", "companies")
    ('1 deal', '1,200 companies')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], last: str = "and", most: int = 3) -> str:
    """Some names in a sentence.

    >>> listed(["A", "B"], "or"), listed(["A", "B", "C", "D", "E"])
    ('A or B', 'A, B, C and 2 more')
    """
    names = [*names[:most], f"{len(names) - most} more"] if len(names) > most else names
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def shortened(text: str, most: int) -> str:
    """A text in at most so many characters.

    >>> shortened("Alder Peak", 6)
    'Alder…'
    """
    return text if len(text) <= most else f"{text[: most - 1]}…"
