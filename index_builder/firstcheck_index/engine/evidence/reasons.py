"""Why an investor is on a list, in sentences that are written from its real counts."""

from collections.abc import Sequence
from typing import NamedTuple

from firstcheck_index.data.days import UNDATED, to_date
from firstcheck_index.data.events import Events
from firstcheck_index.engine.evidence.records import Record
from firstcheck_index.models.layout import COMMITTED, PRIOR, RowKey, Terms
from firstcheck_index.queries.startup import Query
from firstcheck_index.wording import counted, listed

_MOST_SECTORS = 3
_NEARLY_ALL = 0.7
"""A value with this share of all deals, such as the home country or currency, is no reason."""
_DECISIVE = 0.25
"""In log odds. A smaller part of a score is not why an investor is on the list."""


class Evidence(NamedTuple):
    """An investor's deals for one term."""

    deals: int
    sentence: str


def evidence_of(events: Events, record: Record, key: RowKey) -> Evidence:
    kind, position = key
    if kind == PRIOR:
        return Evidence(len(record.deals), "")
    if kind == COMMITTED:
        return _with_partner(events, record, position)
    data, tally = events.attributes[kind], record.tally(kind, position)
    value = data.attribute.display(data.values[position])
    if kind == events.sector:
        companies = counted(tally.companies, f"{value} company", f"{value} companies")
        if tally.last_day != UNDATED:
            latest = ", the latest" if tally.companies > 1 else ","
            companies += f"{latest} in {to_date(tally.last_day).year}"
        return Evidence(tally.deals, companies)
    phrase = data.attribute.phrase.format(s="s" * (tally.deals != 1), name=kind, value=value)
    if tally.deals:
        return Evidence(tally.deals, f"{tally.deals:,} {phrase}")
    known, what = record.known(kind), data.attribute.source or kind
    if not known:
        return Evidence(0, f"The data gives no {what} for its deals")
    return Evidence(
        0, f"No {phrase}" + f", where the {what} is known" * (known < len(record.deals))
    )


def _with_partner(events: Events, record: Record, partner: int) -> Evidence:
    rounds, companies = record.shared_with(partner)
    who = f"{events.investors[partner]}, who has said yes"
    names = listed([events.companies[company] for company in dict.fromkeys(rounds or companies)])
    if rounds:
        return Evidence(len(rounds), f"{counted(len(rounds), 'round')} with {who}: {names}")
    return Evidence(0, f"Backed {names} in another round than {who}" if companies else "")


def _tells(events: Events, key: RowKey, is_wider: bool) -> bool:
    """What a founder said is always answered, but what follows from it only if it is uncommon."""
    kind, position = key
    follows = is_wider or events.attributes[kind].attribute.source
    return not follows or bool(events.deals_at(kind)[position] <= _NEARLY_ALL * len(events))


class Reasons:
    """Chooses among an investor's evidence for one query's terms."""

    def __init__(self, events: Events, query: Query, terms: Terms, blended: bool) -> None:
        keys, weights = terms
        groups: dict[str, list[int]] = {}
        # Of an attribute's terms, the heaviest speaks for it; of a place's, the narrowest.
        for at in sorted(range(len(keys)), key=lambda at: (-weights[at], -keys[at][1])):
            kind = keys[at][0]
            if kind in (events.sector, COMMITTED) or (
                kind != PRIOR and _tells(events, keys[at], kind in groups)
            ):
                groups.setdefault(kind, []).append(at)
        self._partners = groups.pop(COMMITTED, [])
        self._sectors = groups.pop(events.sector, [])
        self._others = sorted(groups.values(), key=min)
        self._blended = blended
        values = events.attributes[events.sector].values
        self._names = {at: values[keys[at][1]] for at in self._sectors}
        self._given = [at for at in self._sectors if keys[at][1] not in query.inferred]

    def of(
        self, deals: Sequence[int], sentences: Sequence[str], parts: Sequence[float]
    ) -> list[int | str]:
        """An investor's reasons, given its evidence and its part of the score for each term.

        Each is a term, which stands for its sentence, or else a sentence on missing sectors.
        """
        partners = list(filter(sentences.__getitem__, self._partners))
        sectors = list(filter(deals.__getitem__, self._sectors))
        if len(sectors) > 1:
            sectors.sort(key=deals.__getitem__, reverse=True)
        others = []
        for group in self._others:
            at = group[0]
            others.append(at if deals[at] else next(filter(deals.__getitem__, group), at))
        if sectors or not self._sectors:
            # Every tag that the founder gave is answered, and the pitch's fill what room is left.
            inferred = [at for at in sectors if at not in self._given]
            room = max(_MOST_SECTORS - len(sectors) + len(inferred), 0)
            shown = [at for at in sectors if at not in inferred[room:]]
            missing = [at for at in self._given if not deals[at]]
            return [*partners, *shown, *([self._none_in(missing)] if missing else ()), *others]

        shown, lack = [*partners, *others], self._none_in(self._sectors)
        if len(self._sectors) > _MOST_SECTORS:
            lack = f"No deals in any of these {len(self._sectors)} sectors"
        if self._blended:
            best = max(filter(deals.__getitem__, shown), key=parts.__getitem__, default=None)
            if best is None or parts[best] < _DECISIVE:
                lack += "; here because of its overall activity"
            else:
                lack += f"; here because of its {sentences[best]}"
                shown.remove(best)
        return [lack, *shown]

    def _none_in(self, sectors: Sequence[int]) -> str:
        return f"No {listed([self._names[at] for at in sectors], 'or', len(sectors))} deals"
