"""`firstcheck cohort`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from firstcheck_cli.commands.recommend import Scorer, ShortlistOptions
from firstcheck_cli.options import POSITIONAL, Caller, Json, Reader
from firstcheck_cli.output import as_dict, note, print_json, progress_bar
from firstcheck_index.errors import BadInput
from firstcheck_index.wording import counted


def cohort(
    startups: Annotated[Path, POSITIONAL],
    /,
    *,
    scorer: Scorer = Scorer(),
    options: ShortlistOptions = ShortlistOptions(),
    previous: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    for_investor: Annotated[str, Parameter("--for", metavar="INVESTOR")] = "",
    handouts: Annotated[Path | None, Parameter(metavar="FOLDER")] = None,
    reader: Reader = Reader(),
    caller: Caller = Caller(),
    as_json: Json = False,
) -> None:
    """Write a shortlist for each startup in a file, as CSV.

    Args:
        startups: One startup a row: its name or id, and a column for each input of `recommend`.
        previous: An earlier run's CSV. A column `change` says who is new.
        for_investor: Rank the startups for this investor instead, best match first.
        handouts: Also write one printable page for each startup.
    """
    from firstcheck.v1.scorer_pb2 import BatchRecommendResponse, RecommendRequest
    from firstcheck_client.calls.signatures import finish
    from firstcheck_client.tables.cohorts import Batch, Cohort, read_previous
    from firstcheck_client.tables.shortlists import MAX_PAGE, Extras, change_of
    from firstcheck_services.spreadsheet import shortlists_csv

    if options.top > MAX_PAGE:
        raise BadInput(f"a cohort's shortlists have at most {MAX_PAGE:,} investors each")
    if handouts and for_investor:
        raise BadInput("handouts are founders' lists, so they do not go with --for")
    common = RecommendRequest(**options.fields(), page_size=options.top)
    # The CSV always has the reasons, so there --explain only adds the parts of each score.
    common.explain |= not as_json or bool(handouts)

    earlier = read_previous(previous) if previous else None

    async def ask(batch: Batch) -> BatchRecommendResponse:
        return client.batch_recommend(requests=batch)

    with progress_bar() as progress:
        client = scorer.open(reader, caller, options.model, progress)
        index = client.get_index()
        read = Cohort(startups, index, reader.options, shared=bool(scorer.events))
        if for_investor:
            investor = client.get_investor(for_investor)
            answers = finish(read.best_for(investor, common, ask, progress))
        else:
            answers = finish(read.answers(common, ask, progress))
    for text in read.notes:
        note(text)
    if handouts:
        from firstcheck_services.handouts.writing import write_handouts

        write_handouts(handouts, answers, index)
        note(f"wrote {counted(len(answers), 'handout')} to {handouts}")
    if as_json:
        rows = [
            {"startup": name, "startup_id": own, **as_dict(response)}
            for name, own, response in answers
        ]
        for row, answer in zip(rows, answers, strict=True):
            for shown, own in zip(row["investors"], answer[2].investors, strict=True):
                if earlier is not None:
                    shown["change"] = change_of(earlier, answer, own)
        print_json({"startups": rows})
        return
    extras = Extras(options.explain, earlier, bool(for_investor))
    sys.stdout.buffer.write(shortlists_csv(answers, extras))
    if noted := sum(bool(response.notes) for _, _, response in answers):
        note(f"{noted:,} of {len(answers):,} startups have something in the notes column")
