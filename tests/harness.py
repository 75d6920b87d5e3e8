"""Real processes for tests: redis-server and the firstcheck command, on free loopback ports."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import polars as pl
import redis
from grpc_health.v1 import health_pb2, health_pb2_grpc

from firstcheck_client import CallError, Client
from firstcheck_index.data.days import UNDATED
from firstcheck_index.models.registry import parse_models
from firstcheck_index.publishing.builder import Job, build
from firstcheck_index.queries.startup import Startup
from firstcheck_index.reading.frame import from_frame
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.store.store import Store
from tests.forks import Forked

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
BIN = Path(sys.executable).parent
ENV = {key: os.environ[key] for key in os.environ if not key.startswith(("FIRSTCHECK_", "PYTEST_"))}
ENV["PATH"] = f"{BIN}{os.pathsep}{ENV['PATH']}"
ENV["FIRSTCHECK_ENCODER"] = "none"  # Tests of the encoder ask for it. It would slow all others.
ENV["PYTHONWARNINGS"] = "error::DeprecationWarning,error::FutureWarning"
FRESH = {"PYTHONHASHSEED": "random"}
"""For a test of how the interpreter itself starts or ends; see `launch`."""


def frame_of(rows):
    """A clean frame from (investor, company, "tag|tag", date[, stage[, region]]) rows."""
    columns = ("investor", "company", "tags", "date", "stage", "region")
    full = [(*row, None, None)[:6] for row in rows]
    frame = pl.DataFrame(full, dict.fromkeys(columns, pl.String), orient="row")
    return frame.with_columns(pl.col("tags").str.split("|"), pl.col("date").str.to_date("%F"))


def events_of(rows):
    return from_frame(frame_of(rows))


def startup(*tags, committed=(), **others):
    """A startup with some tags, and one text for each other attribute."""
    return Startup({"tag": list(tags)} | {name: [t] for name, t in others.items()}, committed)


def to_frame(events):
    """A clean frame with one row per event."""
    columns = {
        "investor": [events.investors[at] for at in events.investor],
        "company": [events.companies[at] for at in events.company],
        "date": pl.Series(events.day).replace(UNDATED, None).cast(pl.Date),
    }
    for name, (data, *_) in events.readers.items():
        if not data.texts and name not in ("tag", "stage", "region"):
            continue
        texts = pl.Series(list(map(data.texts_of, range(len(events)))), dtype=pl.List(pl.String))
        columns[data.attribute.role] = texts if data.attribute.many else texts.list.first()
    return pl.DataFrame(columns).select(
        "investor", "company", "tags", pl.exclude("investor", "company", "tags")
    )


def write_csv(frame, path):
    frame.with_columns(pl.col("tags").list.join("|")).write_csv(path)
    return path


def free_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        return held.getsockname()[1]


def eventually(check, seconds=60):
    """The first true result of a check. Failures to connect count as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(CallError, redis.RedisError, ConnectionError, urllib.error.URLError):
            if result := check():
                return result
        time.sleep(0.05)
    result = check()
    assert result, "it never happened"
    return result


def launch(arguments, env, cwd):
    """Only a new interpreter heeds Python's own variables, so a command with any is not forked."""
    command, settings = [BIN / "firstcheck", *map(str, arguments)], {"env": ENV | env, "cwd": cwd}
    if not any(name.startswith("PYTHON") for name in env):
        return Forked(command, **settings)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, **streams, **settings)


def run(*arguments, status=0, env=None, cwd=None):
    process = launch(arguments, env or {}, cwd)
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()  # A Popen that times out would run on.
    assert process.wait() == status, stderr
    return subprocess.CompletedProcess(arguments, status, stdout, stderr)


def run_json(*arguments, **settings):
    return json.loads(run(*arguments, "--json", **settings).stdout)


def publish(url, deals, *models, force=False):
    """Build one quick model in this process, and give the version that is then served."""
    job = Job([deals], ReadOptions(), parse_models(["probs-cit", *models]), force=force)
    return build(Store.at(url, None), job).served.version


def serves(client, version):
    return eventually(lambda: client.recommend(tags=["fintech"]).index_version == version)


def error_of(*arguments, status=1, **settings):
    """The one line that a mistake gets."""
    done = run(*arguments, status=status, **settings)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    assert line.startswith("error: ")
    return line


def http(url, body=None, headers=None, context=None):
    """The status and the text of the reply."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    try:
        with opener.open(urllib.request.Request(url, data, headers or {}), timeout=30) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def is_serving(address):
    with grpc.insecure_channel(address) as channel:
        reply = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(), timeout=9
        )
    return reply.status == reply.SERVING


class Redis:
    """A redis-server. With `tls`, a folder of certificates, it speaks only TLS."""

    def __init__(self, folder, *settings, port=None, config=None, password=None, tls=None):
        self.port = port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        folder = Path(tempfile.mkdtemp(prefix="redis-", dir=folder))
        (folder / "conf").write_text(config or 'save ""\n')
        self._command = ["redis-server", folder / "conf", "--dir", folder, "--bind", "127.0.0.1"]
        self._command += ["--port", "0" if tls else str(self.port), *map(str, settings)]
        options = {"socket_timeout": 5, "protocol": 2, "retry": None, "password": password}
        if password:
            self._command += ["--requirepass", password, "--masterauth", password]
        if tls:
            self._command += ["--tls-port", str(self.port), "--tls-auth-clients", "no"]
            self._command += ["--tls-replication", "yes", "--tls-cluster", "yes"]
            self._command += ["--tls-cert-file", tls / "server.pem"]
            self._command += ["--tls-key-file", tls / "server.pem"]
            self._command += ["--tls-ca-cert-file", tls / "ca.pem"]
            options |= {"ssl": True, "ssl_ca_certs": tls / "ca.pem"}
        self.client = redis.Redis("127.0.0.1", self.port, **options)
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        eventually(lambda: not socket.create_connection(("127.0.0.1", self.port)).close())

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def hung(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


class Daemon:
    """A long-running firstcheck command, and its structured log."""

    def __init__(self, *arguments, env=None, cwd=None):
        self.process = launch(arguments, env or {}, cwd)
        self.lines = []
        threading.Thread(target=self._collect, daemon=True).start()
        threading.Thread(target=self.process.stdout.read, daemon=True).start()

    def _collect(self):
        for line in self.process.stderr:
            self.lines.append(line)

    def logged(self, event):
        entries = [json.loads(line) for line in self.lines[:] if line.startswith("{")]
        return [entry for entry in entries if entry["event"] == event]

    def wait_for(self, event, count=1):
        eventually(lambda: len(self.logged(event)) >= count or self.process.poll() is not None)
        eventually(lambda: len(self.logged(event)) >= count or self.lines, 2)
        assert len(self.logged(event)) >= count, self.lines
        return self.logged(event)[count - 1]

    @property
    def address(self):
        return self.wait_for("listening")["grpc"]

    def client(self, **settings):
        return Client(self.address, **settings)

    def metrics(self):
        text = http(f"http://{self.wait_for('listening')['metrics']}/metrics")[1]
        lines = [line.rpartition(" ") for line in text.splitlines() if not line.startswith("#")]
        return {name: float(value) for name, _, value in lines}

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


@contextmanager
def load(client, threads=2, **request):
    """Call Recommend without a break. Gives the list of responses; a failed call fails the test."""
    stop, responses, errors = threading.Event(), [], []

    def call():
        deadline = time.monotonic() + 240
        while not stop.wait(0.002) and time.monotonic() < deadline:
            try:
                responses.append(client.recommend(**request))
            except CallError as error:
                errors.append(error)

    callers = [threading.Thread(target=call) for _ in range(threads)]
    for caller in callers:
        caller.start()
    try:
        yield responses
    finally:
        stop.set()
        for caller in callers:
            caller.join()
    assert not errors
