"""The whole product in one process, for notebooks and scripts."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from google.protobuf.message import Message

from firstcheck_client import CallError, Evaluation
from firstcheck_client.calls.parameters import Study
from firstcheck_client.calls.signatures import with_keywords
from firstcheck_client.methods import Methods, evaluate_request
from firstcheck_client.tables.frames import Frame, FrameKind, checked_kind, frame_of, kind_among
from firstcheck_index.arrays import Floats
from firstcheck_index.engine.index import Index
from firstcheck_index.engine.scores.cache import DEFAULT_CACHE_BYTES, RowCache
from firstcheck_index.errors import BadInput, FirstcheckError
from firstcheck_index.evaluation.own import Score, deal_columns, own_scores
from firstcheck_index.models.registry import parse_models
from firstcheck_index.progress import Progress, silent
from firstcheck_index.queries.split import Split
from firstcheck_index.reading.options import ReadOptions
from firstcheck_index.store.files import replaced_by, save_file
from firstcheck_services.calls.failures import failure_of
from firstcheck_services.evaluation.study import study
from firstcheck_services.scorer.servicer import Scorer
from firstcheck_services.scorer.sources import FromEvents, FromFile
from firstcheck_services.scorer.versions import FixedIndex

if TYPE_CHECKING:
    from firstcheck_index.reading.files.sources import Source

__all__ = ["LocalClient", "ReadOptions"]


class LocalClient(Methods):
    """The methods, answers and errors of `firstcheck_client.Client`, with no server.

    Args:
        sources: Files, or pandas or polars frames. `reading` tells how they were understood.
        index: A file that `save` or `build --to` wrote, in the place of all that builds one.
        models: The MODEL strings to build, on the first question. By default, those of `build`.
        options: The command line's reading flags.
        encoder: What reads pitches: a Hugging Face model's name, a folder, or "none".
        on_progress: Is told a slow step, and how much of how much is done.
        frames: The kind of frame that methods give: by default that of the sources, or polars.
    """

    def __init__(
        self,
        *sources: "Source",  # noqa: UP037  help() would look the bare name up.
        index: str | os.PathLike[str] | None = None,
        models: Sequence[str] = (),
        options: ReadOptions | None = None,
        encoder: str | os.PathLike[str] = "",
        on_progress: Progress = silent,
        frames: FrameKind | None = None,
    ) -> None:
        if not (sources or index):
            raise BadInput("give at least one funding file or data frame, or an index")
        if index and (sources or models or options or encoder):
            raise BadInput("an index is built already: give no sources, models, options or encoder")
        if isinstance(models, str):
            raise TypeError(f"models takes a list, such as [{models!r:.40}]")
        if not isinstance(options, ReadOptions | None):
            raise TypeError('options takes a ReadOptions, such as ReadOptions(encoding="gbk")')
        kind_given = kind_among(sources, "polars")
        self._frames = checked_kind(frames or kind_given)
        self._progress = on_progress
        self._source: FromEvents | FromFile
        if index:
            self._source = FromFile(Path(index).expanduser())
            _ = self._scorer
        else:
            from firstcheck_index.reading.reader import read_events  # An index needs no polars.

            parse_models(models)
            self.reading = reading = read_events(sources, options)
            self._source = FromEvents(reading.events, reading.origin, models, os.fspath(encoder))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to a file, which `index=` and `--index` open without any training."""
        path, index = Path(path).expanduser(), self._index
        replaced_by(path)
        models, semantics = parse_models([*index.models]), index.pitches.semantics
        save_file(path, index.events, models, index.origin, semantics, self._progress)

    @with_keywords
    def evaluate(
        self,
        *,
        own_models: Mapping[str, Callable[[Frame], Score]] | None = None,
        **fields: Unpack[Study],
    ) -> Evaluation:
        """Replay the latest deals, and measure how well each model ranks the real investors.

        `own_models` has functions of your own, by name, to measure on the same splits. Each is
        given a frame of the deals before a cutoff, and gives a scoring function. That is given a
        startup, as a dict with the frame's headers, and gives a dict or a pandas Series of scores
        by investor name or id. Higher is better, and investors without a score tie for last.

        The other keywords are those of `firstcheck_client.Client.evaluate`.
        """
        if not isinstance(own_models, Mapping | None):
            raise TypeError('own_models takes a dict, such as {"mine": train}')
        own = {
            name: partial(self._own_scores, name, train)
            for name, train in (own_models or {}).items()
        }
        request = evaluate_request(fields)
        try:
            events, origin, embedder, _ = self._source.load()
            found = study(events, origin, request, self._progress, embedder, own)
        except FirstcheckError as error:
            raise _call_error(error, "Evaluate") from None
        return Evaluation(found, self._frames)

    def _own_scores(
        self, name: str, train: Callable[[Frame], Score], split: Split
    ) -> Iterator[Floats]:
        score = train(frame_of(deal_columns(split.train), self._frames))
        if not callable(score):
            raise BadInput(f"{name} must take the past deals, and give a function of a startup")
        return own_scores(name, score, split)

    @cached_property
    def _index(self) -> Index:
        return self._source.index(self._progress)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(FixedIndex(self._index, RowCache(DEFAULT_CACHE_BYTES)))

    async def _call(self, name: str, request: Message) -> Any:
        try:
            return getattr(self._scorer, name)(request)
        except FirstcheckError as error:
            raise _call_error(error, name) from None


def _call_error(error: FirstcheckError, method: str) -> CallError:
    code, reason, message = failure_of(error, method)
    return CallError(code, message, reason)
