"""The commands that ask a scorer: `recommend`, `investor` and `tags`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from firstcheck_cli import shortlist
from firstcheck_cli.options import (
    ADDRESS,
    DATE,
    POSITIONAL,
    Caller,
    IndexFile,
    Json,
    Reader,
    between,
    pairs,
    section,
    variable,
)
from firstcheck_cli.output import as_dict, note_reading, print_json, print_table, progress_bar, say
from firstcheck_index.errors import BadInput
from firstcheck_index.progress import Progress, silent

if TYPE_CHECKING:
    from firstcheck.v1 import scorer_pb2 as pb
    from firstcheck_client.methods import Methods

Investors = Annotated[Sequence[str], Parameter(metavar="INVESTOR")]


@section("Whom to ask")
@dataclass(frozen=True)
class Scorer:
    """A running scorer, or the files to make one from."""

    server: Annotated[str, ADDRESS, variable("SERVER")] = ""
    """Ask this scorer."""
    events: Annotated[Sequence[Path], Parameter(metavar="FILE")] = ()
    """Build from this funding file instead. Repeatable."""
    index: IndexFile = None

    def open(
        self, reader: Reader, caller: Caller, model: str, progress: Progress = silent
    ) -> Methods:
        if self.index and self.events:
            raise BadInput("give --index or --events, not both")
        if self.index:
            from firstcheck_services.local import LocalClient

            return LocalClient(index=self.index)
        if self.events:
            from firstcheck_index.models.registry import DEFAULT_MODEL
            from firstcheck_services.local import LocalClient

            client = LocalClient(
                *self.events,
                models=[model or DEFAULT_MODEL],
                options=reader.options,
                encoder=reader.encoder,
                on_progress=progress,
            )
            note_reading(client.reading)
            return client
        if self.server:
            return caller.connect(self.server)
        raise BadInput("give --server HOST:PORT, --events FILE or --index FILE")


@section("Shortlist")
@dataclass(frozen=True)
class ShortlistOptions:
    """What a shortlist should be like, whichever startup it is for."""

    model: Annotated[str, Parameter(metavar="MODEL")] = ""
    """The index's default if unset."""
    top: Annotated[int, between(1)] = 10
    """How many investors."""
    explain: bool = False
    """Add reasons, facts, shares, the outlook, and companies like this one."""
    exclude: Investors = ()
    """Leave out. Repeatable."""
    exclude_from: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """The same from a file: one name or id a line, or a table with a column of them."""
    active_since: Annotated[str, DATE] = ""
    """Require a deal since then."""
    min_deals: Annotated[int, between(0, 10**9)] = 0
    """Require this many deals."""
    in_sector: bool = False
    """Require a company with one of the tags."""
    leads: bool = False
    """Require a round that they led."""
    investor_type: Annotated[Sequence[str], Parameter(metavar="TYPE")] = ()
    """Require one of these types. Repeatable."""
    exclude_investor_type: Annotated[Sequence[str], Parameter(metavar="TYPE")] = ()
    """Leave out this type, and keep those whose type is unknown. Repeatable."""
    investor_country: Annotated[Sequence[str], Parameter(metavar="COUNTRY")] = ()
    """Require one of these countries. Repeatable."""
    only: Investors = ()
    """Show just these, each with its real rank. Repeatable."""
    only_from: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """The same from a file: one name or id a line, or a table with a column of them."""

    def fields(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "explain": self.explain,
            "exclude_investors": [*self.exclude, *_listed_in(self.exclude_from)],
            "active_since": self.active_since,
            "min_deals": self.min_deals,
            "in_sector": self.in_sector,
            "leads": self.leads,
            "investor_types": self.investor_type,
            "exclude_investor_types": self.exclude_investor_type,
            "investor_countries": self.investor_country,
            "only_investors": [*self.only, *_listed_in(self.only_from)],
        }


@cache
def _listed_in(path: Path | None) -> list[str]:
    if not path:
        return []
    from firstcheck_index.reading.name_list import read_name_list

    return read_name_list(path)


def recommend(
    *,
    scorer: Scorer = Scorer(),
    options: ShortlistOptions = ShortlistOptions(),
    reader: Reader = Reader(),
    caller: Caller = Caller(),
    pitch: Annotated[str, Parameter(metavar="TEXT")] = "",
    tags: Annotated[Sequence[str], Parameter("--tag", metavar="TAG")] = (),
    ignore_tag: Annotated[Sequence[str], Parameter(metavar="TAG")] = (),
    stage: str = "",
    region: str = "",
    raising: Annotated[str, Parameter(metavar="AMOUNT")] = "",
    attribute: Annotated[Sequence[str], Parameter(metavar="NAME=VALUE")] = (),
    committed: Investors = (),
    competitor: Annotated[Sequence[str], Parameter(metavar="COMPANY")] = (),
    exclude_competitor_investors: bool = False,
    as_json: Json = False,
) -> None:
    """Rank investors for one startup.

    Args:
        pitch: What the startup does, in a sentence or a paragraph.
        tags: The same as a tag. Repeatable.
        ignore_tag: Do not take this tag from the pitch. Repeatable.
        stage: The round that it is raising.
        region: Where it is: a city, a state or a country, or several with commas.
        raising: How much, as in $1.5M, €750k or 500万人民币.
        attribute: A value of one of the platform's own attributes. Repeatable.
        committed: Has already said yes. Repeatable.
        competitor: Flag its investors. Repeatable.
        exclude_competitor_investors: Leave them out instead.
    """
    from firstcheck.v1.scorer_pb2 import AttributeValue

    own = [AttributeValue(name=n, value=v) for n, v in pairs("--attribute", "NAME", attribute)]
    question = dict(
        pitch=pitch,
        tags=tags,
        ignored_tags=ignore_tag,
        stage=stage,
        region=region,
        raising=raising,
        attributes=own,
        committed_investors=committed,
        competitors=competitor,
        exclude_competitor_investors=exclude_competitor_investors,
        **options.fields(),
    )
    chosen = bool(question["only_investors"])
    question["explain"] = options.explain or (chosen and not as_json)  # For their real ranks.
    with progress_bar() as progress:
        client = scorer.open(reader, caller, options.model, progress)
        response, *later = _pages(partial(client.recommend, **question), options.top)
    for page in later:
        response.investors.extend(page.investors)
        response.next_page_token = page.next_page_token
    if as_json:
        print_json(as_dict(response))
    else:
        shortlist.print_shortlist(response, options.explain, chosen)


def investor(
    name: Annotated[str, POSITIONAL],
    /,
    *,
    scorer: Scorer = Scorer(),
    reader: Reader = Reader(),
    caller: Caller = Caller(),
    as_json: Json = False,
) -> None:
    """Show an investor's facts and portfolio.

    Args:
        name: The investor's name or id.
    """
    client = scorer.open(reader, caller, "popularity")
    response, *later = _pages(partial(client.get_investor, name=name))
    response.portfolio.extend(deal for page in later for deal in page.portfolio)
    response.next_page_token = ""
    if as_json:
        print_json(as_dict(response))
        return
    facts = response.facts
    usual = (facts.usual_tags, facts.usual_stages, facts.usual_regions)
    say(f"{response.name} [{response.id}]")
    details = {
        **shortlist.fact_lines(facts),
        "thesis": facts.thesis,
        "usual": "\n".join("; ".join(names) for names in usual if names),
        "with": "; ".join(
            f"{partner.name} ({partner.rounds})" for partner in response.co_investors
        ),
    }
    shortlist.print_details(details)
    say()
    led = {True: "yes", False: "no"}
    deals = [
        (
            *(deal.date, deal.company, deal.stage, deal.amount),
            *(led[deal.led] if deal.HasField("led") else "", deal.region, "; ".join(deal.tags)),
        )
        for deal in response.portfolio
    ]
    print_table(("Date", "Company", "Stage", ">Round", "Led", "Place", "Tags"), deals)


def tags(
    prefix: Annotated[str, POSITIONAL] = "",
    /,
    *,
    scorer: Scorer = Scorer(),
    reader: Reader = Reader(),
    caller: Caller = Caller(),
    as_json: Json = False,
) -> None:
    """List the tags that the index knows, most used first.

    Args:
        prefix: Only tags that start with this.
    """
    client = scorer.open(reader, caller, "popularity")
    found = [tag for page in _pages(partial(client.list_tags, prefix=prefix)) for tag in page.tags]
    if as_json:
        print_json({"tags": [as_dict(tag) for tag in found]})
    else:
        print_table(("Tag", ">Companies"), [(tag.name, f"{tag.companies:,}") for tag in found])


def _pages[Paged: (pb.RecommendResponse, pb.GetInvestorResponse, pb.ListTagsResponse)](
    ask: Callable[..., Paged], wanted: int = 2**31
) -> Iterator[Paged]:
    from firstcheck_client.tables.shortlists import MAX_PAGE

    token = ""
    for first in range(0, wanted, MAX_PAGE):
        page = ask(page_size=min(wanted - first, MAX_PAGE), page_token=token)
        token = page.next_page_token
        yield page
        if not token:
            return
