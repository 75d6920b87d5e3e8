"""Where a server listens, and whom it lets in."""

import re
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from firstcheck_client.calls.connection import is_loopback
from firstcheck_index.errors import BadInput

_ORIGIN = re.compile(r"(http(?!.*:80$)|https(?!.*:443$))://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")
"""As a browser sends it. Any other spelling would never match."""


@dataclass(frozen=True)
class Listener:
    host: str = "127.0.0.1"
    port: int = 0
    http_port: int | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    """Callers must show a certificate that this authority signed."""
    tokens: tuple[str, ...] = field(default=(), repr=False)
    allow_unauthenticated: bool = False
    cors_origins: tuple[str, ...] = ()
    """The web sites whose pages may call over HTTP."""
    shared: bool = False
    """Our other workers listen on the same ports."""

    @property
    def authenticates(self) -> bool:
        return bool(self.tokens or self.tls_client_ca)

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def check(self) -> None:
        """Refuse settings that are unsafe or cannot work, before any slow work starts."""
        if not (is_loopback(self.host) or self.authenticates or self.allow_unauthenticated):
            raise BadInput(
                f"anyone who reaches {self.host} could read the index; set FIRSTCHECK_TOKEN or"
                " --tls-client-ca, or accept that with --allow-unauthenticated"
            )
        if self.tls_cert or self.tls_key or self.tls_client_ca:
            if not (self.tls_cert and self.tls_key):
                raise BadInput("TLS needs both --tls-cert and --tls-key")
            try:
                context = ssl.create_default_context(
                    ssl.Purpose.CLIENT_AUTH, cafile=self.tls_client_ca
                )
                context.load_cert_chain(self.tls_cert, self.tls_key, password="")
            except OSError as error:
                raise BadInput(
                    f"the TLS files must be PEM, with an unencrypted key that matches: {error}"
                ) from None
        if self.cors_origins and self.http_port is None:
            raise BadInput("--cors-origin is for HTTP; add --http-port")
        for origin in self.cors_origins:
            if not _ORIGIN.fullmatch(origin):
                raise BadInput(
                    "--cors-origin takes an origin such as https://app.example.com, in lower case"
                    f" and with no path, wildcard or default port, not {origin!r}"
                )
        for port in (self.port, self.http_port):
            if port and not self.shared:
                self.bind(port).close()

    def bind(self, port: int) -> socket.socket:
        """A socket that holds a port, but does not listen yet."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        held = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if self.shared:
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        try:
            held.bind((self.host, port))
        except OSError as error:
            held.close()
            raise BadInput(f"cannot listen on {self.address(port)}: {error.strerror}") from None
        return held
