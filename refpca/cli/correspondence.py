"""Correspondence analysis of a table of counts."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.relatives.correspondence import correspondence
from refpca.cli.relatives import add_common_arguments, common_options, naming_cells, open_data, show
from refpca.errors import InputError
from refpca.output.document import Grid


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a table of counts")


def run(arguments: Namespace) -> None:
    data = open_data(arguments)
    if (margins := data.files[0].total_columns) and not arguments.keep_totals:
        raise InputError(
            f"column {margins[0]!r} looks like totals; --exclude it, or give --keep-totals"
        )
    with naming_cells(data):
        result = correspondence(
            data.whole.table, labels=data.whole.labels, **common_options(arguments)
        )
    rows, columns = result.as_grid("row_coordinates"), result.as_grid("column_coordinates")
    both = [["row", *row] for row in rows.rows] + [["column", *row] for row in columns.rows]
    show(arguments, result, Grid(["kind", "name", *rows.header[1:]], both, labels=2))
