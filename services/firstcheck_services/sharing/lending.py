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
from firstcheck_services.failures import loading
from firstcheck_services.sharing.loader import Copy, Load


@dataclass(frozen=True)
class Borrower:
    """A worker's `Load`."""

    lender: Connection

    def __call__(self, entry: Entry, beside_calls: bool) -> Copy:
        try:
            self.lender.send((entry, beside_calls))
            outcome: bool | FirstcheckError = self.lender.recv()
        except EOFError, OSError:
            raise Unavailable("the server is stopping") from None
        if isinstance(outcome, FirstcheckError):
            raise outcome
        return Copy(os.fdopen(recv_handle(self.lender), "rb"), whole=outcome)


class Lender:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._latest: dict[str, Copy] = {}
        """The last version that loaded whole, for slower workers and for replacements."""

    def borrower(self) -> Borrower:
        """For one worker. It is served until every process has closed its connection."""
        ours, theirs = multiprocessing.Pipe()
        threading.Thread(target=self._serve, args=(ours,), name="lender", daemon=True).start()
        return Borrower(theirs)

    def _serve(self, worker: Connection) -> None:
        with worker, suppress(EOFError, ConnectionError):
            while True:
                self._answer(worker, *worker.recv())

    def _answer(self, worker: Connection, entry: Entry, beside_calls: bool) -> None:
        try:
            with self._lock, loading():
                copy = self._latest.get(entry.version) or self._load(entry, beside_calls)
                if copy.whole:
                    self._latest = {entry.version: copy}
        except FirstcheckError as error:
            worker.send(error)
        else:
            worker.send(copy.whole)
            send_handle(worker, copy.file.fileno(), None)
