"""An index version: what it says about itself, its events, and a way to get each model's rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from firstcheck_index.arrays import Sparse
from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.data.packing import checksum
from firstcheck_index.models.layout import Fetch, Layout
from firstcheck_index.models.registry import Model
from firstcheck_index.models.trained import Trained
from firstcheck_index.progress import Progress, silent
from firstcheck_index.semantics.building import NO_ENCODER, Embedder
from firstcheck_index.semantics.embeddings import Embeddings
from firstcheck_index.semantics.reader import Pitches


@dataclass(frozen=True)
class ModelInfo:
    layout: Layout
    notes: tuple[str, ...]
    sparse: Callable[[str], Sparse]
    """Gives the sparse rows of a kind, which never needs Redis."""


@dataclass(frozen=True, eq=False)
class Index:
    version: str
    built_at: float
    origin: Origin
    events: Events
    models: Mapping[str, ModelInfo]
    """The first is the default."""
    fetchers: Mapping[str, Fetch]
    """Each model's dense rows."""
    pitches: Pitches
    stored: bool
    """Whether a fetch reads rows from Redis, rather than computing them."""


def index_in_process(
    events: Events,
    models: Sequence[Model],
    origin: Origin,
    encoder: str = "",
    progress: Progress = silent,
) -> Index:
    """An index with no store behind it. Its rows and embeddings are made on demand."""
    trained = [Trained(model, events) for model in models]
    for model in trained:
        model.check()
    return Index(
        version=f"local-{checksum(events)[:12]}",
        built_at=datetime.now(UTC).timestamp(),
        origin=origin,
        events=events,
        models={
            model.name: ModelInfo(model.layout, model.notes, model.sparse) for model in trained
        },
        fetchers={model.name: model.fetch for model in trained},
        pitches=Pitches(events, embedder_for(models, encoder), progress),
        stored=False,
    )


def embedder_for(
    models: Sequence[Model], encoder: str, earlier: Embeddings | None = None
) -> Embedder:
    """An index without a blended model has no use for an encoder."""
    return Embedder(encoder if any(model.blended for model in models) else NO_ENCODER, earlier)
