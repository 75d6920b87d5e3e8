"""`firstcheck cohort`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firstcheck_cli import shortlist
from firstcheck_cli.options import POSITIONAL, Caller, Json, Reader
from firstcheck_cli.output import as_dict, print_json, progress_bar
from firstcheck_cli.recommend import PAGE, Scorer, ShortlistOptions
from firstcheck_index.errors import BadInput

if TYPE_CHECKING:
    from firstcheck.v1 import scorer_pb2 as pb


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
        startups: One startup a row: its name or id, and a column for each attribute.
    """
    from firstcheck.v1.scorer_pb2 import RecommendRequest
    from firstcheck_index.events.reading.cohort import read_cohort
    from firstcheck_services.scorer.requests import fields_of

    if options.top > PAGE:
        raise BadInput(f"a cohort's shortlists have at most {PAGE:,} investors each")
    client = scorer.open(reader, caller, options.model)
    own = [it.name for it in client.get_index().attributes if it.field == "attributes"]
    members = read_cohort(startups, reader.options, own, shared=bool(scorer.events))
    requests = [
        RecommendRequest(**fields_of(member.startup), page_size=options.top, **options.fields())
        for member in members
    ]
    responses: list[pb.RecommendResponse] = []
    by_size = 500_000 // (max(request.ByteSize() for request in requests) + 8)
    size = max(min(2_000 // options.top, by_size, 200), 1)
    with progress_bar() as progress:
        for first in range(0, len(requests), size):
            responses += client.batch_recommend(requests=requests[first : first + size]).responses
            progress("Recommending", len(responses), len(requests))
    answers = list(zip(members, responses, strict=True))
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
