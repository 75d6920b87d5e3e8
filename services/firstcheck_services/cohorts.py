"""From a table of startups to batches of requests, for the command line and for Python alike."""

from collections.abc import Iterator, Sequence

from firstcheck.v1.scorer_pb2 import GetIndexResponse, RecommendRequest, RecommendResponse
from firstcheck_client.shortlists import Answer
from firstcheck_index.attributes.definitions import OWN_FIELD
from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.cohort import Member, read_cohort
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.sources import Source
from firstcheck_services.scorer.requests import fields_of, question_of

__all__ = ["Cohort", "ReadOptions"]

# These keep a batch well inside the scorer's limits and a call's deadline.
_BATCH_BYTES, _BATCH_RESULTS, _BATCH_STARTUPS = 500_000, 2_000, 200


class Cohort:
    """The startups of a file or a frame, read for an index as `read_cohort` describes.

    `notes` names the columns and cells that went unused.
    """

    def __init__(
        self, source: Source, index: GetIndexResponse, options: ReadOptions, shared: bool = False
    ) -> None:
        own = [it.name for it in index.attributes if it.field == OWN_FIELD]
        self.notes: list[str] = []
        self.members = read_cohort(source, options, own, shared, self.notes)

    def batches(self, common: RecommendRequest) -> Iterator[list[RecommendRequest]]:
        """A request for each startup, which adds its row to what `common` asks for all of them."""
        requests = [_request(member, common) for member in self.members]
        by_bytes = _BATCH_BYTES // (max(request.ByteSize() for request in requests) + 8)
        size = max(min(_BATCH_RESULTS // common.page_size, by_bytes, _BATCH_STARTUPS), 1)
        for first in range(0, len(requests), size):
            yield requests[first : first + size]

    def answers(self, responses: Sequence[RecommendResponse]) -> list[Answer]:
        """Each startup with its response, whose notes gain the cells that could not be read."""
        answers = []
        for member, response in zip(self.members, responses, strict=True):
            response.notes.extend(member.unread)
            answers.append((member.name, member.id, response))
        return answers


def _request(member: Member, common: RecommendRequest) -> RecommendRequest:
    """A row's lists add to the common ones, and its other cells take their place."""
    request = RecommendRequest(**fields_of(member.startup))
    request.MergeFrom(common)
    for field, value in member.fields.items():
        if isinstance(value, list):
            getattr(request, field).extend(value)
        else:
            setattr(request, field, value)
    request.ClearField("page_size")  # It is no part of the question.
    try:
        question_of(request)  # The scorer would refuse the whole batch, and name no startup.
    except BadInput as error:
        raise BadInput(f"{member.name}: {error}") from None
    request.page_size = common.page_size
    return request
