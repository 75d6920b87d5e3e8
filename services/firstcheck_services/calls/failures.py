"""What a caller is told when a call fails, over gRPC, over HTTP or in process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import grpc

from firstcheck_index import errors
from firstcheck_services import logs

_CODES: dict[type[BaseException], tuple[grpc.StatusCode, str]] = {
    errors.BadInput: (grpc.StatusCode.INVALID_ARGUMENT, "BAD_INPUT"),
    errors.NotFound: (grpc.StatusCode.NOT_FOUND, "NOT_IN_INDEX"),
    errors.Refused: (grpc.StatusCode.FAILED_PRECONDITION, "REFUSED"),
    errors.Unavailable: (grpc.StatusCode.UNAVAILABLE, "INDEX_UNAVAILABLE"),
    errors.LoadFailed: (grpc.StatusCode.UNAVAILABLE, "INDEX_LOAD_FAILED"),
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


@contextmanager
def loading() -> Iterator[None]:
    """Log any fault of ours in loading an index, and raise an error that a caller may see."""
    try:
        yield
    except errors.FirstcheckError:
        raise
    except Exception as error:
        logs.failure("cannot load the index", error, expected=False)
        cause = f"an unexpected {type(error).__name__}"
        raise errors.LoadFailed(f"cannot load the index: {cause}; see the server's log") from error
