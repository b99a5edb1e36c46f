"""What the commands for decompositions and the relatives of PCA share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from refpca.analysis.base import Result
from refpca.analysis.options import Precision
from refpca.cli.inputs import add_reading_options, count, open_files
from refpca.cli.outputs import (
    ALL_FORMATS,
    add_digits_option,
    add_output_options,
    add_precision_options,
    emit,
    notify,
    shown,
    write_lines,
)
from refpca.data.files.tables import FileTable
from refpca.errors import CellError, InputError
from refpca.messages import numbered
from refpca.output.document import Block, Grid, Heading
from refpca.output.serialise import json_lines


def add_common_arguments(
    parser: ArgumentParser, data: str, keep: bool = True, is_rational: bool = False
) -> None:
    """A rational answer needs no working precision, and so has no --max-bits."""
    parser.add_argument("data", metavar="DATA", help=f"{data}, or - for standard input")
    if keep:
        parser.add_argument("--keep", type=count, metavar="K", help="how many components")
    if is_rational:
        add_digits_option(parser)
    else:
        add_precision_options(parser)
    add_output_options(parser, ALL_FORMATS)
    add_reading_options(parser)


def _check_plot(arguments: Namespace) -> None:
    """Refuse a picture that cannot be written, before the time is spent on the fit."""
    if vars(arguments).get("plot"):
        from refpca.output.reports.plots import picture_format

        picture_format(arguments.plot)


def draw(arguments: Namespace, picture: str, *subject: Any) -> None:
    if arguments.plot:
        from refpca.output.reports import plots, shapes

        plots.save(getattr(shapes, picture)(*subject), arguments.plot)


def open_data(arguments: Namespace, path: str | None = None, **overrides: object) -> FileTable:
    Precision.checked(arguments.digits)
    _check_plot(arguments)
    return open_files(arguments, [path or arguments.data], jobs=1, missing="never", **overrides)


def common_options(arguments: Namespace) -> dict[str, Any]:
    return {key: vars(arguments)[key] for key in ("digits", "max_bits", "keep") if key in arguments}


@contextmanager
def naming_cells(data: FileTable) -> Iterator[None]:
    """Restate a cell's position by its row's label and its column's name."""
    try:
        yield
    except CellError as error:
        row = data.whole.names[error.row]
        place = f"{data.files[0].name}, row {row!r}, column {data.variables[error.column]!r}"
        raise InputError(f"{place}: {error.problem}") from None


def show(arguments: Namespace, result: Result, grid: Grid | None = None, /, **more: Grid) -> None:
    """`more` adds tables to the result. CSV holds the last of them, or else `grid`."""
    for notice in result.notices:
        notify(notice)

    def blocks() -> Iterator[Block]:
        yield from shown(arguments, result)
        for name, table in more.items():
            yield from (Heading(name.capitalize()), table)

    def fields() -> Mapping[str, Any]:
        return {
            **result.to_dict(),
            **{name: [row[1:] for row in t.rows] for name, t in more.items()},
        }

    def for_csv() -> Grid:
        return list(more.values())[-1] if more else grid or result.as_grid()

    emit(arguments, blocks, fields, for_csv)


def show_decomposition(
    arguments: Namespace, result: Any, data: FileTable, values: str, vectors: str
) -> None:
    """CSV has a row for each value and its vector."""
    if arguments.certificate:
        write_lines(json_lines(result.certificate()), arguments.certificate)
    result._shown_variables = data.variables
    columns = {values.removesuffix("s"): getattr(result.text, values)}
    if vars(arguments).get("uncertainty") is not None:
        columns |= result.range_columns()
    starts = zip(numbered("", len(getattr(result.text, values))), *columns.values(), strict=True)
    rows = [(*a, *b) for a, b in zip(starts, getattr(result.text, vectors), strict=True)]
    show(arguments, result, Grid(["", *columns, *data.variables], rows))
