"""Classical scaling: points from their distances, and whether those are Euclidean."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.relatives.embeddings import classical_mds
from refpca.cli.inputs import add_symmetry_options
from refpca.cli.relatives import add_common_arguments, common_options, naming_cells, open_data, show


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a square matrix of distances")
    parser.add_argument("--squared", action="store_true", help="the distances are already squared")
    add_symmetry_options(parser)


def run(arguments: Namespace) -> None:
    data = open_data(arguments, diagonal=0)
    options = {"squared": arguments.squared, "symmetrize": arguments.symmetrize}
    with naming_cells(data):
        show(arguments, classical_mds(data.matrix, **options, **common_options(arguments)))
