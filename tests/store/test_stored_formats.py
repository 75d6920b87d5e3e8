"""An index that a release stored opens, whole, in every later one. The fixtures are synthetic."""

import json
from base64 import b64decode
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from tests.harness import run, run_json


@pytest.mark.parametrize("name", ["format-1.json"])
def test_a_stored_index_gives_the_answers_it_gave(redis, start, name):
    fixture = json.loads((Path(__file__).parent / name).read_text())
    redis.client.mset({key: b64decode(value) for key, value in fixture["keys"].items()})
    run(
        "index",
        "use",
        run_json("index", "list", "--redis", redis.url)["served"],
        "--redis",
        redis.url,
    )
    client = start("serve", "--redis", redis.url, "--port", 0).client()
    for method, request, expected in fixture["calls"]:
        answer = MessageToDict(getattr(client, method)(**request))
        assert {key: answer[key] for key in expected} == expected
