"""The options that say which PCA is meant, shared by the commands that compute one."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.options import Precision, whole_number
from refpca.analysis.pca import pca, pca_from_covariance
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Rule
from refpca.cli.inputs import Input, count
from refpca.cli.outputs import notify
from refpca.errors import InputError


def add_analysis_options(parser: ArgumentParser) -> None:
    option = parser.add_argument_group("the analysis").add_argument
    option("--scale", action="store_true", help="divide each column by its standard deviation")
    option("--no-center", dest="center", action="store_false", help="do not subtract the mean")
    option("--ddof", metavar="D", help="divide by n - D (default: 1, or 0 with weights)")
    option("--keep", metavar="K", help="a count, a share such as 90%%, kaiser or broken-stick")
    option("--weights", metavar="COLUMN", help="the column that holds each row's weight")
    option("--missing", choices=("drop", "iterate"), default="raise", help="what to do about gaps")
    option("--covariance", action="store_true", help="DATA is a covariance or correlation matrix")
    option("--symmetrize", action="store_true", help="average that matrix with its transpose")
    option("--jobs", type=count, default=1, metavar="N", help="read with N processes")


def analyse(arguments: Namespace, data: Input) -> PCAResult:
    # Refuse bad options before a long read.
    Precision.checked(arguments.digits, arguments.max_bits)
    Rule.parse(arguments.keep)
    whole_number(arguments.jobs, "--jobs", 1, 256)
    shared = {key: vars(arguments)[key] for key in ("digits", "scale", "keep", "max_bits")}
    if arguments.covariance:
        if (
            arguments.weights
            or arguments.ddof
            or not arguments.center
            or arguments.missing != "raise"
        ):
            raise InputError(
                "--covariance has no rows; drop --weights, --ddof, --no-center and --missing"
            )
        matrix = data.whole().table
        fit = pca_from_covariance(
            matrix, symmetrize=arguments.symmetrize, variables=data.variables, **shared
        )
    else:
        fit = pca(data.moments(), center=arguments.center, ddof=arguments.ddof, **shared)
    for notice in fit.notices:
        notify(notice)
    return fit
