"""What every call goes through, over gRPC or HTTP: its token, its metrics, and its errors."""

import hmac
import threading
from collections.abc import Sequence
from typing import NamedTuple

import grpc

from firstcheck_index import errors
from firstcheck_services import logs

MAX_REQUEST_BYTES = 1 << 20
MAX_CALLS = 256
"""Calls in progress or waiting in one worker. Any more are refused, which bounds memory."""

_CODES: dict[type[BaseException], tuple[grpc.StatusCode, str]] = {
    errors.BadInput: (grpc.StatusCode.INVALID_ARGUMENT, "BAD_INPUT"),
    errors.NotFound: (grpc.StatusCode.NOT_FOUND, "NOT_IN_INDEX"),
    errors.Refused: (grpc.StatusCode.FAILED_PRECONDITION, "REFUSED"),
    errors.Unavailable: (grpc.StatusCode.UNAVAILABLE, "INDEX_UNAVAILABLE"),
    errors.Damaged: (grpc.StatusCode.DATA_LOSS, "INDEX_DAMAGED"),
    errors.VersionGone: (grpc.StatusCode.ABORTED, "VERSION_GONE"),
    errors.Overloaded: (grpc.StatusCode.RESOURCE_EXHAUSTED, "OVERLOADED"),
    errors.Unauthenticated: (grpc.StatusCode.UNAUTHENTICATED, "BAD_TOKEN"),
}


class Failure(NamedTuple):
    code: grpc.StatusCode
    reason: str
    message: str


def failure_of(error: Exception, method: str) -> Failure:
    """What to tell the caller. A fault of ours goes to the log, and its text stays there."""
    if type(error) in _CODES:
        return Failure(*_CODES[type(error)], str(error))
    logs.failure("call failed", error, expected=False, method=method)
    return Failure(grpc.StatusCode.INTERNAL, "INTERNAL", "internal error; see the server's log")


def check_token(tokens: Sequence[str], authorization: str) -> None:
    scheme, _, offered = authorization.partition(" ")
    matches = [hmac.compare_digest(offered.strip().encode(), token.encode()) for token in tokens]
    if scheme.lower() != "bearer" or not any(matches):
        raise errors.Unauthenticated("this server needs a valid bearer token")


class _Current(threading.local):
    context: grpc.ServicerContext | None = None


current = _Current()
"""The gRPC call that this thread is handling, for the rare step that must mind its deadline."""


def time_left(at_most: float) -> float:
    """How long to wait for something, leaving time to send an error before the deadline."""
    remaining = current.context.time_remaining() if current.context else None
    return at_most if remaining is None else min(at_most, 0.75 * remaining)
