"""The one error that every kind of client raises."""

import re
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2


class CallError(Exception):
    """A call failed. The message names the cause.

    `code` is the gRPC status. `reason` is the server's own word for the cause, such as
    NOT_IN_INDEX, and is empty if the failure did not come from firstcheck's server.
    """

    def __init__(self, code: grpc.StatusCode, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.code, str(self)), vars(self)


def call_error(error: grpc.RpcError, address: str) -> CallError:
    """Put gRPC's account of a failed call to `address` in plain words."""
    code, details = error.code(), error.details() or ""
    if code == grpc.StatusCode.DEADLINE_EXCEEDED:
        details = f"{address} did not answer in time"
    elif code == grpc.StatusCode.UNIMPLEMENTED:
        details = f"{address} does not run this service; see `firstcheck serve --service`"
    elif code == grpc.StatusCode.UNAVAILABLE and re.search("last error: |resolv", details):
        details = f"cannot connect to {address}: {details.rpartition('last error: ')[2]}"
    return CallError(code, details, _reason(error))


def _reason(error: grpc.RpcError) -> str:
    trailers: Any = error.trailing_metadata() or ()
    status = status_pb2.Status.FromString(dict(iter(trailers)).get("grpc-status-details-bin", b""))
    info = error_details_pb2.ErrorInfo()
    for detail in status.details:
        detail.Unpack(info)  # This passes over details of other types.
    return str(info.reason)
