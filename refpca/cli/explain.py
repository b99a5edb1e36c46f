"""The derivation of PCA, step by step, with this table's numbers."""

from argparse import ArgumentParser, Namespace

from refpca.cli.analysis import add_analysis_options, analyse, open_input
from refpca.cli.inputs import add_reading_options
from refpca.cli.outputs import DOCUMENT_FORMATS, add_output_options, add_precision_options, emit
from refpca.errors import InputError
from refpca.output.reports.explain import Explanation, usual_count


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="a table, or - for standard input")
    add_precision_options(parser, digits=8)
    add_output_options(parser, DOCUMENT_FORMATS)
    add_analysis_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    if arguments.missing == "iterate":
        raise InputError("the derivation needs complete rows; give --missing drop")
    data = open_input(arguments)
    arguments.keep = arguments.keep or usual_count(len(data.variables))
    fit = analyse(arguments, data)
    if arguments.covariance:
        explanation = Explanation(fit, None)
    else:
        explanation = Explanation(fit, data.whole.table, data.whole.weights)
    emit(arguments, explanation.blocks, explanation.to_dict)
