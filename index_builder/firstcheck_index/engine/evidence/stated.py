"""What an investor says that it wants, and where that plainly excludes a startup."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from firstcheck_index.attributes.definitions import AMOUNT, STAGE, TAG
from firstcheck_index.attributes.money.amounts import parse_money
from firstcheck_index.attributes.money.sizes import dollars
from firstcheck_index.attributes.stages import canonical_stage, usual_name
from firstcheck_index.data.equity import EXITS, NON_EQUITY
from firstcheck_index.data.facts import CHEQUE_HIGH, CHEQUE_LOW, SECTORS, STAGES
from firstcheck_index.engine.lookups.portfolios import Portfolios
from firstcheck_index.queries.startup import Query
from firstcheck_index.wording import listed

_STEPS = {
    "pre-seed": {0},
    "angel": {0, 1},
    "seed": {1},
    "pre-series-a": {1, 2},
    "series-a": {2},
    "series-b": {3},
    "series-c+": {4},
}
"""How far along a startup that raises each stage is."""
_WIDER = {
    "seed( stage)?|idea.*": {0, 1},
    "prototype|mvp|early revenue": {0, 1, 2},
    "early([ -]stage)?( venture)?": {0, 1, 2, 3},
    "scaling|growth.*|expansion|later?[ -]stage.*|private equity|pre-ipo|secondary.*": {2, 3, 4},
}
"""What a directory may mean by its own words, taken generously."""
EXCLUDING = (SECTORS, STAGES, CHEQUE_LOW)
_ENDS = (CHEQUE_LOW, CHEQUE_HIGH)
_OVERLAP = 0.05
"""Stated sectors are others than a startup's if fewer of the companies in its own have one."""


def stated_text(facts: Mapping[str, Any]) -> str:
    """The stated sectors, stages and cheques in one line."""
    parts = [", ".join(facts.get(fact.name, ())) for fact in (SECTORS, STAGES)]
    low, high = (dollars(facts[end.name]) if end.name in facts else "" for end in _ENDS)
    if low and high:
        parts.append(f"Cheques of {' to '.join(dict.fromkeys((low, high)))}")
    elif low or high:
        parts.append(f"Cheques from {low}" if low else f"Cheques up to {high}")
    return ". ".join(filter(None, parts))


def mismatches(portfolios: Portfolios, query: Query, investor: int) -> Iterator[str]:
    """A word that is not understood might mean anything, so it excludes nobody."""
    facts = portfolios.facts
    sectors, stages, least = (
        fact.values_in(facts[fact.name][investor]) if fact.name in facts else []
        for fact in EXCLUDING
    )
    if sectors and TAG.name in query.values and _are_others(portfolios, sectors, query.tags):
        yield f"States other sectors than yours: {listed(sectors)}"
    for asked in map(canonical_stage, query.startup.texts.get(STAGE.name, ())):
        if stages and asked in _STEPS and not any(_steps(own) & _STEPS[asked] for own in stages):
            yield f"States other stages than {usual_name(asked)}: {listed(stages)}"
    size = least and parse_money("".join(query.startup.texts.get(AMOUNT.name, ())))
    if size and size.is_round and float(least[0]) > round(size.usd):
        yield f"States cheques from {dollars(float(least[0]))}, more than your whole round"


@lru_cache(maxsize=1_024)
def _steps(stated: str) -> set[int]:
    for words, steps in _WIDER.items():
        if re.fullmatch(words, stated, re.IGNORECASE):
            return steps
    stage = canonical_stage(stated)
    if stage in (*EXITS, *NON_EQUITY):
        return set()
    # A plus, as in "Seed+" and "Series A+", often means "and later".
    own = _STEPS.get(stage, {0, 4})
    return {*range(min(own), 5 if "+" in stated else max(own) + 1)}


def _are_others(portfolios: Portfolios, stated: Sequence[str], tags: Sequence[int]) -> bool:
    known = [portfolios.events.tags.matches(name) for name in stated]
    theirs = [tag for found in known for tag in found]
    return all(known) and all(portfolios.nearness.overlap(tag, theirs) < _OVERLAP for tag in tags)
