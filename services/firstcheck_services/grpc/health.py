"""The standard gRPC health service.

The library's servicer writes to its watchers under a lock, so one that stops reading blocks every
check. It also never ends a watch, which holds up a drain.
"""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import grpc
from grpc_health.v1.health_pb2 import (  # type: ignore[attr-defined]  # Its stubs lack List.
    HealthCheckRequest,
    HealthCheckResponse,
    HealthListResponse,
)

from firstcheck_services.calls.waits import Waits
from firstcheck_services.grpc.call_threads import CallThreads

type Send = Callable[[HealthCheckResponse | None], None]
"""Writes a response and waits until the caller takes it. None ends the stream."""


@dataclass(eq=False)
class _Watch:
    service: str
    context: grpc.ServicerContext
    send: Send
    told: HealthCheckResponse | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Health:
    """One status for all of a server's `services`. An open watch holds no thread."""

    def __init__(self, services: Collection[str], threads: CallThreads, waits: Waits) -> None:
        self._services = {"", *services}
        self._threads = threads
        self._waits = waits
        self._ready = self._closed = False
        self._watches: set[_Watch] = set()

    def set_ready(self, ready: bool) -> None:
        if ready != self._ready and not self._closed:
            self._ready = ready
            self._tell_all()

    def is_ready(self) -> bool:
        return self._ready and not self._closed

    def close(self) -> None:
        """Report NOT_SERVING from now on, and end every watch."""
        self._closed = True
        self._tell_all()

    def check(
        self, request: HealthCheckRequest, context: grpc.ServicerContext
    ) -> HealthCheckResponse:
        if request.service not in self._services:
            context.abort(grpc.StatusCode.NOT_FOUND, "this server does not run that service")
        return self._status(request.service)

    def statuses(self) -> HealthListResponse:
        return HealthListResponse(statuses={name: self._status(name) for name in self._services})

    def watch(self, request: HealthCheckRequest, context: grpc.ServicerContext, send: Send) -> None:
        watch = _Watch(request.service, context, send)
        self._watches.add(watch)
        if context.add_callback(lambda: self._watches.discard(watch)):
            self._tell(watch)
        else:
            self._watches.discard(watch)

    def _status(self, service: str) -> HealthCheckResponse:
        if service not in self._services:
            return HealthCheckResponse(status=HealthCheckResponse.SERVICE_UNKNOWN)
        if self.is_ready():
            return HealthCheckResponse(status=HealthCheckResponse.SERVING)
        return HealthCheckResponse(status=HealthCheckResponse.NOT_SERVING)

    def _tell_all(self) -> None:
        for watch in self._watches.copy():
            self._threads.submit(self._tell, watch)

    def _tell(self, watch: _Watch) -> None:
        # A fresh function for each wait, since one watch may be in several.
        with self._waits.during(lambda: watch.context.cancel()), watch.lock:
            closed, status = self._closed, self._status(watch.service)
            if status != watch.told:
                watch.send(status)
                watch.told = status
            if closed and watch.context.is_active():
                watch.send(None)
