"""Where an index comes from when there is no Redis: events to train on, or a saved file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.engine.index import Index, index_in_process
from firstcheck_index.models.registry import parse_models
from firstcheck_index.progress import Progress, silent
from firstcheck_index.semantics.building import Embedder
from firstcheck_index.store.files import open_file
from firstcheck_index.store.versions import StoredVersion

type Loaded = tuple[Events, Origin, Embedder, str]
"""Events, what they were made from, their encoder, and the index version that held them, if any."""


@dataclass(frozen=True)
class FromEvents:
    events: Events
    origin: Origin
    models: Sequence[str] = ()
    encoder: str = ""

    def index(self, progress: Progress = silent) -> Index:
        models = parse_models(self.models)
        return index_in_process(self.events, models, self.origin, self.encoder, progress)

    def load(self) -> Loaded:
        return self.events, self.origin, Embedder(self.encoder), ""


@dataclass(frozen=True)
class FromFile:
    path: Path

    @cached_property
    def stored(self) -> StoredVersion:
        return open_file(self.path)

    def index(self, progress: Progress = silent) -> Index:
        return self.stored.open()

    def load(self) -> Loaded:
        return loaded_from(self.stored)


def loaded_from(stored: StoredVersion) -> Loaded:
    return stored.events(), stored.origin, Embedder.like(stored.semantics()), stored.entry.version
