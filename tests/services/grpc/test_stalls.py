"""Callers that stall must neither lock out others nor hold up a shutdown."""

import http.client
import resource
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from firstcheck.v1.evaluation_pb2 import EvaluateResponse
from firstcheck.v1.scorer_pb2 import GetIndexResponse
from firstcheck_client import CallError, Client
from firstcheck_index.data.origin import Origin
from firstcheck_index.engine.index import index_in_process
from firstcheck_index.engine.scores.cache import RowCache
from firstcheck_index.models.registry import parse_models
from firstcheck_services.calls.limits import MAX_CALLS
from firstcheck_services.calls.listener import Listener
from firstcheck_services.calls.turns import PITCHES
from firstcheck_services.grpc.server import THREADS, GrpcServer
from firstcheck_services.runtime.plan import DRAIN_SECONDS, EVALUATION, SCORER
from firstcheck_services.scorer.servicer import Scorer
from firstcheck_services.scorer.versions import FixedIndex
from firstcheck_services.web import connections
from firstcheck_services.web.app import serving_http
from tests import harness
from tests.harness import FRESH, eventually, is_serving

QUICK = ("--port", 0, "--http-port", 0, "--model", "popularity")
MANY = MAX_CALLS + 44
GET_INDEX = "/firstcheck.v1.ScorerService/GetIndex"
EVALUATE = "/firstcheck.v1.EvaluationService/Evaluate"
CHECK, WATCH = "/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
HALF_HEADERS = f"POST {GET_INDEX} HTTP/1.1\r\nHost: localhost\r\n".encode()
HALF_BODY = HALF_HEADERS + b"Content-Length: 2\r\n\r\n{"
EMPTY_MESSAGE = bytes(5)


@pytest.fixture
def connect():
    """Opens a connection, sends some bytes, and leaves it open until the test ends."""
    with ExitStack() as stack:

        def connect(address, sent=b""):
            where = urlsplit(address if "//" in address else f"//{address}")
            opened = socket.create_connection((where.hostname, where.port), timeout=10)
            stack.enter_context(opened).sendall(sent)
            return opened

        yield connect


def test_pitches_that_wait_for_their_turn_hold_up_no_other_call(events, monkeypatch):
    index = index_in_process(events, parse_models(["blend"]), Origin({}), "none")
    go_on, by_words = threading.Event(), index.pitches.read
    monkeypatch.setattr(index.pitches, "read", lambda *pitch: go_on.wait(60) and by_words(*pitch))
    server = GrpcServer([(SCORER, Scorer(FixedIndex(index, RowCache(1 << 30))))], Listener())
    with Client(f"127.0.0.1:{server.port}") as client, ThreadPoolExecutor(2 * THREADS) as pool:
        pitches = [pool.submit(client.recommend, pitch="fintech") for _ in range(2 * THREADS)]
        eventually(lambda: len(PITCHES.threads) == len(pitches), 8)
        assert client.recommend(tags=["fintech"]).investors
        go_on.set()
        assert all(pitch.result().inferred_tags for pitch in pitches)
    server.stop(0)


def grpc_calls(path, count, data=b""):
    """HTTP/2 that starts some calls, sends `data` on each, and leaves no room for a reply."""

    def frame(kind, flags, stream, payload):
        return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload

    fields = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
    fields |= {"content-type": "application/grpc", "te": "trailers"}
    headers = "".join(f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in fields.items()).encode()
    no_window, acknowledge = frame(4, 0, 0, b"\0\4" + bytes(4)), frame(4, 1, 0, b"")
    calls = [
        frame(1, 4, stream, headers) + (frame(0, 0, stream, data) if data else b"")
        for stream in range(1, 2 * count, 2)
    ]
    return b"".join([b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", no_window, acknowledge, *calls])


def call_threads():
    return {thread for thread in threading.enumerate() if thread.name == "call"}


@pytest.fixture
def stub_server():
    scorer = dict.fromkeys(SCORER.methods_by_name, lambda _: GetIndexResponse(investors=1))
    evaluator = SimpleNamespace(Evaluate=lambda _: [EvaluateResponse()])
    server = GrpcServer([(SCORER, SimpleNamespace(**scorer)), (EVALUATION, evaluator)], Listener())
    server.address = f"127.0.0.1:{server.port}"
    yield server
    server.stop(0)


@pytest.mark.parametrize(
    ("path", "data"),
    [
        *((path, b"") for path in (GET_INDEX, EVALUATE, CHECK, WATCH, REFLECT)),
        pytest.param(GET_INDEX, b"\0\0\0\0\x09half", id="half a message"),
        *((path, EMPTY_MESSAGE) for path in (GET_INDEX, EVALUATE, WATCH, REFLECT)),
    ],
)
def test_stalled_grpc_calls_lock_nobody_out(stub_server, connect, path, data):
    stub_server.set_ready(True)  # Or the client would retry each call for over a second.
    connect(stub_server.address, grpc_calls(path, MANY, data))
    time.sleep(0.2)
    with Client(stub_server.address, timeout=5) as client:
        assert eventually(lambda: client.get_index().investors, 5)
        assert all(client.get_index().investors for _ in range(20))
    for ready in (False, True):
        stub_server.set_ready(ready)
        assert is_serving(stub_server.address) == ready


def test_the_threads_of_stalled_calls_go_with_them(stub_server, connect):
    before = call_threads()
    stalled = connect(stub_server.address, grpc_calls(REFLECT, 50))
    eventually(lambda: len(call_threads() - before) >= 50, 10)
    stalled.close()
    eventually(lambda: len(call_threads() - before) <= THREADS, 10)


@pytest.mark.parametrize("messages", [[], [b"\xff"]])
def test_a_missing_or_garbled_request_is_refused(stub_server, messages):
    with grpc.insecure_channel(stub_server.address) as channel:
        call = channel.stream_unary(GET_INDEX).future(iter(messages), timeout=5)
        assert call.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_any_number_of_health_watches_hear_each_change(stub_server):
    with grpc.insecure_channel(stub_server.address) as channel:
        health, watches = HealthStub(channel), []
        for _ in range(MANY):
            watches.append(health.Watch(HealthCheckRequest(), timeout=30))
            assert next(watches[-1]).status == HealthCheckResponse.NOT_SERVING
        unknown = HealthCheckRequest(service="other")
        assert next(health.Watch(unknown)).status == HealthCheckResponse.SERVICE_UNKNOWN
        assert health.Check.future(unknown).code() == grpc.StatusCode.NOT_FOUND
        stub_server.set_ready(True)
        assert {next(watch).status for watch in watches} == {HealthCheckResponse.SERVING}
        stub_server.begin_to_stop(30)
        for watch in watches:
            assert [update.status for update in watch] == [HealthCheckResponse.NOT_SERVING]


def test_stalled_uploads_lock_nobody_out(server, connect):
    url = server.wait_for("listening")["http"]
    uploads = [connect(url, HALF_BODY) for _ in range(MANY)]
    assert harness.http(url + GET_INDEX[1:], {})[0] == 200
    assert b" 429 " in uploads[0].recv(100)
    uploads[-1].sendall(b"}")
    assert b" 200 " in uploads[-1].recv(100)


def test_idle_connections_do_not_use_up_the_files(start, deals, connect):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (MANY - 44, limits[1]))
    try:
        daemon = start("serve", deals, *QUICK)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    url = daemon.wait_for("listening")["http"]
    for _ in range(MANY // 2):
        connect(url, HALF_HEADERS)
        connect(daemon.address)
    assert daemon.client(timeout=5).get_index().investors and harness.http(url)[0] == 200


def test_a_stalled_http_connection_is_closed_and_a_busy_one_is_not(connect, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    scorer = SimpleNamespace(GetIndex=lambda _: GetIndexResponse())
    with serving_http(SCORER, scorer, Listener(), 1, lambda: True) as url:
        stalled = [connect(url, sent) for sent in (b"", HALF_HEADERS, HALF_BODY)]
        busy = http.client.HTTPConnection(urlsplit(url).netloc)
        for _ in range(24):
            busy.request("POST", GET_INDEX, b"{}")
            assert b"investors" in busy.getresponse().read()
            time.sleep(0.05)
        assert [connection.recv(1) for connection in stalled] == [b""] * 3


def test_grpc_and_http_drain_together_and_wait_for_no_idle_stream(start, deals, connect):
    daemon = start("serve", deals, *QUICK)
    upload = connect(daemon.wait_for("listening")["http"], HALF_BODY)
    with grpc.insecure_channel(daemon.address) as channel:
        released = threading.Event()
        idle = channel.stream_stream(REFLECT)(iter(released.wait, True))
        watch = HealthStub(channel).Watch(HealthCheckRequest(), timeout=DRAIN_SECONDS / 2)
        try:
            assert next(watch).status == HealthCheckResponse.SERVING
            daemon.process.terminate()
            assert [update.status for update in watch] == [HealthCheckResponse.NOT_SERVING]
            with pytest.raises(CallError, match="cannot connect"):
                daemon.client().get_index()
            upload.sendall(b"}")
            assert b" 200 " in upload.recv(100)
            assert daemon.process.wait(DRAIN_SECONDS / 2) == 0
            assert idle.code() != grpc.StatusCode.OK
        finally:
            released.set()


@pytest.mark.parametrize("workers", [1, 2])
def test_repeated_signals_end_in_a_clean_exit(start, deals, workers):
    daemon = start("serve", deals, *QUICK, "--workers", workers, env=FRESH)
    daemon.wait_for("listening")
    deadline = time.monotonic() + DRAIN_SECONDS
    while daemon.process.poll() is None and time.monotonic() < deadline:
        daemon.process.send_signal(signal.SIGTERM)
        time.sleep(0.0001)
    daemon.process.kill()
    assert daemon.process.wait() == 0


SIGNAL_AT_EVERY_STEP = """
import signal, sys
from firstcheck_services.runtime.stopping import StopSignal

stop = StopSignal()
handle = signal.getsignal(signal.SIGTERM)
sys.setprofile(lambda *_: handle(signal.SIGTERM, None))
signal.raise_signal(signal.SIGTERM)
sys.exit(not stop.wait())
"""


SIGNAL_TO_ANOTHER_THREAD = """
import signal, sys, threading
from firstcheck_services.runtime.stopping import StopSignal

stop = StopSignal()
threading.Timer(0.2, signal.raise_signal, [signal.SIGTERM]).start()
sys.exit(not stop.wait())
"""


@pytest.mark.parametrize(
    "script", [SIGNAL_AT_EVERY_STEP, SIGNAL_TO_ANOTHER_THREAD], ids=["nested", "another thread"]
)
def test_a_signal_is_never_lost(script):
    assert subprocess.run([sys.executable, "-c", script], timeout=20).returncode == 0
