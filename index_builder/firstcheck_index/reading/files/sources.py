"""From a folder, a file or a frame to sheets. A file's content tells its format, not its name."""

import codecs
import gc
import gzip
import hashlib
import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import chardet
import polars as pl

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.files import sheets
from firstcheck_index.reading.files.delimited import read_delimited
from firstcheck_index.reading.files.frames import PandasFrame, from_pandas, read_frame
from firstcheck_index.reading.files.records import read_json
from firstcheck_index.reading.files.sheets import RoleOf, Sheet, check_rows, check_size
from firstcheck_index.reading.files.workbooks import read_xls, read_xlsx

type Source = str | os.PathLike[str] | pl.DataFrame | PandasFrame

_NOT_ASCII_LINE = re.compile(rb"(?<![^\r\n])[^\r\n\0\x80-\xff]*+[\0\x80-\xff][^\r\n]*[\r\n]*")
_IN_SPREADSHEETS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
# Hidden files, Excel's locks, job markers, unfinished downloads and documentation.
_NO_DATA = re.compile(r"(?i)\..*|~\$.*|_SUCCESS|.*(\.tmp|\.part|\.crdownload|\.md|~)|readme.*")
# JSON below a comment is still no CSV, and is better refused as JSON.
_JSON_START = re.compile(r'((```|//|#).*\n)*\s*(\[\s*)?\{\s*"|\s*(\[\s*\]|\{\s*\})\s*$')


def files_in(sources: Sequence[Source], notes: list[str]) -> list[Source]:
    """The sources, with each folder replaced by the files directly in it."""
    found: list[Source] = []
    for source in sources:
        path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        with refusing(str(path)):
            if not path or not path.is_dir():
                found.append(source)
                continue
            entries = sorted(p for p in path.iterdir() if not _NO_DATA.fullmatch(p.name))
            files = [entry for entry in entries if entry.is_file()]
        if not files:
            raise BadInput(f"{path} is a folder with no files in it")
        found += files
        notes += [f"left out: {entry} is no file" for entry in sorted({*entries} - {*files})]
    return found


def read_sheets(source: Source, encoding: str | None, role_of: RoleOf) -> list[Sheet]:
    """The sheets of a file or a frame. `encoding` overrides the one that a text seems to have."""
    if not isinstance(source, str | os.PathLike):
        with refusing("the data frame"):
            frame = source if isinstance(source, pl.DataFrame) else from_pandas(source)
            return [read_frame("the data frame", "data frame", frame.lazy(), role_of)]
    path = Path(source).expanduser()
    with refusing(str(path)), _collector_paused():
        data = _bytes_of(path)
        found = _parse(str(path), data, encoding, role_of)
    checksum = hashlib.sha256(data).hexdigest()
    return [replace(sheet, file=(path.name, checksum)) for sheet in found]


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turn whatever a parser raises on a damaged file, even a Rust panic, into one line."""
    try:
        yield
    except BadInput:
        raise
    except (OSError, EOFError) as error:
        raise BadInput(f"cannot read {name}: {getattr(error, 'strerror', '') or error}") from None
    except MemoryError:
        raise BadInput(f"{name} does not fit in memory; split it") from None
    except (Exception, pl.exceptions.PanicException) as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise BadInput(f"{name} is malformed: {cause}") from error


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsers make millions of objects without cycles. Searching them takes a third of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _bytes_of(path: Path) -> bytes:
    check_size(str(path), path.stat().st_size)
    data = io.BytesIO()
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        if stream is not file and file.seekable():
            # Unpacking once without keeping anything costs time, but spends no memory on a refusal.
            check_size(str(path), stream.seek(sheets.MAX_BYTES + 1))
            stream.seek(0)
        while chunk := stream.read(1 << 24):
            data.write(chunk)
            check_size(str(path), data.tell())
    return data.getvalue()


def _parse(name: str, data: bytes, encoding: str | None, role_of: RoleOf) -> list[Sheet]:
    if data.startswith(b"PAR1"):
        return [read_frame(name, "Parquet", pl.scan_parquet(data), role_of)]
    if data.startswith(b"PK\x03\x04"):
        return read_xlsx(name, data, role_of)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return read_xls(name, data, role_of)
    encoding = encoding or _encoding_of(name, data)
    text = _text_of(name, data, encoding)
    start = text.read(10_000)
    text.seek(0)
    if not start.strip():
        raise BadInput(f"{name} is empty")
    if _JSON_START.match(start):
        found = read_json(name, text.read(), role_of)
    else:
        check_rows(name, max(data.count(b"\n"), data.count(b"\r")) - 1)
        found = [read_delimited(name, text, role_of)]
    return [replace(sheet, encoding=encoding) for sheet in found]


def read_lines(path: Path) -> list[str]:
    """The lines of a text file."""
    with refusing(str(path)):
        data = _bytes_of(path.expanduser())
        return list(_text_of(str(path), data, _encoding_of(str(path), data)))


def _text_of(name: str, data: bytes, encoding: str) -> io.TextIOWrapper:
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        data.decode(encoding)
    except LookupError:
        raise BadInput(f"--encoding takes a name such as cp1252, not {encoding[:40]!r}") from None
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{name} line {len(data[: error.start + 1].splitlines())}: the byte"
            f" 0x{data[error.start]:02x} is not {encoding}; mend it, or give another --encoding"
        ) from None
    return io.TextIOWrapper(io.BytesIO(data), encoding)


def _encoding_of(name: str, data: bytes) -> str:
    """chardet scores only the start of what it is given, so it gets the lines that tell."""
    lines = b"".join(line[0] for line in islice(_NOT_ASCII_LINE.finditer(data), 20_000))
    found = chardet.detect(
        lines, encoding_era=_IN_SPREADSHEETS, exclude_encodings=["mac-latin2"], prefer_superset=True
    )
    if not found["encoding"]:
        raise BadInput(f"{name} is a binary file, not a CSV, Excel, Parquet or JSON table")
    # One foreign byte makes UTF-8 look like a code page, which would garble every accent.
    valid = lines.decode(errors="ignore")
    accented = len(valid.encode()) - len(valid.encode("ascii", errors="ignore"))
    return "utf-8" if accented >= len(lines) - len(valid.encode()) > 0 else found["encoding"]
