"""Names that may be one and the same, as a draft of aliases for a person to check."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from firstcheck_index.arrays import Ints
from firstcheck_index.attributes.definitions import REGION, TAG
from firstcheck_index.data.events import Events
from firstcheck_index.reading.cells.names import LEGAL_FORMS
from firstcheck_index.vocabulary import spaced_key

_LEGAL_FORM = re.compile(rf"( ({'|'.join(map(spaced_key, LEGAL_FORMS))})|(股份)?有限(责任)?公司)+$")
_FIRM = re.compile(
    r"( (capital|ventures?|partners?|vc|funds?|management|investments?|group|holdings?|advisors?)"
    r"|资本|创投|投资|基金)+$"
)
_WITH_PARTNER = re.compile(r"([^()]+) \(([^\s()]+ [^()]+)\)")
"""As in "Alder Peak (Jo Marn)". One word, as in "Alder Peak (India)", is no person."""
_SHORTEST_MISTYPED = 6
"""Shorter words that differ in one letter are mostly different words."""
_COMMONER = {"investor": 3, TAG.name: 10, REGION.name: 10}
"""How many times commoner a name is than its misspelling, at least.

Young companies are not here, since their names are often one letter apart.
"""
type _Pairs = Iterator[tuple[int, int, str]]
"""The positions of two names, and why they look alike. Commoner names have lower positions."""


class Duplicate(NamedTuple):
    kind: str
    alias: str
    name: str
    alias_deals: int
    name_deals: int
    why: str


def likely_duplicates(events: Events) -> Iterator[Duplicate]:
    """Each alias once, with its firm or with a commoner name."""
    names, sizes = events.investors.names, np.bincount(events.investor)
    firms, deals = firms_behind(names), dict(zip(names, sizes.tolist(), strict=True))
    for alias, firm in firms.items():
        yield Duplicate("investor", alias, firm, deals[alias], deals.get(firm, 0), "brackets")
    others = [at for at, name in enumerate(names) if name not in firms]
    yield from _among("investor", [names[at] for at in others], sizes[others])
    yield from _among("company", events.companies.names, np.bincount(events.company))
    for kind in (TAG.name, REGION.name):
        data = events.attributes[kind]
        yield from _among(kind, data.values.names, data.deals())


def firms_behind(names: Sequence[str]) -> dict[str, str]:
    """The firm of each name that may end in a partner's, where the firm has several names.

    >>> firms_behind(["Alder", "Alder (Jo Marn)", "Alder (India)", "EAF (Ely Angel Fund)"])
    {'Alder (Jo Marn)': 'Alder'}
    """
    found = (_WITH_PARTNER.fullmatch(name) for name in names if name.endswith(")"))
    firms = {match[0]: match[1] for match in found if match and match[2].istitle()}
    times = Counter(firms.get(name, name) for name in set(names))
    return {name: firm for name, firm in firms.items() if times[firm] > 1}


def _among(kind: str, every_name: Sequence[str], every_size: Ints) -> Iterator[Duplicate]:
    # Namesakes were told apart for a reason, and an alias could not say which of them it means.
    times = Counter(every_name)
    order = [at for at in np.argsort(-every_size, kind="stable") if times[every_name[at]] == 1]
    names, sizes = [every_name[at] for at in order], every_size[order].tolist()
    words = [" ".join(spaced_key(name).split()) for name in names]
    cores = [_LEGAL_FORM.sub("", text) for text in words]
    searches = [_same_core(cores, plurals=kind != "company")]
    if kind == "investor":
        searches += [_shortened(cores), _initials(names, cores)]
    if kind in _COMMONER:
        searches.append(_mistyped(cores, sizes, _COMMONER[kind]))

    keys = [text.replace(" ", "") for text in words]
    commonest = {key: at for at, key in reversed(list(enumerate(keys)))}
    found: dict[str, tuple[int, int, str]] = {}
    for one, other, why in chain(*searches):
        name, alias = sorted((one, other))
        # An alias covers every spelling with its key. Commoner names lead to no cycle.
        if keys[alias] and name <= commonest[keys[alias]]:
            found.setdefault(keys[alias], (name, alias, why))
    for name, alias, why in sorted(found.values()):
        yield Duplicate(kind, names[alias], names[name], sizes[alias], sizes[name], why)


def _same_core(cores: Sequence[str], plurals: bool) -> _Pairs:
    first: dict[str, int] = {}
    for at, core in enumerate(cores):
        key = (re.sub(r"(?<=\w{3}[^s])s\b", "", core) if plurals else core).replace(" ", "")
        if first.setdefault(key, at) != at:
            yield first[key], at, "punctuation or plural or legal form"


def _shortened(cores: Sequence[str]) -> _Pairs:
    """Such as "Alder" and "Alder Capital", unless there is also a commoner "Alder Ventures"."""
    positions = {core: at for at, core in reversed(list(enumerate(cores)))}
    taken = set()
    for at, core in enumerate(cores):
        if ending := _FIRM.search(core):
            cuts = [cut for cut in range(ending.start(), len(core)) if _FIRM.match(core, cut)]
            short = next((core[:cut] for cut in reversed(cuts) if core[:cut] in positions), None)
            if short and short not in taken:
                taken.add(short)
                yield positions[short], at, "shortened"


def _initials(names: Sequence[str], cores: Sequence[str]) -> _Pairs:
    """Such as "APV" and "Alder Peak Ventures", if no other name has those initials."""
    having: defaultdict[str, list[int]] = defaultdict(list)
    for at, core in enumerate(cores):
        words = [word for word in core.split() if word not in ("and", "of", "the", "for")]
        having["".join(word[0] for word in words)].append(at)
    for at, (name, core) in enumerate(zip(names, cores, strict=True)):
        telling = len(core.removesuffix("vc")) > 2  # Many a name ends in "Venture Capital".
        if name.isupper() and telling and len(longer := having.get(core, [])) == 1:
            yield longer[0], at, "initials"


def _mistyped(cores: Sequence[str], sizes: Sequence[int], commoner: int) -> _Pairs:
    """Names that are one typo apart have a form in common once each may lose a letter.

    Each name is compared only with the commonest that shares such a form, which is quick.
    """
    keys = pl.DataFrame({"core": cores}, {"core": pl.String}).with_row_index("at")
    keys = keys.filter(pl.col("core").str.len_chars().is_between(_SHORTEST_MISTYPED, 60))
    core, cut = pl.col("core"), pl.col("cut")
    forms = (
        keys.lazy()
        .with_columns(cut=pl.int_ranges(1, core.str.len_chars() + 1))
        .explode("cut")
        .select("at", form=(core.str.head(cut) + core.str.slice(cut + 1)).hash())
    )
    pairs = forms.select(pl.min("at").over("form").alias("name"), "at").unique().collect()
    size = pl.Series(sizes, dtype=pl.Int64)
    pairs = pairs.filter(size.gather(pairs["name"]) >= commoner * size.gather(pairs["at"]))
    for name, alias in pairs.sort("name", "at").iter_rows():
        name_words, alias_words = set(cores[name].split()), set(cores[alias].split())
        right, wrong = name_words - alias_words, alias_words - name_words
        word = "".join(right)
        is_word = len(right) == len(wrong) == 1 and word.isalpha() and word.isascii()
        if is_word and len(word) >= _SHORTEST_MISTYPED and OSA.distance(word, *wrong) == 1:
            yield name, alias, "near spelling"
