"""From a table of startups to their answers, for the command line and for Python alike."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from copy import copy
from itertools import batched
from typing import Any

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_client.errors import CallError
from firstcheck_client.tables.shortlists import Answer
from firstcheck_index.attributes.definitions import BUILT_IN, OWN_FIELD
from firstcheck_index.engine.evidence.notes import ignored_name
from firstcheck_index.engine.filters import FILTERS, ONLY
from firstcheck_index.errors import BadInput
from firstcheck_index.progress import Progress, silent
from firstcheck_index.queries.startup import Startup
from firstcheck_index.reading.cohort import Member, read_cohort
from firstcheck_index.reading.files.sources import Source
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.reading.previous import read_previous

__all__ = ["Cohort", "ReadOptions", "read_previous"]

Batch = Sequence[pb.RecommendRequest]
type Ask = Callable[[Batch], Awaitable[pb.BatchRecommendResponse]]
"""Calls BatchRecommend."""

# These keep a batch well inside the scorer's limits and a call's deadline.
_BATCH_BYTES, _BATCH_RESULTS, _BATCH_STARTUPS, _BATCH_PITCHES = 500_000, 2_000, 200, 40
_REFUSALS = ("BAD_INPUT", "NOT_IN_INDEX", "REFUSED")
"""The reasons for which one request fails its whole batch."""


class Cohort:
    """The startups of a file or a frame, read for an index as `read_cohort` describes.

    `notes` names the columns and cells that went unused, and then the startups that got no list.
    """

    def __init__(
        self, source: Source, index: pb.GetIndexResponse, options: ReadOptions, shared: bool = False
    ) -> None:
        own = [attribute.name for attribute in index.attributes if attribute.field == OWN_FIELD]
        self.notes: list[str] = []
        members = read_cohort(source, options, own, shared, self.notes)
        unsupported = [name for name in FILTERS if name not in index.filters]
        self._members = [self._without(unsupported, member) for member in members]

    def _without(self, filters: Sequence[str], member: Member) -> Member:
        """A filter that the data cannot support is noted and left out, as an unreadable cell is."""
        asked = [name for name in filters if member.fields.get(name)]
        notes = [f"ignored the filter {name}, which this data cannot support" for name in asked]
        self.notes += [f"{member.name}: {text}" for text in notes]
        fields = {name: value for name, value in member.fields.items() if name not in asked}
        return member._replace(fields=fields, unread=[*member.unread, *notes])

    async def answers(
        self, common: pb.RecommendRequest, ask: Ask, progress: Progress = silent
    ) -> list[Answer]:
        """Ask for each startup, adding its row to what `common` asks for all of them.

        A startup that is refused gets no investors, and a note that says why. It is an error
        if all are, as after a mistake in `common`.
        """
        common = await self._without_unknown_investors(common, ask)
        requests = [_request(member, common) for member in self._members]
        outcomes: list[pb.RecommendResponse | str] = []
        for batch in _batches(requests, common.page_size):
            outcomes += await _outcomes(batch, ask)
            progress("Recommending", len(outcomes), len(requests))
        if all(isinstance(outcome, str) for outcome in outcomes):
            raise BadInput(f"no startup got a list; for {self._members[0].name}: {outcomes[0]}")

        answers = []
        for member, outcome in zip(self._members, outcomes, strict=True):
            if isinstance(outcome, str):
                self.notes.append(f"{member.name} got no list: {outcome}")
                outcome = pb.RecommendResponse(notes=[f"no list: {outcome}"])
            outcome.notes.extend(member.unread)
            answers.append((member.name, member.id, outcome))
        return answers

    async def best_for(
        self,
        investor: pb.GetInvestorResponse,
        common: pb.RecommendRequest,
        ask: Ask,
        progress: Progress = silent,
    ) -> list[Answer]:
        """The `answers` with just one investor, from its largest share to its smallest.

        A startup that leaves the investor out, or has it already, comes last.
        """
        common = copy(common)
        common.only_investors[:], common.explain, common.page_size = [investor.id], True, 1
        self._members = [own._replace(fields={**own.fields, ONLY: []}) for own in self._members]
        answers = await self.answers(common, ask, progress)
        if any(own.investors and not own.investors[0].HasField("share") for *_, own in answers):
            raise BadInput("only blend gives shares that compare startups; leave the model unset")
        for *_, response in answers:
            response.ClearField("outlook")  # It is of the startup's own list.
        return sorted(
            answers, key=lambda own: [one.share for one in own[2].investors], reverse=True
        )

    async def _without_unknown_investors(
        self, common: pb.RecommendRequest, ask: Ask
    ) -> pb.RecommendRequest:
        """Unknown names in the lists that all startups share are noted once, and not for each."""
        known = copy(common)
        for field in ("exclude_investors", "only_investors"):
            if not (names := getattr(known, field)):
                continue
            probe: dict[str, Any] = {field: names, "model": common.model}
            [outcome] = await _outcomes([pb.RecommendRequest(**probe)], ask)
            unknown = [] if isinstance(outcome, str) else outcome.unknown_names
            dropped = {entry.name: entry for entry in unknown}
            kept = [name for name in names if name not in dropped]
            # An empty list of the only investors would let all of them in.
            names[:] = kept or ([] if field == "exclude_investors" else names[:1])
            self.notes += [
                ignored_name(entry.kind, entry.name, entry.suggestions, entry.ambiguous)
                for entry in dropped.values()
            ]
        return known


def _request(member: Member, common: pb.RecommendRequest) -> pb.RecommendRequest:
    """A row's lists add to the common ones, and its other cells take their place."""
    request = pb.RecommendRequest(**fields_of(member.startup))
    request.MergeFrom(common)
    for field, value in member.fields.items():
        if isinstance(value, list):
            getattr(request, field).extend(value)
        else:
            setattr(request, field, value)
    return request


def _batches(requests: Batch, top: int) -> Iterator[Batch]:
    by_bytes = _BATCH_BYTES // (max(request.ByteSize() for request in requests) + 8)
    most = _BATCH_PITCHES if any(request.pitch for request in requests) else _BATCH_STARTUPS
    size = max(min(_BATCH_RESULTS // top, by_bytes, most), 1)
    return batched(requests, size, strict=False)


async def _outcomes(batch: Batch, ask: Ask) -> list[pb.RecommendResponse | str]:
    """Each request's response, or why it has none. A refused batch is asked again, one by one."""
    try:
        return list((await ask(batch)).responses)
    except CallError as error:
        if error.reason not in _REFUSALS:
            raise
        if len(batch) == 1:
            return [str(error).removeprefix("requests[0]: ")]
    return [outcome for request in batch for outcome in await _outcomes([request], ask)]


def fields_of(startup: Startup) -> dict[str, Any]:
    """The fields of a `RecommendRequest` or a `RankQuery` that describe a startup."""
    fields: dict[str, Any] = {"committed_investors": startup.committed, "attributes": []}
    for name, texts in startup.texts.items():
        if attribute := BUILT_IN.get(name):
            # A longer text from the data would be refused, and the rest is never looked up.
            cut = [text[: attribute.max_length] for text in texts]
            fields[attribute.field] = cut if attribute.many else "".join(cut[:1])
        else:
            fields["attributes"] += [pb.AttributeValue(name=name, value=text) for text in texts]
    return fields
