"""Runs the conformance vectors on another implementation: --adapter NAME, or -- COMMAND..."""

import shlex
from argparse import REMAINDER, ArgumentParser, Namespace

from refpca.checking.adapters import ADAPTERS
from refpca.checking.cases import FEATURES
from refpca.checking.suite import Report, read_expected, run_suite, select
from refpca.cli.grading import add_convention_options, conventions_of
from refpca.cli.inputs import comma_list, read_text, seconds
from refpca.cli.outputs import add_output_options, emit, notify, write_lines
from refpca.data.cells import FLOAT_TYPES
from refpca.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("command", nargs=REMAINDER, metavar="-- COMMAND", help="your adapter")
    option("--adapter", choices=ADAPTERS, metavar="NAME", help=f"one of {', '.join(ADAPTERS)}")
    option("--dtype", choices=(*FLOAT_TYPES, "all"), default="float64", help="default: float64")
    option(
        "--features",
        type=comma_list,
        nargs="?",
        const=["all"],
        action="extend",
        default=[],
        metavar="A,B",
        help=f"also send the cases that need these: {', '.join(FEATURES)}, or all",
    )
    option(
        "--only",
        type=comma_list,
        action="extend",
        default=[],
        metavar="A,B",
        help="ids, families or globs",
    )
    option("--expect", metavar="FILE", help="known failures, each line 'ID  # reason'")
    option(
        "--timeout", type=seconds, default=20.0, metavar="SECONDS", help="per case (default: 20)"
    )
    option(
        "--failure",
        default="refpca-failure.json",
        metavar="FILE",
        help="where the smallest failing case goes (default: %(default)s)",
    )
    add_output_options(parser, ("text", "json", "junit", "markdown"))
    add_convention_options(parser)


def run(arguments: Namespace) -> int:
    command = arguments.command[arguments.command[:1] == ["--"] :]
    adapter = ADAPTERS.get(arguments.adapter)
    if bool(command) == bool(adapter):
        raise InputError("name one implementation: --adapter NAME, or -- COMMAND...")
    available = adapter.features if adapter else FEATURES
    if unknown := sorted(set(arguments.features) - {*available, "all"}):
        raise InputError(f"--features: no {unknown[0]!r} here; choose from {', '.join(available)}")
    features = available if "all" in arguments.features else arguments.features
    dtypes = list(FLOAT_TYPES) if arguments.dtype == "all" else [arguments.dtype]
    if adapter and not adapter.has_float32:
        if arguments.dtype == "float32":
            raise InputError(f"the adapter {arguments.adapter} works in float64 only; drop --dtype")
        dtypes = ["float64"]
    cases = select(arguments.only)
    expected = (
        read_expected(read_text(arguments.expect), arguments.expect) if arguments.expect else {}
    )
    conventions = conventions_of(arguments, adapter.conventions if adapter else None)
    name = f"{arguments.adapter} ({adapter.version()})" if adapter else shlex.join(command)
    report = Report(name, expected)
    run_suite(
        adapter.command if adapter else command,
        cases,
        report,
        conventions,
        dtypes,
        features,
        arguments.timeout,
    )
    if arguments.format == "junit":
        write_lines([report.junit()], arguments.output)
    else:
        emit(arguments, report.blocks, report.to_dict)
    if report.smallest:
        try:
            write_lines(report.bug_report(), arguments.failure)
            notify(f"the smallest failing case, {report.smallest[0].id}, is in {arguments.failure}")
        except InputError as error:  # the verdict stands without it
            notify(str(error))
    return 0 if report.ok else 1
