"""One or more files as one table, for the command line and for `refpca.read` alike."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import product
from numbers import Integral
from operator import add
from typing import Any

from refpca.data.cells import FLOAT_TYPES, is_missing
from refpca.data.files.conversion import Part
from refpca.data.files.delimited import checked_delimiter
from refpca.data.files.options import ReadOptions
from refpca.data.files.reader import TableFile, drop_constant_columns
from refpca.data.files.workers import in_parallel
from refpca.data.moments import Moments, check_side
from refpca.data.observations import observed_means
from refpca.data.table import Table, TableSource, is_listing, no_weights
from refpca.errors import InputError
from refpca.messages import counted, listing

_DIAGONALS = {None: None, "covariance": 1, "distances": 0}
_CHOICES = {
    "missing": ("raise", "drop", "mean", "iterate"),
    "decimal": (".", ","),
    "dtype": FLOAT_TYPES,
}
_COUNTS = ("header_rows", "skip_lines", "skip_footer")
_LISTS = ("columns", "exclude", "na")
_TEXTS = ("labels", "weights", "sheet", "encoding", "comment")
_FLAGS = ("transpose", "keep_totals", "drop_constant")


class FileTable(TableSource):
    """One or more files with the same columns, as one table."""

    def __init__(
        self,
        paths: Sequence[str],
        options: ReadOptions,
        jobs: int = 1,
        notify: Callable[[str], None] | None = None,
    ) -> None:
        self.options, self._notify = options, notify
        self._notices: list[str] = []
        self.files = [TableFile(path, options) for path in paths]
        first = self.files[0]
        for file in self.files:
            if file.variables != first.variables:
                raise InputError(
                    f"{file.name} has the columns {listing(file.variables)}, but {first.name} has "
                    f"{listing(first.variables)}; choose the same ones with --columns"
                )
        if options.drop_constant:
            drop_constant_columns(self.files)
        self.variables, self._jobs = first.variables, jobs
        self.holds_floats = any(file.holds_floats for file in self.files)
        self.carried = [first.layout.names[j] for j in first.layout.carried]
        if any([f.layout.names[j] for j in f.layout.carried] != self.carried for f in self.files):
            self.carried = []
            for file in self.files:
                file.layout = replace(file.layout, carried=[])
        self.fills = self._fill_gaps() if options.missing == "mean" else None

    def _fill_gaps(self) -> Sequence[Fraction]:
        """A first pass finds the means, which every later pass puts in the gaps."""
        if self.options.fills:
            return self.options.fills
        means, gaps = observed_means(self.parts(), self.variables)
        for file in self.files:
            file.options = replace(file.options, fills=tuple(means))
        self._tell(f"filled {counted(gaps, 'gap')} with column means")
        return means

    def refilled(self, fills: Mapping[int, Fraction]) -> "FileTable":
        other = copy(self)
        other.files = list(map(copy, self.files))
        values = tuple(fills.get(j, own) for j, own in enumerate(self.fills or ()))
        for file in other.files:
            file.options = replace(file.options, fills=values)
        return other

    def _tell(self, notice: str) -> None:
        self._notices.append(notice)
        if self._notify:
            self._notify(notice)

    @property
    def moments(self) -> Moments:
        self._refuse_gaps()
        return self._checked

    @cached_property
    def _checked(self) -> Moments:
        """One pass over the rows, in bounded memory, which also reports how they were read."""
        return reduce(add, map(self._moments, self.files))

    def _moments(self, file: TableFile) -> Moments:
        summary = reduce(add, in_parallel(file.converter.summarise, file.batches(), self._jobs))
        moments = file.checked_moments(summary)
        for notice in file.notices(summary):
            self._tell(notice)
        return moments

    @property
    def notices(self) -> tuple[str, ...]:
        """How the files were read, and what was set aside."""
        _ = self._checked
        return tuple(self._notices)

    @property
    def row_labels(self) -> Sequence[str] | None:
        return self.whole.labels

    def axis_labels(self, axis: str) -> Sequence[str] | None:
        layout = self.files[0].layout
        if axis == "columns":
            return self.variables if layout.has_header else None
        if layout.labels is None:
            return None
        labels = self.whole.names
        is_reordered = self.options.diagonal is not None and set(self.variables) <= set(labels)
        return self.variables if is_reordered else labels

    def text_columns(self) -> list[tuple[str, Sequence[str]]]:
        rows = [row for part in self.parts() for row in zip(*part.carried, strict=True)]
        return list(zip(self.carried, zip(*rows, strict=True), strict=True))

    def __repr__(self) -> str:
        return "\n".join(self.notices)

    def chunks(self) -> Iterator[Table]:
        self._refuse_gaps()
        return (part.table for part in self.parts())

    def rows_and_weights(self) -> tuple[Table, Table | None]:
        self._refuse_gaps()
        table = self.whole.table if self.options.diagonal is None else self.matrix
        return table, self.whole.weights

    def cells(self) -> list[list[Fraction | None]]:
        if self.options.weights:
            raise no_weights()
        rows: list[list[Fraction | None]] = [[*row] for row in self.whole.table.fractions()]
        for i, j in self.whole.gaps:
            rows[i][j] = None
        return rows

    def texts(self) -> list[Sequence[str]]:
        rows = (row for part in self.parts() for row in zip(*part.texts, strict=True))
        complete = [row[: len(self.variables)] for row in rows if not any(map(is_missing, row))]
        is_reordered = self.options.diagonal is not None and self.matrix != self.whole.table
        if len(complete) != self.whole.table.height or is_reordered or self.options.dtype:
            raise InputError(
                "the cells are not analysed as written; give the uncertainty as numbers"
            )
        return list(complete)

    def _refuse_gaps(self) -> None:
        if self.options.missing == "iterate":
            raise InputError('missing="iterate" is for pca_with_gaps; give missing="drop"')

    def parts(self) -> Iterator[Part]:
        seen = 0
        for file in self.files:
            for batch in file.batches():
                part, dropped = file.converter.part(batch, seen)
                seen += dropped + (part.table.height if part else 0)
                if part:
                    yield part

    @cached_property
    def whole(self) -> Part:
        """Every row at once, for the analyses that need them so."""
        _ = self._checked  # checks the rows and reports how they were read
        parts = list(self.parts())
        weights = [part.weights for part in parts if part.weights]
        labels: list[str] = []
        gaps: list[tuple[int, int]] = []
        for part in parts:
            start = len(labels)
            gaps += [(start + i, j) for i, j in part.gaps]
            labels += part.names
        table = replace(Table.stack([part.table for part in parts]), names=self.variables)
        check_side(min(table.height, table.width))
        numbers = [number for part in parts for number in part.numbers]
        groups = [group for part in parts for group in part.groups or ()]
        return Part(
            table, Table.stack(weights) if weights else None, labels, groups or None, gaps, numbers
        )

    @property
    def matrix(self) -> Table:
        """A square matrix. Rows that are labelled like the columns are put in their order."""
        table, labels = self.whole.table, list(self.whole.names)
        is_labelled = all(file.layout.labels is not None for file in self.files)
        if not is_labelled or any(labels.count(name) != 1 for name in self.variables):
            return table
        if table.height != table.width and not (self.options.columns or self.options.exclude):
            return table
        rows = list(map(labels.index, self.variables))
        return replace(table.take_rows(rows), names=self.variables)

    def beside(self, path: str) -> Table:
        """A file of weights for this table. It is used by position, so no label may disagree."""
        own = self.options
        options = ReadOptions(own.encoding, decimal=own.decimal, keep_totals=True, is_weights=True)
        other = FileTable([path], options, notify=self._notify)
        self.check_same_order(other)
        return replace(other.whole.table, names=None)  # which may be invented

    def check_same_order(self, other: "FileTable") -> None:
        for theirs, ours in product(other._titles(), self._titles()):
            if theirs != ours and sorted(theirs) == sorted(ours):
                raise InputError(
                    f"{other.files[0].name} lists {listing(theirs, 4)}, but the data have the "
                    f"order {listing(ours, 4)}; put them in one order"
                )

    def _titles(self) -> list[list[str]]:
        return [list(own) for axis in ("columns", "index") if (own := self.axis_labels(axis))]


def _checked_option(key: str, value: Any) -> Any:
    """As the command's parser would hand it over."""
    if key in _CHOICES:
        if value not in tuple(_CHOICES[key]):
            raise InputError(f"{key} must be one of {', '.join(map(repr, _CHOICES[key]))}")
        return value
    if key in _COUNTS:
        if not isinstance(value, Integral) or int(value) < 0:
            raise InputError(f"{key} must be a whole number, 0 or more")
        return int(value)
    if key in _LISTS:
        return tuple(map(str, value if is_listing(value) else [value]))
    if key in _TEXTS:
        return str(value)
    if key in _FLAGS:
        return bool(value)
    if key == "delimiter":
        return checked_delimiter(str(value))
    known = sorted([*_CHOICES, *_COUNTS, *_LISTS, *_TEXTS, *_FLAGS, "delimiter", "matrix"])
    raise InputError(f"read has no option {key}; choose from {', '.join(known)}")


def read(*paths: str | os.PathLike[str], matrix: str | None = None, **options: Any) -> FileTable:
    """Read files as the command does. Any function takes the result in place of rows.

    The options are the command's, such as `columns=["a", "b"]`, `header_rows=2`, `weights="w"` or
    `missing="drop"`. `matrix` is "covariance" or "distances" for a symmetric matrix.
    """
    if not paths or matrix not in _DIAGONALS:
        raise InputError('give a path, and as matrix "covariance", "distances" or None')
    given = {key: _checked_option(key, own) for key, own in options.items() if own is not None}
    chosen = ReadOptions(**given, diagonal=_DIAGONALS[matrix])
    return FileTable([os.fspath(path) for path in paths], chosen)
