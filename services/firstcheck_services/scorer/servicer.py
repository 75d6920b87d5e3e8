"""ScorerService's methods, from request to response. gRPC, HTTP and LocalClient all call these."""

from contextlib import nullcontext

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_index.engine.lookups.suggestions import Suggester
from firstcheck_index.engine.recommend import rank, recommend
from firstcheck_index.engine.served import Served
from firstcheck_index.errors import BadInput, NotFound, Refused
from firstcheck_index.queries.startup import MAX_TEXT
from firstcheck_services import metrics
from firstcheck_services.calls.turns import PITCHES
from firstcheck_services.scorer.descriptions import describe_index, describe_match
from firstcheck_services.scorer.paging import Page, page_of
from firstcheck_services.scorer.requests import limited, question_of
from firstcheck_services.scorer.responses import describe_investor, fill_ranking
from firstcheck_services.scorer.versions import Versions

MAX_MATCHES = 100
MAX_BATCH = 1_000
MAX_BATCH_INVESTORS = 20_000
MAX_EXPLAINED_INVESTORS = 2_000
"""These bound one call's work."""
_AT_ONCE = nullcontext()


class Scorer:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions

    def _served(self, page: Page) -> Served:
        return self._versions.named(page.version) if page.version else self._versions.current()

    def Recommend(self, request: pb.RecommendRequest) -> pb.RecommendResponse:
        page, response = page_of(request, 10), pb.RecommendResponse()
        _answer(response, self._served(page), request, page)
        return response

    def BatchRecommend(self, batch: pb.BatchRecommendRequest) -> pb.BatchRecommendResponse:
        requests = limited(batch.requests[:], "requests", MAX_BATCH)
        wanted = sum(request.page_size or 10 for request in requests)
        explained = any(request.explain for request in requests)
        if wanted > (limit := MAX_EXPLAINED_INVESTORS if explained else MAX_BATCH_INVESTORS):
            raise BadInput(f"the batch asks for {wanted:,} investors, and the limit is {limit:,}")
        served, answers = self._versions.current(), pb.BatchRecommendResponse()
        suggester = served.suggester()
        for number, request in enumerate(requests):
            try:
                if request.page_token:
                    raise BadInput("a batch gives first pages only; send page tokens to Recommend")
                _answer(answers.responses.add(), served, request, page_of(request, 10), suggester)
            except (BadInput, NotFound, Refused) as error:
                raise type(error)(f"requests[{number}]: {error}") from None
        return answers

    def RankInvestors(self, request: pb.RankInvestorsRequest) -> pb.RankInvestorsResponse:
        queries = limited(request.queries, "queries", MAX_BATCH)
        limited([n for query in queries for n in query.investors], "investors", MAX_BATCH_INVESTORS)
        served = self._versions.current()
        events, model = served.events, served.model(request.model)
        response = pb.RankInvestorsResponse(
            candidates=len(events.investors), index_version=served.version
        )
        suggester = served.suggester()
        for query in queries:
            sought = [suggester.investor_named(name) for name in query.investors]
            ranks, ties = rank(served, model.name, question_of(query).startup, sought)
            ids = [events.investors.ids[investor] for investor in sought]
            response.results.add(ranks=ranks, ties=ties, ids=ids)
        return response

    def ListTags(self, request: pb.ListTagsRequest) -> pb.ListTagsResponse:
        page = page_of(request, 100)
        served = self._served(page)
        tags, sizes = served.events.tags, served.portfolios.tag_sizes.tolist()
        found = sorted(tags.starting_with(request.prefix), key=lambda tag: -sizes[tag])
        end = page.offset + page.size
        return pb.ListTagsResponse(
            tags=[pb.Tag(name=tags[tag], companies=sizes[tag]) for tag in found[page.offset : end]],
            next_page_token=page.next_token(served.version, len(found) > end),
            index_version=served.version,
        )

    def Search(self, request: pb.SearchRequest) -> pb.SearchResponse:
        if not 0 <= request.limit <= MAX_MATCHES:
            raise BadInput(f"limit must be from 1 to {MAX_MATCHES}, not {request.limit:,}")
        served = self._versions.current()
        found = served.find(request.kind, request.text[:MAX_TEXT], request.limit or 10)
        matches = [describe_match(served.search(request.kind), at) for at in found]
        return pb.SearchResponse(matches=matches, index_version=served.version)

    def GetInvestor(self, request: pb.GetInvestorRequest) -> pb.GetInvestorResponse:
        page = page_of(request, 100)
        served = self._served(page)
        investor = served.suggester().investor_named(request.name)
        end = page.offset + page.size
        response = describe_investor(served, investor, slice(page.offset, end))
        response.next_page_token = page.next_token(served.version, response.facts.deals > end)
        response.index_version = served.version
        return response

    def GetIndex(self, request: pb.GetIndexRequest) -> pb.GetIndexResponse:
        return describe_index(self._versions.current())


def _answer(
    response: pb.RecommendResponse,
    served: Served,
    request: pb.RecommendRequest,
    page: Page,
    suggester: Suggester | None = None,
) -> None:
    question = question_of(request)
    with PITCHES.taken() if request.pitch else _AT_ONCE:
        answer = recommend(served, question, page.offset, page.offset + page.size, suggester)
    fill_ranking(response, served, answer)
    response.next_page_token = page.next_token(served.version, answer.more)
    if answer.unknown_names:
        metrics.UNKNOWN_TAGS.inc(len(response.unknown_tags))
