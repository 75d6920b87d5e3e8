"""An index that a release stored opens, whole, in every later one. The fixtures are synthetic."""

import json
from base64 import b64decode
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from tests.harness import eventually, run, run_json


def holds(answer, expected):
    """Whether an answer says all that an earlier release said. It may have new fields.

    Format 2's release listed a town beside its own state among the usual places, which was a fault.
    Both releases called a company similar if it shared any tag, however common.
    """
    if isinstance(expected, dict):
        return all(
            holds(answer.get(key), value)
            for key, value in expected.items()
            if key not in ("usualRegions", "similarCompanies")
        )
    if isinstance(expected, list):
        return len(answer) == len(expected) and all(map(holds, answer, expected, strict=True))
    return answer == expected


@pytest.mark.parametrize("name", ["format-1.json", "format-2.json"])
def test_a_stored_index_gives_the_answers_it_gave_also_after_a_rollback(redis, start, deals, name):
    fixture = json.loads((Path(__file__).parent / name).read_text())
    redis.client.mset({key: b64decode(value) for key, value in fixture["keys"].items()})
    stored = run_json("index", "list", "--redis", redis.url)["served"]
    run("index", "use", stored, "--redis", redis.url)
    client = start("serve", "--redis", redis.url, "--port", 0).client()

    def check():
        for method, request, expected in fixture["calls"]:
            assert holds(MessageToDict(getattr(client, method)(**request)), expected), method

    check()
    run("build", deals, "--redis", redis.url, "--model=popularity", "--force")
    eventually(lambda: client.get_index().index_version != stored)
    run("index", "rollback", "--redis", redis.url)
    eventually(lambda: client.get_index().index_version == stored)
    check()
