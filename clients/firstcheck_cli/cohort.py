"""`firstcheck cohort`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from firstcheck_cli import shortlist
from firstcheck_cli.options import POSITIONAL, Caller, Json, Reader
from firstcheck_cli.output import as_dict, note, print_json, progress_bar
from firstcheck_cli.recommend import PAGE, Scorer, ShortlistOptions
from firstcheck_index.errors import BadInput

if TYPE_CHECKING:
    from firstcheck.v1 import scorer_pb2 as pb
    from firstcheck_index.events.reading.cohort import Member


def cohort(
    startups: Annotated[Path, POSITIONAL],
    /,
    *,
    scorer: Scorer = Scorer(),
    options: ShortlistOptions = ShortlistOptions(),
    reader: Reader = Reader(),
    caller: Caller = Caller(),
    as_json: Json = False,
) -> None:
    """Write a shortlist for each startup in a file, as CSV.

    Args:
        startups: One startup a row: its name or id, and a column for each input of `recommend`.
    """
    from firstcheck_index.events.reading.cohort import read_cohort

    if options.top > PAGE:
        raise BadInput(f"a cohort's shortlists have at most {PAGE:,} investors each")
    client = scorer.open(reader, caller, options.model)
    own = [it.name for it in client.get_index().attributes if it.field == "attributes"]
    notes: list[str] = []
    members = read_cohort(startups, reader.options, own, shared=bool(scorer.events), notes=notes)
    for text in notes:
        note(text)
    requests = [_request(member, options) for member in members]
    responses: list[pb.RecommendResponse] = []
    by_size = 500_000 // (max(request.ByteSize() for request in requests) + 8)
    size = max(min(2_000 // options.top, by_size, 200), 1)
    with progress_bar() as progress:
        for first in range(0, len(requests), size):
            responses += client.batch_recommend(requests=requests[first : first + size]).responses
            progress("Recommending", len(responses), len(requests))
    answers = list(zip(members, responses, strict=True))
    for member, response in answers:
        response.notes.extend(member.unread)
    if as_json:
        print_json(
            {
                "startups": [
                    {"startup": it.name, "startup_id": it.id, **as_dict(found)}
                    for it, found in answers
                ]
            }
        )
    else:
        shortlist.write_csv(answers, options.explain)


def _request(member: "Member", options: ShortlistOptions) -> "pb.RecommendRequest":
    """A row's lists add to the command line's, and its other cells take their place."""
    from firstcheck.v1.scorer_pb2 import RecommendRequest
    from firstcheck_services.scorer.requests import fields_of, question_of

    common = options.fields()
    own: dict[str, Any] = {
        field: [*common.get(field, ()), *value] if isinstance(value, list) else value
        for field, value in member.fields.items()
    }
    request = RecommendRequest(**fields_of(member.startup) | common | own)
    try:
        question_of(request)  # The scorer would refuse the whole batch, and name no startup.
    except BadInput as error:
        raise BadInput(f"{member.name}: {error}") from None
    request.page_size = options.top
    return request
