"""The `firstcheck` command in a process of its own, forked from one that has done the importing.

Importing takes longer than most commands do, and the tests run hundreds.
"""

import io
import multiprocessing
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


class Forked:
    """What the tests use of `subprocess.Popen`."""

    def __init__(self, command, env, cwd):
        (out, their_out), (err, their_err) = _FORKS.Pipe(False), _FORKS.Pipe(False)
        arguments = (list(map(str, command)), env, cwd, their_out, their_err)
        self._process = _FORKS.Process(target=_main, args=arguments)
        self._process.start()
        self.args, self.pid = command, self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill
        self.stdout, self.stderr = (
            io.TextIOWrapper(io.FileIO(os.dup(end.fileno())), "utf-8") for end in (out, err)
        )
        for end in (out, err, their_out, their_err):
            end.close()

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def communicate(self, timeout):
        with self.stdout, self.stderr, ThreadPoolExecutor(2) as readers:
            texts = readers.map(io.TextIOWrapper.read, (self.stdout, self.stderr))
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(texts)


def _main(command, env, cwd, *streams):
    for number, stream in enumerate(streams, 1):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.BufferedWriter(io.FileIO(number, "w")), "utf-8", line_buffering=True)
        for number in (1, 2)
    )
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd or ".")
    sys.argv = command
    for category in (DeprecationWarning, FutureWarning):
        warnings.simplefilter("error", category)

    from firstcheck_cli.main import main

    main()
