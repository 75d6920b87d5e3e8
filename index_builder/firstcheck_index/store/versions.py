"""The stored form of one version. docs/architecture.md describes the format."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, Protocol

import numpy as np

from firstcheck_index.arrays import Sparse
from firstcheck_index.data import packing
from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.engine.index import Index, ModelInfo
from firstcheck_index.models.layout import Calibration, Fetch, Layout, RowKey, Values
from firstcheck_index.models.registry import Model
from firstcheck_index.models.trained import Trained
from firstcheck_index.progress import Progress
from firstcheck_index.semantics.building import Semantics
from firstcheck_index.semantics.reader import Pitches
from firstcheck_index.store import format_1
from firstcheck_index.store.catalog import Entry, check_format

FORMAT = 2


class PartStore(Protocol):
    """Where a version's parts are: in Redis, or in a file."""

    def write(self, version: str, parts: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, int]]:
        """Store parts, giving each one's name and size."""

    def read(self, version: str, parts: Sequence[tuple[str, int]]) -> Iterator[bytes]:
        """The parts with these names and sizes. A missing or altered one is an error."""


def write_version(
    store: PartStore,
    version: str,
    events: Events,
    models: Sequence[Model],
    origin: Origin,
    semantics: Semantics | None,
    progress: Progress,
) -> tuple[int, int]:
    """Train and stream one model at a time, then the manifest. Gives their sizes: all, and its."""
    sizes = dict(store.write(version, ((f"events/{n}", part) for n, part in packing.pack(events))))
    if semantics:
        sizes.update(store.write(version, ((f"semantics/{n}", p) for n, p in semantics.pack())))
    row_bytes, described = 0, {}
    for model in models:
        progress(f"Training {model.name}", 0, 1)
        trained = Trained(model, events)
        trained.check()
        keys = trained.layout.dense_keys(events)
        rows = ((_row_name(model.name, key), row.tobytes()) for key, row in trained.stream(keys))
        for done, (_, size) in enumerate(store.write(version, rows), start=1):
            progress(f"Writing {model.name}", done, len(keys))
            row_bytes += size
        for kind in trained.layout.sparse:
            matrix = trained.sparse(kind)
            parts = packing.pack_sparse(f"{model.name}/{kind}", matrix, matrix.dtype)
            sizes.update(store.write(version, parts))
        layout = asdict(trained.layout)
        described[model.name] = {
            "calibration": layout.pop("calibration"),  # A 0.2.0 scorer refuses it in a layout.
            "layout": layout,
            "notes": trained.notes,
            "rows": {kind: [at for _, at in own] for kind, own in groupby(keys, itemgetter(0))},
        }
    manifest = {
        "format": FORMAT,
        **asdict(origin),
        "investors": len(events.investors),
        "parts": sizes,
        "models": described,
    }
    [(_, size)] = store.write(version, [("manifest", json.dumps(manifest).encode())])
    return sum(sizes.values()) + row_bytes + size, size


class StoredVersion:
    """Reads a version. Everything read is checked against its checksum."""

    def __init__(self, store: PartStore, entry: Entry) -> None:
        self.entry = entry
        self._read = partial(store.read, entry.version)
        [text] = self._read([("manifest", entry.manifest_bytes)])
        self._manifest: dict[str, Any] = json.loads(text)
        check_format(self._manifest["format"], FORMAT)
        self._unpack = packing.unpack
        if self._manifest["format"] == 1:
            format_1.upgrade_manifest(self._manifest)
            self._unpack = format_1.unpack

    @property
    def notes(self) -> list[str]:
        return [note for model in self._manifest["models"].values() for note in model["notes"]]

    @property
    def origin(self) -> Origin:
        stored = {field.name for field in fields(Origin)} & self._manifest.keys()
        return Origin(**{name: self._manifest[name] for name in stored})

    @property
    def fetchers(self) -> dict[str, Fetch]:
        """For each model, what reads its dense rows."""
        return {name: partial(self._fetch, name) for name in self._manifest["models"]}

    def events(self) -> Events:
        return self._unpack(lambda name: self._part(f"events/{name}"))

    def semantics(self) -> Semantics | None:
        if "semantics/contents" not in self._manifest["parts"]:
            return None
        return Semantics.unpack(lambda name: self._part(f"semantics/{name}"))

    def open(self) -> Index:
        """Load the events and the sparse rows. Dense rows are read when they are fetched."""
        events = self.events()
        models = {
            name: ModelInfo(
                self._layout(name), tuple(model["notes"]), self._sparse(name).__getitem__
            )
            for name, model in self._manifest["models"].items()
        }
        return Index(
            version=self.entry.version,
            built_at=self.entry.started,
            origin=self.origin,
            events=events,
            models=models,
            fetchers=self.fetchers,
            pitches=Pitches(events, self.semantics()),
            stored=True,
        )

    def verify(self) -> None:
        """Read every key, holding few at a time."""
        for name in self._manifest["parts"]:
            self._part(name)
        for name, model in self._manifest["models"].items():
            keys = [(kind, at) for kind, positions in model["rows"].items() for at in positions]
            for _ in self._rows(name, keys):
                pass

    def _part(self, name: str) -> bytes:
        return next(self._read([(name, self._manifest["parts"][name])]))

    def _layout(self, model: str) -> Layout:
        stored = self._manifest["models"][model]
        calibration = stored.get("calibration")
        return Layout(**stored["layout"], calibration=calibration and Calibration(*calibration))

    def _rows(self, model: str, keys: Sequence[RowKey]) -> Iterator[Values]:
        layout, investors = self._layout(model), self._manifest["investors"]
        types = [layout.type_of(kind) for kind, _ in keys]
        names = [_row_name(model, key) for key in keys]
        parts = self._read(
            [
                (name, investors * number_type.itemsize)
                for name, number_type in zip(names, types, strict=True)
            ]
        )
        return map(np.frombuffer, parts, types, strict=True)

    def _sparse(self, model: str) -> dict[str, Sparse]:
        layout, investors = self._layout(model), self._manifest["investors"]
        return {
            kind: packing.unpack_sparse(
                self._part, f"{model}/{kind}", layout.type_of(kind), investors
            )
            for kind in layout.sparse
        }

    def _fetch(self, model: str, keys: Sequence[RowKey]) -> list[Values]:
        return list(self._rows(model, keys))


def _row_name(model: str, key: RowKey) -> str:
    return f"{model}/{key[0]}/{key[1]}"
