"""ScorerService's methods, from request to response. gRPC, HTTP and LocalClient all call these."""

from datetime import UTC, datetime

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck_index.errors import BadInput, NotFound
from firstcheck_index.portfolios import most_used
from firstcheck_index.ranking import placements
from firstcheck_index.scoring import add, resolve, terms_of
from firstcheck_services.scorer.names import Suggester, investor_named, limited, startup_of
from firstcheck_services.scorer.paging import MAX_PAGE_SIZE, Page, page_of
from firstcheck_services.scorer.profiles import deal_with_tags
from firstcheck_services.scorer.recommend import recommend
from firstcheck_services.scorer.served import Served, Versions

MAX_BATCH = 1_000
MAX_BATCH_INVESTORS = 20_000
MAX_EXPLAINED_INVESTORS = 2_000
"""These keep a response under the 4 MiB that gRPC clients accept by default."""


class Scorer:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions

    def _served(self, page: Page) -> Served:
        return self._versions.named(page.version) if page.version else self._versions.current()

    def Recommend(self, request: pb.RecommendRequest) -> pb.RecommendResponse:
        page = page_of(request, 10)
        served, response = self._served(page), pb.RecommendResponse()
        recommend(served, request, page, Suggester(served.events), response)
        return response

    def BatchRecommend(self, batch: pb.BatchRecommendRequest) -> pb.BatchRecommendResponse:
        requests = limited(batch.requests[:], "requests", MAX_BATCH)
        wanted = sum(request.page_size or 10 for request in requests)
        explained = any(request.explain for request in requests)
        if wanted > (limit := MAX_EXPLAINED_INVESTORS if explained else MAX_BATCH_INVESTORS):
            raise BadInput(f"the batch asks for {wanted:,} investors, and the limit is {limit:,}")
        served, response = self._versions.current(), pb.BatchRecommendResponse()
        suggester = Suggester(served.events)
        for number, request in enumerate(requests):
            try:
                if request.page_token:
                    raise BadInput("a batch gives first pages only; send page tokens to Recommend")
                page = page_of(request, 10)
                recommend(served, request, page, suggester, response.responses.add())
            except (BadInput, NotFound) as error:
                raise type(error)(f"requests[{number}]: {error}") from None
        return response

    def RankInvestors(self, request: pb.RankInvestorsRequest) -> pb.RankInvestorsResponse:
        queries = limited(request.queries, "queries", MAX_BATCH)
        limited([n for query in queries for n in query.investors], "investors", MAX_BATCH_INVESTORS)
        served = self._versions.current()
        events, model = served.events, served.model(request.model)
        response = pb.RankInvestorsResponse(
            candidates=len(events.investors), index_version=served.version
        )
        for asked in queries:
            query = resolve(events, startup_of(asked))
            keys, averaged = terms_of(model.layout, query)
            scores = add([row.values for row in model.rows(keys)], averaged)
            sought = [investor_named(events, name) for name in asked.investors]
            above, tied = placements(scores, sought, query.committed)
            ranks = [higher + (same + 1) / 2 for higher, same in zip(above, tied, strict=True)]
            response.results.add(ranks=ranks, ties=tied)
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

    def GetInvestor(self, request: pb.GetInvestorRequest) -> pb.GetInvestorResponse:
        page = page_of(request, 100)
        served = self._served(page)
        investor = investor_named(served.events, request.name)
        deals, end = served.portfolios.events_of(investor), page.offset + page.size
        return pb.GetInvestorResponse(
            name=served.events.investors[investor],
            facts=served.profiles.of(investor).facts,
            portfolio=[deal_with_tags(served.events, deal) for deal in deals[page.offset : end]],
            next_page_token=page.next_token(served.version, len(deals) > end),
            index_version=served.version,
        )

    def GetIndex(self, request: pb.GetIndexRequest) -> pb.GetIndexResponse:
        served = self._versions.current()
        index, events = served.index, served.events
        return pb.GetIndexResponse(
            index_version=index.version,
            built_at=datetime.fromtimestamp(index.built_at, UTC).isoformat(timespec="seconds"),
            **events.summary(),
            until=index.origin.until,
            models=list(index.models),
            stages=most_used(events.stages, events.stage, MAX_PAGE_SIZE),
            regions=most_used(events.regions, events.region, MAX_PAGE_SIZE),
            sources=index.origin.sources,
            notes=[note for model in index.models.values() for note in model.notes],
        )
