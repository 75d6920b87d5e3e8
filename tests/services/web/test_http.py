"""What a platform needs around the methods: OpenAPI, health, CORS, reflection and the CSV."""

import json
import urllib.request
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import grpc
import pytest
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from firstcheck_client.tables.shortlists import Extras
from firstcheck_index.errors import BadInput
from firstcheck_services.calls.listener import Listener
from firstcheck_services.runtime.plan import SCORER
from firstcheck_services.spreadsheet import shortlists_csv
from tests.harness import Daemon, eventually, http, publish

METHODS = "firstcheck.v1.ScorerService/"
TOKEN = {"Authorization": "Bearer s3cret"}
LISTED = ["https://app.example.com", "http://localhost:3000"]


@pytest.fixture(scope="module")
def url(server):
    return server.wait_for("listening")["http"]


@pytest.fixture(scope="module")
def guarded(deals):
    flags = ("--port", 0, "--http-port", 0, "--model", "popularity", "--token", "s3cret")
    daemon = Daemon("serve", deals, *flags, env={"FIRSTCHECK_CORS_ORIGIN": " ".join(LISTED)})
    yield daemon.wait_for("listening")["http"]
    daemon.stop()


def test_openapi_is_valid_and_describes_real_answers(url, client):
    document = json.loads(http(url + "openapi.json")[1])
    validate(document)
    schemas = document["components"]["schemas"]
    assert "at most 64 tags" in schemas["RecommendRequest"]["properties"]["tags"]["description"]
    for schema in schemas.values():
        schema["additionalProperties"] = False

    def check(body, described):
        schema = described["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(body)

    name = client.recommend().investors[0].name
    startup = {"tags": ["fintech", "helth"], "stage": "seed", "explain": True, "pageSize": 2}
    requests = {
        "Recommend": startup,
        "BatchRecommend": {"requests": [startup]},
        "RankInvestors": {"queries": [{"investors": [name]}]},
        "Search": {"kind": "investor"},
        "GetInvestor": {"name": name},
    }
    for method in SCORER.methods_by_name:
        operation, request = document["paths"][f"/{METHODS}{method}"]["post"], requests.get(method)
        status, text = http(url + METHODS + method, request or {})
        assert status == 200
        check(request or {}, operation["requestBody"])
        check(json.loads(text), operation["responses"]["200"])
        check(json.loads(http(url + METHODS + method, b"?")[1]), operation["responses"]["default"])


def test_only_what_holds_data_needs_the_token(guarded):
    assert http(guarded + "healthz")[0] == 200
    assert json.loads(http(guarded + "openapi.json")[1])["security"] == [{"token": []}]
    assert http(guarded + "shortlist.csv", {})[0] == 401
    assert http(guarded + "shortlist.csv", {}, TOKEN)[0] == 200


def test_the_csv_is_the_command_lines_within_the_same_limits(url, client):
    answer = client.recommend(tags=["fintech"], page_size=3, explain=True)
    expected = shortlists_csv([("", "", answer)], Extras()).decode()
    assert http(url + "shortlist.csv", {"tags": ["fintech"], "pageSize": 3}) == (200, expected)
    later = {"tags": ["fintech"], "explain": True, "pageToken": answer.next_page_token}
    assert http(url + "shortlist.csv", later)[0] == 400
    assert http(url + "shortlist.csv", {"pageSize": 1001})[0] == 400
    assert http(url + "shortlist.csv", b" " * (2**20 + 1))[0] == 429


def test_health_waits_for_an_index(redis, scorer, deals):
    health = scorer(redis.url, "--http-port", 0).wait_for("listening")["http"] + "healthz"
    assert http(health) == (503, '{"status": "NOT_SERVING", "reason": "INDEX_UNAVAILABLE"}')
    publish(redis.url, deals)
    eventually(lambda: http(health) == (200, '{"status": "SERVING"}'))


def allowed(url, origin):
    """The origins that a preflight, and then a call without a token, are opened to."""
    preflight = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type",
    }
    origins = []
    for verb, headers in (("OPTIONS", preflight), ("POST", {})):
        with closing(HTTPConnection(urlsplit(url).netloc, timeout=30)) as connection:
            connection.request(verb, f"/{METHODS}GetIndex", None, headers | {"Origin": origin})
            reply = connection.getresponse()
            origins.append(reply.status != 400 and reply.getheader("Access-Control-Allow-Origin"))
    return origins


def test_cors_is_for_listed_origins_alone(url, guarded):
    for origin in LISTED:
        assert allowed(guarded, origin) == [origin, origin]
    assert not any(allowed(guarded, "https://other.example.com"))
    assert not any(allowed(url, LISTED[0]))


@pytest.mark.parametrize(
    "origin", ["*", "null", "a.example", "https://a.example/", "https://a.example:443"]
)
def test_an_origin_that_no_site_has_is_refused(origin):
    with pytest.raises(BadInput, match="takes an origin"):
        Listener(http_port=0, cors_origins=(origin,)).check()


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection(server, version):
    with grpc.insecure_channel(server.address) as channel:
        ask = channel.stream_stream(
            f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
            ServerReflectionRequest.SerializeToString,
            ServerReflectionResponse.FromString,
        )
        [reply] = ask(iter([ServerReflectionRequest(list_services="")]), timeout=30)
    assert SCORER.full_name in [service.name for service in reply.list_services_response.service]


def test_the_page_has_its_own_media_types(start, deals, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import mimetypes\nmimetypes.add_type('text/plain', '.js')"
    )
    daemon = start("serve", deals, "--port=0", "--http-port=0", env={"PYTHONPATH": str(tmp_path)})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path, kind in {"": "html", "page.js": "javascript", "style.css": "css"}.items():
        with opener.open(daemon.wait_for("listening")["http"] + path) as reply:
            assert reply.headers.get_content_type() == f"text/{kind}"
