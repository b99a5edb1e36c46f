"""The points of a finite metric space that have the least mean squared distance to all."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.relatives.frechet import frechet_mean
from refpca.cli.inputs import add_symmetry_options
from refpca.cli.outputs import add_plot_option
from refpca.cli.relatives import (
    add_common_arguments,
    draw,
    naming_cells,
    open_data,
    show,
)


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a matrix of distances", keep=False, is_rational=True)
    add_plot_option(parser)
    parser.add_argument("--squared", action="store_true", help="the distances are squared")
    add_symmetry_options(parser)


def run(arguments: Namespace) -> None:
    data = open_data(arguments, diagonal=0)
    with naming_cells(data):
        result = frechet_mean(
            data.matrix,
            arguments.digits,
            squared=arguments.squared,
            symmetrize=arguments.symmetrize,
            labels=data.variables if data.files[0].layout.has_header else data.whole.names,
        )
    draw(arguments, "frechet", result)
    show(arguments, result)
