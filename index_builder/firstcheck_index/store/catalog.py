"""The one key that changes: which versions exist, and which of them is served."""

import json
import math
import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from firstcheck_index.errors import Damaged, NotFound, Refused, Unavailable

CATALOG_FORMAT = 1
"""A version has a format of its own, so older scorers can still follow a rollback."""
KEEP = 3
"""Versions kept by default, the served one included."""
GRACE = 120.0
"""Seconds that a version outlives being served, so that every scorer has moved on."""
SILENT = 15.0
"""Seconds without a heartbeat after which another build may take a builder's place."""
ABANDONED = 3600.0
"""Seconds of silence after which `prune` takes a builder for dead."""


@dataclass(frozen=True)
class Entry:
    """A whole, verified version."""

    version: str
    started: float
    """When its build began, before any file was read. All times here are Redis's."""
    events: int
    bytes: int
    data: str
    """A checksum of its events."""
    recipe: str
    """A checksum of its options and the builder's version."""
    manifest_bytes: int
    until: str
    """If set, it is an index of the past: only events before this date."""
    retired: float = 0
    """When the pointer last moved to it or away from it."""
    rolled_back: bool = False
    """The pointer was moved back past it, so a later rollback skips it."""


@dataclass(frozen=True)
class Draft:
    """A version being written. There is one at most, and other builds wait for it."""

    version: str
    started: float
    touched: float


@dataclass(frozen=True)
class Catalog:
    served: str = ""
    entries: tuple[Entry, ...] = ()
    """Oldest first."""
    draft: Draft | None = None
    held: tuple[str, ...] = ()
    """Checksums of the events or files that were rolled back. A build of them publishes nothing."""

    @property
    def moved(self) -> float:
        """When the pointer last moved. This only ever rises, unless Redis loses writes."""
        return max((max(entry.started, entry.retired) for entry in self.entries), default=0)

    def entry(self, version: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.version == version), None)

    def served_entry(self) -> Entry:
        if entry := self.entry(self.served):
            return entry
        raise Unavailable("no index yet in this Redis and namespace; run `firstcheck build`")

    def busy(self, now: float) -> bool:
        """Whether a live builder is writing."""
        return self.draft is not None and now - self.draft.touched < SILENT

    def check_not_overtaken(self, started: float) -> None:
        if any(entry.started > started for entry in self.entries):
            raise _displaced()

    def claimed(self, draft: Draft) -> Catalog:
        self.check_not_overtaken(draft.started)
        if self.draft and self.draft.started > draft.started:
            raise _displaced()
        return replace(self, draft=draft)

    def touched(self, version: str, now: float) -> Catalog:
        if not self.draft or self.draft.version != version:
            raise _displaced()
        return replace(self, draft=replace(self.draft, touched=now))

    def released(self, version: str) -> Catalog:
        return replace(self, draft=None) if self.draft and self.draft.version == version else self

    def published(self, entry: Entry, now: float) -> Catalog:
        if self.entry(entry.version):
            return self  # The first try went through, and only its reply was lost.
        added = replace(self.touched(entry.version, now), entries=(*self.entries, entry))
        return added.serving(entry.version, now).released(entry.version)

    def serving(self, version: str, now: float) -> Catalog:
        """With the pointer moved. Moving it back holds off the data of every later version."""
        chosen = self.entry(version)
        if not chosen:
            raise NotFound(f"there is no version {version!r}; see `firstcheck index list`")
        later = self.entries[self.entries.index(chosen) + 1 :]
        now = math.nextafter(max(now, self.moved), math.inf)  # A new primary's clock may be behind.
        entries = (
            replace(
                entry,
                retired=now if entry.version in (self.served, version) else entry.retired,
                rolled_back=entry != chosen and (entry.rolled_back or entry in later),
            )
            for entry in self.entries
        )
        held = tuple(sorted({*self.held, *(entry.data for entry in later)})) if later else ()
        return replace(self, served=version, entries=tuple(entries), held=held)

    def holding(self, checksums: Collection[str]) -> Catalog:
        """With more data held, and the versions made of it marked as rolled back."""
        served = self.served_entry()
        entries = (
            replace(entry, rolled_back=True)
            if entry.data in checksums and entry.data != served.data
            else entry
            for entry in self.entries
        )
        return replace(self, entries=tuple(entries), held=tuple(sorted({*self.held, *checksums})))

    def pruned(self, keep: int, now: float) -> Catalog:
        """With the served version, and the latest good others up to `keep` in all."""
        ranked = sorted(
            self.entries, key=lambda e: (e.version == self.served, not e.rolled_back, e.retired)
        )
        kept = [e for e in self.entries if e in ranked[-keep:] or now - e.retired < GRACE]
        alive = self.draft and now - self.draft.touched < ABANDONED
        return replace(self, entries=tuple(kept), draft=self.draft if alive else None)

    def to_json(self) -> bytes:
        return json.dumps({"format": CATALOG_FORMAT, **asdict(self)}).encode()

    @staticmethod
    def from_json(stored: bytes) -> Catalog:
        if not stored:
            return Catalog()
        try:
            fields = json.loads(stored)
            check_format(fields["format"], CATALOG_FORMAT)
            entries = tuple(Entry(**entry) for entry in fields["entries"])
            draft = fields["draft"] and Draft(**fields["draft"])
            return Catalog(fields["served"], entries, draft, tuple(fields["held"]))
        except ValueError, KeyError, TypeError:
            raise Damaged("the index's catalog is corrupt; run `firstcheck build`") from None


def new_version(started: float) -> str:
    """A name for the version of a build that began then."""
    return f"{datetime.fromtimestamp(started, UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def check_format(found: int, latest: int) -> None:
    if found > latest:
        raise Refused(f"the index has format {found}, newer than {latest}; upgrade firstcheck")


def _displaced() -> Refused:
    return Refused("a build that started later has taken over, so this one published nothing")
