"""Data frames of the caller's kind. No frame library is imported until a frame is wanted."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

type FrameKind = Literal["polars", "pandas"]
type Frame = Any
"""A polars or a pandas DataFrame."""


def checked_kind(kind: FrameKind) -> FrameKind:
    if kind not in get_args(FrameKind.__value__):
        raise ValueError(f'frames is "polars" or "pandas", not {kind!r:.40}')
    return kind


def kind_among(sources: Iterable[object], otherwise: FrameKind) -> FrameKind:
    """The kind of the first source that is a frame. Each must be a frame or a path."""
    kinds = [_kind_of(source) for source in sources if not isinstance(source, str | os.PathLike)]
    return kinds[0] if kinds else otherwise


def _kind_of(frame: object) -> FrameKind:
    import narwhals as nw

    if nw.dependencies.is_pandas_dataframe(frame):
        return "pandas"
    if nw.dependencies.is_polars_dataframe(frame):
        return "polars"
    raise TypeError(
        f"a table is a path, or a pandas or polars DataFrame, not a {type(frame).__name__}"
    )


def frame_of(columns: Mapping[str, Sequence[object]], kind: FrameKind) -> Frame:
    import narwhals as nw

    return nw.from_dict(columns, backend=kind).to_native()
