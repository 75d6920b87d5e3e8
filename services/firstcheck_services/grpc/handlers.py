"""What every gRPC call goes through: its token, its request, its metrics and its errors.

Each method is registered as if it took a stream of requests, which is the same on the wire. For a
unary method, gRPC would itself wait for the request, in one of our threads and for ever.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import perf_counter
from typing import Any, NoReturn, cast

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha.reflection import ReflectionServicer
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse
from grpc_status import rpc_status

from firstcheck_client.calls.connection import RESPONSE_LIMIT_HEADER
from firstcheck_index.errors import BadInput
from firstcheck_services import metrics
from firstcheck_services.calls.current import current, time_left
from firstcheck_services.calls.failures import failure_of
from firstcheck_services.calls.limits import MAX_RESPONSE_BYTES
from firstcheck_services.calls.tokens import check_token
from firstcheck_services.calls.waits import Waits
from firstcheck_services.grpc.health import Health, Send

type Handler = grpc.RpcMethodHandler[Any, Any]


class _PoolWithMethods:
    """protobuf's own pool finds the file of every kind of symbol but a method."""

    def __getattr__(self, name: str) -> Any:
        return getattr(descriptor_pool.Default(), name)

    def FindFileContainingSymbol(self, symbol: str) -> Any:
        with suppress(KeyError):
            return self.FindMethodByName(symbol).containing_service.file
        return descriptor_pool.Default().FindFileContainingSymbol(symbol)


class Handlers:
    """Makes the handlers of one server, which share its tokens and its waits."""

    def __init__(self, tokens: Sequence[str], waits: Waits) -> None:
        self._tokens = tokens
        self._waits = waits

    def method(self, method: MethodDescriptor, service: object) -> Handler:
        """Serve one of our own methods with the service's function from request to response."""
        handle: Callable[[Any], Any] = getattr(service, method.name)
        metrics.expect_calls(method.name)
        succeeded = metrics.CALLS.labels(method.name, "OK").observe
        request_type = GetMessageClass(method.input_type)

        def begin(requests: Iterator[bytes], context: grpc.ServicerContext) -> Any:
            current.context = context
            if self._tokens:
                started = perf_counter()
                metadata = dict(context.invocation_metadata())
                try:
                    check_token(self._tokens, str(metadata.get("authorization", "")))
                except Exception as error:
                    _abort(context, method.name, error, started)
            return self._receive(request_type, requests, context)

        def unary(requests: Iterator[bytes], context: grpc.ServicerContext) -> Any:
            request = begin(requests, context)
            started = perf_counter()
            try:
                response = handle(request).SerializeToString()
                if len(response) > MAX_RESPONSE_BYTES:
                    _check_room(context, len(response))
            except Exception as error:
                _abort(context, method.name, error, started)
            succeeded(perf_counter() - started)
            return response

        def stream(requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[Any]:
            request = begin(requests, context)
            started = perf_counter()
            try:
                for response in handle(request):
                    with self._waits.during(context.cancel):
                        yield response
            except Exception as error:
                _abort(context, method.name, error, started)
            succeeded(perf_counter() - started)

        if method.server_streaming:
            serialize = GetMessageClass(method.output_type).SerializeToString
            return grpc.stream_stream_rpc_method_handler(stream, None, serialize)
        return grpc.stream_unary_rpc_method_handler(unary)

    def health(self, health: Health) -> dict[str, Handler]:
        """The health service's methods, which need no token."""

        def check(requests: Iterator[bytes], context: grpc.ServicerContext) -> HealthCheckResponse:
            return health.check(self._receive(HealthCheckRequest, requests, context), context)

        def watch(requests: Iterator[bytes], context: grpc.ServicerContext, send: Send) -> None:
            health.watch(self._receive(HealthCheckRequest, requests, context), context, send)

        def statuses(requests: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
            self._receive(Empty, requests, context)
            return bytes(health.statuses().SerializeToString())

        # gRPC then passes `send`, and keeps the stream open after `watch` has returned.
        watch.experimental_non_blocking = True  # type: ignore[attr-defined]
        serialize = HealthCheckResponse.SerializeToString
        return {
            "Check": grpc.stream_unary_rpc_method_handler(check, None, serialize),
            "List": grpc.stream_unary_rpc_method_handler(statuses),
            "Watch": grpc.stream_stream_rpc_method_handler(watch, None, serialize),
        }

    def reflection(self, services: Sequence[str]) -> dict[str, Handler]:
        """The reflection service's method, which needs no token."""
        servicer = ReflectionServicer(services, cast(Any, _PoolWithMethods()))

        def describe(requests: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            # Answering takes no time, so the stream waits on its caller for all of its life.
            with self._waits.during(context.cancel):
                yield from servicer.ServerReflectionInfo(requests, context)

        handler: Handler = grpc.stream_stream_rpc_method_handler(
            describe, ServerReflectionRequest.FromString, ServerReflectionResponse.SerializeToString
        )
        return {"ServerReflectionInfo": handler}

    def _receive(
        self, kind: type[Message], requests: Iterator[bytes], context: grpc.ServicerContext
    ) -> Any:
        cancel = context.cancel
        self._waits.begin(cancel)
        try:
            return kind.FromString(next(requests))
        except StopIteration, DecodeError:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"send one {kind.__name__}")
        finally:
            self._waits.end(cancel)


def _check_room(context: grpc.ServicerContext, size: int) -> None:
    """A client drops a response that is over its limit, and cannot say what to do about it."""
    stated = str(dict(context.invocation_metadata()).get(RESPONSE_LIMIT_HEADER, ""))
    limit = int(stated) if re.fullmatch("[0-9]{1,12}", stated) else MAX_RESPONSE_BYTES
    if size > limit:
        raise BadInput(
            f"the answer has {size:,} bytes, and the limit is {limit:,}; ask for fewer startups or"
            f" a smaller page, or state your client's own limit in {RESPONSE_LIMIT_HEADER}"
        )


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
