"""Options that several commands share, declared once as groups."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from firstcheck_index.errors import BadInput
from firstcheck_index.events.reading.options import ReadOptions

if TYPE_CHECKING:
    from firstcheck_client import Client
    from firstcheck_index.progress import Progress

_FILES_HELP = "Funding files: CSV, TSV, Excel, Parquet, JSON or JSON Lines, perhaps gzipped."
Files = Annotated[list[Path], Argument(metavar="FILE...", help=_FILES_HELP)]
OptionalFiles = Annotated[list[Path] | None, Argument(metavar="[FILE]...", help=_FILES_HELP)]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="MODEL", help="NAME or NAME:reach=2,lambda=0.36. Repeatable."),
]
_REDIS = Option(
    "--redis",
    envvar="FIRSTCHECK_REDIS",
    metavar="URL",
    help="redis://, rediss://, redis+sentinel:// or redis+cluster://.",
)
Redis = Annotated[str, _REDIS]
OptionalRedis = Annotated[str | None, _REDIS]
Namespace = Annotated[
    str | None, Option(envvar="FIRSTCHECK_NAMESPACE", help="Which index in that Redis.")
]
Host = Annotated[str, Option(envvar="FIRSTCHECK_HOST", help="The address to listen on.")]


def port(name: str, meaning: str) -> Any:
    return Option(envvar=f"FIRSTCHECK_{name}", min=0, max=65535, metavar="N", help=meaning)


def pem(name: str, meaning: str) -> Any:
    return Option(envvar=f"FIRSTCHECK_{name}", exists=True, dir_okay=False, help=meaning)


MetricsPort = Annotated[int | None, port("METRICS_PORT", "Serve Prometheus metrics here.")]


@dataclass(frozen=True)
class Reader:
    """Overrides for the reader's guesses."""

    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADER", help='Name a column, as in investor="Lead Backers".'),
    ] = None
    separator: Annotated[
        list[str] | None,
        Option(metavar="ROLE=TEXT", help="What splits a cell, as in tags=/ or investor=none."),
    ] = None
    companies: Annotated[
        Path | None, Option(metavar="FILE", help="Take tags, stage and region from this file.")
    ] = None
    encoding: Annotated[str | None, Option(help="Such as utf-8, cp1252 or gbk.")] = None
    date_order: Annotated[str | None, Option(help="dmy, mdy or ymd.")] = None

    @property
    def options(self) -> ReadOptions:
        columns, separators = _pairs("--column", self.column), _pairs("--separator", self.separator)
        return ReadOptions(columns, separators, self.companies, self.encoding, self.date_order)


def _pairs(flag: str, given: Sequence[str] | None) -> dict[str, str]:
    pairs = {}
    for text in given or ():
        role, equals, value = text.partition("=")
        if not equals:
            raise BadInput(f"{flag} takes ROLE=VALUE, not {text!r}")
        role = role.strip().lower()
        pairs["tags" if role == "tag" else role] = value
    return pairs


@dataclass(frozen=True)
class Caller:
    """How to connect to a server."""

    token: Annotated[
        str | None, Option(envvar="FIRSTCHECK_TOKEN", help="The server's bearer token.")
    ] = None
    tls: Annotated[bool, Option("--tls", envvar="FIRSTCHECK_TLS", help="Use TLS.")] = False
    ca: Annotated[Path | None, pem("CA", "Use TLS, and trust this authority.")] = None
    cert: Annotated[Path | None, pem("CERT", "This client's certificate, for mutual TLS.")] = None
    key: Annotated[Path | None, pem("KEY", "Its key.")] = None
    plaintext: Annotated[
        bool,
        Option(
            "--plaintext",
            envvar="FIRSTCHECK_PLAINTEXT",
            help="Let the token go to another machine without TLS.",
        ),
    ] = False

    def connect(self, address: str, progress: "Progress | None" = None) -> "Client":
        from firstcheck_client import Client, Tls

        secure = self.tls or self.ca or self.cert or self.key
        return Client(
            address,
            token=self.token and self.token.split(",")[0],
            tls=Tls(self.ca, self.cert, self.key) if secure else None,
            plaintext=self.plaintext,
            on_progress=progress,
        )


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter, which typer cannot do."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    groups: dict[str, Any] = {}
    own: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            shared += inspect.signature(groups[parameter.name]).parameters.values()
        else:
            own.append(parameter)

    @functools.wraps(command)
    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    parameters = [parameter.replace(kind=keyword) for parameter in (*own, *shared)]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call
