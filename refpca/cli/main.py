"""Finds the subcommand, runs it, and turns every outcome into an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, NoReturn

from refpca import __version__, progress
from refpca.errors import InputError, RefpcaError, Undecided

# A command's module is imported only when it runs, which keeps start-up short.
COMMANDS = {
    "fit": "certified PCA of a table or of a covariance matrix",
    "explain": "the derivation, step by step, with this table's numbers",
    "prove": "recheck the shipped theorems and refutations",
    "audit": "prove or refute your own claims about matrices",
    "check": "run the conformance vectors on another implementation",
    "verify": "grade one implementation's answer on your own table",
    "vectors": "write the conformance vectors to a folder",
    "correspondence": "correspondence analysis of a table of counts",
    "classical-mds": "classical scaling of a matrix of distances",
    "kernel-pca": "PCA in the feature space of a kernel",
    "ssa": "singular spectrum analysis of a series",
    "pod": "proper orthogonal decomposition of snapshots",
    "closest-fit": "Pearson's line or plane of closest fit",
}


_READ = ("answer", "file", "expect", "project", "pair_weights", "cell_weights", "volumes_file")
_WRITTEN = ("output", "plot", "report")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see '{self.prog} --help'")


def _overview() -> Parser:
    parser = Parser(
        prog="refpca",
        description="Principal component analysis in which every printed digit is proved.",
        epilog="Exit status: 0 fine, 1 a check failed or a claim was refuted, 2 bad input, "
        "3 undecided.",
    )
    parser.add_argument("--version", action="version", version=f"refpca {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=Parser)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _bar(items: Iterable[Any], label: str) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(items, desc=label, delay=0.25, leave=False, unit="")


def _check_paths(options: dict[str, Any]) -> None:
    """No output may replace an input or another output, or lack its folder."""
    data = options.get("data") or []
    named = [*([data] if isinstance(data, str) else data), *(options.get(key) for key in _READ)]
    taken = {os.path.realpath(path) for path in named if path and path != "-"}
    for path in filter(None, (options.get(key) for key in _WRITTEN)):
        if (real := os.path.realpath(path)) in taken and path != "-":
            raise InputError(
                f"{path} would be overwritten, as it is named twice; choose another path"
            )
        if not os.path.isdir(os.path.dirname(real)):
            raise InputError(f"cannot write {path}: there is no such folder; choose another path")
        taken.add(real)


def _run(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        _overview().parse_args(arguments)
    name, *rest = arguments
    command = import_module(f"refpca.cli.{name.replace('-', '_')}")
    parser = Parser(prog=f"refpca {name}", description=command.__doc__)
    command.add_arguments(parser)
    parsed = parser.parse_args(rest)
    _check_paths(vars(parsed))
    status: int = command.run(parsed) or 0
    sys.stdout.flush()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    token = progress.watcher.set(_bar if sys.stderr.isatty() else None)
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except Undecided as error:
        print(f"refpca: undecided: {error}", file=sys.stderr)
        return 3
    except RefpcaError as error:
        print(f"refpca: error: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("refpca: error: out of memory; use fewer digits or columns", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes standard output again as it exits, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"refpca: error: {error}", file=sys.stderr)
        return 2
    finally:
        progress.watcher.reset(token)
