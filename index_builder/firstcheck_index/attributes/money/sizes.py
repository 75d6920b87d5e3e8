"""The values of an amount: the two nearest of a ladder of sizes, and its currency."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import log

from firstcheck_index.attributes.attribute import Expansion, Known, Meaning, by_name
from firstcheck_index.attributes.money.amounts import Context, Money, parse_money
from firstcheck_index.attributes.money.words import RATES
from firstcheck_index.errors import BadInput

_LADDER = [digit * 10.0**power for power in range(4, 10) for digit in (1, 2, 5)]


def dollars(usd: float) -> str:
    """An amount for people, to two digits.

    >>> dollars(1_520_000), dollars(999_000), dollars(50_000)
    ('$1.5M', '$1M', '$50k')
    """
    rounded = float(f"{usd:.2g}")
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"${rounded / size:g}{letter}"
    return f"${rounded:g}"


# A step is named for the amounts that it has a part in: those between its two neighbours.
_STEPS = [dollars(size) for size in _LADDER]
_RANGES = [f"{low} to {high}" for low, high in zip(_STEPS, _STEPS[2:], strict=False)]
SIZE_NAMES = [f"under {_STEPS[1]}", *_RANGES, f"over {_STEPS[-2]}"]


def money_of(text: str) -> Money:
    """The amount of an attribute's text."""
    number, _, currency = text.partition(" ")
    return Money(float(number), currency)


def _between(sizes: Sequence[float], usd: float) -> dict[int, float]:
    """The two sizes around an amount, each weighted by how near it is on a log scale.

    >>> _between([1, 4, 16], 2), _between([1, 4, 16], 4), _between([1, 4, 16], 99)
    ({0: 0.5, 1: 0.5}, {1: 1.0}, {2: 1.0})
    """
    above = bisect_right(sizes, usd)
    if above in (0, len(sizes)):
        return {max(above - 1, 0): 1.0}
    weight = log(usd / sizes[above - 1]) / log(sizes[above] / sizes[above - 1])
    return {at: share for at, share in ((above - 1, 1 - weight), (above, weight)) if share}


def expand_sizes(texts: Sequence[str], deals: Sequence[int]) -> Expansion:
    steps = [_between(_LADDER, money_of(text).usd) for text in texts]
    used = sorted({step for own in steps for step in own})
    positions = {step: position for position, step in enumerate(used)}
    weights = [{positions[step]: weight for step, weight in own.items()} for own in steps]
    return [SIZE_NAMES[step] for step in used], weights


def covering_sizes(texts: Sequence[str], names: Sequence[str]) -> list[list[int]]:
    """A range has both its ends, though an amount there gives it no weight."""
    position = {SIZE_NAMES.index(name): at for at, name in enumerate(names)}
    covering = []
    for money in map(money_of, texts):
        # A text has whole units, so an amount that was given in dollars may be half of one off.
        slack = Money(0.5, money.currency).usd
        steps = [*_between(_LADDER, money.usd)]
        for step in [step for step in steps if abs(_LADDER[step] - money.usd) <= slack]:
            # "Under" and "over" leave their end out.
            steps = [step, *(near for near in (step - 1, step + 1) if 0 < near < len(_LADDER) - 1)]
        covering.append([position[step] for step in steps if step in position])
    return covering


def size_finder(known: Known) -> Callable[[str], Meaning]:
    """An amount beyond the data's sizes takes the nearest one."""
    sizes = [_LADDER[SIZE_NAMES.index(name)] for name in known.values.names]
    return partial(_find_size, sizes, _usual_currency(known))


def _find_size(sizes: list[float], local: str, text: str) -> Meaning:
    if not (money := _asked(text, local)):
        return Meaning({})
    return Meaning(_between(sizes, money.usd) if sizes else {}, dollars(money.usd))


def expand_currencies(texts: Sequence[str], deals: Sequence[int]) -> Expansion:
    """A market with one currency has no values, since that tells no investor from another."""
    own = [money_of(text).currency for text in texts]
    names = sorted({*own} - {""})
    names = names if len(names) > 1 else []
    return names, [{names.index(code): 1.0} if code in names else {} for code in own]


def currency_finder(known: Known) -> Callable[[str], Meaning]:
    return by_name(partial(_currency_of, _usual_currency(known)))(known)


def _currency_of(local: str, text: str) -> str:
    return money.currency if (money := _asked(text, local)) else ""


def _usual_currency(known: Known) -> str:
    """The data's commonest currency, which settles a sign such as "¥" in a query."""
    deals: Counter[str] = Counter()
    for text, count in zip(known.texts, known.deals.tolist(), strict=True):
        deals[text.partition(" ")[2]] += count
    return max(deals, key=deals.__getitem__, default="")


def readings_of(text: str, known: Sequence[str] = ()) -> list[str]:
    """Each amount that a text may mean, in some market."""
    return sorted({str(money) for local in RATES if (money := _asked(text, local))})


def check_amount(text: str) -> None:
    if not _asked(text, "") and not readings_of(text):
        raise BadInput(
            f"cannot tell the size of the round from {text[:60]!r}; write it as in $1.5M, €750k,"
            " 2000000 or 500万人民币, in a currency that has a rate here"
        )


@lru_cache(maxsize=8_192)
def _asked(text: str, local: str) -> Money | None:
    money = parse_money(text, Context(local=local))
    return money if money and money.is_round else None
