"""The options that `check`, `fuzz` and `verify` share."""

from argparse import ArgumentParser, Namespace

from refpca.checking.answer import PARTS
from refpca.checking.conventions import PRESETS, SIGN_RULES, Conventions, read_conventions
from refpca.cli.inputs import count
from refpca.errors import InputError

CONVENTION_OPTIONS = ("preset", "ddof", "scale_ddof", "rtol", "sign", "min_digits")


def add_grading_options(parser: ArgumentParser) -> None:
    option = parser.add_argument_group("what is graded").add_argument
    option("--problem", choices=PARTS, default="pca", help="default: pca")
    option(
        "--precision", type=count, metavar="BITS", help="grade at this precision; 50 digits is 166"
    )
    option(
        "--min-digits",
        type=count,
        metavar="N",
        help="demand N correct digits of each nonzero value",
    )
    option = parser.add_argument_group("the implementation's conventions").add_argument
    option("--ddof", metavar="D", help="variances divide by n - D (default: 1); or none, or p")
    option("--scale-ddof", metavar="D", help="scales divide by n - D (default: as --ddof)")
    option(
        "--rtol", metavar="R", help="allow R times the largest eigenvalue, for approximate solvers"
    )
    option("--sign", choices=SIGN_RULES, help="demand that this entry, or the sum, is positive")
    option("--preset", choices=PRESETS, metavar="NAME", help=f"one of {', '.join(PRESETS)}")


def conventions_of(arguments: Namespace, declared: Conventions | None = None) -> Conventions:
    preset, *given = (vars(arguments)[name] for name in CONVENTION_OPTIONS)
    if arguments.problem != "pca" and (arguments.ddof or arguments.scale_ddof):
        raise InputError(f"{arguments.problem} has no divisor; leave out --ddof and --scale-ddof")
    return read_conventions(preset or declared, *given)
