"""Eigenvalues and eigenvectors of a symmetric matrix, with every printed digit proved."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.eigh import eigh
from refpca.cli.inputs import add_symmetry_options, add_uncertainty_option
from refpca.cli.outputs import add_certificate_option
from refpca.cli.relatives import add_common_arguments, common_options, open_data, show_decomposition


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a symmetric matrix")
    parser.add_argument("--smallest", action="store_true", help="start from the smallest")
    parser.add_argument("--b", metavar="FILE", help="a positive definite B, for A v = lambda B v")
    add_symmetry_options(parser)
    add_uncertainty_option(parser)
    add_certificate_option(parser)


def run(arguments: Namespace) -> None:
    data = open_data(arguments, diagonal=1)
    b = arguments.b and open_data(arguments, arguments.b, diagonal=1)
    if b:
        data.check_same_order(b)
    options = {key: vars(arguments)[key] for key in ("smallest", "symmetrize", "uncertainty")}
    result = eigh(data, b=b, **options, **common_options(arguments))
    show_decomposition(arguments, result, data, "eigenvalues", "eigenvectors")
