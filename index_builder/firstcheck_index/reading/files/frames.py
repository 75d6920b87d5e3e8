"""Tables whose columns have types: Parquet files, and polars and pandas frames."""

from collections.abc import Iterator
from typing import Any, Protocol

import polars as pl

from firstcheck_index.reading.files.sheets import (
    GLIMPSE,
    ITEM_END,
    THREE_DECIMALS,
    RoleOf,
    Sheet,
    as_text,
    check_rows,
    columns_to_hold,
    sheet_of_batches,
)

_FIRST_SLICE = 32
_SLICE_BYTES = 1 << 25
"""Slices grow until they hold about this much text."""


class PandasFrame(Protocol):
    def items(self) -> Any: ...


def read_frame(name: str, format: str, frame: pl.LazyFrame, role_of: RoleOf) -> Sheet:
    """A frame as text, read in slices so that the size limit stops it in time.

    A nested field gets a header such as "company.name".
    """
    height = frame.select(pl.len()).collect().item()
    check_rows(name, height)
    while any(isinstance(dtype, pl.Struct) for dtype in frame.collect_schema().dtypes()):
        frame = frame.unnest(pl.selectors.struct(), separator=".")
    header = frame.collect_schema().names()
    held = [header[at] for at in columns_to_hold(name, header, role_of)]

    def column(header: str, start: int, length: int) -> pl.Series:
        part = frame.select(pl.selectors.by_name(header)).slice(start, length)
        return _as_text(part.collect().to_series())

    def batches() -> Iterator[pl.DataFrame]:
        start, length = 0, _FIRST_SLICE
        while start < height:
            lines = pl.int_range(start + 1, min(start + length, height) + 1, eager=True)
            texts = [column(text, start, length).rename(str(at)) for at, text in enumerate(held)]
            yield pl.DataFrame([lines, *texts])
            size = sum(int(text.str.len_bytes().sum()) for text in texts)
            start += length
            length = 1 + int(length * min(8, _SLICE_BYTES / (size + 1)))

    def glimpse(header: str) -> list[str | None]:
        first = column(header, 0, 3)
        is_prose = (first.str.len_bytes() > 10 * GLIMPSE).any()
        return (first if is_prose else column(header, 0, GLIMPSE)).str.head(GLIMPSE).to_list()

    glimpses = {text: glimpse(text) for text in header if text not in held}
    return sheet_of_batches(name, format, held, batches(), glimpses)


def from_pandas(frame: PandasFrame) -> pl.DataFrame:
    """Through Python values, which needs no pyarrow and keeps each time in its own zone."""
    columns = {}
    for header, column in frame.items():
        values = column.astype(object).where(column.notna(), None).tolist()
        if all(value is None or isinstance(value, dict) for value in values) and any(values):
            columns[str(header)] = pl.Series(values, strict=False)
        else:
            columns[str(header)] = pl.Series(map(as_text, values), dtype=pl.String)
    return pl.DataFrame(columns)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List(pl.String):
        return column.list.join(ITEM_END) + ITEM_END
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(map(as_text, column.to_list()), dtype=pl.String)
    text = column.cast(pl.String)
    if column.dtype.is_float() or column.dtype.is_decimal():
        return text.str.strip_suffix(".0").str.replace(THREE_DECIMALS, "${0}0")
    return text
