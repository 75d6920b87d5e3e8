"""`firstcheck cohort`."""

import sys
from pathlib import Path
from typing import Annotated

from firstcheck_cli.commands.recommend import Scorer, ShortlistOptions
from firstcheck_cli.options import POSITIONAL, Caller, Json, Reader
from firstcheck_cli.output import as_dict, note, print_json, progress_bar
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
    from firstcheck.v1.scorer_pb2 import BatchRecommendResponse, RecommendRequest
    from firstcheck_client.calls.signatures import finish
    from firstcheck_client.tables.cohorts import Batch, Cohort
    from firstcheck_client.tables.shortlists import MAX_PAGE
    from firstcheck_services.spreadsheet import shortlists_csv

    if options.top > MAX_PAGE:
        raise BadInput(f"a cohort's shortlists have at most {MAX_PAGE:,} investors each")
    common = RecommendRequest(**options.fields(), page_size=options.top)
    # The CSV always has the reasons, so there --explain only adds the parts of each score.
    common.explain |= not as_json

    async def ask(batch: Batch) -> BatchRecommendResponse:
        return client.batch_recommend(requests=batch)

    with progress_bar() as progress:
        client = scorer.open(reader, caller, options.model, progress)
        read = Cohort(startups, client.get_index(), reader.options, shared=bool(scorer.events))
        answers = finish(read.answers(common, ask, progress))
    for text in read.notes:
        note(text)
    if as_json:
        rows = [
            {"startup": name, "startup_id": own, **as_dict(response)}
            for name, own, response in answers
        ]
        print_json({"startups": rows})
        return
    sys.stdout.buffer.write(shortlists_csv(answers, with_parts=options.explain))
    if noted := sum(bool(response.notes) for _, _, response in answers):
        note(f"{noted:,} of {len(answers):,} startups have something in the notes column")
