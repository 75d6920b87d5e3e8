"""ScorerService over a real socket, from the clients."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import polars as pl
import pytest
from google.protobuf.json_format import MessageToDict, Parse
from google.rpc.error_details_pb2 import ErrorInfo
from grpc import StatusCode
from grpc_status import rpc_status

from firstcheck.v1.scorer_pb2 import RankQuery, RecommendRequest
from firstcheck.v1.scorer_pb2_grpc import ScorerServiceStub
from firstcheck_client import AsyncClient, CallError, Client
from firstcheck_services.local import LocalClient
from tests.harness import free_port, http, to_frame

STARTUP = {"tags": ["fintech", "health"], "stage": "Seed Round", "region": "northport"}


def names(response):
    return [investor.name for investor in response.investors]


@pytest.fixture(scope="module")
def ranking(client):
    return names(client.recommend(**STARTUP, page_size=1000))


@pytest.fixture(scope="module")
def frame(events):
    return to_frame(events)


@pytest.mark.parametrize("model", ["blend", "popularity"])
def test_pages_make_up_the_whole_ranking(client, events, model):
    seen, token = [], ""
    while not seen or token:
        page = client.recommend(**STARTUP, model=model, page_size=7 + len(seen), page_token=token)
        seen, token = [*seen, *page.investors], page.next_page_token
    order = [(-found.score, events.investors.find(found.name)) for found in seen]
    assert order == sorted(set(order)) and len(order) == len(events.investors)


def test_unknown_names_are_listed_with_suggestions_and_never_substituted(client):
    response = client.recommend(tags=["FINTECH", "fintech", "helth"], stage="sed", region="North")
    assert response.investors == client.recommend(tags=["fintech"]).investors
    assert (response.unknown_tags, response.no_known_tag) == (["helth"], False)
    assert [(found.kind, found.suggestions[0]) for found in response.unknown_names] == [
        ("tag", "health"),
        ("stage", "seed"),
        ("region", "Northport"),
    ]


def test_with_no_known_tag_a_plain_model_answers_by_popularity(client):
    response = client.recommend(tags=["zzz"], model="probs-cit-w:reach=4,lambda=0.82")
    assert response.no_known_tag and response.model == "probs-cit-w"
    assert response.investors == client.recommend(model="popularity").investors


@pytest.mark.parametrize("model", ["blend", "probs-tci"])
def test_explanations_add_up_and_match_the_data(client, frame, ranking, model):
    response = client.recommend(
        **STARTUP, model=model, explain=True, committed_investors=ranking[:1]
    )
    kinds = ["tag", "tag"] + ["activity", "stage", "region", "committed"] * (model == "blend")
    assert [term.kind for term in response.terms] == kinds
    assert ranking[0] not in names(response)
    for found in response.investors:
        assert sum(found.term_scores) == pytest.approx(found.score, rel=1e-5)
        own = frame.filter(investor=found.name)
        recent = own.filter((frame["date"].max() - pl.col("date")).dt.total_days() < 365)
        assert (found.facts.deals, found.facts.recent_deals) == (own.height, recent.height)
        assert found.facts.last_deal_date == str(own["date"].max())
        assert found.facts.usual_regions[0] in own["region"].mode()
        for deal in found.similar_companies:
            latest = own.filter(company=deal.company).row(-1, named=True)
            assert deal.date == str(latest["date"]) and {*latest["tags"]} & {*STARTUP["tags"]}
    assert any(found.similar_companies for found in response.investors)


def test_filters_come_before_ranking(client, frame, ranking):
    facts = frame.group_by("investor").agg(pl.len(), pl.col("date").max().cast(pl.String))
    passing = facts.filter(pl.col("len") >= 12, pl.col("date") >= "2024-10-01")["investor"]
    expected = [name for name in ranking if name in passing]
    filters = {"min_deals": 12, "active_since": "2024-10-01", "exclude_investors": expected[:2]}
    assert expected[:10] != ranking[:10]
    assert names(client.recommend(**STARTUP, **filters)) == expected[2:12]
    assert names(client.recommend(**STARTUP, **filters, page_size=1000)) == expected[2:]
    assert not client.recommend(**STARTUP, min_deals=10**6).investors


def test_competitors_investors_are_flagged_or_left_out(client, frame, ranking):
    rival = frame.filter(investor=ranking[0])["company"][0]
    backers = set(frame.filter(company=rival)["investor"])
    flagged = client.recommend(**STARTUP, competitors=[rival.upper()], page_size=1000)
    assert {
        found.name for found in flagged.investors if found.backed_competitors == [rival]
    } == backers
    without = client.recommend(**STARTUP, competitors=[rival], exclude_competitor_investors=True)
    assert names(without) == [name for name in ranking if name not in backers][:10]


def test_a_batch_equals_single_calls(client, ranking):
    asked = [
        STARTUP,
        {},
        {"tags": ["health"], "page_size": 3},
        {"tags": ["health", "zzz"], "model": "probs-cit", "explain": True},
        {"tags": ["climate"], "min_deals": 9, "exclude_investors": ranking[:5]},
    ]
    batch = client.batch_recommend(requests=[RecommendRequest(**one) for one in asked])
    assert list(batch.responses) == [client.recommend(**one) for one in asked]


def test_ranks_share_their_mean_on_ties(client):
    listed = client.recommend(model="popularity", page_size=1000).investors
    last = [found.name for found in listed if found.score == listed[-1].score]
    query = RankQuery(investors=[listed[0].name, last[0]])
    [result] = client.rank_investors(queries=[query], model="popularity").results
    assert (result.ranks, result.ties) == ([1, len(listed) - (len(last) - 1) / 2], [1, len(last)])


def test_tags_investors_and_the_index(client, frame, ranking):
    first = client.list_tags(prefix="FIN", page_size=2)
    tags = [*first.tags, *client.list_tags(prefix="FIN", page_token=first.next_page_token).tags]
    sizes = frame.unique("company")["tags"].explode().value_counts()
    assert {(t.name, t.companies) for t in tags} == {r for r in sizes.rows() if r[0][:3] == "fin"}
    assert [t.companies for t in tags] == sorted((t.companies for t in tags), reverse=True)
    portfolio = client.get_investor(name=ranking[0].lower(), page_size=1000).portfolio
    assert [deal.company for deal in portfolio] == [
        *frame.filter(investor=ranking[0])["company"][::-1]
    ]
    index = client.get_index()
    assert (index.events, index.models[0], [*index.sources]) == (
        frame.height,
        "blend",
        ["deals.csv"],
    )


BAD = [
    ("Recommend", {"model": "magic"}, "INVALID_ARGUMENT", 400, "unknown model 'magic'"),
    ("Recommend", {"model": "heats-cit"}, "NOT_FOUND", 404, "it has blend"),
    ("Recommend", {"page_token": "?"}, "INVALID_ARGUMENT", 400, "bad page token"),
    ("Recommend", {"page_token": "old.10.0"}, "ABORTED", 409, "version is gone"),
    ("Recommend", {"tags": ["a"] * 65}, "INVALID_ARGUMENT", 400, "too many tags"),
    ("Recommend", {"page_size": -1}, "INVALID_ARGUMENT", 400, "page_size"),
    ("Recommend", {"active_since": "May"}, "INVALID_ARGUMENT", 400, "active_since"),
    ("Recommend", {"tags": ["a" * 2**20]}, "RESOURCE_EXHAUSTED", 429, "048"),
    (
        "BatchRecommend",
        {"requests": [{}, {"min_deals": -1}]},
        "INVALID_ARGUMENT",
        400,
        "requests[1]",
    ),
    ("BatchRecommend", {"requests": [{}] * 1001}, "INVALID_ARGUMENT", 400, "too many requests"),
    ("GetInvestor", {"name": "资" * 9999}, "NOT_FOUND", 404, "no investor"),
]
METHODS = {
    "Recommend": "recommend",
    "BatchRecommend": "batch_recommend",
    "RankInvestors": "rank_investors",
    "ListTags": "list_tags",
    "GetInvestor": "get_investor",
    "GetIndex": "get_index",
}


def post(server, method, body, **settings):
    url = f"{server.wait_for('listening')['http']}firstcheck.v1.ScorerService/{method}"
    status, text = http(url, body, **settings)
    return status, json.loads(text)


@pytest.mark.parametrize("case", BAD, ids=lambda case: case[-1])
def test_bad_requests_get_the_same_code_over_grpc_and_http(server, client, case):
    method, fields, code, status, message = case
    with pytest.raises(CallError) as error:
        getattr(client, METHODS[method])(**fields)
    assert error.value.code.name == code and message in str(error.value)
    found, body = post(server, method, fields)
    assert (found, body["code"]) == (status, code) and message in body["message"]


def test_http_gives_the_same_answers(server, client, ranking):
    asked = {
        "Recommend": STARTUP | {"explain": True},
        "BatchRecommend": {"requests": [STARTUP, {"tags": ["数"]}]},
        "RankInvestors": {"queries": [STARTUP | {"investors": ranking[3:5]}]},
        "ListTags": {"prefix": "h"},
        "GetInvestor": {"name": ranking[0]},
        "GetIndex": {},
    }
    for method, fields in asked.items():
        expected = getattr(client, METHODS[method])(**fields)
        status, body = post(server, method, fields)
        assert status == 200 and Parse(json.dumps(body), type(expected)()) == expected


def test_http_refuses_what_is_no_request(server):
    for body in (b"{", b"[1]", b"null", b"\xff", b'{"tag": "x"}', b'{"tags": "x"}', b"[" * 9999):
        assert post(server, "Recommend", body)[0] == 400, body[:20]
    assert post(server, "Nothing", {})[0] == 501
    assert post(server, "GetIndex", {}, headers={"Host": "rebound.example"})[0] == 400


def test_a_token_does_not_fit_another_query(client):
    token = client.recommend(tags=["health"]).next_page_token
    with pytest.raises(CallError, match="another query"):
        client.recommend(tags=["fintech"], page_token=token)


def test_errors_carry_error_info(server):
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as error:
        ScorerServiceStub(channel).Recommend(RecommendRequest(model="magic"), timeout=9)
    info = ErrorInfo()
    assert rpc_status.from_call(error.value).details[0].Unpack(info) and info.reason == "BAD_INPUT"


def test_the_async_and_local_clients_answer_alike(server, client, market):
    async def ask():
        async with AsyncClient(server.address) as remote:
            with pytest.raises(CallError, match="unknown model"):
                await remote.recommend(model="magic")
            return await remote.recommend(**STARTUP), await remote.evaluate(models=["probs-cit"])

    answer, evaluation = asyncio.run(ask())
    local = LocalClient(market)
    assert MessageToDict(answer) == MessageToDict(local.recommend(**STARTUP))
    assert answer == client.recommend(**STARTUP)
    assert (
        evaluation.splits[0].differences
        == local.evaluate(models=["probs-cit"]).splits[0].differences
    )
    with pytest.raises(TypeError, match="takes a list"):
        local.recommend(tags="fintech")


def test_the_client_has_a_deadline_and_retries():
    attempts = []

    def flaky(request, context):
        attempts.append(context.time_remaining())
        if len(attempts) < 3:
            context.abort(StatusCode.UNAVAILABLE, "not yet")
        time.sleep(0 if len(attempts) == 3 else 1)
        return b""

    server = grpc.server(ThreadPoolExecutor(2))
    handlers = {"GetIndex": grpc.unary_unary_rpc_method_handler(flaky)}
    server.add_registered_method_handlers("firstcheck.v1.ScorerService", handlers)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    Client(address).get_index()
    assert len(attempts) == 3 and attempts[0] < 11
    with pytest.raises(CallError, match="did not answer in time"):
        Client(address, timeout=0.2).get_index()
    server.stop(None)
    with pytest.raises(CallError, match="cannot connect"):
        Client(f"127.0.0.1:{free_port()}").get_index()
