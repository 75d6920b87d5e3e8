"""Small files that would take much memory are read, or refused in one line, without taking it."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter

from firstcheck_index.errors import BadInput
from firstcheck_index.reading.files import sheets, sources

# The cap ends a runaway reader early. It is on memory that is written to, so it leaves room for
# threads' stacks; the peak is what is judged.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from firstcheck_index.errors import BadInput
from firstcheck_index.reading.reader import read_events
try:
    print(len(read_events([sys.argv[1]]).events), "events")
except BadInput as error:
    print(error)
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
RECORDS = [{"investor": "Alder", "company": f"C{number}"} for number in range(10_000)]


def workbook(rows, stray=False):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("investor", "company", "notes"), *rows]):
            sheet.write_row(at, 0, row)
        if stray:
            sheet.write("XFD1048576", "stray")
    return out.getvalue()


def with_much_distinct_text():
    out = io.BytesIO(workbook([]))
    with (
        zipfile.ZipFile(out, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings2.xml", "w") as part,
    ):
        for _ in range(300):
            part.write(b"x" * (1 << 20))
    return out.getvalue()


def parquet(frame):
    out = io.BytesIO()
    frame.write_parquet(out)
    return out.getvalue()


CASES = {
    "a stray cell": (lambda: workbook([("Alder", "Bolt")], stray=True), "1 events"),
    "notes in a workbook": (
        lambda: workbook(("Alder", f"C{at}", "x" * 32_000) for at in range(40_000)),
        "40000 events",
    ),
    "distinct text in a workbook": (with_much_distinct_text, "over the limit"),
    "notes in Parquet": (
        lambda: parquet(pl.DataFrame(RECORDS).with_columns(notes=pl.lit("x" * 150_000))),
        "10000 events",
    ),
    "a key for each record": (
        lambda: json.dumps([r | {r["company"]: {"a": 1, "b": "x"}} for r in RECORDS]).encode(),
        "10000 events",
    ),
    "deep JSON": (lambda: b'{"a":' * 2000 + b"1" + b"}" * 2000, "nested too deeply"),
    "gzip": (lambda: gzip.compress(b"a" * (1 << 24)) * 65, "over the limit"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_small_file_takes_little_memory(tmp_path, case):
    make, outcome = CASES[case]
    path = tmp_path / "deals"
    path.write_bytes(make())
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    said, peak_kilobytes = done.stdout.splitlines()
    assert outcome in said and int(peak_kilobytes) < 1_000_000


FEW = RECORDS[:300]
FORMATS = {
    "CSV": pl.DataFrame(FEW).write_csv(),
    "gzip": gzip.compress(pl.DataFrame(FEW).write_csv().encode()),
    "JSON": json.dumps(FEW),
    "JSON Lines": pl.DataFrame(FEW).write_ndjson(),
    "Excel": workbook(record.values() for record in FEW),
    "Parquet": parquet(pl.DataFrame(FEW)),
}


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 299), ("MAX_BYTES", 2000)])
def test_the_limits_hold_for_every_format(read, monkeypatch, kind, limit, value):
    assert len(read(FORMATS[kind]).events) == 300
    monkeypatch.setattr(sheets, limit, value)
    with pytest.raises(BadInput, match="over the limit"):
        read(FORMATS[kind])


@pytest.mark.parametrize("kind", ["gzip", "Excel", "Parquet"])
def test_a_damaged_file_is_read_or_refused_in_one_line(read, kind):
    data, refusals = FORMATS[kind], []
    for at in range(4, len(data), len(data) // 25):
        try:
            read(data[:at] + b"\xff\xff\xff" + data[at + 3 :])
        except BadInput as error:
            refusals.append(str(error))
    assert refusals and not any("\n" in refusal for refusal in refusals)


def test_a_panic_in_a_parser_is_a_refusal():
    with (
        pytest.raises(BadInput, match="deals is malformed: out of bounds"),
        sources.refusing("deals"),
    ):
        raise pl.exceptions.PanicException("out of bounds")
