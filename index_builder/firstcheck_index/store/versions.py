"""The stored form of one version. docs/architecture.md describes the format."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from firstcheck_index.arrays import Sparse, dense_row
from firstcheck_index.events.table import Events
from firstcheck_index.index import Index, ModelInfo, Origin
from firstcheck_index.models.registry import Model
from firstcheck_index.progress import Pause, Progress, no_pause
from firstcheck_index.scoring import Layout, RowKey, Values
from firstcheck_index.store.catalog import FORMAT, Entry, check_format
from firstcheck_index.store.store import Store
from firstcheck_index.trained import Trained, dense_keys

_SPARSE = {"data": "<i2", "indices": "<i4", "indptr": "<i4"}


def write_version(
    store: Store,
    version: str,
    events: Events,
    models: Sequence[Model],
    origin: Origin,
    progress: Progress,
) -> tuple[int, int]:
    """Train and stream one model at a time, then the manifest. Gives their sizes: all, and its."""
    sizes = dict(store.write(version, ((f"events/{n}", part) for n, part in events.parts())))
    written = sum(sizes.values())
    described = {}
    for model in models:
        progress(f"Training {model.name}", 0, 1)
        trained = Trained(model, events)
        trained.check()
        keys = dense_keys(events, trained.layout.kinds)
        rows = ((_row_name(model.name, key), _little(row)) for key, row in trained.stream(keys))
        for done, (_, size) in enumerate(store.write(version, rows), start=1):
            progress(f"Writing {model.name}", done, len(keys))
            written += size
        if "committed" in trained.layout.kinds:
            arrays = {
                f"{model.name}/committed/{name}": getattr(trained.committed, name).astype(dtype)
                for name, dtype in _SPARSE.items()
            }
            sizes.update(store.write(version, ((n, a.tobytes()) for n, a in arrays.items())))
            written += sum(array.nbytes for array in arrays.values())
        layout = trained.layout
        described[model.name] = {
            **asdict(layout),
            "number_type": layout.number_type,
            "notes": trained.notes,
            "rows": {kind: len(dense_keys(events, [kind])) for kind in layout.kinds},
        }
    manifest = {
        "format": FORMAT,
        **asdict(origin),
        "investors": len(events.investors),
        "parts": sizes,
        "models": described,
    }
    [(_, size)] = store.write(version, [("manifest", json.dumps(manifest).encode())])
    return written + size, size


class StoredVersion:
    """Reads a version. Everything read is checked against its checksum."""

    def __init__(self, store: Store, entry: Entry) -> None:
        self._entry = entry
        self._read = partial(store.read, entry.version)
        [text] = self._read([("manifest", entry.manifest_bytes)])
        self._manifest: dict[str, Any] = json.loads(text)
        check_format(self._manifest["format"])

    @property
    def notes(self) -> list[str]:
        return [note for model in self._manifest["models"].values() for note in model["notes"]]

    def open(self, pause: Pause = no_pause) -> Index:
        """Load the events and the sparse rows. Dense rows are read when they are fetched."""

        def events_part(name: str) -> bytes:
            pause()
            return self._part(f"events/{name}")

        manifest = self._manifest
        models = {
            name: ModelInfo(Layout(tuple(model["kinds"]), model["blended"]), tuple(model["notes"]))
            for name, model in manifest["models"].items()
        }
        return Index(
            version=self._entry.version,
            built_at=self._entry.started,
            origin=Origin(manifest["sources"], manifest["until"]),
            events=Events.from_parts(events_part),
            models=models,
            fetchers={name: partial(self._fetch, name, self._committed(name)) for name in models},
            stored=True,
        )

    def verify(self) -> None:
        """Read every key, holding few at a time."""
        for name in self._manifest["parts"]:
            self._part(name)
        for name, model in self._manifest["models"].items():
            keys = [(kind, at) for kind, count in model["rows"].items() for at in range(count)]
            for _ in self._rows(name, keys):
                pass

    def _part(self, name: str) -> bytes:
        return next(self._read([(name, self._manifest["parts"][name])]))

    def _rows(self, model: str, keys: Sequence[RowKey]) -> Iterator[Values]:
        dtype = np.dtype(self._manifest["models"][model]["number_type"]).newbyteorder("<")
        size = self._manifest["investors"] * dtype.itemsize
        parts = self._read([(_row_name(model, key), size) for key in keys])
        return (np.frombuffer(part, dtype) for part in parts)

    def _committed(self, model: str) -> "Sparse | None":
        if "committed" not in self._manifest["models"][model]["kinds"]:
            return None
        data, indices, starts = (
            np.frombuffer(self._part(f"{model}/committed/{name}"), dtype)
            for name, dtype in _SPARSE.items()
        )
        return csr_array((data, indices, starts), shape=(self._manifest["investors"],) * 2)

    def _fetch(self, model: str, sparse: "Sparse | None", keys: Sequence[RowKey]) -> list[Values]:
        dense = self._rows(model, [key for key in keys if key[0] != "committed"])
        return [
            dense_row(sparse, at) if sparse is not None and kind == "committed" else next(dense)
            for kind, at in keys
        ]


def _row_name(model: str, key: RowKey) -> str:
    return f"{model}/{key[0]}/{key[1]}"


def _little(row: Values) -> bytes:
    return row.astype(row.dtype.newbyteorder("<"), copy=False).tobytes()
