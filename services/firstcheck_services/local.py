"""The whole product in one process, for notebooks and scripts."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from google.protobuf.message import Message

from firstcheck.v1.evaluation_pb2 import EvaluateRequest
from firstcheck_client import CallError
from firstcheck_client.methods import Method, Methods
from firstcheck_index.errors import BadInput, FirstcheckError
from firstcheck_index.events.reading.options import ReadOptions
from firstcheck_index.events.reading.reader import read_events
from firstcheck_index.events.reading.sources import Source
from firstcheck_index.index import Origin, index_in_process
from firstcheck_index.models.registry import parse_models
from firstcheck_index.progress import Progress, silent
from firstcheck_services.evaluation.study import study
from firstcheck_services.failures import failure_of
from firstcheck_services.scorer.cache import DEFAULT_CACHE_BYTES, RowCache
from firstcheck_services.scorer.servicer import Scorer
from firstcheck_services.scorer.versions import FixedIndex

__all__ = ["LocalClient", "ReadOptions"]


class LocalClient(Methods):
    """The methods, answers and errors of `firstcheck_client.Client`, with no server.

    Sources are files, or pandas or polars frames. `reading` tells how they were understood.
    """

    def __init__(
        self,
        *sources: Source,
        models: Sequence[str] = (),
        options: ReadOptions | None = None,
        on_progress: Progress = silent,
    ) -> None:
        if not sources:
            raise BadInput("give at least one funding file or data frame")
        self._models = parse_models(models)
        self._progress = on_progress
        self.reading = read_events(sources, options)
        self._origin = Origin(self.reading.checksums)

    @cached_property
    def _scorer(self) -> Scorer:
        index = index_in_process(self.reading.events, self._models, self._origin)
        return Scorer(FixedIndex(index, RowCache(DEFAULT_CACHE_BYTES)))

    def _call(self, method: Method[..., Any], request: Message) -> Any:
        try:
            if isinstance(request, EvaluateRequest):
                return study(self.reading.events, self._origin, request, self._progress)
            return getattr(self._scorer, method.name)(request)
        except FirstcheckError as error:
            code, reason, message = failure_of(error, method.name)
            raise CallError(code, message, reason) from None
