"""Proves or refutes your own claims about matrices, for every size."""

from argparse import ArgumentParser, Namespace

from refpca.cli.inputs import read_text, seconds
from refpca.cli.outputs import DOCUMENT_FORMATS, add_output_options, emit
from refpca.proofs import audit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a claim file, or - for standard input")
    parser.add_argument(
        "--timeout", type=seconds, default=10.0, metavar="SECONDS", help="per claim (default: 10)"
    )
    add_output_options(parser, DOCUMENT_FORMATS)


def run(arguments: Namespace) -> int:
    result = audit(read_text(arguments.file), arguments.timeout, arguments.file)
    emit(arguments, result.blocks, result.to_dict)
    return 1 if "refuted" in result.verdicts else 0 if result.is_settled else 3
