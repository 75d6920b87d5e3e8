"""Running a plan until told to stop, in this process or in several that share its ports."""

import gc
import multiprocessing
import os
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple, NoReturn

from prometheus_client import REGISTRY, CollectorRegistry

from firstcheck_index.errors import FirstcheckError, Refused
from firstcheck_services import logs, metrics
from firstcheck_services.runtime.plan import DRAIN_SECONDS, Plan, serving
from firstcheck_services.runtime.stopping import StopSignal
from firstcheck_services.runtime.worker_metrics import WorkerMetrics, report_metrics
from firstcheck_services.sharing.handover import CopyClient, CopyServer
from firstcheck_services.sharing.loader import FromRedis, Loader

_LONGEST_PAUSE = 30


def run(plan: Plan, workers: int, metrics_port: int | None) -> NoReturn:
    """Serve until SIGTERM or Ctrl-C, then drain, and end the process."""
    stop = become_a_server()

    def announce(addresses: dict[str, str], registry: CollectorRegistry) -> None:
        if metrics_port is not None:
            port = metrics.serve_metrics(plan.listener.host, metrics_port, registry)
            addresses["metrics"] = plan.listener.address(port)
        logs.info("listening", workers=workers, **addresses)

    if workers == 1:
        with serving(plan) as addresses:
            announce(addresses, REGISTRY)
            stop.wait()
    else:
        with ExitStack() as stack:
            pool = _Pool(_with_ports_held(plan, stack), workers)
            registry = CollectorRegistry()
            registry.register(pool.metrics)
            stack.callback(pool.drain)
            announce(pool.start(), registry)
            while not stop.wait(0.5):
                pool.replace_the_dead()
    logs.info("stopped")
    # An ordinary exit would wait for leftover threads, and a late signal would then kill it.
    os._exit(0)


def become_a_server() -> StopSignal:
    """Set this process up for answering calls, and take over the signals that stop it."""
    # Otherwise each full collection walks every imported module, and stalls calls for 20 ms.
    gc.freeze()
    # Calls make many small objects and few cycles, so looking for those can wait.
    gc.set_threshold(20_000)
    if sys.platform == "linux":
        import resource

        # Under the usual soft limit, a thousand idle connections would leave none for others.
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    return StopSignal()


def _with_ports_held(plan: Plan, stack: ExitStack) -> Plan:
    """Settle the port numbers, and keep them ours even while no worker is up."""
    listener = replace(plan.listener, shared=True)

    def hold(port: int) -> int:
        return int(stack.enter_context(listener.bind(port)).getsockname()[1])

    http_port = None if listener.http_port is None else hold(listener.http_port)
    return replace(plan, listener=replace(listener, port=hold(listener.port), http_port=http_port))


class _Worker(NamedTuple):
    process: BaseProcess
    report: Connection
    """Gets its addresses once it has started, or else why it could not."""
    metrics: Connection

    def outcome(self) -> dict[str, str] | str:
        """Waits for its report."""
        try:
            reported: dict[str, str] | str = self.report.recv()
        except EOFError:
            self.process.join()
            return f"a worker ended with status {self.process.exitcode} while starting; see the log"
        return reported


class _Pool:
    def __init__(self, plan: Plan, size: int) -> None:
        self.metrics = WorkerMetrics()
        self._plan = plan
        self._size = size
        self._workers: list[_Worker] = []
        self._first: list[_Worker] = []
        """Those whose reports `start` has taken."""
        self._pause = self._next_spawn = 0.0
        self._copies: CopyServer | None = None
        if isinstance(plan.source, FromRedis):
            self._copies = CopyServer(Loader(plan.source, plan.cache_bytes))

    def start(self) -> dict[str, str]:
        """Start every worker, and give their addresses. If one cannot start, none should."""
        self._first = [self._spawn() for _ in range(self._size)]
        for worker in self._first:
            if isinstance(outcome := worker.outcome(), str):
                raise Refused(outcome)
        assert isinstance(outcome, dict)
        return outcome

    def replace_the_dead(self) -> None:
        """At once, unless replacements fail to start. Then the pauses between them grow."""
        for worker in [worker for worker in self._workers if not worker.process.is_alive()]:
            outcome = {} if worker in self._first else worker.outcome()
            cause = outcome if isinstance(outcome, str) else ""
            self._pause = min(2 * self._pause + 1, _LONGEST_PAUSE) if cause else 0
            self._next_spawn = time.monotonic() + self._pause
            ended = {"worker": worker.process.pid, "exit_code": worker.process.exitcode}
            logs.info("replacing a worker", **ended, cause=cause, pause=self._pause)
            self._workers.remove(worker)
            self.metrics.retire(worker.metrics)
        while len(self._workers) < self._size and time.monotonic() >= self._next_spawn:
            self._spawn()

    def drain(self) -> None:
        processes = [worker.process for worker in self._workers]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + DRAIN_SECONDS + 5
        for process in processes:
            process.join(max(deadline - time.monotonic(), 0))
            process.kill()

    def _spawn(self) -> _Worker:
        # Forking a process that has used gRPC can deadlock.
        context = multiprocessing.get_context("spawn")
        (report, reporter), (scraper, scraped) = context.Pipe(duplex=False), context.Pipe()
        copies = self._copies.client() if self._copies else None
        process = context.Process(target=_work, args=(self._plan, copies, reporter, scraped))
        with reporter, scraped:
            process.start()
        self._workers.append(_Worker(process, report, scraper))
        self.metrics.add(scraper)
        return self._workers[-1]


def _work(plan: Plan, copies: CopyClient | None, report: Connection, scraped: Connection) -> None:
    logs.start_logging()
    stop = become_a_server()

    def serve_the_parent() -> None:
        report_metrics(scraped)
        stop.set()  # An orphan stops.

    threading.Thread(target=serve_the_parent, name="metrics", daemon=True).start()
    try:
        with serving(plan, copies) as addresses:
            logs.info("worker started")
            report.send(addresses)
            stop.wait()
    except FirstcheckError as error:
        report.send(str(error))
    except Exception as error:
        logs.failure("a worker failed", error, expected=False)
        report.send(f"a worker could not start: {type(error).__name__}: {error}")
