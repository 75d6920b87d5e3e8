"""The sync and the async client. They differ only in how they wait."""

from collections.abc import Callable
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from firstcheck.v1.evaluation_pb2 import EvaluateResponse
from firstcheck.v1.evaluation_pb2_grpc import EvaluationServiceStub
from firstcheck.v1.scorer_pb2_grpc import ScorerServiceStub
from firstcheck_client.connection import (
    EVALUATION_KEEPALIVE,
    SCORER_KEEPALIVE,
    Options,
    Tls,
    channel_options,
    token_metadata,
)
from firstcheck_client.errors import call_error
from firstcheck_client.frames import FrameKind, checked_kind
from firstcheck_client.methods import Methods
from firstcheck_client.signatures import Awaited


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
        self._metadata = token_metadata(address, token, safe=bool(tls) or plaintext)
        self._timeout, self._evaluation_timeout = timeout, evaluation_timeout
        self._on_progress = on_progress
        options = channel_options(address, token_in_clear=bool(token) and not tls)

        def channel(keepalive: Options) -> Any:
            if tls:
                return self._grpc.secure_channel(address, tls.credentials(), options + keepalive)
            return self._grpc.insecure_channel(address, options + keepalive)

        # A channel connects only once it is used.
        stubs: dict[Any, Any] = {
            ScorerServiceStub: channel(SCORER_KEEPALIVE),
            EvaluationServiceStub: channel(EVALUATION_KEEPALIVE),
        }
        self._channels = list(stubs.values())
        self._rpcs = {
            name: rpc for stub, opened in stubs.items() for name, rpc in vars(stub(opened)).items()
        }

    def _start(self, name: str, request: Message) -> Any:
        timeout = self._evaluation_timeout if name == "Evaluate" else self._timeout
        return self._rpcs[name](request, timeout=timeout, metadata=self._metadata)

    def _note(self, update: EvaluateResponse) -> None:
        if self._on_progress and update.HasField("progress"):
            self._on_progress(update.progress.step, update.progress.done, update.progress.total)


class Client(_Remote):
    """Safe to share between threads. A failed call raises `CallError`."""

    _grpc = grpc

    async def _call(self, name: str, request: Message) -> Any:
        try:
            reply = self._start(name, request)
            if name != "Evaluate":
                return reply
            try:
                for update in reply:
                    self._note(update)
            finally:
                reply.cancel()
            return update.evaluation
        except grpc.RpcError as error:
            raise call_error(error, self._address) from None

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

    async def _call(self, name: str, request: Message) -> Any:
        reply = self._start(name, request)
        try:
            if name != "Evaluate":
                return await reply
            async for update in reply:
                self._note(update)
            return update.evaluation
        except grpc.RpcError as error:
            raise call_error(error, self._address) from None
        finally:
            reply.cancel()

    async def close(self) -> None:
        for channel in self._channels:
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
