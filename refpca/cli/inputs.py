"""The options and steps that every command shares for reading tables."""

import csv
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property, reduce
from itertools import product
from operator import add
from pathlib import Path
from typing import Any

from refpca.cli.outputs import notify
from refpca.cli.workers import in_parallel
from refpca.data.cells import FLOAT_TYPES
from refpca.data.files.conversion import Part
from refpca.data.files.delimited import DELIMITERS
from refpca.data.files.options import ReadOptions
from refpca.data.files.reader import TableFile, drop_constant_columns
from refpca.data.files.storage import marked_encoding
from refpca.data.moments import Moments, check_side
from refpca.data.table import Table
from refpca.errors import InputError
from refpca.messages import listing


def comma_list(text: str) -> list[str]:
    """Items between commas; one that holds a comma goes in double quotes."""
    return [item.strip() for row in csv.reader(text.splitlines()) for item in row]


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise ArgumentTypeError(f"{text[:30]!r} is not a whole number of a usable size")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ArgumentTypeError("give a positive number of seconds")
    return float(text)


def read_text(path: str) -> str:
    """A small file, or standard input for -."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the name") from None
    return data.decode(marked_encoding(data), "backslashreplace")


def _delimiter(text: str) -> str:
    if text in (*DELIMITERS, "\\t"):
        return DELIMITERS.get(text, "\t")
    if len(text) != 1 or text in '"\r\n':
        raise ArgumentTypeError(f"give one character, or one of {', '.join(DELIMITERS)}")
    return text


def add_reading_options(parser: ArgumentParser) -> None:
    option = parser.add_argument_group("reading the table").add_argument
    for name, verb in (("--columns", "use only"), ("--exclude", "leave out")):
        option(
            name,
            type=comma_list,
            action="extend",
            default=[],
            metavar="A,B",
            help=f"{verb} these columns: names, numbers from 1, or runs FIRST:LAST",
        )
    option("--drop-constant", action="store_true", help="leave out the columns that never vary")
    option("--labels", metavar="COLUMN", help="the column of row labels")
    option("--transpose", action="store_true", help="variables are in rows")
    option("--dtype", choices=FLOAT_TYPES, help="first round each cell to this binary type")
    option("--sheet", help="which worksheet, array or zipped file, by name or number")
    option(
        "--na",
        action="append",
        default=[],
        metavar="CODE",
        help="a cell that marks a gap, such as ND or --na=-999; repeat it for more",
    )
    option("--encoding", help="of a text file (default: as marked, or else utf-8)")
    option("--delimiter", type=_delimiter, help="one character, or tab, space or aligned")
    option("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    option("--comment", metavar="PREFIX", help="skip lines that start so; '' for none")
    option(
        "--header-rows",
        type=count,
        metavar="N",
        help="0 for none; the first holds the names. Counted after --transpose",
    )
    option("--skip-lines", type=count, default=0, metavar="N", help="ignore the first N lines")
    option("--skip-footer", type=count, default=0, metavar="N", help="ignore the last N rows")
    option("--keep-totals", action="store_true", help="accept a row that looks like totals")


def add_symmetry_options(group: Any) -> None:
    option = group.add_mutually_exclusive_group().add_argument
    option("--symmetrize", action="store_true", help="average the matrix with its transpose")
    option(
        "--mirror",
        dest="symmetrize",
        action="store_const",
        const="mirror",
        help="copy one triangle of the matrix over the zeros in the other",
    )


def read_options(arguments: Namespace, **overrides: object) -> ReadOptions:
    given = {**vars(arguments), **overrides}
    given.update({key: tuple(given[key]) for key in ("columns", "exclude", "na")})
    return ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions) if f.name in given})


class Input:
    """One or more files with the same columns, as one table."""

    def __init__(self, paths: Sequence[str], options: ReadOptions, jobs: int = 1) -> None:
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

    @cached_property
    def moments(self) -> Moments:
        """One pass over the rows, in bounded memory, which also reports how they were read."""
        return reduce(add, map(self._moments, self.files))

    def _moments(self, file: TableFile) -> Moments:
        summary = reduce(add, in_parallel(file.converter.summarise, file.batches(), self._jobs))
        moments = file.checked_moments(summary)
        for notice in file.notices(summary):
            notify(notice)
        return moments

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
        _ = self.moments  # checks the rows and reports how they were read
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
        if any(file.layout.labels is None for file in self.files) or any(
            labels.count(name) != 1 for name in self.variables
        ):
            return table
        if table.height != table.width and not (
            self.files[0].options.columns or self.files[0].options.exclude
        ):
            return table
        return replace(
            table.take_rows(list(map(labels.index, self.variables))), names=self.variables
        )

    def beside(self, path: str) -> Table:
        """A file of weights for this table. It is used by position, so no label may disagree."""
        own = self.files[0].options
        options = ReadOptions(own.encoding, decimal=own.decimal, keep_totals=True, is_weights=True)
        other = Input([path], options)
        for theirs, ours in product(other._titles(), self._titles()):
            if theirs != ours and sorted(theirs) == sorted(ours):
                raise InputError(
                    f"{path} lists {listing(theirs, 4)}, but the data have the order "
                    f"{listing(ours, 4)}; put them in one order"
                )
        return other.whole.table

    def _titles(self) -> Iterator[list[str]]:
        """The names of the columns, and the labels of the rows, where the file gives them."""
        layout = self.files[0].layout
        if layout.has_header:
            yield list(self.variables)
        if layout.labels is not None:
            yield list(self.whole.names)
