"""The stored form of one version. docs/architecture.md describes the format."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from firstcheck_index.arrays import dense_row
from firstcheck_index.events import packing
from firstcheck_index.events.table import Events
from firstcheck_index.index import Index, ModelInfo, Origin
from firstcheck_index.models.registry import Model, parse_model
from firstcheck_index.progress import Progress
from firstcheck_index.scoring import Fetch, Layout, RowKey, Values
from firstcheck_index.store import format_1
from firstcheck_index.store.catalog import Entry, check_format
from firstcheck_index.store.store import Store
from firstcheck_index.trained import Trained

FORMAT = 2
_SPARSE_TYPE = "<i2"


def write_version(
    store: Store,
    version: str,
    events: Events,
    models: Sequence[Model],
    origin: Origin,
    progress: Progress,
) -> tuple[int, int]:
    """Train and stream one model at a time, then the manifest. Gives their sizes: all, and its."""
    sizes = dict(store.write(version, ((f"events/{n}", part) for n, part in packing.pack(events))))
    row_bytes, described = 0, {}
    for model in models:
        progress(f"Training {model.name}", 0, 1)
        trained = Trained(model, events)
        trained.check()
        keys = trained.layout.dense_keys(events)
        rows = ((_row_name(model.name, key), _little(row)) for key, row in trained.stream(keys))
        for done, (_, size) in enumerate(store.write(version, rows), start=1):
            progress(f"Writing {model.name}", done, len(keys))
            row_bytes += size
        for kind in trained.layout.sparse:
            matrix = trained.sparse(kind)
            parts = packing.pack_sparse(f"{model.name}/{kind}", matrix, _SPARSE_TYPE)
            sizes.update(store.write(version, parts))
        described[model.name] = {
            "layout": asdict(trained.layout),
            "number_type": trained.layout.number_type,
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

    def __init__(self, store: Store, entry: Entry) -> None:
        self._entry = entry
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
        return Origin(self._manifest["sources"], self._manifest["until"])

    def events(self) -> Events:
        return self._unpack(lambda name: self._part(f"events/{name}"))

    def open(self) -> Index:
        """Load the events and the sparse rows. Dense rows are read when they are fetched."""
        events = self.events()
        models = {
            name: ModelInfo(
                Layout(**model["layout"]), tuple(model["notes"]), self._from_memory(name, events)
            )
            for name, model in self._manifest["models"].items()
        }
        return Index(
            version=self._entry.version,
            built_at=self._entry.started,
            origin=self.origin,
            events=events,
            models=models,
            fetchers={name: partial(self._fetch, name) for name in models},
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

    def _rows(self, model: str, keys: Sequence[RowKey]) -> Iterator[Values]:
        dtype = np.dtype(self._manifest["models"][model]["number_type"]).newbyteorder("<")
        size = self._manifest["investors"] * dtype.itemsize
        parts = self._read([(_row_name(model, key), size) for key in keys])
        return (np.frombuffer(part, dtype) for part in parts)

    def _from_memory(self, model: str, events: Events) -> Fetch:
        layout = Layout(**self._manifest["models"][model]["layout"])
        if not layout.blended:
            trained = cache(lambda: Trained(parse_model(model), events))
            return lambda keys: trained().fetch(keys)
        investors = len(events.investors)
        sparse = {
            kind: packing.unpack_sparse(self._part, f"{model}/{kind}", _SPARSE_TYPE, investors)
            for kind in layout.sparse
        }
        return lambda keys: [dense_row(sparse[kind], position) for kind, position in keys]

    def _fetch(self, model: str, keys: Sequence[RowKey]) -> list[Values]:
        return list(self._rows(model, keys))


def _row_name(model: str, key: RowKey) -> str:
    return f"{model}/{key[0]}/{key[1]}"


def _little(row: Values) -> bytes:
    return row.astype(row.dtype.newbyteorder("<"), copy=False).tobytes()
