"""Options that several commands share, declared once as groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter, env_var_split, validators

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.options import ReadOptions

if TYPE_CHECKING:
    from firstcheck_client import Client
    from firstcheck_index.progress import Progress


def variable(name: str) -> Parameter:
    """Let the environment variable FIRSTCHECK_`name` stand in for a flag."""
    return Parameter(env_var=f"FIRSTCHECK_{name}", env_var_split=_values_of_variable)


def _values_of_variable(kind: type, text: str) -> list[str]:
    """An empty variable counts as unset, and a switch may be `on` or `off` as well."""
    if kind is bool:
        text = {"on": "true", "off": "false"}.get(text.lower(), text)
    return env_var_split(kind, text) if text else []


def between(least: int, most: int | None = None) -> Parameter:
    """Take only a whole number in this range, ends included."""
    return Parameter(
        metavar="N",
        converter=lambda _, tokens: int(tokens[-1].value),  # By default, 2.6 would pass for 3.
        validator=validators.Number(gte=least, lte=most),
    )


def section(title: str) -> Parameter:
    """Make a dataclass's fields the flags of any command that takes it, under a `title` in help."""
    return Parameter(name="*", group=Group.create_ordered(title))


POSITIONAL = Parameter(allow_leading_hyphen=False)
"""Unlike a flag's value, an argument that starts with a dash is a mistyped flag."""
PORT = between(0, 65535)
DATE = Parameter(metavar="DATE")
ADDRESS = Parameter(metavar="HOST:PORT")

File = Annotated[
    Path,
    POSITIONAL,
    Parameter(help="Funding files: CSV, TSV, Excel, Parquet, JSON or JSON Lines, perhaps gzipped."),
]
RequiredFile = Annotated[File, Parameter(required=True)]
Pem = Annotated[
    Path | None, Parameter(metavar="FILE", validator=validators.Path(exists=True, dir_okay=False))
]
IndexFile = Annotated[
    Path | None, Parameter(metavar="FILE", help="Answer from this file, which build --to saved.")
]
Json = Annotated[bool, Parameter("--json", help="Print one JSON object.")]
Models = Annotated[
    Sequence[str],
    Parameter("--model", metavar="MODEL", help="NAME or NAME:reach=2,lambda=0.36. Repeatable."),
]
Redis = Annotated[
    str,
    variable("REDIS"),
    Parameter(metavar="URL", help="redis://, rediss://, redis+sentinel:// or redis+cluster://."),
]
Namespace = Annotated[
    str | None, variable("NAMESPACE"), Parameter(help="Which index in that Redis.")
]
Host = Annotated[str, variable("HOST"), Parameter(help="The address to listen on.")]
MetricsPort = Annotated[
    int | None, PORT, variable("METRICS_PORT"), Parameter(help="Serve Prometheus metrics here.")
]


@section("Reading files")
@dataclass(frozen=True)
class Reader:
    """Overrides for the reader's guesses."""

    column: Annotated[Sequence[str], Parameter(metavar="ROLE=HEADER")] = ()
    """Name a column, as in investor="Lead Backers"."""
    separator: Annotated[Sequence[str], Parameter(metavar="ROLE=TEXT")] = ()
    """What splits a cell, as in tags=/ or investor=none."""
    companies: Path | None = None
    """Take tags, stage and region from this file."""
    investors: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Take investors' type, country, city, website and status from this directory."""
    aliases: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Merge names as this file says. Its columns are kind, alias and name."""
    encoding: str | None = None
    """Such as utf-8, cp1252 or gbk."""
    date_order: str | None = None
    """dmy, mdy or ymd."""
    unit: Annotated[Sequence[str], Parameter(metavar="ROLE=UNIT")] = ()
    """What bare numbers are in, as in amount="USD millions"."""
    encoder: Annotated[str, Parameter(metavar="MODEL"), variable("ENCODER")] = ""
    """What reads descriptions and pitches: a Hugging Face model's name, a folder, or none."""

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            columns=_by_role("--column", self.column),
            separators=_by_role("--separator", self.separator),
            units=_by_role("--unit", self.unit),
            companies=self.companies,
            investors=self.investors,
            aliases=self.aliases,
            encoding=self.encoding,
            date_order=self.date_order,
        )


def pairs(flag: str, key: str, given: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The two sides of each KEY=VALUE that was given to a flag."""
    for text in given:
        name, equals, value = text.partition("=")
        if not equals:
            raise BadInput(f"{flag} takes {key}=VALUE, not {text!r}")
        yield name.strip().lower(), value


def _by_role(flag: str, given: Sequence[str]) -> dict[str, str]:
    return {"tags" if role == "tag" else role: text for role, text in pairs(flag, "ROLE", given)}


@section("Connecting")
@dataclass(frozen=True)
class Caller:
    """How to connect to a server."""

    token: Annotated[str, variable("TOKEN")] = ""
    """The server's bearer token."""
    tls: Annotated[bool, variable("TLS")] = False
    """Use TLS."""
    ca: Annotated[Pem, variable("CA")] = None
    """Use TLS, and trust this authority."""
    cert: Annotated[Pem, variable("CERT")] = None
    """This client's certificate, for mutual TLS."""
    key: Annotated[Pem, variable("KEY")] = None
    """Its key."""
    plaintext: Annotated[bool, variable("PLAINTEXT")] = False
    """Let the token go to another machine without TLS."""

    def connect(self, address: str, progress: Progress | None = None) -> Client:
        from firstcheck_client import Client, Tls

        secure = self.tls or self.ca or self.cert or self.key
        return Client(
            address,
            token=self.token.split(",")[0],
            tls=Tls(self.ca, self.cert, self.key) if secure else None,
            plaintext=self.plaintext,
            on_progress=progress,
        )
