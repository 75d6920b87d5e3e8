"""`firstcheck cohort`."""

import sys
from pathlib import Path
from typing import Annotated

from firstcheck_cli.options import POSITIONAL, Caller, Json, Reader
from firstcheck_cli.output import as_dict, note, print_json, progress_bar
from firstcheck_cli.recommend import PAGE, Scorer, ShortlistOptions
from firstcheck_index.errors import BadInput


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
    from firstcheck.v1.scorer_pb2 import RecommendRequest, RecommendResponse
    from firstcheck_services.cohorts import Cohort
    from firstcheck_services.spreadsheet import shortlists_csv

    if options.top > PAGE:
        raise BadInput(f"a cohort's shortlists have at most {PAGE:,} investors each")
    client = scorer.open(reader, caller, options.model)
    read = Cohort(startups, client.get_index(), reader.options, shared=bool(scorer.events))
    for text in read.notes:
        note(text)
    common = RecommendRequest(**options.fields(), page_size=options.top)
    # The CSV always has the reasons, so there --explain only adds the parts of each score.
    common.explain |= not as_json
    responses: list[RecommendResponse] = []
    with progress_bar() as progress:
        for batch in read.batches(common):
            responses += client.batch_recommend(requests=batch).responses
            progress("Recommending", len(responses), len(read.members))
    answers = read.answers(responses)
    if as_json:
        rows = [{"startup": name, "startup_id": own, **as_dict(it)} for name, own, it in answers]
        print_json({"startups": rows})
        return
    sys.stdout.buffer.write(shortlists_csv(answers, with_parts=options.explain))
    if noted := sum(bool(response.notes) for response in responses):
        note(f"{noted:,} of {len(answers):,} startups have something in the notes column")
