"""The form in which every kind of file hands over its cells."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import IO

from refpca.errors import InputError
from refpca.messages import listing

Record = tuple[int, list[str]]
"""A line number and the cells on that line."""

Opener = Callable[[], IO[bytes]]

MAX_SPARSE_CELLS = 500_000_000
NO_SHEETS = "holds only one table, so it has no sheets; leave out --sheet"


class Typed(str):
    """A cell that its file stores as a number, so that it has only one reading."""

    __slots__ = ()


def as_text(value: object) -> str:
    """A stored cell that is no number. A duration must not pass for a time of day."""
    return (
        f"{value.days} days {timedelta(0, value.seconds)}"
        if isinstance(value, timedelta)
        else str(value)
    )


@dataclass(frozen=True)
class Contents:
    """A file's rows, which can be gone through more than once, and what its format says of them."""

    records: Callable[[], Iterable[Record]]
    header_rows: int | None = None
    part: str | None = None
    """Which of several tables in the file this is."""
    index: tuple[str, ...] = ()
    """The columns that the file itself marks as row labels."""
    has_row_names: bool = False
    """Whether it so marks the first column, which has no name."""
    categories: tuple[str, ...] = ()
    """The columns that it marks as classes, even if they are numbered."""
    dtype: str | None = None
    holds_floats: bool = False
    is_array: bool = False
    """Whether the format can hold nothing but measurements."""


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells."""
    counts = Counter(map(len, rows))
    return counts.most_common(1)[0][0] if counts else 1


def chosen_part(names: Sequence[str], wanted: str | None, noun: str) -> str:
    """One of a file's tables, by name or by number from 1. It must be named unless it is alone."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if not names:
        raise InputError(f"holds no {noun}; save the table again")
    if wanted is None and len(names) > 1:
        raise InputError(f"holds {listing(names, 20)}; choose one with --sheet {names[0]}")
    if wanted is not None and wanted not in names and wanted not in by_number:
        raise InputError(f"has no {noun} {wanted!r}; choose from {listing(names, 20)}")
    return wanted if wanted and wanted in names else by_number[wanted or "1"]


def check_sparse_shape(height: int, width: int) -> None:
    """A sparse file can name a shape far beyond its own size."""
    if max(height, 1) * max(width, 1) > MAX_SPARSE_CELLS or width > MAX_SPARSE_CELLS // 100:
        raise InputError(
            f"{height:,} x {width:,} is beyond the limit of {MAX_SPARSE_CELLS:,} cells; "
            "save a part of it"
        )
