"""The options that `check` and `fuzz` share: which implementation, and what it is sent."""

import shlex
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refpca.checking.adapters import ADAPTERS
from refpca.checking.cases import FEATURES
from refpca.checking.conventions import Conventions
from refpca.checking.failures import failure_lines
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.judging import check_demands
from refpca.checking.runner import Outcome
from refpca.checking.selection import Selection, dtypes_for
from refpca.cli.grading import CONVENTION_OPTIONS, add_grading_options, conventions_of
from refpca.cli.inputs import comma_list, seconds
from refpca.cli.outputs import notify, write_lines
from refpca.data.cells import FLOAT_TYPES
from refpca.errors import InputError

# Each of the others changes what a request holds, so an adapter gets it only by name.
USUAL_DTYPES = ("float32", "float64")
_USUAL_FEATURES = ("scale", "whiten", "weights", "threshold", "rule", "invalid")


def add_implementation_options(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("command", nargs=REMAINDER, metavar="-- COMMAND", help="your adapter")
    option("--adapter", choices=ADAPTERS, metavar="NAME", help=f"one of {', '.join(ADAPTERS)}")
    option(
        "--dtype",
        type=comma_list,
        action="extend",
        default=[],
        metavar="A,B",
        help=f"{', '.join(FLOAT_TYPES)}; all is float32 and float64 (default: float64)",
    )
    option(
        "--features",
        type=comma_list,
        nargs="?",
        const=["all"],
        action="extend",
        default=[],
        metavar="A,B",
        help=f"also send {', '.join(FEATURES)}; all is every one up to invalid",
    )
    option(
        "--max-k",
        metavar="K",
        help="a truncated solver's limit: a count, -1 for min(n, p) - 1, or a share such as 50%%",
    )
    option("--repeat", action="store_true", help="send each case twice, and demand one answer")
    option(
        "--timeout", type=seconds, default=20.0, metavar="SECONDS", help="per case (default: 20)"
    )
    option(
        "--failure",
        default="refpca-failure.json",
        metavar="FILE",
        help="where the smallest failing case goes (default: %(default)s)",
    )
    add_grading_options(parser)


def _chosen(
    option: str, given: list[str], offered: Sequence[str], usual: Sequence[str]
) -> list[str]:
    if unknown := [own for own in given if own not in (*offered, "all")]:
        raise InputError(
            f"{option}: no {unknown[0]!r} here; choose from {', '.join(offered) or 'none'}"
        )
    return [own for own in offered if own in given or ("all" in given and own in usual)]


@dataclass(frozen=True)
class Implementation:
    name: str
    command: Sequence[str]
    conventions: Conventions
    selection: Selection

    @classmethod
    def of(cls, arguments: Namespace, any_size: bool = False) -> "Implementation":
        command, problem = _command(arguments), arguments.problem
        adapter = ADAPTERS.get(arguments.adapter)
        if bool(command) == bool(adapter):
            raise InputError("name one implementation: --adapter NAME, or -- COMMAND...")
        if adapter and problem not in adapter.problems:
            raise InputError(
                f"the adapter {arguments.adapter} has no {problem}; give --problem "
                f"{' or '.join(adapter.problems)}"
            )
        offered = adapter.features if adapter else FEATURES
        features = _chosen(
            "--features", arguments.features, offered, offered if adapter else _USUAL_FEATURES
        )
        types = adapter.dtypes if adapter else tuple(FLOAT_TYPES)
        dtypes = _chosen("--dtype", arguments.dtype, types, USUAL_DTYPES)
        if not dtypes:
            dtypes = [own for own in dtypes_for(arguments.precision) if own in types] or [types[0]]
        precision = arguments.precision
        if adapter and adapter.has_any_precision and not precision:
            precision = min(FLOAT_TYPES[dtype][0] for dtype in dtypes)
        max_k = arguments.max_k or (adapter and adapter.max_k) or None
        selection = Selection(problem, dtypes, features, precision, max_k, any_size)
        conventions = conventions_of(
            arguments, adapter.conventions if adapter and problem == "pca" else None
        )
        for dtype in dtypes:
            check_demands(conventions, Arithmetic.of(dtype, precision))
        if adapter:
            return cls(
                f"{arguments.adapter} ({adapter.version()})",
                adapter.command,
                conventions,
                selection,
            )
        return cls(shlex.join(command), command, conventions, selection)


def _command(arguments: Namespace) -> list[str]:
    words: list[str] = arguments.command
    return words[1:] if words[:1] == ["--"] else words


def _words_to_replay(arguments: Namespace) -> Iterator[str]:
    for name in (*CONVENTION_OPTIONS, "adapter"):
        if (value := vars(arguments)[name]) is not None:
            yield f"--{name.replace('_', '-')}={value}"
    yield from ["--repeat"] * arguments.repeat
    if command := _command(arguments):
        yield from ("--", *command)


def write_failure(arguments: Namespace, implementation: Implementation, failure: Outcome) -> None:
    path = arguments.failure
    replay = shlex.join(["refpca", "check", f"--replay={path}", *_words_to_replay(arguments)])
    try:
        write_lines(failure_lines(failure, implementation.name, replay), path)
    except InputError as error:  # the verdict stands without it
        notify(str(error))
    else:
        notify(f"the smallest failing case, {failure.case.id}, is in {path}; run it again with")
        notify(replay)
