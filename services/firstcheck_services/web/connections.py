"""HTTP connections that do not stay open for a caller who has stalled."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

REQUEST_SECONDS = 60
"""The least time that a request gets to arrive, be answered and be read."""


class ExpiringConnection(H11Protocol):
    """Closes after a whole period in which no request began.

    uvicorn times only the silence after a reply. It would wait for ever for a first request, for
    the rest of one, or for its reply to be read.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._begin_period()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _begin_period(self) -> None:
        self._timer = self.loop.call_later(REQUEST_SECONDS, self._end_period, self.cycle)

    def _end_period(self, request_at_start: object) -> None:
        if self.cycle is request_at_start:
            self.transport.abort()
        else:
            self._begin_period()
