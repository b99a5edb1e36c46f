"""The options and steps that every command shares for reading tables."""

import csv
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from refpca.cli.outputs import notify
from refpca.data.cells import FLOAT_TYPES
from refpca.data.files.delimited import checked_delimiter
from refpca.data.files.options import ReadOptions
from refpca.data.files.storage import marked_encoding
from refpca.data.files.tables import FileTable
from refpca.errors import InputError


def comma_list(text: str) -> list[str]:
    """Items between commas; one that holds a comma goes in double quotes."""
    return [item.strip() for row in csv.reader(text.splitlines()) for item in row]


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise ArgumentTypeError(f"{text[:30]!r} is not a whole number of a usable size")
    return int(text)


def counts(text: str) -> list[int]:
    return list(map(count, comma_list(text)))


def shape(text: str) -> list[int]:
    """Sizes, as in 6x4 or 6,4."""
    return counts(text.replace("x", ","))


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


def add_reading_options(parser: ArgumentParser, with_dtype: bool = True) -> None:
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
    if with_dtype:
        option("--dtype", choices=FLOAT_TYPES, help="first round each cell to this binary type")
    option("--sheet", help="which worksheet, array or zipped file; for JSON, columns or index")
    option(
        "--na",
        action="append",
        default=[],
        metavar="CODE",
        help="a cell that marks a gap, such as ND or --na=-999; repeat it for more",
    )
    option("--encoding", help="of a text file (default: as marked, or else utf-8)")
    option("--delimiter", help="one character, or tab, space or aligned")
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


def _uncertainty(text: str) -> str | list[str]:
    return comma_list(text) if "," in text else text


def add_uncertainty_option(group: Any) -> None:
    group.add_argument(
        "--uncertainty",
        type=_uncertainty,
        metavar="U",
        help="how far each cell may be off: one number, one per column, or last-digit",
    )


def open_files(
    arguments: Namespace, paths: Sequence[str], jobs: int = 1, **overrides: object
) -> FileTable:
    given = {**vars(arguments), **overrides}
    given.update({key: tuple(given[key]) for key in ("columns", "exclude", "na")})
    given["supplementary"] = tuple(given.get("supplementary") or ())
    if given.get("delimiter") is not None:
        given["delimiter"] = checked_delimiter(given["delimiter"])
    options = ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions) if f.name in given})
    return FileTable(paths, options, jobs, notify)
