"""A threaded gRPC server for plain handlers, with health and reflection."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Any, NoReturn

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from firstcheck_index.errors import BadInput
from firstcheck_services import metrics
from firstcheck_services.current_call import current, time_left
from firstcheck_services.failures import failure_of
from firstcheck_services.limits import MAX_CALLS, MAX_REQUEST_BYTES
from firstcheck_services.listener import Listener
from firstcheck_services.tokens import check_token

THREADS = 8
_HEALTH = health_pb2.HealthCheckResponse


class GrpcServer:
    """Serves objects that have one method, from request to response, for each RPC."""

    def __init__(
        self, services: Sequence[tuple[ServiceDescriptor, object]], listener: Listener
    ) -> None:
        self._server = grpc.server(
            ThreadPoolExecutor(THREADS, "call"),
            maximum_concurrent_rpcs=MAX_CALLS,
            options=[
                # Otherwise a second server binds a busy port silently.
                ("grpc.so_reuseport", int(listener.shared)),
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
                # Clients reconnect now and then, and so find new replicas.
                ("grpc.max_connection_age_ms", 300_000),
            ],
        )
        for descriptor, service in services:
            handlers = {
                method.name: _handler(method, getattr(service, method.name), listener.tokens)
                for method in descriptor.methods
            }
            self._server.add_registered_method_handlers(descriptor.full_name, handlers)
        self._names = [descriptor.full_name for descriptor, _ in services]
        self._health = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        standard = (health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection([*self._names, *standard], self._server)
        self.set_ready(False)
        self.port = self._bind(listener)
        self._server.start()

    def set_ready(self, ready: bool) -> None:
        for name in ("", *self._names):
            self._health.set(name, _HEALTH.SERVING if ready else _HEALTH.NOT_SERVING)

    def stop(self, grace: float) -> None:
        """Take no more calls, and let those in progress finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()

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


def _handler(
    method: MethodDescriptor, handle: Callable[[Any], Any], tokens: Sequence[str]
) -> "grpc.RpcMethodHandler[Any, Any]":
    succeeded = metrics.CALLS.labels(method.name, "OK").observe

    def begin(context: grpc.ServicerContext) -> None:
        current.context = context
        if tokens:
            metadata = dict(context.invocation_metadata())
            check_token(tokens, str(metadata.get("authorization", "")))

    def unary(request: Any, context: grpc.ServicerContext) -> Any:
        started = perf_counter()
        try:
            begin(context)
            response = handle(request)
        except Exception as error:
            _abort(context, method.name, error, started)
        succeeded(perf_counter() - started)
        return response

    def stream(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        started = perf_counter()
        try:
            begin(context)
            yield from handle(request)
        except Exception as error:
            _abort(context, method.name, error, started)
        succeeded(perf_counter() - started)

    parse = GetMessageClass(method.input_type).FromString
    serialize = GetMessageClass(method.output_type).SerializeToString
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, parse, serialize)
    return grpc.unary_unary_rpc_method_handler(unary, parse, serialize)


def _abort(
    context: grpc.ServicerContext, method: str, error: Exception, started: float
) -> NoReturn:
    code, reason, message = failure_of(error, method)
    metrics.CALLS.labels(method, code.name).observe(perf_counter() - started)
    # Clients drop trailers over 8 KiB, and the message goes in them twice, once percent-encoded.
    message = message.encode()[:1200].decode(errors="ignore")
    status = status_pb2.Status(code=code.value[0], message=message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=reason, domain="firstcheck"))
    trailers = list(rpc_status.to_status(status).trailing_metadata)
    if time_left(1) < 1:
        # A retry would run out the deadline, and hide this cause behind DEADLINE_EXCEEDED.
        trailers.append(("grpc-retry-pushback-ms", "-1"))
    context.set_trailing_metadata(tuple(trailers))
    context.abort(code, message)
