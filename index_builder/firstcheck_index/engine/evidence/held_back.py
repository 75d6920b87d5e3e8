"""Why an investor is not among the first ten, from real counts."""

from collections.abc import Callable, Sequence
from statistics import median_low
from typing import NamedTuple

from firstcheck_index.arrays import Floats
from firstcheck_index.data.days import UNDATED, to_date
from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.engine.evidence.sentences import Evidence, last_year
from firstcheck_index.models.layout import COMMITTED, PRIOR, RowKey
from firstcheck_index.wording import counted

_HAS = "it has "
_SECOND = 0.33
"""A second cause is named if it costs this much of what the first does."""


class Contender(NamedTuple):
    record: Record
    parts: Floats
    evidence: Sequence[Evidence]
    """These two are by term."""


def held_back(
    events: Events, keys: Sequence[RowKey], own: Contender, leaders: Sequence[Contender]
) -> str:
    """Names the kinds of term where it trails the `leaders` most, if a count bears that out."""
    gaps = sum(leader.parts for leader in leaders) / len(leaders) - own.parts
    by_kind: dict[str, list[int]] = {}
    for term in (-gaps).argsort().tolist():
        by_kind.setdefault(keys[term][0], []).append(term)

    causes = []
    for terms in by_kind.values():
        trailing = [term for term in terms if gaps[term] > 0]
        clauses = (_clause(events, keys[term], term, own, leaders) for term in trailing)
        if (cost := gaps[terms].sum()) > 0 and (clause := next(filter(None, clauses), "")):
            causes.append((cost, clause))
    causes.sort(reverse=True)
    if not causes:
        return "No one count sets it apart from the first ten."
    least = _SECOND * causes[0][0]
    sentence, *second = (clause for cost, clause in causes[:2] if cost >= least)
    for clause in second:
        repeats = sentence.startswith(_HAS) and clause.startswith(_HAS)
        sentence += f", and {clause.removeprefix(_HAS) if repeats else clause}"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _clause(
    events: Events, key: RowKey, term: int, own: Contender, leaders: Sequence[Contender]
) -> str:
    kind, position = key
    if kind == PRIOR:
        return _activity(events, own.record, [leader.record for leader in leaders])
    deals, sentence = own.evidence[term]
    if kind == COMMITTED:
        return "" if deals else f"it has shared no round with {events.investors[position]}"
    if kind == events.sector:
        noun = f"{events.attributes[kind].values[position]} deal"
        sentence = counted(deals, noun) if deals else f"No {noun}s"
    if not deals:
        said = sentence[0].lower() + sentence[1:]
        return f"it has {said}" if said.startswith("no ") else said

    theirs = [leader.evidence[term].deals for leader in leaders]
    attribute = events.attributes[kind].attribute

    def known(record: Record) -> int:
        return len(record.deals) if attribute.lasting else record.known(kind)

    total = known(own.record)
    if deals * sum(known(leader.record) for leader in leaders) < total * sum(theirs):
        which = f" with a known {attribute.source or kind}" * (total < len(own.record.deals))
        return f"it has only {sentence} out of {total:,}{which}"
    return _fewer(sentence, deals, theirs)


def _activity(events: Events, own: Record, leaders: Sequence[Record]) -> str:
    if not own.has_equity_deal:
        return "none of its deals is an equity round of a private company"
    last_day = events.day.item(own.deals[0])
    if UNDATED < last_day < events.last_year:
        return f"its last deal was in {to_date(last_day).year}"

    def fewer(count: Callable[[Record], int], period: str) -> str:
        return _fewer(f"{counted(count(own), 'deal')} {period}", count(own), [*map(count, leaders)])

    recent = last_day != UNDATED and fewer(lambda record: record.recent_deals, last_year(events))
    return recent or fewer(lambda record: len(record.deals), "in all")


def _fewer(what: str, own: int, theirs: Sequence[int]) -> str:
    usual = median_low(theirs)
    return f"it has {what} (the first ten typically have {usual:,})" if own < usual else ""
