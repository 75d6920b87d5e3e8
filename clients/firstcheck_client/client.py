"""The sync and the async client. They differ only in how they wait."""

import time
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from firstcheck.v1.evaluation_pb2 import EvaluateResponse
from firstcheck.v1.evaluation_pb2_grpc import EvaluationServiceStub
from firstcheck.v1.scorer_pb2_grpc import ScorerServiceStub
from firstcheck_client.calls.connection import (
    RESPONSE_LIMIT,
    TO_ANY_REPLICA,
    TO_HEALTHY_REPLICAS,
    Options,
    Tls,
    channel_options,
    token_metadata,
)
from firstcheck_client.calls.signatures import Awaited
from firstcheck_client.errors import call_error
from firstcheck_client.methods import Methods
from firstcheck_client.tables.frames import FrameKind, checked_kind


def _rpcs_of(stub: Any, channel: Any) -> dict[str, Any]:
    return dict(vars(stub(channel)))


class _Remote(Methods):
    _grpc: Any

    def __init__(
        self,
        address: str,
        *,
        token: str | None = None,
        tls: Tls | None = None,
        plaintext: bool = False,
        timeout: float = 10,
        evaluation_timeout: float = 3600,
        on_progress: Callable[[str, int, int], None] | None = None,
        frames: FrameKind = "polars",
    ) -> None:
        """Talk to HOST:PORT. Timeouts are in seconds, retries included.

        `plaintext` lets a token go to another machine without TLS. `on_progress` is told an
        evaluation's step, and how much of how much is done. `frames` is the kind of data frame
        that methods give when they are not given one.
        """
        self._frames = checked_kind(frames)
        self._address = address
        self._metadata = (
            token_metadata(address, token, safe=bool(tls) or plaintext) + RESPONSE_LIMIT
        )
        self._timeout, self._evaluation_timeout = timeout, evaluation_timeout
        self._on_progress = on_progress
        options = channel_options(address, token_in_clear=bool(token) and not tls)

        def channel(own: Options) -> Any:
            if tls:
                return self._grpc.secure_channel(address, tls.credentials(), options + own)
            return self._grpc.insecure_channel(address, options + own)

        # A channel connects only once it is used.
        healthy, every = self._channels = [channel(TO_HEALTHY_REPLICAS), channel(TO_ANY_REPLICA)]
        self._at_any = _rpcs_of(ScorerServiceStub, every) | _rpcs_of(EvaluationServiceStub, every)
        self._rpcs = self._at_any | _rpcs_of(ScorerServiceStub, healthy)

    async def _call(self, name: str, request: Message) -> Any:
        """When no replica is healthy, any is asked, since only it can say why."""
        timeout = self._evaluation_timeout if name == "Evaluate" else self._timeout
        deadline = time.monotonic() + timeout
        try:
            try:
                return await self._finish(name, self._start(self._rpcs[name], request, deadline))
            except grpc.RpcError as error:
                if "backend unhealthy" not in (error.details() or ""):
                    raise
                return await self._finish(name, self._start(self._at_any[name], request, deadline))
        except grpc.RpcError as error:
            raise call_error(error, self._address) from None

    def _start(self, rpc: Any, request: Message, deadline: float) -> Any:
        return rpc(request, timeout=deadline - time.monotonic(), metadata=self._metadata)

    @abstractmethod
    async def _finish(self, name: str, reply: Any) -> Any:
        """The response of a call that has been started."""

    def _note(self, update: EvaluateResponse) -> None:
        if self._on_progress and update.HasField("progress"):
            self._on_progress(update.progress.step, update.progress.done, update.progress.total)


class Client(_Remote):
    """Safe to share between threads. A failed call raises `CallError`."""

    _grpc = grpc

    async def _finish(self, name: str, reply: Any) -> Any:
        if name != "Evaluate":
            return reply
        try:
            for update in reply:
                self._note(update)
        finally:
            reply.cancel()
        return update.evaluation

    def close(self) -> None:
        for channel in self._channels:
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Remote, Awaited):
    """The same methods as `Client`, awaited. Create it inside the event loop that uses it."""

    _grpc = grpc.aio

    async def _finish(self, name: str, reply: Any) -> Any:
        try:
            if name != "Evaluate":
                return await reply
            async for update in reply:
                self._note(update)
            return update.evaluation
        finally:
            reply.cancel()

    async def close(self) -> None:
        for channel in self._channels:
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
