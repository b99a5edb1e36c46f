"""Pearson's line or plane of closest fit: the last column in terms of the others."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.relatives.planes import closest_fit
from refpca.cli.relatives import add_common_arguments, common_options, open_data, show
from refpca.output.document import Grid


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a table of points", keep=False)
    parser.add_argument("--weights", metavar="COLUMN", help="the column of each row's weight")


def run(arguments: Namespace) -> None:
    result = closest_fit(open_data(arguments).moments, **common_options(arguments))
    names = ("slopes", "intercept") if result.slopes else ("normal",)
    show(
        arguments,
        result,
        Grid(["", names[0]], [row for n in names for row in result.as_grid(n).rows]),
    )
