"""The methods of every kind of client, each written once."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterable, Mapping
from typing import Any, Unpack

from google.protobuf.message import Message

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck.v1.evaluation_pb2 import EvaluateRequest
from firstcheck_client.calls.parameters import Choices, Page, PagedQuestion, Question, Study
from firstcheck_client.calls.requests import is_missing, request_of
from firstcheck_client.calls.signatures import method
from firstcheck_client.evaluation import Evaluation
from firstcheck_client.tables.frames import Frame, FrameKind, frame_of, kind_among
from firstcheck_client.tables.shortlists import MAX_PAGE, Extras, table_of


class Methods(ABC):
    """A keyword is its request's field, which the .proto files describe. None and NaN give none."""

    _frames: FrameKind

    @method
    async def shortlist(
        self, *, top: int = 10, explain: bool = False, **fields: Unpack[Question]
    ) -> Frame:
        """The `top` investors for one startup, with their reasons, as a data frame.

        `explain` adds the parts of each score. The other keywords are those of `recommend`.
        """
        request = _explained(top, fields)
        wanted = request.page_size
        request.page_size = min(wanted, MAX_PAGE)
        response = page = await self._call("Recommend", request)
        while page.next_page_token and (lacking := wanted - len(response.investors)):
            request.page_size, request.page_token = min(lacking, MAX_PAGE), page.next_page_token
            page = await self._call("Recommend", request)
            response.investors.extend(page.investors)
        table = table_of([("", "", response)], Extras(explain))
        del table["startup"], table["startup_id"]
        return frame_of(table, self._frames)

    @method
    async def shortlists(
        self,
        startups: Frame,
        *,
        top: int = 10,
        explain: bool = False,
        columns: Mapping[str, str] | None = None,
        previous: Frame | None = None,
        for_investor: str | None = None,
        **fields: Unpack[Choices],
    ) -> Frame:
        """A `shortlist` for each row of a frame or a file, as one frame of the same kind.

        Args:
            startups: A name or an id, and a column for any keyword of `shortlist` but `model`,
                `top` and `explain`. It is read as `firstcheck cohort` reads its file. Unused
                columns, unusable cells and startups that get no list give a warning.
            columns: Headers that would not be guessed, by role, as in {"tags": "Vertical"}.
            previous: An earlier result, as a frame or a file. The column `change` says who is new.
            for_investor: Rank the startups for this investor instead, best match first.
            fields: They hold for every startup. A row's lists add to them, and its other cells
                take their place.
        """
        # Reading a table takes NumPy and polars, which no other method needs.
        from firstcheck_client.tables.cohorts import Batch, Cohort, ReadOptions, read_previous

        kind, common = kind_among([startups], self._frames), _explained(top, fields)
        if top > MAX_PAGE:
            raise ValueError(f"top may be at most {MAX_PAGE:,} for many startups, not {top:,}")
        index = await self._call("GetIndex", pb.GetIndexRequest())
        cohort = Cohort(startups, index, ReadOptions(columns or {}))
        earlier = None if previous is None else read_previous(previous)

        def ask(batch: Batch) -> Awaitable[pb.BatchRecommendResponse]:
            return self._call("BatchRecommend", pb.BatchRecommendRequest(requests=batch))

        if for_investor:
            found = await self._call("GetInvestor", pb.GetInvestorRequest(name=for_investor))
            answers = await cohort.best_for(found, common, ask)
        else:
            answers = await cohort.answers(common, ask)
        if cohort.notes:
            warnings.warn("\n".join(cohort.notes), stacklevel=5)
        return frame_of(table_of(answers, Extras(explain, earlier, bool(for_investor))), kind)

    @method
    async def recommend(self, **fields: Unpack[PagedQuestion]) -> pb.RecommendResponse:
        """One page of investors for a startup, as a message. `shortlist` gives a data frame.

        Args:
            pitch: What the startup does, in a sentence or a paragraph.
            tags: The same, as tags.
            ignored_tags: Tags that are not to be taken from the pitch.
            stage: The round that it is raising, such as "Series A".
            region: A city, a state or a country, or several with commas.
            raising: The size of the round, such as "€750k". A number is US dollars.
            attributes: The platform's own, such as {"accelerator": "Hatch"}.
            committed_investors: Those who have said yes. `blend` favours their partners.
            competitors: Companies whose investors are flagged.
            exclude_competitor_investors: Leave those investors out instead.
            model: One of the index's models, if not its default.
            exclude_investors: Leave these out.
            only_investors: Rank just these.
            active_since: Require a deal on or after this date.
            min_deals: Require this many deals.
            in_sector: Require a company with one of the tags.
            leads: Require a round that they led.
            investor_types: Require one of these types.
            exclude_investor_types: Leave these types out, and keep those of no known type.
            investor_countries: Require one of these countries.
            page_size: 10 if unset, and at most 1,000.
            page_token: The `next_page_token` of the previous page.
            explain: Add reasons, facts, ranks, shares, the outlook and companies like this one.
        """
        return await self._ask("Recommend", pb.RecommendRequest, fields)

    @method
    async def batch_recommend(
        self, requests: Iterable[pb.RecommendRequest | PagedQuestion] | None = None
    ) -> pb.BatchRecommendResponse:
        """First pages for many startups, each a dict of `recommend`'s keywords or a message.

        For a data frame of startups, use `shortlists`.
        """
        if hasattr(requests, "columns"):
            raise TypeError("requests takes dicts or messages; give a data frame to shortlists()")
        return await self._ask("BatchRecommend", pb.BatchRecommendRequest, {"requests": requests})

    @method
    async def rank_investors(
        self,
        *,
        queries: Iterable[pb.RankQuery | Mapping[str, Any]] | None = None,
        model: str | None = None,
    ) -> pb.RankInvestorsResponse:
        """Where each query's `investors` come in the whole ranking for the startup it describes."""
        fields = {"queries": queries, "model": model}
        return await self._ask("RankInvestors", pb.RankInvestorsRequest, fields)

    @method
    async def list_tags(
        self, *, prefix: str | None = None, **page: Unpack[Page]
    ) -> pb.ListTagsResponse:
        """One page of the tags that start with `prefix`, most used first."""
        return await self._ask("ListTags", pb.ListTagsRequest, {"prefix": prefix, **page})

    @method
    async def search(
        self, *, kind: str | None = None, text: str | None = None, limit: int | None = None
    ) -> pb.SearchResponse:
        """The names that match a little `text`, of a `kind` such as "investor" or "tag"."""
        fields = {"kind": kind, "text": text, "limit": limit}
        return await self._ask("Search", pb.SearchRequest, fields)

    @method
    async def get_investor(
        self, name: str | None = None, **page: Unpack[Page]
    ) -> pb.GetInvestorResponse:
        """The facts of the investor with this name or id, and one page of its deals."""
        return await self._ask("GetInvestor", pb.GetInvestorRequest, {"name": name, **page})

    @method
    async def get_index(self) -> pb.GetIndexResponse:
        """The index's version, counts, dates, models, attributes and filters."""
        return await self._ask("GetIndex", pb.GetIndexRequest, {})

    @method
    async def evaluate(self, **fields: Unpack[Study]) -> Evaluation:
        """Replay the latest deals, and measure how well each model ranks the real investors.

        Args:
            models: MODEL strings, or ["all"]. By default, blend and probs-cit-w. Popularity is
                always added.
            test_fractions: A split for each latest share of events to test on: 0.1 by default.
            cutoffs: A split for each date to test from.
            rolling: Repeat each split this many times in all, at ever earlier cutoffs.
            scenario: "tags-only", "one-tag", "pitch-only", "early-stage" or "filling-round".
            sweep: Also find the best reach and λ of the paper's models.
            each_attribute: Show what each attribute adds to the first model.
            with_ranks: False leaves out what `ranks()` needs, which is most of the answer's size.
        """
        return Evaluation(await self._call("Evaluate", evaluate_request(fields)), self._frames)

    def _ask[Response: Message](
        self, name: str, kind: type[Message], fields: Mapping[str, Any]
    ) -> Awaitable[Response]:
        return self._call(name, request_of(kind, fields))

    @abstractmethod
    async def _call(self, name: str, request: Message) -> Any:
        """Send a request to the RPC of this name, and give its response."""


def evaluate_request(fields: Study) -> EvaluateRequest:
    """In Python, an evaluation has its ranks unless they are declined."""
    request = request_of(EvaluateRequest, fields)
    request.with_ranks |= is_missing(fields.get("with_ranks"))
    return request


def _explained(top: int, fields: Mapping[str, Any]) -> pb.RecommendRequest:
    if isinstance(top, bool) or not hasattr(top, "__index__") or top < 1:
        raise ValueError(f"top takes a whole number from 1 up, not {top!r:.40}")
    return request_of(pb.RecommendRequest, {**fields, "page_size": top, "explain": True})
