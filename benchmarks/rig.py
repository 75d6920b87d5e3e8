"""Processes for measuring: servers on one core; Redis and h2load on another."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import grpc
import numpy as np
from google.protobuf.message import Message

from firstcheck_index.arrays import Floats

FIRSTCHECK = str(Path(sys.executable).with_name("firstcheck"))
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]
CONNECTIONS = 32
IN_FLIGHT = 64


@dataclass(frozen=True)
class Server:
    address: str
    process: subprocess.Popen[str]

    def wait_for(self, event: str) -> Any:
        """The next entry of a kind in our own server's log."""
        assert self.process.stderr
        return next(e for e in map(json.loads, self.process.stderr) if e["event"] == event)

    def memory_bytes(self) -> int:
        """The PSS of it and its workers, which counts a shared page once among them."""
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        processes = [self.process.pid, *(pid for it in tasks for pid in it.read_text().split())]
        reports = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in processes)
        return sum(1024 * int(re.findall(r"Pss:\s*(\d+)", report)[0]) for report in reports)

    def call(self, method: str, request: Message) -> bytes:
        with grpc.insecure_channel(self.address) as channel:
            rpc: Any = channel.unary_unary(f"/firstcheck.v1.ScorerService/{method}")
            return bytes(rpc(request.SerializeToString(), timeout=60))


class Rig(ExitStack):
    """Ends every process that it started."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def _start(self, core: int, *command: object, **streams: Any) -> subprocess.Popen[str]:
        pinned = ["taskset", "-c", str(core), *map(str, command)]
        process = self.enter_context(subprocess.Popen(pinned, text=True, **streams))
        self.callback(process.terminate)
        return process

    def redis(self) -> str:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        settings = ("--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", self.folder)
        self._start(LOAD_CORE, "redis-server", *settings, stdout=subprocess.DEVNULL)
        time.sleep(0.5)
        return f"redis://127.0.0.1:{port}"

    def scorer(self, redis: str, *flags: object) -> tuple[Server, dict[str, str]]:
        """Our server with its defaults, and the addresses that it logged."""
        command = (FIRSTCHECK, "serve", "--redis", redis, "--port", 0, "--metrics-port", 0, *flags)
        process = self._start(SERVER_CORE, *command, stderr=subprocess.PIPE)
        addresses = Server("", process).wait_for("listening")
        return Server(addresses["grpc"], process), addresses

    def rival(self, *arguments: object) -> Server:
        command = (sys.executable, "-m", "benchmarks.servers", *arguments)
        process = self._start(SERVER_CORE, *command, stdout=subprocess.PIPE)
        assert process.stdout
        return Server(f"127.0.0.1:{int(process.stdout.readline())}", process)

    def calls_per_second(
        self, server: Server, method: str, requests: Sequence[Message], seconds: int = 3
    ) -> float:
        """h2load sees only HTTP statuses, so the replies' sizes show that they were real."""
        sizes = [5 + len(server.call(method, request)) for request in requests]
        flags = ("-m", IN_FLIGHT // len(requests), "-D", seconds, "--warm-up-time", 1)
        answered = 0
        for size, loader in zip(sizes, self._load(server, method, requests, *flags), strict=True):
            report = loader.communicate()[0]
            done = int(re.findall(r"(\d+) succeeded, 0 failed", report)[0])
            received = int(re.findall(r"\((\d+)\) data", report)[0])
            if received < size * (done - IN_FLIGHT // len(requests)):
                raise RuntimeError(f"{done} replies had {received} bytes, not {size} each")
            answered += done
        time.sleep(0.3)
        return answered / seconds

    def steady_load(
        self, server: Server, requests: Sequence[Message], rate: float, seconds: int
    ) -> list[subprocess.Popen[str]]:
        flags = ("-m", 4, "-D", seconds, "--rps", rate / len(requests))
        return self._load(server, "Recommend", requests, *flags)

    def latencies(self, loaders: Sequence[subprocess.Popen[str]]) -> tuple[Floats, Floats]:
        """When each call of a steady load began, and how long it took, in seconds."""
        for loader in loaders:
            loader.communicate()
        logs = [np.loadtxt(self.folder / f"{n}.log", ndmin=2) for n in range(len(loaders))]
        began, _, took = np.concatenate(logs).T / 1e6
        return began, took

    def _load(
        self, server: Server, method: str, requests: Sequence[Message], *flags: object
    ) -> list[subprocess.Popen[str]]:
        """One h2load for each request, since an h2load sends only one body."""
        headers = ("-H", "content-type: application/grpc", "-H", "te: trailers")
        url = f"http://{server.address}/firstcheck.v1.ScorerService/{method}"
        loaders = []
        for number, request in enumerate(requests):
            body, log = self.folder / f"{number}.bin", self.folder / f"{number}.log"
            body.write_bytes(b"\0" + request.ByteSize().to_bytes(4) + request.SerializeToString())
            log.unlink(missing_ok=True)
            command = ("h2load", *headers, *flags, "-d", body, f"--log-file={log}", url)
            loaders.append(self._start(LOAD_CORE, *command, stdout=subprocess.PIPE))
        return loaders


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float


def cost(*command: object, repeats: int = 1) -> Cost:
    """The fastest wall time of a command, and its peak memory."""
    # A child's peak memory starts at its parent's, so a small process stands in between.
    meter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(-1).ru_maxrss * 1024)"
    )
    runs = []
    for _ in range(repeats):
        measured = [sys.executable, "-c", meter, *map(str, command)]
        done = subprocess.run(measured, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        runs.append([float(number) for number in done.stdout.split()])
    return Cost(min(seconds for seconds, _ in runs), mean(peak for _, peak in runs))
