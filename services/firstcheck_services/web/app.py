"""A service's methods as proto JSON over HTTP, and the web page that uses them."""

import asyncio
import json
import ssl
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from google.protobuf import json_format
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from firstcheck_client.connection import is_loopback
from firstcheck_index.errors import BadInput, Overloaded, Refused
from firstcheck_services import metrics
from firstcheck_services.failures import Failure, failure_of
from firstcheck_services.limits import MAX_CALLS, MAX_REQUEST_BYTES
from firstcheck_services.listener import Listener
from firstcheck_services.terminal import plain_json
from firstcheck_services.tokens import check_token
from firstcheck_services.waits import Waits
from firstcheck_services.web.connections import ExpiringConnection

_STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_HTTP_STATUS = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
}


class _Methods:
    def __init__(self, descriptor: ServiceDescriptor, service: object, listener: Listener) -> None:
        self._descriptor = descriptor
        self._service = service
        self._listener = listener
        self._in_progress = 0
        self._uploads = Waits()

    async def call(self, request: Request) -> Response:
        name, started = request.path_params["method"], time.perf_counter()
        if name not in self._descriptor.methods_by_name:
            known = ", ".join(self._descriptor.methods_by_name)
            return _error(Failure(StatusCode.UNIMPLEMENTED, "NO_METHOD", f"try {known}"))
        try:
            self._admit(request)
            text = await self._run(name, await self._receive(request))
            code, response = StatusCode.OK, _json(text, 200)
        except Exception as error:
            failure = failure_of(error, name)
            code, response = failure.code, _error(failure)
        metrics.CALLS.labels(name, code.name).observe(time.perf_counter() - started)
        return response

    def _admit(self, request: Request) -> None:
        listener = self._listener
        if listener.tokens:
            check_token(listener.tokens, request.headers.get("authorization", ""))
        # A web site can point its own name at 127.0.0.1, and so read an unguarded server.
        unguarded = not (listener.authenticates or listener.allow_unauthenticated)
        if unguarded and not is_loopback(request.url.hostname or ""):
            raise Refused(
                "use the name localhost, or serve with a token or --allow-unauthenticated"
            )

    async def _receive(self, request: Request) -> bytes:
        """Wait for the body, unless too many later uploads need the room."""
        try:
            async with asyncio.timeout(None) as deadline:
                with self._uploads.during(lambda: deadline.reschedule(0)):
                    return await _body(request)
        except TimeoutError:
            raise Overloaded("the request was too slow to arrive; try again") from None

    async def _run(self, name: str, body: bytes) -> str:
        if self._in_progress >= MAX_CALLS:
            raise Overloaded("too many calls at once; try again")
        self._in_progress += 1
        try:
            return await run_in_threadpool(self._answer, name, body)
        finally:
            self._in_progress -= 1

    def _answer(self, name: str, body: bytes) -> str:
        message = GetMessageClass(self._descriptor.methods_by_name[name].input_type)()
        try:
            json_format.Parse(body or b"{}", message)
        except (json_format.ParseError, UnicodeError) as error:
            cause = " ".join(str(error).split())[:500]
            raise BadInput(f"the body is no {name}Request in JSON: {cause}") from None
        return json_format.MessageToJson(
            getattr(self._service, name)(message),
            indent=None,
            ensure_ascii=False,
            always_print_fields_with_no_presence=True,
        )


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                raise Overloaded(f"a request may have at most {MAX_REQUEST_BYTES:,} bytes")
    except ClientDisconnect:
        raise BadInput("the request was cut off") from None
    return bytes(body)


def _error(failure: Failure) -> Response:
    body = {"code": failure.code.name, "reason": failure.reason, "message": failure.message}
    challenge = {"WWW-Authenticate": "Bearer"} if failure.code == StatusCode.UNAUTHENTICATED else {}
    response = _json(json.dumps(body, ensure_ascii=False), _HTTP_STATUS.get(failure.code, 500))
    response.headers.update(challenge)
    return response


def _json(encoded: str, status: int) -> Response:
    """Replies often go straight to a terminal, through curl."""
    return Response(plain_json(encoded), status, _HEADERS, "application/json")


def _file(path: Path) -> Callable[[Request], Awaitable[Response]]:
    async def send(request: Request) -> Response:
        return FileResponse(path, headers=_HEADERS)

    return send


@contextmanager
def serving_http(
    descriptor: ServiceDescriptor, service: object, listener: Listener, drain_seconds: int
) -> Iterator[str]:
    """Serve from a background thread, giving the page's URL."""
    methods = _Methods(descriptor, service, listener)
    routes = [
        Route(f"/{descriptor.full_name}/{{method}}", methods.call, methods=["POST"]),
        Route("/", _file(_STATIC / "index.html")),
        *(Route(f"/{path.name}", _file(path)) for path in _STATIC.iterdir()),
    ]
    config = uvicorn.Config(
        Starlette(routes=routes),
        http=ExpiringConnection,
        log_config=None,
        access_log=False,
        lifespan="off",
        server_header=False,
        timeout_graceful_shutdown=drain_seconds,
        ssl_certfile=listener.tls_cert,
        ssl_keyfile=listener.tls_key,
        ssl_ca_certs=str(listener.tls_client_ca) if listener.tls_client_ca else None,
        ssl_cert_reqs=ssl.CERT_REQUIRED if listener.tls_client_ca else ssl.CERT_NONE,
    )
    server = uvicorn.Server(config)
    with listener.bind(listener.http_port or 0) as socket:
        socket.listen()
        thread = threading.Thread(target=server.run, args=([socket],), name="http", daemon=True)
        thread.start()
        scheme = "https" if listener.tls_cert else "http"
        try:
            yield f"{scheme}://{listener.address(socket.getsockname()[1])}/"
        finally:
            server.should_exit = True
            thread.join()
