"""Sends generated tables to another implementation, and shrinks the first that fails."""

import math
from argparse import ArgumentParser, Namespace

from refpca.checking.fuzzing.hunt import Hunt
from refpca.checking.runner import Command, Runner
from refpca.cli.implementations import Implementation, add_implementation_options, write_failure
from refpca.cli.inputs import count, seconds
from refpca.cli.outputs import add_output_options, emit
from refpca.errors import InputError

DEFAULT_SECONDS, DEFAULT_SHRINK_SECONDS = 10.0, 10.0


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("--seed", type=count, default=1, metavar="N", help="default: 1")
    option(
        "--seconds",
        type=seconds,
        metavar="S",
        help=f"how long to search (default: {DEFAULT_SECONDS:g})",
    )
    option("--cases", type=count, metavar="N", help="stop after N cases, however long they take")
    option(
        "--shrink-seconds",
        type=seconds,
        default=DEFAULT_SHRINK_SECONDS,
        metavar="S",
        help="how long to shrink at most (default: %(default)g)",
    )
    add_output_options(parser, ("text", "json", "markdown"))
    add_implementation_options(parser)


def run(arguments: Namespace) -> int:
    if arguments.cases == 0:
        raise InputError("--cases must be at least 1")
    implementation = Implementation.of(arguments)
    hunt = Hunt(implementation.name, arguments.seed)
    limit = arguments.seconds or (math.inf if arguments.cases else DEFAULT_SECONDS)
    with Command(implementation.command, arguments.timeout) as command:
        runner = Runner(command, implementation.conventions, arguments.repeat)
        hunt.run(runner, implementation.selection, arguments.cases, limit, arguments.shrink_seconds)
    emit(arguments, hunt.blocks, hunt.to_dict)
    if hunt.shrunk:
        write_failure(arguments, implementation, hunt.shrunk)
    return int(bool(hunt.shrunk))
