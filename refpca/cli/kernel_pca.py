"""PCA in the feature space of a kernel."""

from argparse import ArgumentParser, Namespace
from typing import Any

from refpca.analysis.relatives.embeddings import kernel_pca
from refpca.analysis.relatives.kernels import KERNELS
from refpca.cli.inputs import add_symmetry_options, count
from refpca.cli.relatives import add_common_arguments, common_options, open_data, show
from refpca.errors import InputError
from refpca.output.document import Grid

_TAKEN_BY = {
    "gamma": ("gaussian", "polynomial"),
    "degree": ("polynomial",),
    "coef0": ("polynomial",),
    "symmetrize": ("precomputed",),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a table, or a kernel matrix")
    option = parser.add_argument
    option("--kernel", choices=KERNELS, default="linear", help="default: linear")
    option("--gamma", metavar="G", help="default: 1 / the number of columns")
    option("--degree", type=count, metavar="N", help="of the polynomial (default: 3)")
    option("--coef0", metavar="C", help="of the polynomial (default: 1)")
    add_symmetry_options(parser)
    option("--project", metavar="FILE", help="also score these new rows")
    parser.set_defaults(max_bits=None)


def _kernel_options(arguments: Namespace) -> dict[str, Any]:
    """Those that were given. One that this kernel would ignore is refused."""
    given = {}
    for key, kernels in _TAKEN_BY.items():
        if (value := vars(arguments)[key]) is None or value is False:
            continue
        if arguments.kernel not in kernels:
            raise InputError(
                f"the {arguments.kernel} kernel has no --{key}; choose one with --kernel"
            )
        given[key] = value
    return given


def run(arguments: Namespace) -> None:
    given = _kernel_options(arguments)
    if arguments.project and arguments.drop_constant:
        raise InputError("--drop-constant does not go with --project; use --exclude")
    data = open_data(arguments, diagonal=1 if arguments.kernel == "precomputed" else None)
    new = open_data(arguments, arguments.project) if arguments.project else None
    if new and new.variables != data.variables:
        raise InputError(f"{arguments.project}: give it the same columns as {arguments.data}")
    options = {"kernel": arguments.kernel, **given}
    table, labels = data.whole.table, data.whole.labels
    if arguments.kernel == "precomputed" and (matrix := data.matrix) is not table:
        table, labels = matrix, data.variables
    result = kernel_pca(table, labels=labels, **options, **common_options(arguments))
    more = {}
    if new:
        scores = zip(new.whole.names, result.text.transform(new.whole.table), strict=True)
        more["projected"] = Grid(result.as_grid().header, [[label, *row] for label, row in scores])
    show(arguments, result, **more)
