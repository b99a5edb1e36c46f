"""Runs the conformance vectors on another implementation: --adapter NAME, or -- COMMAND..."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from refpca.checking.cases import Case
from refpca.checking.failures import read_failure
from refpca.checking.own_tables import cases_of
from refpca.checking.report import Report, read_expected
from refpca.checking.runner import Command, Runner
from refpca.checking.selection import Selection, select
from refpca.checking.suite import run_suite
from refpca.cli.implementations import (
    USUAL_DTYPES,
    Implementation,
    add_implementation_options,
    write_failure,
)
from refpca.cli.inputs import add_reading_options, comma_list, open_files, read_text
from refpca.cli.outputs import add_output_options, emit, write_lines
from refpca.data.table import whole_table


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_mutually_exclusive_group().add_argument
    option(
        "--only",
        type=comma_list,
        action="extend",
        default=[],
        metavar="A,B",
        help="ids, families or globs",
    )
    option("--data", action="append", metavar="FILE", help="send your own table, not the vectors")
    option("--replay", metavar="FILE", help="send only the case that check or fuzz wrote there")
    parser.add_argument("--expect", metavar="FILE", help="known failures, each line 'ID  # reason'")
    add_output_options(parser, ("text", "json", "junit", "markdown"))
    add_implementation_options(parser)
    add_reading_options(parser, with_dtype=False)


def _own_cases(arguments: Namespace, selection: Selection) -> Iterator[Case]:
    stems = [re.sub(r"[^A-Za-z0-9.]+", "-", Path(path).stem) for path in arguments.data]
    for number, (path, stem) in enumerate(zip(arguments.data, stems, strict=True), 1):
        diagonal = 1 if selection.problem == "eigh" else None
        data = open_files(arguments, [path], dtype=None, missing="never", diagonal=diagonal)
        name = stem if stems.count(stem) == 1 else f"{stem}-{number}"
        yield from cases_of(whole_table(data), name, selection)


def _vectors(patterns: list[str], selection: Selection) -> list[Case]:
    """Those in a rarer type are not even listed as skipped, unless a pattern names them."""
    listed = {*USUAL_DTYPES, *selection.dtypes}
    chosen = select(patterns, selection.problem)
    return [case for case in chosen if patterns or case.dtype in listed]


def run(arguments: Namespace) -> int:
    replayed = arguments.replay and read_failure(read_text(arguments.replay), arguments.replay)
    if replayed:
        vars(arguments).update(problem=replayed.problem, precision=replayed.record.get("precision"))
        arguments.dtype = [replayed.dtype]
    # A family or a glob would bring in large cases that the user has not seen.
    named = bool(arguments.only) and all(
        re.fullmatch(r"[^*?[]+/[^*?[]+", x) for x in arguments.only
    )
    implementation = Implementation.of(arguments, any_size=named or bool(arguments.data))
    selection = implementation.selection
    known = read_expected(read_text(arguments.expect), arguments.expect) if arguments.expect else {}
    report = Report(implementation.name, known)
    with Command(implementation.command, arguments.timeout) as command:
        runner = Runner(command, implementation.conventions, arguments.repeat)
        if replayed:
            report.record(runner.run(replayed))
        elif arguments.data:
            run_suite(runner, list(_own_cases(arguments, selection)), selection, report)
        else:
            run_suite(runner, _vectors(arguments.only, selection), selection, report)
    if arguments.format == "junit":
        write_lines([report.junit()], arguments.output)
    else:
        emit(arguments, report.blocks, report.to_dict)
    if report.smallest and not replayed:
        write_failure(arguments, implementation, report.smallest)
    return 0 if report.ok else 1
