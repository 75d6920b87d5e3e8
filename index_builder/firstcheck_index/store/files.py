"""One version in one file: a ZIP archive with a member for each of its parts."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

from firstcheck_index.data.events import Events
from firstcheck_index.data.origin import Origin
from firstcheck_index.errors import BadInput, Damaged, FirstcheckError, Refused
from firstcheck_index.models.registry import Model
from firstcheck_index.progress import Progress
from firstcheck_index.semantics.building import Semantics
from firstcheck_index.store.catalog import Entry, check_format, new_version
from firstcheck_index.store.versions import FORMAT, StoredVersion, write_version

_ENTRY = "firstcheck.json"
"""The format, and what a catalog would say of the version."""


class _Archive:
    """ZIP checks each member's CRC-32 as it is read."""

    def __init__(self, archive: ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path

    def write(self, version: str, parts: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, int]]:
        for name, data in parts:
            self._archive.writestr(name, data)
            yield name, len(data)

    def read(self, version: str, parts: Sequence[tuple[str, int]]) -> Iterator[bytes]:
        with _reading(self._path):
            for name, size in parts:
                with self._archive.open(name) as member:
                    data = member.read(size + 1)
                if len(data) != size:
                    raise ValueError(f"{name} has the wrong size")
                yield data


def open_file(path: Path) -> StoredVersion:
    """All of it is checked first. The file stays open, so replacing it changes no answer."""
    with _reading(path):
        archive = ZipFile(path)
        stored = json.loads(archive.read(_ENTRY))
        check_format(stored["format"], FORMAT)
        version = StoredVersion(_Archive(archive, path), Entry(**stored["entry"]))
    version.verify()
    return version


def replaced_by(path: Path, force: bool = False) -> StoredVersion | None:
    """The version that saving there would replace. Without `force`, nothing else is replaced."""
    if not path.parent.is_dir() or path.is_dir():
        raise BadInput(f"cannot write {path}: name a file in a folder that exists")
    try:
        return open_file(path) if path.exists() else None
    except FirstcheckError:
        if force:
            return None
        raise Refused(
            f"{path} exists, and is no index that this release opens; remove it"
        ) from None


def save_file(
    path: Path,
    events: Events,
    models: Sequence[Model],
    origin: Origin,
    semantics: Semantics | None,
    progress: Progress,
) -> StoredVersion:
    """The file appears whole and checked, or else what was there stays."""
    version = new_version(started := time.time())
    draft = path.with_name(f".{version}.part")
    try:
        with draft.open("xb") as file:
            with ZipFile(file, "w") as archive:
                parts = _Archive(archive, path)
                size, manifest = write_version(
                    parts, version, events, models, origin, semantics, progress
                )
                entry = Entry(version, started, len(events), size, "", "", manifest, origin.until)
                archive.writestr(_ENTRY, json.dumps({"format": FORMAT, "entry": asdict(entry)}))
            file.flush()
            os.fsync(file.fileno())
        stored = open_file(draft)
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
    return stored


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """A damaged archive can make its reader raise nearly anything."""
    try:
        yield
    except FirstcheckError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except Exception as error:
        cause = str(error).strip("\"'")[:100]
        raise Damaged(f"{path} is damaged, or is no index ({cause}); build it again") from None
