"""Grades one implementation's answer on your own table."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.retention import Rule
from refpca.checking.answer import parse_json
from refpca.checking.diagnosis import ROUNDED_AGAIN_UP_TO
from refpca.checking.truth import Problem
from refpca.checking.verdict import judge
from refpca.cli.analysis import add_problem_options, scale_of
from refpca.cli.grading import add_convention_options, conventions_of
from refpca.cli.inputs import add_reading_options, open_files, read_text
from refpca.cli.outputs import DOCUMENT_FORMATS, add_output_options, emit
from refpca.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a table, or - for standard input")
    parser.add_argument("answer", metavar="ANSWER.json", help="eigenvalues, components and more")
    parser.add_argument("--whiten", action="store_true", help="the scores are whitened")
    add_output_options(parser, DOCUMENT_FORMATS)
    add_problem_options(parser.add_argument_group("the analysis"), ("drop",))
    add_convention_options(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> int:
    conventions, rule = conventions_of(arguments), Rule.parse(arguments.keep)
    text = read_text(arguments.answer)
    try:
        reply = parse_json(text)
    except ValueError as error:
        raise InputError(f"{arguments.answer}: not valid JSON ({error}); correct it") from None
    if not isinstance(reply, dict) or not {"eigenvalues", "components", "error"} & set(reply):
        raise InputError(f'{arguments.answer}: give an object with "eigenvalues" and "components"')
    if arguments.scale_ddof and not arguments.scale:
        raise InputError("--scale-ddof needs --scale")
    data = open_files(arguments, [arguments.data], dtype=arguments.dtype or "float64")
    is_single = data.files[0].stored_dtype == "float32"
    rule.check(len(data.variables))
    moments = data.moments
    is_small = moments.n_observations * moments.width <= ROUNDED_AGAIN_UP_TO
    needs_rows = is_small or moments.weighted or {"scores", "transformed"} & set(reply)
    problem = Problem(
        moments,
        data.whole.table if needs_rows else None,
        arguments.dtype or ("float32" if is_single else "float64"),
        rule.count,
        scale_of(arguments),
        arguments.center,
        arguments.whiten,
        data.whole.weights if needs_rows else None,
        arguments.keep if rule.count is None else None,
    )
    verdict = judge(arguments.data, reply, problem, conventions)
    emit(arguments, verdict.blocks, verdict.to_dict)
    return int(verdict.is_bad)
