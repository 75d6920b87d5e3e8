"""Starting the process that copies a version from Redis into a file, where workers can map it.

That work would hold a worker's interpreter for seconds, and leave its garbage behind. The file has
no name, so it goes with the last process that uses it, however that ends.
"""

import ctypes
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import IO, NamedTuple

from firstcheck_index.errors import LoadFailed
from firstcheck_index.store.catalog import Entry
from firstcheck_index.store.store import Store

_CLOSE_ON_EXEC = 1
CUT_SHORT = 3
"""The exit status when the file's last object is the error that ended it."""


def installed_release() -> str:
    return version("firstcheck")


class Copy(NamedTuple):
    """A file of objects, as `sharing.copying` writes it."""

    file: IO[bytes]
    entry: Entry
    whole: bool


type Load = Callable[[Entry, bool], Copy]
"""Is given a version, and whether calls are being answered meanwhile."""


@dataclass(frozen=True)
class FromRedis:
    url: str = field(repr=False)
    namespace: str | None

    def store(self) -> Store:
        """It gives up quickly, since a server polls again anyway."""
        return Store.at(self.url, self.namespace, timeout=1.5, retries=0)


@dataclass(frozen=True)
class Loader:
    source: FromRedis
    cache_bytes: int
    release: str = field(default_factory=installed_release)
    """That of the process that is to map the file. Only the same one may write it."""

    def __call__(self, entry: Entry, beside_calls: bool) -> Copy:
        """A swap gets the time that calls leave idle. If that is too little, it starts over."""
        try:
            if beside_calls and hasattr(os, "SCHED_IDLE"):
                with suppress(subprocess.TimeoutExpired):
                    return self._run(entry, _patience(entry))
            return self._run(entry, None)
        except OSError as error:
            raise LoadFailed(f"cannot start loading {entry.version}: {error.strerror}") from None

    def _run(self, entry: Entry, idle_seconds: float | None) -> Copy:
        file = _nameless_file()
        command = [sys.executable, "-P", "-m", f"{__package__}.copying"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file) as process:
            if idle_seconds:
                with suppress(OSError):  # Some sandboxes do not allow it.
                    os.sched_setscheduler(process.pid, os.SCHED_IDLE, os.sched_param(0))
            try:
                process.communicate(pickle.dumps((self, entry)), idle_seconds)
            finally:
                process.kill()
        if process.returncode not in (0, CUT_SHORT):
            raise LoadFailed(
                f"the process that loads {entry.version} ended with status {process.returncode};"
                " see the log, and check that the scorer has enough memory"
            )
        return Copy(file, entry, whole=process.returncode == 0)


def _patience(entry: Entry) -> float:
    """In seconds: several times what loading takes on a free core, but under a minute."""
    return min(2 + entry.bytes / 15e6, 45)


def _nameless_file() -> IO[bytes]:
    """In memory wherever the C library can. Many builds of Python lack `os.memfd_create`."""
    create = getattr(ctypes.CDLL(None), "memfd_create", None) if os.name == "posix" else None
    if create and (descriptor := create(b"firstcheck-index", _CLOSE_ON_EXEC)) >= 0:
        return os.fdopen(descriptor, "w+b")
    return tempfile.TemporaryFile()
