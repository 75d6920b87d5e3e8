"""Channel settings and credentials, the same for the sync and the async client."""

import ipaddress
import json
import re
from dataclasses import dataclass
from pathlib import Path

import grpc

from firstcheck_client.errors import CallError

type Options = tuple[tuple[str, str | int], ...]

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            # Every method only reads, so any call is safe to repeat.
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 4,
                "initialBackoff": "0.1s",
                "maxBackoff": "1s",
                "backoffMultiplier": 3,
                # A server that begins to drain cancels the calls that it has not yet picked up.
                "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED"],
            },
        }
    ],
}
_MAX_RESPONSE_BYTES = 64 << 20
RESPONSE_LIMIT_HEADER = "firstcheck-max-response-bytes"
"""In it, a client tells the server that it takes larger responses than gRPC's default."""
RESPONSE_LIMIT = ((RESPONSE_LIMIT_HEADER, str(_MAX_RESPONSE_BYTES)),)
_CHANNEL: Options = (
    ("grpc.max_receive_message_length", _MAX_RESPONSE_BYTES),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 5_000),
    # A lost connection leads to a new look-up, which by default may have to wait 30 seconds.
    ("grpc.dns_min_time_between_resolutions_ms", 250),
)
_NO_PROXY: Options = (
    # This overrides grpc_proxy, https_proxy and http_proxy.
    ("grpc.enable_http_proxy", 0),
    # GRPC_ADDRESS_HTTP_PROXY has a switch of its own.
    ("grpc.address_http_proxy_enabled_addresses", ""),
)


def _keepalive(silence_ms: int, patience_ms: int) -> Options:
    """Ping a server that falls silent during a call, and hang up unless it answers in time."""
    return (
        ("grpc.keepalive_time_ms", silence_ms),
        ("grpc.keepalive_timeout_ms", patience_ms),
        ("grpc.http2.ping_timeout_ms", patience_ms),
    )


TO_HEALTHY_REPLICAS: Options = (
    (
        "grpc.service_config",
        json.dumps(_SERVICE_CONFIG | {"healthCheckConfig": {"serviceName": ""}}),
    ),
    *_keepalive(2_000, 2_000),
)
"""A call passes over a replica without an index, and leaves a frozen one within its deadline."""
TO_ANY_REPLICA: Options = (
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    *_keepalive(360_000, 60_000),
)
"""An evaluation may be silent for long, and a server with gRPC's default settings hangs up on a
client that keeps pinging more often than every five minutes."""


@dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca`, the usual public authorities are trusted."""

    ca: str | Path | None = None
    cert: str | Path | None = None
    """With `key`, the client's identity for mutual TLS."""
    key: str | Path | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        if bool(self.cert) != bool(self.key):
            raise CallError(grpc.StatusCode.INVALID_ARGUMENT, "mutual TLS needs a cert and a key")
        files = (self.ca, self.key, self.cert)
        return grpc.ssl_channel_credentials(*(Path(f).read_bytes() if f else None for f in files))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _on_this_machine(address: str) -> bool:
    """Whether a gRPC address, such as localhost:50051 or dns:///[::1]:50051, is only loopback."""
    endpoints = re.sub(r"^(dns|ipv4|ipv6):(///)?", "", address).split(",")
    return all(is_loopback(re.sub(r":\d+$", "", endpoint).lower()) for endpoint in endpoints)


def channel_options(address: str, token_in_clear: bool) -> Options:
    """A proxy is never used for this machine, nor where it could read a token."""
    return _CHANNEL + (_NO_PROXY if token_in_clear or _on_this_machine(address) else ())


def token_metadata(address: str, token: str | None, safe: bool) -> tuple[tuple[str, str], ...]:
    """The header for a token. Unless the connection is `safe`, it stays on this machine."""
    if not token:
        return ()
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise CallError(grpc.StatusCode.INVALID_ARGUMENT, "a token is printable ASCII, unspaced")
    if not safe and not _on_this_machine(address):
        raise CallError(
            grpc.StatusCode.INVALID_ARGUMENT,
            f"the token would travel to {address} unencrypted; use TLS, or allow it with plaintext",
        )
    return (("authorization", f"Bearer {token.strip()}"),)
