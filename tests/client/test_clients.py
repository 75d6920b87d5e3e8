"""Clients among proxies and changing replicas, and the errors that they raise."""

import asyncio
import os
import pickle
import signal
import socket
import socketserver
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
import pytest

from firstcheck.v1.scorer_pb2 import GetIndexResponse
from firstcheck_client import AsyncClient, CallError, Client, Tls
from firstcheck_services.calls.current import current
from firstcheck_services.calls.listener import Listener
from firstcheck_services.grpc.server import GrpcServer
from firstcheck_services.local import LocalClient
from firstcheck_services.runtime.plan import SCORER
from tests.harness import eventually, free_port, load, run_json

QUICK = ("--model", "popularity")


@contextmanager
def running(mock):
    threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
    with mock:
        yield mock
        mock.shutdown()


@pytest.fixture
def proxy(monkeypatch):
    """A proxy that refuses everything, and keeps what it was asked."""

    class Refuse(socketserver.BaseRequestHandler):
        def handle(self):
            self.server.asked.append(self.request.recv(4096))
            self.request.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with running(socketserver.TCPServer(("127.0.0.1", 0), Refuse)) as mock:
        mock.asked, mock.address = [], f"127.0.0.1:{mock.server_address[1]}"
        yield mock


@pytest.fixture
def dns():
    """A name server that answers every name with its `hosts`, which are never to be cached."""

    class Answer(socketserver.BaseRequestHandler):
        def handle(self):
            query, sender = self.request
            question = query[12 : query.index(b"\0", 12) + 5]
            wants_ipv4 = question.endswith(b"\0\1\0\1")
            records = [
                struct.pack("!HHHIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(host)
                for host in (self.server.hosts if wants_ipv4 else ())
            ]
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
            sender.sendto(header + question + b"".join(records), self.client_address)

    with running(socketserver.UDPServer(("127.0.0.1", 0), Answer)) as mock:
        mock.hosts = ["127.0.0.1"]
        mock.name = f"dns://127.0.0.1:{mock.server_address[1]}/scorer.test"
        yield mock


def ask_sync(address, method="get_index", settings=None, **fields):
    with Client(address, **settings or {}) as client:
        return getattr(client, method)(**fields)


def ask_async(address, method="get_index", settings=None, **fields):
    async def ask():
        async with AsyncClient(address, **settings or {}) as client:
            return await getattr(client, method)(**fields)

    return asyncio.run(ask())


@pytest.mark.parametrize("ask", [ask_sync, ask_async])
@pytest.mark.parametrize(
    "variable", ["grpc_proxy", "https_proxy", "http_proxy", "GRPC_ADDRESS_HTTP_PROXY"]
)
def test_no_proxy_sees_a_clear_token_or_a_local_call(
    server, proxy, dns, monkeypatch, variable, ask
):
    monkeypatch.setenv(variable, f"http://{proxy.address}" if variable.islower() else proxy.address)
    monkeypatch.setenv("GRPC_ADDRESS_HTTP_PROXY_ENABLED_ADDRESSES", "127.0.0.0/8")
    port = server.address.split(":")[1]
    for host in ("127.0.0.1", "localhost", "dns:///localhost", "ipv4:127.0.0.1"):
        assert ask(f"{host}:{port}").investors
        assert ask(f"{host}:{port}", settings={"token": "s3cret"}).investors
    assert ask(f"{dns.name}:{port}", settings={"token": "s3cret", "plaintext": True}).investors
    assert proxy.asked == []


def test_the_command_keeps_its_token_from_a_proxy(server, proxy, dns):
    variables = {"https_proxy": f"http://{proxy.address}", "no_proxy": "", "FIRSTCHECK_TOKEN": "t"}
    remote = f"{dns.name}:{server.address.split(':')[1]}"
    assert run_json("tags", "--server", remote, "--plaintext", env=variables)["tags"]
    assert proxy.asked == []


@pytest.mark.parametrize("settings", [{}, {"token": "s3cret", "tls": Tls()}])
def test_other_calls_still_use_the_proxy(proxy, dns, monkeypatch, settings):
    monkeypatch.setenv("https_proxy", f"http://{proxy.address}")
    with pytest.raises(CallError):
        ask_sync(f"{dns.name}:{free_port()}", settings=settings | {"timeout": 0.5})
    assert eventually(lambda: proxy.asked, 5)[0].startswith(b"CONNECT scorer.test:")


@pytest.mark.parametrize(
    "address",
    ["dns://127.0.0.1:1/localhost:1", "ipv4:192.0.2.1:1,127.0.0.1:1", "a.test/localhost:1"],
)
def test_an_address_that_only_ends_in_loopback_gets_no_clear_token(address):
    with pytest.raises(CallError, match="unencrypted"):
        Client(address, token="s3cret")


@contextmanager
def frozen(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def answered(daemon):
    return daemon.metrics()['firstcheck_call_seconds_count{code="OK",method="Recommend"}']


def test_calls_move_away_from_a_frozen_replica(start, deals):
    replicas = [start("serve", deals, *QUICK, "--port", 0, "--metrics-port", 0) for _ in range(2)]
    client = Client("ipv4:" + ",".join(replica.address for replica in replicas))
    eventually(lambda: client.recommend() and all(map(answered, replicas)))
    with frozen(replicas[0]):
        assert all(client.recommend().investors for _ in range(20))


def test_an_evaluation_outlasts_a_pause_that_would_move_a_call(start, deals):
    daemon = start("serve", deals, "--port", 0, "--service", "evaluation")
    begun = threading.Event()
    client = daemon.client(on_progress=lambda *_: begun.set())
    with ThreadPoolExecutor() as pool:
        evaluation = pool.submit(client.evaluate)
        assert begun.wait(30)
        with frozen(daemon):
            time.sleep(5)
            assert not evaluation.done()
        assert evaluation.result().splits


def test_the_server_puts_up_with_pings(server):
    pinging = [
        ("grpc.keepalive_time_ms", 1100),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    with grpc.insecure_channel(server.address, pinging) as channel:
        grpc.channel_ready_future(channel).result(10)
        states = []
        channel.subscribe(states.append)
        time.sleep(5.5)
        assert states == [grpc.ChannelConnectivity.READY]
        channel.unsubscribe(states.append)


def test_replicas_are_replaced_in_turn_behind_one_name(start, deals, dns):
    port, hosts = free_port(), [f"127.0.0.{number}" for number in (2, 3, 4)]
    replicas = [start("serve", deals, *QUICK, "--host", host, "--port", port) for host in hosts]
    assert all(replica.address for replica in replicas)
    dns.hosts = hosts[:2]
    with Client(f"{dns.name}:{port}") as client, load(client) as responses:
        for leaving, staying in ((0, hosts[1:2]), (1, hosts[2:])):
            eventually(lambda: len(responses) > 50, 10)
            dns.hosts = staying
            assert replicas[leaving].stop() == 0
            responses.clear()
        eventually(lambda: len(responses) > 50, 10)


def test_a_call_that_the_server_cancels_is_tried_again():
    attempts = []

    def get_index(request):
        attempts.append(request)
        if len(attempts) == 1:
            current.context.cancel()
        return GetIndexResponse(investors=1)

    scorer = SimpleNamespace(**dict.fromkeys(SCORER.methods_by_name, get_index))
    server = GrpcServer([(SCORER, scorer)], Listener())
    assert ask_sync(f"127.0.0.1:{server.port}").investors and len(attempts) == 2
    server.stop(0)


def test_an_error_has_its_reason_and_survives_pickling(server, deals):
    asks = (
        lambda: ask_sync(server.address, "get_investor", name="Nobody"),
        lambda: ask_async(server.address, "get_investor", name="Nobody"),
        lambda: LocalClient(deals, models=["popularity"]).get_investor(name="Nobody"),
    )
    for ask in asks:
        with pytest.raises(CallError) as raised:
            ask()
        error = pickle.loads(pickle.dumps(raised.value))
        assert (error.code, error.reason) == (grpc.StatusCode.NOT_FOUND, "NOT_IN_INDEX")
        assert str(error) == str(raised.value) and "Nobody" in str(error)
    for ask in (ask_sync, ask_async):
        with pytest.raises(CallError) as raised:
            ask(server.address, "evaluate", models=["magic"])
        assert raised.value.reason == "BAD_INPUT"
        with pytest.raises(CallError) as raised:
            ask(f"127.0.0.1:{free_port()}", settings={"timeout": 0.1})
        assert raised.value.reason == ""


def test_calls_pass_over_a_replica_without_an_index(redis, scorer, server):
    empty = scorer(redis.url)
    with Client(f"ipv4:{server.address},{empty.address}") as client:
        assert all(client.recommend().investors for _ in range(300))
    assert not any(value for name, value in empty.metrics().items() if "seconds_count" in name)
    with pytest.raises(CallError, match="no index yet") as refusal:
        empty.client().recommend()
    assert refusal.value.reason == "INDEX_UNAVAILABLE"
