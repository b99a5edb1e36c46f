"""The options that say which PCA is meant, shared by the commands that compute one."""

from argparse import ArgumentParser, Namespace
from typing import Any

from refpca.analysis.covariance import Scale
from refpca.analysis.methods import METHODS
from refpca.analysis.options import Precision, whole_number
from refpca.analysis.pca import pca, pca_from_covariance
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Rule
from refpca.cli.inputs import add_symmetry_options, comma_list, count, open_files
from refpca.cli.outputs import notify
from refpca.data.files.tables import FileTable
from refpca.errors import InputError

_MAX_JOBS = 256


def add_problem_options(group: Any, missing: tuple[str, ...]) -> None:
    option, scaling = group.add_argument, group.add_mutually_exclusive_group().add_argument
    scaling("--scale", action="store_true", help="divide each column by its standard deviation")
    for name, scale in (
        ("--accuracy", "measurement accuracy"),
        ("--tolerance", "tolerance"),
        ("--scale-by", "own scale"),
    ):
        scaling(
            name,
            dest="scales",
            type=comma_list,
            metavar="S,S",
            help=f"divide each column by its {scale}",
        )
    option("--no-center", dest="center", action="store_false", help="do not subtract the mean")
    option("--keep", metavar="K", help="a count, a share such as 90%%, kaiser or broken-stick")
    option("--weights", metavar="COLUMN", help="the column that holds each row's weight")
    option("--missing", choices=missing, default="raise", help="what to do about gaps")


def add_analysis_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the analysis")
    add_problem_options(group, ("drop", "mean", "iterate"))
    option = group.add_argument
    option("--ddof", metavar="D", help="divide by n - D (default: 1, or 0 with weights)")
    option("--covariance", action="store_true", help="DATA is a covariance or correlation matrix")
    add_symmetry_options(group)
    option("--method", choices=METHODS, default="auto", help="the guess; the digits are the same")
    option("--jobs", type=count, default=1, metavar="N", help="read with N processes")


def scale_of(arguments: Namespace) -> Scale:
    scale: Scale = arguments.scales or arguments.scale
    return scale


def refuse(arguments: Namespace, reason: str, *names: str) -> None:
    """Stop if any of these options was given, rather than ignore it."""
    unset = {"center": True, "missing": "raise", "method": "auto"}
    for name in names:
        if (vars(arguments).get(name) or False) != unset.get(name, False):
            flag = {"center": "no-center", "scales": "scale-by"}.get(name, name.replace("_", "-"))
            raise InputError(f"--{flag} does not go with {reason}; leave one of them out")


def open_input(arguments: Namespace, **overrides: object) -> FileTable:
    """Open the files, refusing bad options first so that no long read is wasted."""
    Precision.checked(arguments.digits, arguments.max_bits)
    Rule.parse(arguments.keep)
    jobs = whole_number(arguments.jobs, "--jobs", 1, _MAX_JOBS)
    if arguments.covariance:
        refuse(arguments, "--covariance", "weights", "ddof", "center", "missing", "drop_constant")
        overrides.update(missing="never", diagonal=1)
    elif arguments.symmetrize:
        raise InputError("--symmetrize and --mirror apply to a matrix; add --covariance")
    return open_files(arguments, arguments.data, jobs, **overrides)


def analyse(arguments: Namespace, data: FileTable, pair_weights: Any = None) -> PCAResult:
    options = {key: vars(arguments)[key] for key in ("digits", "keep", "method", "max_bits")}
    options.update(scale=scale_of(arguments), uncertainty=vars(arguments).get("uncertainty"))
    if arguments.covariance:
        fit = pca_from_covariance(data, symmetrize=arguments.symmetrize, **options)
    else:
        options.update(center=arguments.center, ddof=arguments.ddof, pair_weights=pair_weights)
        fit = pca(data, **options)
    for notice in fit.notices:
        notify(notice)
    return fit
