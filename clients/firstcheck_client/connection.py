"""Channel settings, credentials and errors, the same for the sync and the async client."""

import ipaddress
import json
import re
from dataclasses import dataclass
from pathlib import Path

import grpc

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
                "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED"],
            },
        }
    ],
}
CHANNEL_OPTIONS = (
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 5_000),
)


class CallError(Exception):
    """A call failed. The message names the cause."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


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


def token_metadata(address: str, token: str | None, safe: bool) -> tuple[tuple[str, str], ...]:
    """The header for a token. Unless the connection is `safe`, it stays on this machine."""
    if not token:
        return ()
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise CallError(grpc.StatusCode.INVALID_ARGUMENT, "a token is printable ASCII, unspaced")
    if not safe and not is_loopback(address.rpartition(":")[0].rpartition("/")[2]):
        raise CallError(
            grpc.StatusCode.INVALID_ARGUMENT,
            f"the token would travel to {address} unencrypted; use TLS, or allow it with plaintext",
        )
    return (("authorization", f"Bearer {token.strip()}"),)


def call_error(error: grpc.RpcError, address: str) -> CallError:
    code, details = error.code(), error.details() or ""
    if code == grpc.StatusCode.DEADLINE_EXCEEDED:
        details = f"{address} did not answer in time"
    elif code == grpc.StatusCode.UNIMPLEMENTED:
        details = f"{address} does not run this service; see `firstcheck serve --service`"
    elif code == grpc.StatusCode.UNAVAILABLE and re.search("last error: |resolv", details):
        details = f"cannot connect to {address}: {details.rpartition('last error: ')[2]}"
    return CallError(code, details)
