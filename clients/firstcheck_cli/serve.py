"""`firstcheck serve`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from firstcheck_cli.options import (
    Host,
    MetricsPort,
    Models,
    Namespace,
    OptionalFiles,
    OptionalRedis,
    Reader,
    grouped,
    pem,
    port,
)
from firstcheck_cli.output import note_reading
from firstcheck_index.errors import BadInput


class Service(StrEnum):
    scorer = "scorer"
    evaluation = "evaluation"


@grouped
def serve(
    reader: Reader,
    files: OptionalFiles = None,
    redis: OptionalRedis = None,
    namespace: Namespace = None,
    services: Annotated[
        list[Service] | None,
        Option("--service", envvar="FIRSTCHECK_SERVICE", help="Repeatable. The scorer if unset."),
    ] = None,
    models: Models = None,
    host: Host = "127.0.0.1",
    port: Annotated[int, port("PORT", "The gRPC port. 0 picks a free one.")] = 50051,
    http_port: Annotated[int | None, port("HTTP_PORT", "Serve JSON and the web page here.")] = None,
    metrics_port: MetricsPort = None,
    workers: Annotated[
        int, Option(min=1, max=256, envvar="FIRSTCHECK_WORKERS", help="Processes: one per core.")
    ] = 1,
    cache_mb: Annotated[
        int | None,
        Option(min=1, envvar="FIRSTCHECK_CACHE_MB", help="Rows in each worker. 1400 if unset."),
    ] = None,
    token: Annotated[
        str | None,
        Option(envvar="FIRSTCHECK_TOKEN", help="Require one of these comma-separated tokens."),
    ] = None,
    tls_cert: Annotated[Path | None, pem("TLS_CERT", "Serve TLS with this certificate.")] = None,
    tls_key: Annotated[Path | None, pem("TLS_KEY", "Its key.")] = None,
    tls_client_ca: Annotated[
        Path | None, pem("TLS_CLIENT_CA", "Require client certificates from this authority.")
    ] = None,
    allow_unauthenticated: Annotated[
        bool,
        Option(
            "--allow-unauthenticated",
            envvar="FIRSTCHECK_ALLOW_UNAUTHENTICATED",
            help="Listen beyond loopback with neither tokens nor client certificates.",
        ),
    ] = False,
) -> None:
    """Serve the index in Redis, or one built here from files."""
    from firstcheck_services import logs
    from firstcheck_services.listener import Listener
    from firstcheck_services.scorer.cache import DEFAULT_CACHE_BYTES
    from firstcheck_services.server import FromEvents, FromRedis, Plan
    from firstcheck_services.workers import run

    services = services or [Service.scorer]
    if http_port is not None and Service.scorer not in services:
        raise BadInput("--http-port serves the scorer; add --service scorer")
    tokens = tuple(filter(None, map(str.strip, (token or "").split(","))))
    tls = (tls_cert, tls_key, tls_client_ca)
    listener = Listener(host, port, http_port, *tls, tokens, allow_unauthenticated)
    listener.check()
    source: FromEvents | FromRedis
    if files and not redis:
        from firstcheck_index.events.reading.reader import read_events
        from firstcheck_index.index import Origin

        reading = read_events(files, reader.options)
        note_reading(reading)
        source = FromEvents(reading.events, Origin(reading.checksums), tuple(models or ()))
    elif redis and not (files or models):
        source = FromRedis(redis, namespace)
    elif redis:
        raise BadInput(
            "with --redis or FIRSTCHECK_REDIS, serve takes no files or models; give those to build"
        )
    else:
        raise BadInput("give funding files to serve, or --redis URL")
    logs.start_logging()
    cache_bytes = cache_mb << 20 if cache_mb else DEFAULT_CACHE_BYTES
    plan = Plan(
        source, listener, Service.scorer in services, Service.evaluation in services, cache_bytes
    )
    run(plan, workers, metrics_port)
