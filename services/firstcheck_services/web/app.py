"""A service's methods as proto JSON over HTTP, and the web page that uses them."""

import asyncio
import json
import ssl
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from google.protobuf import json_format
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from firstcheck_client.calls.connection import is_loopback
from firstcheck_client.tables.shortlists import Extras
from firstcheck_index.errors import BadInput, FirstcheckError, Overloaded, Refused
from firstcheck_services import metrics
from firstcheck_services.calls.failures import Failure, failure_of
from firstcheck_services.calls.limits import MAX_CALLS, MAX_REQUEST_BYTES
from firstcheck_services.calls.listener import Listener
from firstcheck_services.calls.tokens import check_token
from firstcheck_services.calls.waits import Waits
from firstcheck_services.spreadsheet import shortlists_csv
from firstcheck_services.terminal import plain_json
from firstcheck_services.web.connections import ExpiringConnection
from firstcheck_services.web.openapi import CSV_PATH, HEALTH_PATH, openapi

_STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
"""The system's own table may call a script plain text, which a browser then refuses to run."""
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
type _Answer = Callable[[bytes], Response]
"""Gives the reply to a request's body."""


class _Methods:
    def __init__(self, descriptor: ServiceDescriptor, service: Any, listener: Listener) -> None:
        self._descriptor = descriptor
        self._service = service
        self._listener = listener
        self._in_progress = 0
        self._uploads = Waits()
        metrics.expect_calls("ShortlistCsv")

    async def call(self, request: Request) -> Response:
        name = request.path_params["method"]
        if name not in self._descriptor.methods_by_name:
            known = ", ".join(self._descriptor.methods_by_name)
            return _error(Failure(StatusCode.UNIMPLEMENTED, "NO_METHOD", f"try {known}"))
        return await self._serve(name, request, partial(self._as_json, name))

    async def spreadsheet(self, request: Request) -> Response:
        return await self._serve("ShortlistCsv", request, self._as_csv)

    async def _serve(self, name: str, request: Request, answer: _Answer) -> Response:
        """Take a call through the token, the limits and the metrics."""
        started = time.perf_counter()
        try:
            self._admit(request)
            code, response = StatusCode.OK, await self._run(answer, await self._receive(request))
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

    async def _run(self, answer: _Answer, body: bytes) -> Response:
        if self._in_progress >= MAX_CALLS:
            raise Overloaded("too many calls at once; try again")
        self._in_progress += 1
        try:
            return await run_in_threadpool(answer, body)
        finally:
            self._in_progress -= 1

    def _parse(self, name: str, body: bytes) -> Any:
        message = GetMessageClass(self._descriptor.methods_by_name[name].input_type)()
        try:
            json_format.Parse(body or b"{}", message)
        except (json_format.ParseError, UnicodeError) as error:
            cause = " ".join(str(error).split())[:500]
            raise BadInput(f"the body is no {name}Request in JSON: {cause}") from None
        return message

    def _as_json(self, name: str, body: bytes) -> Response:
        encoded = json_format.MessageToJson(
            getattr(self._service, name)(self._parse(name, body)),
            indent=None,
            ensure_ascii=False,
            always_print_fields_with_no_presence=True,
        )
        return _json(encoded, 200)

    def _as_csv(self, body: bytes) -> Response:
        request = self._parse("Recommend", body)
        if request.page_token:
            raise BadInput("a spreadsheet starts at rank 1; raise page_size, and send no token")
        request.explain = True
        sheet = shortlists_csv([("", "", self._service.Recommend(request))], Extras())
        download = {"Content-Disposition": 'attachment; filename="shortlist.csv"'}
        return Response(sheet, 200, _HEADERS | download, "text/csv")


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
    response = _json(json.dumps(body, ensure_ascii=False), _HTTP_STATUS.get(failure.code, 500))
    if failure.code == StatusCode.UNAUTHENTICATED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _json(encoded: str, status: int) -> Response:
    """Replies often go straight to a terminal, through curl."""
    return Response(plain_json(encoded), status, _HEADERS, "application/json")


def _file(path: Path) -> Callable[[Request], Awaitable[Response]]:
    media_type = _MEDIA_TYPES.get(path.suffix, "text/plain")

    async def send(request: Request) -> Response:
        return FileResponse(path, headers=_HEADERS, media_type=media_type)

    return send


def _application(
    descriptor: ServiceDescriptor,
    service: object,
    listener: Listener,
    check_health: Callable[[], None],
) -> Starlette:
    methods = _Methods(descriptor, service, listener)
    document = json.dumps(openapi(descriptor, bool(listener.tokens)), ensure_ascii=False)

    # These two are coroutines, so that they never queue for a thread behind calls.
    async def health(request: Request) -> Response:
        try:
            check_health()
        except FirstcheckError as error:
            # It needs no token, so it gets the kind of failure without the message.
            reason = failure_of(error, "Health").reason
            return _json(json.dumps({"status": "NOT_SERVING", "reason": reason}), 503)
        return _json(json.dumps({"status": "SERVING"}), 200)

    async def describe(request: Request) -> Response:
        return _json(document, 200)

    routes = [
        Route(f"/{descriptor.full_name}/{{method}}", methods.call, methods=["POST"]),
        Route(CSV_PATH, methods.spreadsheet, methods=["POST"]),
        Route(HEALTH_PATH, health),
        Route("/openapi.json", describe),
        Route("/", _file(_STATIC / "index.html")),
        *(
            Route(f"/{path.relative_to(_STATIC).as_posix()}", _file(path))
            for path in _STATIC.rglob("*.*")
        ),
    ]
    cors = Middleware(
        CORSMiddleware,
        allow_origins=listener.cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
    )
    return Starlette(routes=routes, middleware=[cors])


@contextmanager
def serving_http(
    descriptor: ServiceDescriptor,
    service: object,
    listener: Listener,
    drain_seconds: int,
    check_health: Callable[[], None],
) -> Iterator[str]:
    """Serve from a background thread, giving the page's URL. `check_health` raises a fault."""
    config = uvicorn.Config(
        _application(descriptor, service, listener, check_health),
        ws="none",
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
