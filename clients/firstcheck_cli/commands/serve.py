"""`firstcheck serve`."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

from firstcheck_cli.options import (
    PORT,
    File,
    Host,
    IndexFile,
    MetricsPort,
    Models,
    Namespace,
    Pem,
    Reader,
    Redis,
    between,
    section,
    variable,
)
from firstcheck_cli.output import note_reading
from firstcheck_index.errors import BadInput

Services = Annotated[
    Sequence[Literal["scorer", "evaluation"]], Parameter("--service"), variable("SERVICE")
]


@section("Security")
@dataclass(frozen=True)
class Security:
    """Whom the server lets in."""

    token: Annotated[str, variable("TOKEN")] = ""
    """Require one of these comma-separated tokens."""
    tls_cert: Annotated[Pem, variable("TLS_CERT")] = None
    """Serve TLS with this certificate."""
    tls_key: Annotated[Pem, variable("TLS_KEY")] = None
    """Its key."""
    tls_client_ca: Annotated[Pem, variable("TLS_CLIENT_CA")] = None
    """Require client certificates from this authority."""
    allow_unauthenticated: Annotated[bool, variable("ALLOW_UNAUTHENTICATED")] = False
    """Listen beyond loopback with neither tokens nor client certificates."""
    cors_origin: Annotated[Sequence[str], Parameter(metavar="ORIGIN"), variable("CORS_ORIGIN")] = ()
    """Let this web site's pages call over HTTP. Repeatable."""


def serve(
    *files: File,
    security: Security = Security(),
    reader: Reader = Reader(),
    redis: Redis = "",
    namespace: Namespace = None,
    index: IndexFile = None,
    services: Services = (),
    models: Models = (),
    host: Host = "127.0.0.1",
    port: Annotated[int, PORT, variable("PORT")] = 50051,
    http_port: Annotated[int | None, PORT, variable("HTTP_PORT")] = None,
    metrics_port: MetricsPort = None,
    workers: Annotated[int, between(1, 256), variable("WORKERS")] = 1,
    cache_mb: Annotated[int | None, between(1), variable("CACHE_MB")] = None,
) -> None:
    """Serve the index in Redis, one in a file, or one built here from funding files.

    Args:
        services: Repeatable. The scorer if unset.
        port: The gRPC port. 0 picks a free one.
        http_port: Serve JSON and the web page here.
        workers: Processes: one per core.
        cache_mb: Rows in memory. 1400 if unset.
    """
    from firstcheck_index.engine.scores.cache import DEFAULT_CACHE_BYTES
    from firstcheck_services import logs
    from firstcheck_services.calls.listener import Listener
    from firstcheck_services.runtime.plan import Plan
    from firstcheck_services.runtime.workers import run
    from firstcheck_services.scorer.sources import FromEvents, FromFile
    from firstcheck_services.sharing.loader import FromRedis

    services = services or ["scorer"]
    if http_port is not None and "scorer" not in services:
        raise BadInput("--http-port serves the scorer; add --service scorer")
    if workers > 1 and not hasattr(socket, "SO_REUSEPORT"):
        raise BadInput("--workers needs SO_REUSEPORT, which this system lacks; run one worker")
    tokens = tuple(filter(None, map(str.strip, security.token.split(","))))
    tls = (security.tls_cert, security.tls_key, security.tls_client_ca)
    callers = (tokens, security.allow_unauthenticated, tuple(security.cors_origin))
    listener = Listener(host, port, http_port, *tls, *callers)
    listener.check()
    source: FromEvents | FromFile | FromRedis
    if index:
        if files or models or redis:
            raise BadInput("--index goes with no files, models, --redis or FIRSTCHECK_REDIS")
        source = FromFile(index)
    elif files and not redis:
        from firstcheck_index.reading.reader import read_events

        reading = read_events(files, reader.options)
        note_reading(reading)
        source = FromEvents(reading.events, reading.origin, tuple(models), reader.encoder)
    elif redis and not (files or models):
        source = FromRedis(redis, namespace)
    elif redis:
        raise BadInput(
            "with --redis or FIRSTCHECK_REDIS, serve takes no files or models; give those to build"
        )
    else:
        raise BadInput("give funding files to serve, --index FILE, or --redis URL")
    logs.start_logging()
    cache_bytes = cache_mb << 20 if cache_mb else DEFAULT_CACHE_BYTES
    plan = Plan(source, listener, "scorer" in services, "evaluation" in services, cache_bytes)
    run(plan, workers, metrics_port)
