"""A threaded gRPC server for plain handlers, with health and reflection."""

import threading
from collections.abc import Sequence

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1.health import SERVICE_NAME as HEALTH
from grpc_reflection.v1alpha.reflection import SERVICE_NAME as REFLECTION

from firstcheck_index.errors import BadInput
from firstcheck_services.calls.limits import MAX_CALLS, MAX_REQUEST_BYTES
from firstcheck_services.calls.listener import Listener
from firstcheck_services.calls.waits import Waits
from firstcheck_services.grpc.call_threads import CallThreads
from firstcheck_services.grpc.handlers import Handlers
from firstcheck_services.grpc.health import Health

THREADS = 8
_REFLECTION_V1 = "grpc.reflection.v1.ServerReflection"
"""grpcio ships only v1alpha, whose messages are the same on the wire."""
_STALLED_SECONDS = 2
"""How long a draining server waits on a caller."""
_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    # Clients reconnect now and then, and so find new replicas. This ends idle connections too.
    ("grpc.max_connection_age_ms", 300_000),
    ("grpc.server_handshake_timeout_ms", 10_000),
    # Clients ping to find a frozen replica. By default, that would get them cut off.
    ("grpc.http2.min_ping_interval_without_data_ms", 1_000),
    ("grpc.keepalive_permit_without_calls", 1),
    # Our own pings free what a vanished client held.
    ("grpc.keepalive_time_ms", 60_000),
)


class GrpcServer:
    """Serves objects that have one method, from request to response, for each RPC."""

    def __init__(
        self, services: Sequence[tuple[ServiceDescriptor, object]], listener: Listener
    ) -> None:
        self._waits = Waits()
        self._threads = CallThreads(THREADS, self._waits)
        self._server = grpc.server(
            self._threads,  # type: ignore[arg-type]
            maximum_concurrent_rpcs=MAX_CALLS,
            # Left on, port reuse lets a second server bind a busy port silently.
            options=[*_OPTIONS, ("grpc.so_reuseport", int(listener.shared))],
        )
        names = [descriptor.full_name for descriptor, _ in services]
        self._health = Health(names, self._threads, self._waits)
        handlers = Handlers(listener.tokens, self._waits)
        register = self._server.add_registered_method_handlers
        for descriptor, service in services:
            methods = {
                method.name: handlers.method(method, service) for method in descriptor.methods
            }
            register(descriptor.full_name, methods)
        register(HEALTH, handlers.health(self._health))
        reflection = handlers.reflection([*names, HEALTH, REFLECTION])
        register(REFLECTION, reflection)
        register(_REFLECTION_V1, reflection)
        self.port = self._bind(listener)
        self._server.start()

    def set_ready(self, ready: bool) -> None:
        self._health.set_ready(ready)

    def is_ready(self) -> bool:
        return self._health.is_ready()

    def begin_to_stop(self, grace: float) -> threading.Event:
        """Take no more calls, and give those in progress `grace` seconds. The event ends that."""
        self._health.close()
        return self._server.stop(grace)

    def stop(self, grace: float) -> None:
        """Begin to stop, and wait for the calls in progress, but not for stalled callers."""
        stopped = self.begin_to_stop(grace)
        while not stopped.wait(0.1):
            self._waits.cancel_older_than(_STALLED_SECONDS)
        self._threads.close()

    def _bind(self, listener: Listener) -> int:
        address = listener.address(listener.port)
        try:
            if not (listener.tls_cert and listener.tls_key):
                return self._server.add_insecure_port(address)
            authority = listener.tls_client_ca.read_bytes() if listener.tls_client_ca else None
            identity = (listener.tls_key.read_bytes(), listener.tls_cert.read_bytes())
            credentials = grpc.ssl_server_credentials([identity], authority, bool(authority))
            return self._server.add_secure_port(address, credentials)
        except RuntimeError:
            raise BadInput(f"cannot listen on {address}; choose another --port") from None
