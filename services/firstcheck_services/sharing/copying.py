"""The process that a `Loader` starts. It writes one version to its standard output, to be mapped.

The first is the version's `Lookups`, and each other has some of a model's rows.
"""

import atexit
import gc
import pickle
import signal
import sys
from dataclasses import replace
from typing import IO

from firstcheck_index.engine.lookups.tables import Lookups
from firstcheck_index.engine.scores.warming import most_used_rows
from firstcheck_index.errors import FirstcheckError, LoadFailed
from firstcheck_index.store.catalog import Entry
from firstcheck_index.store.versions import StoredVersion
from firstcheck_services import logs
from firstcheck_services.calls.failures import loading
from firstcheck_services.sharing.loader import CUT_SHORT, Loader, installed_release
from firstcheck_services.sharing.mapped import write_object


def copy(loader: Loader, entry: Entry, file: IO[bytes]) -> None:
    if loader.release != installed_release():
        raise LoadFailed("firstcheck was upgraded under this scorer; restart it")
    index = StoredVersion(loader.source.store(), entry).open()
    write_object(file, Lookups(replace(index, fetchers={})).completed())
    for rows in most_used_rows(index, loader.cache_bytes):
        write_object(file, rows)


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    atexit.register(gc.freeze)  # A scorer waits for this process to end.
    logs.start_logging()
    loader, entry = pickle.load(sys.stdin.buffer)
    try:
        with loading():
            copy(loader, entry, sys.stdout.buffer)
    except FirstcheckError as error:
        write_object(sys.stdout.buffer, error)
        return CUT_SHORT
    return 0


if __name__ == "__main__":
    sys.exit(main())
