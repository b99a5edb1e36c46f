"""Grades one implementation's answer on your own table."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from refpca.analysis.retention import Rule
from refpca.checking.answer_files import read_answer
from refpca.checking.diagnosis import ROUNDED_AGAIN_UP_TO
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.decompositions import MatrixProblem
from refpca.checking.grading.truth import Problem
from refpca.checking.judging import check_demands, judge
from refpca.cli.analysis import add_problem_options, refuse, scale_of
from refpca.cli.grading import add_grading_options, conventions_of
from refpca.cli.inputs import add_reading_options, open_files, read_text
from refpca.cli.outputs import DOCUMENT_FORMATS, add_output_options, emit
from refpca.data.cells import FLOAT_TYPES
from refpca.data.files.tables import FileTable
from refpca.data.table import whole_table
from refpca.errors import InputError
from refpca.messages import listing


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("data", metavar="DATA", help="a table, or - for standard input")
    option(
        "answer",
        nargs="+",
        metavar="ANSWER",
        help="JSON, .npz or a table; or PART=FILE, as in eigenvalues=w.csv components=v.csv",
    )
    option("--whiten", action="store_true", help="the scores are whitened")
    option("--new-rows", metavar="FILE", help="the rows behind new_scores and new_reconstructed")
    add_output_options(parser, DOCUMENT_FORMATS)
    add_problem_options(parser.add_argument_group("the analysis"), ("drop",))
    add_grading_options(parser)
    add_reading_options(parser)


def _open(arguments: Namespace) -> tuple[FileTable, Arithmetic]:
    """With --precision the table is exact as written, and otherwise as its type holds it."""
    dtype = arguments.dtype or (None if arguments.precision else "float64")
    diagonal = 1 if arguments.problem == "eigh" else None
    data = open_files(arguments, [arguments.data], dtype=dtype, diagonal=diagonal)
    if not arguments.dtype and (own := data.files[0].stored_dtype) in FLOAT_TYPES:
        if dtype and own == "longdouble":
            data = open_files(arguments, [arguments.data], dtype=own, diagonal=diagonal)
        dtype = own
    return data, Arithmetic.of(dtype, arguments.precision)


def _pca_problem(
    arguments: Namespace, data: FileTable, arithmetic: Arithmetic, reply: Mapping[str, Any]
) -> Problem:
    moments, rule, new_rows = data.moments, Rule.parse(arguments.keep), None
    if arguments.new_rows:
        new = open_files(arguments, [arguments.new_rows], dtype=arithmetic.dtype, weights=None)
        if len(new.variables) != len(data.variables):
            raise InputError(f"{arguments.new_rows} has other columns than the data; give the same")
        are_named = new.files[0].layout.has_header and data.files[0].layout.has_header
        if are_named and new.variables != data.variables:  # the answer may have gone by position
            raise InputError(
                f"the columns of {arguments.new_rows} differ from those fitted; give "
                f"{listing(data.variables)}, in that order"
            )
        new_rows = whole_table(new)
    elif "new_scores" in reply:
        raise InputError("the answer has new_scores; give their rows with --new-rows FILE")
    is_small = moments.n_observations * moments.width <= ROUNDED_AGAIN_UP_TO
    needs_rows = is_small or moments.weighted or {"scores", "transformed"} & set(reply)
    return Problem(
        moments,
        data.whole.table if needs_rows else None,
        arithmetic,
        rule.count,
        scale_of(arguments),
        arguments.center,
        arguments.whiten,
        data.whole.weights if needs_rows else None,
        arguments.keep if rule.count is None else None,
        new_rows=new_rows,
    )


def run(arguments: Namespace) -> int:
    conventions, rule, kind = (
        conventions_of(arguments),
        Rule.parse(arguments.keep),
        arguments.problem,
    )
    if arguments.scale_ddof and not arguments.scale:
        raise InputError("--scale-ddof needs --scale")
    if kind != "pca":
        options = "scale", "scales", "center", "weights", "whiten", "new_rows"
        refuse(arguments, f"--problem {kind}", *options, *["keep"] * (rule.count is None))
    data, arithmetic = _open(arguments)
    check_demands(conventions, arithmetic)
    rule.check(len(data.variables))
    reply = read_answer(arguments.answer, kind, data, read_text, conventions)
    problem: Problem | MatrixProblem
    if kind == "pca":
        problem = _pca_problem(arguments, data, arithmetic, reply)
    else:
        problem = MatrixProblem(kind, whole_table(data), arithmetic, rule.count)
    verdict = judge(arguments.data, reply, problem, conventions)
    emit(arguments, verdict.blocks, verdict.to_dict)
    return int(verdict.is_bad)
