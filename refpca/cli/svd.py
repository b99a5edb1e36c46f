"""The thin singular value decomposition of a matrix, with every printed digit proved."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.svd import svd
from refpca.cli.outputs import add_certificate_option
from refpca.cli.relatives import add_common_arguments, common_options, open_data, show_decomposition


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a matrix", keep=False)
    add_certificate_option(parser)


def run(arguments: Namespace) -> None:
    data = open_data(arguments)
    result = svd(data, **common_options(arguments))
    show_decomposition(arguments, result, data, "singular_values", "vt")
