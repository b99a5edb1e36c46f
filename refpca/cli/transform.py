"""Scores, reconstruction and diagnostics of new rows, under a model that `fit --save` wrote."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.new_rows import known_means
from refpca.analysis.result import PCAResult
from refpca.cli.inputs import add_reading_options, open_files
from refpca.cli.outputs import ALL_FORMATS, add_output_options, emit
from refpca.cli.rows import RowOutput, add_row_options
from refpca.data.files.tables import FileTable
from refpca.data.frames import are_invented, no_means
from refpca.errors import InputError
from refpca.messages import counted, listing
from refpca.output.printable import FORMAT_VERSION
from refpca.storage import load


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a saved PCA")
    parser.add_argument("data", nargs="+", metavar="NEW", help="a table, or - for standard input")
    parser.add_argument(
        "--missing",
        choices=("raise", "drop", "mean"),
        help="what to do about gaps (default: mean if the model filled its own, or else raise)",
    )
    add_output_options(parser, ALL_FORMATS)
    add_row_options(parser)
    add_reading_options(parser)


def _open(arguments: Namespace, fit: PCAResult) -> FileTable:
    """By the model's names, unless it has none or --columns says which stand for them."""
    wanted = fit.variables
    if arguments.drop_constant:
        raise InputError("the model says which columns are used; leave out --drop-constant")
    missing = arguments.missing or ("mean" if fit._fills else "raise")
    means = known_means(fit._covariance, fit._fills)
    if missing == "mean" and not means:
        raise no_means()
    data = open_files(
        arguments,
        arguments.data,
        missing=missing,
        fills=tuple(means),
        fitted=() if arguments.columns else wanted,
        must_match=not are_invented(wanted),
    )
    if len(data.variables) != len(wanted):
        raise InputError(
            f"the model has {counted(len(wanted), 'column')}, but the table has "
            f"{listing(data.variables)}; choose {len(wanted)} with --columns"
        )
    _ = data.moments  # checks every row before the first line of output
    return data


def run(arguments: Namespace) -> None:
    fit = load(arguments.model)
    if type(fit) is not PCAResult:
        raise InputError(f"{arguments.model} is not a saved PCA; make one with fit --save")
    arguments.scores = True
    rows = RowOutput(arguments, fit, _open(arguments, fit))
    head = {"format_version": FORMAT_VERSION, "digits": fit.digits, "variables": fit.variables}
    emit(arguments, rows.blocks, lambda: head | rows.fields(), lambda: rows.grid(rows.quantities))
