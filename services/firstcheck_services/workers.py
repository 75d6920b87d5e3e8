"""Running a plan until told to stop, in this process or in several that share its ports."""

import gc
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NoReturn

from prometheus_client import REGISTRY, CollectorRegistry, multiprocess

from firstcheck_index.errors import FirstcheckError, Refused
from firstcheck_services import logs, metrics
from firstcheck_services.server import DRAIN_SECONDS, Plan, serving
from firstcheck_services.sharing.lending import Lender
from firstcheck_services.sharing.loader import FromRedis, Load, Loader
from firstcheck_services.stopping import StopSignal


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
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="firstcheck-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]
            pool = _Pool(_with_ports_held(plan, stack), workers)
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


class _Pool:
    def __init__(self, plan: Plan, size: int) -> None:
        self._plan = plan
        self._size = size
        self._workers: list[BaseProcess] = []
        self._lender: Lender | None = None
        if isinstance(plan.source, FromRedis):
            self._lender = Lender(Loader(plan.source, plan.cache_bytes))

    def start(self) -> dict[str, str]:
        """Start every worker, and give their addresses. If one cannot start, none should."""
        for report in [self._spawn() for _ in range(self._size)]:
            try:
                outcome: dict[str, str] | str = report.recv()
            except EOFError:
                outcome = "a worker died while starting"
            if isinstance(outcome, str):
                raise Refused(outcome)
        assert isinstance(outcome, dict)
        return outcome

    def replace_the_dead(self) -> None:
        for worker in [worker for worker in self._workers if not worker.is_alive()]:
            logs.info("replacing a worker", worker=worker.pid, exit_code=worker.exitcode)
            multiprocess.mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
            self._workers.remove(worker)
            self._spawn().close()

    def drain(self) -> None:
        for worker in self._workers:
            worker.terminate()
        deadline = time.monotonic() + DRAIN_SECONDS + 5
        for worker in self._workers:
            worker.join(max(deadline - time.monotonic(), 0))
            worker.kill()

    def _spawn(self) -> Connection:
        # Forking a process that has used gRPC can deadlock.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        load = self._lender.borrower() if self._lender else None
        self._workers.append(context.Process(target=_work, args=(self._plan, load, theirs)))
        self._workers[-1].start()
        theirs.close()
        return ours


def _work(plan: Plan, load: Load | None, report: Connection) -> None:
    logs.start_logging()
    stop = become_a_server()

    def stop_if_orphaned(parent: BaseProcess) -> None:
        wait([parent.sentinel])
        stop.set()

    parent = multiprocessing.parent_process()
    threading.Thread(target=stop_if_orphaned, args=(parent,), daemon=True).start()
    try:
        with serving(plan, load) as addresses:
            logs.info("worker started")
            with suppress(BrokenPipeError):  # Nobody waits for a replacement's report.
                report.send(addresses)
            stop.wait()
    except FirstcheckError as error:
        report.send(str(error))
