"""The commands that ask a scorer: `recommend`, `cohort`, `investor` and `tags`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from firstcheck_cli import shortlist
from firstcheck_cli.options import Caller, Json, Reader, grouped
from firstcheck_cli.output import as_dict, note_reading, print_json, print_table, progress_bar, say
from firstcheck_index.errors import BadInput

if TYPE_CHECKING:
    from firstcheck.v1 import scorer_pb2 as pb
    from firstcheck_client.methods import Methods

Paged = TypeVar("Paged", "pb.RecommendResponse", "pb.GetInvestorResponse", "pb.ListTagsResponse")
Names = list[str] | None
_PAGE = 1_000


@dataclass(frozen=True)
class Scorer:
    """Whom to ask."""

    server: Annotated[
        str | None,
        Option(envvar="FIRSTCHECK_SERVER", metavar="HOST:PORT", help="Ask this scorer."),
    ] = None
    events: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Build from this funding file instead. Repeatable."),
    ] = None

    def open(self, reader: Reader, caller: Caller, model: str) -> "Methods":
        if self.events:
            from firstcheck_index.models.registry import DEFAULT_MODEL
            from firstcheck_services.local import LocalClient

            client = LocalClient(
                *self.events, models=[model or DEFAULT_MODEL], options=reader.options
            )
            note_reading(client.reading)
            return client
        if self.server:
            return caller.connect(self.server)
        raise BadInput("give --server HOST:PORT, or --events FILE")


@dataclass(frozen=True)
class Wishes:
    """What a shortlist should be like."""

    model: Annotated[str, Option(metavar="MODEL", help="The index's default if unset.")] = ""
    top: Annotated[int, Option(min=1, metavar="K", help="How many investors.")] = 10
    explain: Annotated[
        bool, Option("--explain", help="Add reasons, similar companies and facts.")
    ] = False
    exclude: Annotated[Names, Option(metavar="INVESTOR", help="Leave out. Repeatable.")] = None
    active_since: Annotated[str, Option(metavar="DATE", help="Require a deal since then.")] = ""
    min_deals: Annotated[
        int, Option(min=0, max=10**9, metavar="N", help="Require this many deals.")
    ] = 0

    def fields(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "explain": self.explain,
            "exclude_investors": self.exclude,
            "active_since": self.active_since,
            "min_deals": self.min_deals,
        }


@grouped
def recommend(
    scorer: Scorer,
    wishes: Wishes,
    reader: Reader,
    caller: Caller,
    tags: Annotated[
        Names, Option("--tag", metavar="TAG", help="What the startup does. Repeatable.")
    ] = None,
    stage: Annotated[str, Option(help="The round that it is raising.")] = "",
    region: Annotated[str, Option(help="Where it is.")] = "",
    committed: Annotated[
        Names, Option(metavar="INVESTOR", help="Has already said yes. Repeatable.")
    ] = None,
    competitor: Annotated[
        Names, Option(metavar="COMPANY", help="Flag its investors. Repeatable.")
    ] = None,
    exclude_competitor_investors: Annotated[
        bool, Option("--exclude-competitor-investors", help="Leave them out instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Rank investors for one startup."""
    ask = partial(
        scorer.open(reader, caller, wishes.model).recommend,
        tags=tags,
        stage=stage,
        region=region,
        committed_investors=committed,
        competitors=competitor,
        exclude_competitor_investors=exclude_competitor_investors,
        **wishes.fields(),
    )
    response, *later = _pages(ask, wishes.top)
    for page in later:
        response.investors.extend(page.investors)
        response.next_page_token = page.next_page_token
    if as_json:
        print_json(as_dict(response))
    else:
        shortlist.print_shortlist(response)


@grouped
def cohort(
    startups: Annotated[
        Path, Argument(metavar="STARTUPS", help="One startup a row: name, tags, stage, region.")
    ],
    scorer: Scorer,
    wishes: Wishes,
    reader: Reader,
    caller: Caller,
    as_json: Json = False,
) -> None:
    """Write a shortlist for each startup in a file, as CSV."""
    from firstcheck.v1.scorer_pb2 import RecommendRequest
    from firstcheck_index.events.reading.companies import read_cohort

    if wishes.top > _PAGE:
        raise BadInput(f"a cohort's shortlists have at most {_PAGE:,} investors each")
    # With --events, the reader's options are for the funding files.
    named = read_cohort(startups, (Reader() if scorer.events else reader).options)
    client = scorer.open(reader, caller, wishes.model)
    requests = [
        RecommendRequest(
            tags=tags,
            stage=stage,
            region=region,
            committed_investors=committed,
            page_size=wishes.top,
            **wishes.fields(),
        )
        for _, (tags, stage, region, committed) in named
    ]
    responses: list[pb.RecommendResponse] = []
    by_size = 500_000 // (max(request.ByteSize() for request in requests) + 8)
    size = max(min(2_000 // wishes.top, by_size, 200), 1)
    with progress_bar() as progress:
        for first in range(0, len(requests), size):
            responses += client.batch_recommend(requests=requests[first : first + size]).responses
            progress("Recommending", len(responses), len(requests))
    answers = [(name, response) for (name, _), response in zip(named, responses, strict=True)]
    if as_json:
        print_json({"startups": [{"startup": name, **as_dict(found)} for name, found in answers]})
    else:
        shortlist.write_csv(answers, wishes.explain)


@grouped
def investor(
    name: Annotated[str, Argument(help="The investor's name.")],
    scorer: Scorer,
    reader: Reader,
    caller: Caller,
    as_json: Json = False,
) -> None:
    """Show an investor's facts and portfolio."""
    client = scorer.open(reader, caller, "popularity")
    response, *later = _pages(partial(client.get_investor, name=name))
    response.portfolio.extend(deal for page in later for deal in page.portfolio)
    response.next_page_token = ""
    if as_json:
        print_json(as_dict(response))
        return
    for line in (
        response.name,
        shortlist.record(response.facts),
        shortlist.usual(response.facts),
        "",
    ):
        say(line)
    deals = [(d.date, d.company, d.stage, "; ".join(d.tags)) for d in response.portfolio]
    print_table(("Date", "Company", "Stage", "Tags"), deals)


@grouped
def tags(
    scorer: Scorer,
    reader: Reader,
    caller: Caller,
    prefix: Annotated[str, Argument(help="Only tags that start with this.")] = "",
    as_json: Json = False,
) -> None:
    """List the tags that the index knows, most used first."""
    client = scorer.open(reader, caller, "popularity")
    found = [tag for page in _pages(partial(client.list_tags, prefix=prefix)) for tag in page.tags]
    if as_json:
        print_json({"tags": [as_dict(tag) for tag in found]})
    else:
        print_table(("Tag", ">Companies"), [(tag.name, f"{tag.companies:,}") for tag in found])


def _pages(ask: Callable[..., Paged], wanted: int = 2**31) -> Iterator[Paged]:
    token = ""
    for first in range(0, wanted, _PAGE):
        page = ask(page_size=min(wanted - first, _PAGE), page_token=token)
        token = page.next_page_token
        yield page
        if not token:
            return
