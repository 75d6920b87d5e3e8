"""What we write fits what reads it: a stock gRPC client, and a spreadsheet."""

import csv

import grpc
import polars as pl
import pytest

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck.v1.scorer_pb2_grpc import ScorerServiceStub
from tests.harness import run


def test_an_answer_that_a_stock_client_would_drop_is_refused_with_advice(start, tmp_path):
    tags = [f"Sector with a rather long name {number}x" for number in range(64)]
    rows = {
        "investor": ["Alder", "Birch"],
        "company": ["Bolt", "Dune"],
        "tags": ["|".join(tags)] * 2,
    }
    pl.DataFrame(rows).write_csv(tmp_path / "deals.csv")
    daemon = start("serve", tmp_path / "deals.csv", "--port", 0, "--model=tag-voting")
    requests = [pb.RecommendRequest(tags=tags, explain=True, page_size=2)] * 400
    with grpc.insecure_channel(daemon.address) as channel:
        ask = ScorerServiceStub(channel).BatchRecommend
        assert ask(pb.BatchRecommendRequest(requests=requests[:150])).responses
        with pytest.raises(grpc.RpcError, match="ask for fewer startups") as refusal:
            ask(pb.BatchRecommendRequest(requests=requests))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert daemon.client().batch_recommend(requests=requests).ByteSize() > 4 << 20


@pytest.mark.parametrize("flag", ["--exclude-from", "--only-from"])
def test_a_cohort_notes_its_shared_unknown_names_once(server, client, tmp_path, flag):
    best = client.recommend(tags=["fintech"]).investors[0].name
    names = [best, *(f"Nobody number {number}x" for number in range(999))]
    (tmp_path / "names.txt").write_text("\n".join(names))
    (tmp_path / "cohort.csv").write_text("name,tags\nBolt,fintech\nDune,fintech\n")
    asked = ("--server", server.address, flag, tmp_path / "names.txt")
    done = run("cohort", tmp_path / "cohort.csv", *asked)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert rows and all((row["investor"] == best) == (flag == "--only-from") for row in rows)
    assert "Nobody" not in done.stdout and done.stderr.count("unknown investor 'Nobody") == 999


def test_notes_count_the_unknown_names_that_they_do_not_spell_out(client):
    answer = client.recommend(
        tags=["fintech"], exclude_investors=[f"Nobody {n}" for n in range(99)]
    )
    assert len(answer.unknown_names) == 99
    assert answer.notes[20:] == ["ignored 79 more unknown names"]
