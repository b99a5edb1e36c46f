"""The options that `check` and `verify` share."""

from argparse import ArgumentParser, Namespace

from refpca.checking.conventions import PRESETS, SIGN_RULES, Conventions, read_conventions


def add_convention_options(parser: ArgumentParser) -> None:
    option = parser.add_argument_group("the implementation's conventions").add_argument
    option("--ddof", metavar="D", help="variances divide by n - D (default: 1); or none, or p")
    option("--scale-ddof", metavar="D", help="scales divide by n - D (default: as --ddof)")
    option(
        "--rtol", metavar="R", help="allow R times the largest eigenvalue, for approximate solvers"
    )
    option("--sign", choices=SIGN_RULES, help="demand that this entry, or the sum, is positive")
    option("--preset", choices=PRESETS, metavar="NAME", help=f"one of {', '.join(PRESETS)}")


def conventions_of(arguments: Namespace, declared: Conventions | None = None) -> Conventions:
    given = arguments.ddof, arguments.scale_ddof, arguments.rtol, arguments.sign
    return read_conventions(arguments.preset or declared, *given)
