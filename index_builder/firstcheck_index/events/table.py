"""The cleaned events that every model, index and evaluation starts from."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Ints, Mask, Sparse, binary, counts
from firstcheck_index.events.days import UNDATED, YEAR, day_text
from firstcheck_index.vocabulary import Vocabulary, fold

_VOCABULARIES = ("investors", "companies", "tags", "stages", "regions")
_ARRAYS = ("investor", "company", "day", "stage", "region")


@dataclass(frozen=True, eq=False)
class Events:
    """Distinct (investor, company, day) events, as parallel arrays of vocabulary positions.

    The same events always give the same arrays, whatever order they came in. Events are sorted
    by day, company and investor. Investors are sorted by recent activity, which is the order of
    ties in a ranking; the other vocabularies are alphabetical. Every name has an event.
    """

    investors: Vocabulary
    companies: Vocabulary
    tags: Vocabulary
    stages: Vocabulary
    regions: Vocabulary
    investor: Ints
    company: Ints
    day: Ints
    stage: Ints
    """-1 where the event has none."""
    region: Ints
    """-1 where the event has none."""
    tagged: Sparse
    """Event by tag."""

    def __len__(self) -> int:
        return len(self.day)

    @cached_property
    def dated(self) -> Mask:
        return np.asarray(self.day != UNDATED)

    @property
    def first_day(self) -> int:
        """The day of the earliest dated event, or UNDATED."""
        return int(self.day[self.dated.argmax()])

    @property
    def last_day(self) -> int:
        return int(self.day[-1])

    def summary(self) -> dict[str, Any]:
        """The counts and dates that describe the data, by the names that users see."""
        return {
            "events": len(self),
            "investors": len(self.investors),
            "companies": len(self.companies),
            "tags": len(self.tags),
            "first_date": day_text(self.first_day) or None,
            "last_date": day_text(self.last_day) or None,
        }

    @cached_property
    def investor_company(self) -> Sparse:
        """1 if the investor ever invested in the company."""
        shape = (len(self.investors), len(self.companies))
        return binary(counts(self.investor, self.company, shape))

    @cached_property
    def company_tag(self) -> Sparse:
        """1 if any event of the company has the tag."""
        owner = counts(self.company, np.arange(len(self)), (len(self.companies), len(self)))
        return binary(owner @ self.tagged)

    @cached_property
    def investor_tag(self) -> Sparse:
        """The weighted virtual link: the investor's number of companies with the tag."""
        return self.investor_company @ self.company_tag

    def parts(self) -> Iterator[tuple[str, bytes]]:
        """The events as named byte strings: names as JSON, numbers as little-endian int32."""
        for name in _VOCABULARIES:
            yield name, json.dumps(getattr(self, name).names, ensure_ascii=False).encode()
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        arrays |= {"tag": self.tagged.indices, "tag_start": self.tagged.indptr}
        for name, array in arrays.items():
            yield name, array.astype("<i4").tobytes()

    @staticmethod
    def from_parts(part: Callable[[str], bytes]) -> "Events":
        names = {name: Vocabulary(json.loads(part(name))) for name in _VOCABULARIES}
        arrays = {name: np.frombuffer(part(name), "<i4") for name in _ARRAYS}
        tag, start = (np.frombuffer(part(name), "<i4") for name in ("tag", "tag_start"))
        shape = (len(start) - 1, len(names["tags"]))
        tagged = csr_array((np.ones(len(tag), np.bool_), tag, start), shape=shape)
        fields: dict[str, Any] = {**names, **arrays, "tagged": tagged}
        return Events(**fields)

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for _, part in self.parts():
            digest.update(part)
        return digest.hexdigest()

    def where(self, keep: Mask) -> "Events":
        """Some of the events, with no trace of the others in any vocabulary or order."""
        rows = np.flatnonzero(keep)
        investors, investor = _used(self.investors, self.investor[rows])
        companies, company = _used(self.companies, self.company[rows])
        stages, stage = _used(self.stages, self.stage[rows])
        regions, region = _used(self.regions, self.region[rows])
        tagged = self.tagged[rows]
        tags, tag = _used(self.tags, tagged.indices)
        tagged = csr_array((tagged.data, tag, tagged.indptr), shape=(len(rows), len(tags)))
        names = (investors, companies, tags, stages, regions)
        return Events(*names, investor, company, self.day[rows], stage, region, tagged).in_order()

    def in_order(self) -> "Events":
        """The same events, with investors and events in their fixed order."""
        age = self.day.max(initial=UNDATED) - self.day
        # Whole numbers add up to the same total in any order.
        weight = np.ceil(2.0 ** (20 - np.minimum(age / YEAR, 20)))
        activity = np.bincount(self.investor, weight, len(self.investors))
        keys = [fold(name) for name in self.investors.names]
        by_name = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int32)
        by_activity = by_name[np.argsort(-activity[by_name], kind="stable")]
        investor = np.argsort(by_activity).astype(np.int32)[self.investor]
        rows = event_order(self.day, self.company, investor)
        return replace(
            self,
            investors=Vocabulary([self.investors.names[i] for i in by_activity.tolist()]),
            investor=investor[rows],
            company=self.company[rows],
            day=self.day[rows],
            stage=self.stage[rows],
            region=self.region[rows],
            tagged=self.tagged[rows],
        )


def event_order(day: Ints, company: Ints, investor: Ints) -> Ints:
    """Sorts by day, company and investor, in two quick passes rather than a slow lexsort."""
    rounds = day.astype(np.int64) << 32 | company
    order: Ints = rounds.argsort()
    numbered = (np.diff(rounds[order], prepend=0) != 0).cumsum()
    return np.asarray(order[(numbered << 32 | investor[order]).argsort(kind="stable")])


def _used(vocabulary: Vocabulary, positions: Ints) -> tuple[Vocabulary, Ints]:
    """The names that occur, and the positions among just those."""
    used = np.flatnonzero(np.bincount(positions[positions >= 0]))
    renumbered = np.full(len(vocabulary) + 1, -1, np.int32)
    renumbered[used] = np.arange(len(used))
    return Vocabulary([vocabulary.names[i] for i in used.tolist()]), renumbered[positions]
