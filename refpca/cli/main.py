"""Finds the subcommand, runs it, and turns every outcome into an exit status."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NoReturn

from refpca import __version__
from refpca.cli.paths import check_paths
from refpca.cli.status import shown_on_a_terminal
from refpca.errors import InputError, RefpcaError, Undecided

# A command's module is imported only when it runs, which keeps start-up short.
COMMANDS = {
    "fit": "certified PCA of a table or of a covariance matrix",
    "transform": "scores and diagnostics of new rows, under a saved fit",
    "eigh": "eigenpairs of a symmetric matrix, or of a pair of matrices",
    "svd": "singular value decomposition of a matrix",
    "recheck": "prove a certificate again, without the engine",
    "explain": "the derivation, step by step, with this table's numbers",
    "prove": "recheck the shipped theorems and refutations",
    "audit": "prove or refute your own claims about matrices",
    "check": "run the conformance vectors on another implementation",
    "fuzz": "hunt for a fault with generated tables, and shrink it",
    "verify": "grade one implementation's answer on your own table",
    "vectors": "write the conformance vectors to a folder",
    "correspondence": "correspondence analysis of a table of counts",
    "classical-mds": "classical scaling of a matrix of distances",
    "kernel-pca": "PCA in the feature space of a kernel",
    "ssa": "singular spectrum analysis of a series",
    "pod": "proper orthogonal decomposition of snapshots",
    "closest-fit": "Pearson's line or plane of closest fit",
    "ica": "independent components, and projection pursuit by kurtosis",
    "frechet-mean": "the most central points of a matrix of distances",
}
_NETS = {
    "principal-curve": "a chain of nodes through the middle of the rows",
    "elastic-map": "a grid of nodes that resists stretching and bending",
    "principal-tree": "a branching net, grown by a grammar",
    "som": "a batch self-organising map",
    "neural-gas": "batch neural gas",
}
COMMANDS |= _NETS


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


@contextmanager
def _ending_in_order() -> Iterator[None]:
    """Let SIGTERM and SIGHUP unwind as Ctrl-C does, so that nothing is left behind."""

    def end(number: int, _: object) -> None:
        for other in caught:
            signal.signal(other, signal.SIG_IGN)  # a second signal must not cut the tidying short
        raise SystemExit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    caught = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        caught = []
    for number in caught:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _replace_closed_streams() -> None:
    """A closed input is empty, notices are dropped, and writing a result is an error."""
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


def _run(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        _overview().parse_args(arguments)
    name, *rest = arguments
    command = import_module("refpca.cli." + ("nets" if name in _NETS else name.replace("-", "_")))
    parser = Parser(prog=f"refpca {name}", description=command.__doc__)
    command.add_arguments(parser)
    parsed = parser.parse_args(rest)
    check_paths(vars(parsed))
    status: int = command.run(parsed) or 0
    sys.stdout.flush()
    return status


def _complain(message: str, status: int) -> int:
    with suppress(OSError):
        print(f"refpca: {message}", file=sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    _replace_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _ending_in_order(), shown_on_a_terminal():
            return _run(sys.argv[1:] if arguments is None else arguments)
    except Undecided as error:
        return _complain(f"undecided: {error}", 3)
    except RefpcaError as error:
        return _complain(f"error: {error}", 2)
    except MemoryError:
        return _complain("error: out of memory; use fewer digits or columns", 2)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes standard output again as it exits, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        return _complain(f"error: cannot write the output ({error.strerror}); give -o FILE", 2)
