"""Loading each version once for all workers. Their parent hands every one the same open file."""

import multiprocessing
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle

from firstcheck_index.errors import FirstcheckError, Unavailable
from firstcheck_index.store.catalog import Entry
from firstcheck_services.calls.failures import loading
from firstcheck_services.sharing.loader import Copy, Load


@dataclass(frozen=True)
class CopyClient:
    """A worker's `Load`."""

    server: Connection

    def __call__(self, entry: Entry, beside_calls: bool) -> Copy:
        copy = self._ask(entry, beside_calls)
        assert copy
        return copy

    def latest(self) -> Copy | None:
        """The copy that the other workers have, which needs no Redis."""
        return self._ask(None, False)

    def _ask(self, entry: Entry | None, beside_calls: bool) -> Copy | None:
        try:
            self.server.send((entry, beside_calls))
            outcome: tuple[Entry, bool] | FirstcheckError | None = self.server.recv()
        except EOFError, OSError:
            raise Unavailable("the server is stopping") from None
        if isinstance(outcome, FirstcheckError):
            raise outcome
        return outcome and Copy(os.fdopen(recv_handle(self.server), "rb"), *outcome)


class CopyServer:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._latest: Copy | None = None
        """What workers serve: the last version that loaded whole, or else a damaged first one."""

    def client(self) -> CopyClient:
        """For one worker. It is served until every process has closed its connection."""
        ours, theirs = multiprocessing.Pipe()
        threading.Thread(target=self._serve, args=(ours,), name="server", daemon=True).start()
        return CopyClient(theirs)

    def _serve(self, worker: Connection) -> None:
        with worker, suppress(EOFError, ConnectionError):
            while True:
                self._answer(worker, *worker.recv())

    def _answer(self, worker: Connection, entry: Entry | None, beside_calls: bool) -> None:
        try:
            copy = self._copy_of(entry, beside_calls) if entry else self._latest
        except FirstcheckError as error:
            worker.send(error)
            return
        worker.send(copy and (copy.entry, copy.whole))
        if copy:
            send_handle(worker, copy.file.fileno(), None)

    def _copy_of(self, entry: Entry, beside_calls: bool) -> Copy:
        with self._lock, loading():
            latest = self._latest
            if latest and latest.whole and latest.entry.version == entry.version:
                return latest
            copy = self._load(entry, beside_calls)
            if copy.whole or not latest:
                self._latest = copy
            return copy
