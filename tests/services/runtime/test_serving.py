"""Workers, draining, overload, metrics and security."""

import json
import os
import signal
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import numpy as np
import pytest
import trustme
from grpc import StatusCode

from firstcheck.v1 import scorer_pb2 as pb
from firstcheck.v1.scorer_pb2_grpc import ScorerServiceStub
from firstcheck_client import CallError, Client, Tls
from firstcheck_index.engine.scores.cache import RowCache
from firstcheck_index.engine.scores.top import lay_out
from firstcheck_services.calls.limits import MAX_CALLS
from firstcheck_services.calls.listener import Listener
from firstcheck_services.grpc.server import GrpcServer
from firstcheck_services.runtime.plan import SCORER
from tests.harness import error_of, eventually, free_port, http, is_serving, run, run_json

ANSWERED = 'firstcheck_call_seconds_count{code="OK",method="Recommend"}'
QUICK = ("--port", 0, "--model", "popularity")


def test_workers_share_a_port_are_replaced_and_report_together(start, deals):
    daemon = start("serve", deals, *QUICK, "--workers", 2, "--metrics-port", 0, "--http-port", 0)
    workers = [daemon.wait_for("worker started", count)["pid"] for count in (1, 2)]
    for _ in range(30):
        with grpc.insecure_channel(daemon.address, [("grpc.use_local_subchannel_pool", 1)]) as own:
            version = (
                ScorerServiceStub(own).Recommend(pb.RecommendRequest(tags=["?"])).index_version
            )
    metrics = daemon.metrics()
    assert metrics[ANSWERED] == metrics["firstcheck_unknown_tags_total"] == 30
    assert metrics[f'firstcheck_index_version{{version="{version}"}}'] == 2
    port = daemon.address.split(":")[1]
    assert "in use" in error_of("serve", deals, "--port", port, "--workers", 2)

    for count, worker in enumerate(workers, start=3):
        os.kill(worker, signal.SIGKILL)
        daemon.wait_for("worker started", count)
    assert daemon.client().recommend().investors
    assert http(daemon.wait_for("listening")["http"])[0] == 200
    assert daemon.metrics()[ANSWERED] == 31
    assert daemon.stop() == 0


def test_workers_that_cannot_start_are_one_error(deals):
    flags = ("--port", 0, "--workers", 2, "--model", "probs-cti:lambda=1")
    assert "is zero" in error_of("serve", deals, *flags)


def test_sigterm_lets_a_call_finish(start, deals):
    daemon = start("serve", deals, "--port", 0, "--service", "evaluation")
    assert is_serving(daemon.address)
    client = daemon.client(on_progress=lambda *_: daemon.process.terminate())
    assert len(client.evaluate(rolling=2).splits) == 2
    assert daemon.process.wait(30) == 0


def serving(handler):
    methods = {method.name: handler for method in SCORER.methods}
    return GrpcServer([(SCORER, SimpleNamespace(**methods))], Listener())


def test_overload_is_shed():
    release = threading.Event()
    server = serving(lambda request: release.wait(30) and pb.GetIndexResponse())
    with grpc.insecure_channel(f"127.0.0.1:{server.port}") as channel:
        ask = ScorerServiceStub(channel).GetIndex.future
        futures = [ask(pb.GetIndexRequest(), timeout=60) for _ in range(MAX_CALLS + 40)]
        eventually(lambda: sum(future.done() for future in futures) == 40)
        release.set()
        codes = [future.code() for future in futures]
    server.stop(0)
    assert (codes.count(StatusCode.OK), codes.count(StatusCode.RESOURCE_EXHAUSTED)) == (256, 40)


def test_a_fault_of_ours_stays_in_the_log(caplog):
    server = serving(lambda request: {}["private detail"])
    with pytest.raises(CallError) as error:
        Client(f"127.0.0.1:{server.port}").get_index()
    server.stop(0)
    assert error.value.code == StatusCode.INTERNAL
    assert "private" not in str(error.value) and "private" in caplog.text


def test_the_cache_keeps_to_its_bytes():
    row = lay_out(np.zeros(1000, np.int16))
    cache, shelves = RowCache(10 * row.bytes), ({}, {})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: cache.put(shelves[key % 2], {key % 50: row}), range(500)))
    assert sum(map(len, shelves)) == 10
    cache.release(shelves[0])
    assert cache.used == len(shelves[1]) * row.bytes and not shelves[0]


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    files = {
        "ca": authority.cert_pem,
        "cert": issued.cert_chain_pems[0],
        "key": issued.private_key_pem,
    }
    for name, blob in files.items():
        blob.write_to_path(folder / name)
    return SimpleNamespace(**{name: folder / name for name in files})


def test_tls_and_tokens(start, deals, pem):
    flags = ("--tls-cert", pem.cert, "--tls-key", pem.key, "--http-port", 0)
    both = ("--service", "scorer", "--service", "evaluation")
    daemon = start("serve", deals, *QUICK, *flags, *both, env={"FIRSTCHECK_TOKEN": "s3cret, n3xt"})
    assert daemon.client(tls=Tls(pem.ca), token="n3xt").recommend().investors
    for token in (None, "wr0ng"):
        client = daemon.client(tls=Tls(pem.ca), token=token)
        for call in (client.recommend, client.evaluate):
            with pytest.raises(CallError) as error:
                call()
            assert error.value.code == StatusCode.UNAUTHENTICATED
    with pytest.raises(CallError, match="cannot connect"):
        daemon.client(token="s3cret").recommend()
    ask = ("recommend", "--server", daemon.address, "--ca", pem.ca)
    assert run_json(*ask, env={"FIRSTCHECK_TOKEN": "s3cret"})["investors"]

    url = daemon.wait_for("listening")["http"] + "firstcheck.v1.ScorerService/GetIndex"
    context = ssl.create_default_context(cafile=pem.ca)
    assert http(url, {}, {"Authorization": "Bearer s3cret"}, context)[0] == 200
    assert http(url, {}, {"Authorization": "Bearer wr0ng"}, context)[0] == 401
    assert not any(word in "".join(daemon.lines) for word in ("s3cret", "n3xt", "wr0ng"))


def test_mutual_tls(start, deals, pem):
    flags = ("--tls-cert", pem.cert, "--tls-key", pem.key, "--tls-client-ca", pem.ca)
    daemon = start("serve", deals, *QUICK, *flags, "--http-port", 0)
    ask = ("recommend", "--server", daemon.address, "--ca", pem.ca)
    assert run_json(*ask, "--cert", pem.cert, "--key", pem.key)["investors"]
    assert "cannot connect" in error_of(*ask)
    url, context = daemon.wait_for("listening")["http"], ssl.create_default_context(cafile=pem.ca)
    with pytest.raises(OSError):
        http(url, context=context)
    context.load_cert_chain(pem.cert, pem.key)
    assert http(url, context=context)[0] == 200


def test_unsafe_settings_are_refused_before_any_socket_opens(deals, pem):
    assert "--allow-unauthenticated" in error_of("serve", deals, "--host", "0.0.0.0")
    assert "both" in error_of("serve", deals, "--tls-client-ca", pem.ca)
    assert "PEM" in error_of("serve", deals, "--tls-cert", pem.ca, "--tls-key", pem.key)
    with pytest.raises(CallError, match="unencrypted"):
        Client("scorer.invalid:50051", token="s3cret")


def test_redis_with_tls_and_a_password(start_redis, start, deals, pem):
    port = free_port()
    tls = ("--tls-cert-file", pem.cert, "--tls-key-file", pem.key, "--tls-auth-clients", "no")
    start_redis("--tls-port", port, *tls, "--requirepass", "hunter/2")
    url = f"rediss://:hunter%2F2@127.0.0.1:{port}/0?ssl_ca_certs={pem.ca}"
    run("build", deals, "--model=popularity", env={"FIRSTCHECK_REDIS": url})
    assert start("serve", "--port", 0, "--redis", url).client().recommend().investors

    wrong = url.replace("%2F2", "3")
    daemon = start("serve", "--port", 0, "--redis", wrong)
    said = [daemon.wait_for("cannot follow the index")["error"]]
    broken = (
        url.replace("%2F", "/"),
        url.partition("?")[0],
        url.replace("rediss", "http"),
        url + "&x=1",
    )
    said += [error_of("index", "list", "--redis", bad) for bad in (wrong, *broken)]
    assert "password" in said[0] and "hunter" not in "".join(said + daemon.lines)


def test_workers_are_refused_where_ports_cannot_be_shared(deals, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import socket\ndel socket.SO_REUSEPORT")
    line = error_of("serve", deals, "--workers", 2, env={"PYTHONPATH": str(tmp_path)})
    assert "--workers needs SO_REUSEPORT" in line


def test_grpcurl_lists_health_and_describes_a_method(server, program):
    def grpcurl(*arguments):
        command = [program("grpcurl"), "-plaintext", server.address, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    statuses = json.loads(grpcurl("grpc.health.v1.Health/List"))["statuses"]
    assert statuses["firstcheck.v1.ScorerService"] == statuses[""] == {"status": "SERVING"}
    assert "rpc Recommend" in grpcurl("describe", "firstcheck.v1.ScorerService.Recommend")
