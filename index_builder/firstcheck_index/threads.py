"""Array work on several cores. NumPy and SciPy let go of the interpreter while they compute."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

THREADS = min(os.cpu_count() or 1, 4)
"""Each holds a block of rows, so more would cost a large build gigabytes."""


def in_threads[T, R](function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Like `map`. It works only a little ahead of its reader, so that results do not pile up.

    >>> list(in_threads(abs, range(-3, 3)))
    [3, 2, 1, 0, 1, 2]
    """
    if len(items) == 1:
        yield function(items[0])
        return
    with ThreadPoolExecutor(THREADS) as pool:
        started: deque[Future[R]] = deque()
        for item in items:
            started.append(pool.submit(function, item))
            if len(started) > THREADS:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
