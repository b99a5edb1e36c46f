"""The options of `fit` for weighted pairs, gaps, weighted cells and tensors."""

from argparse import ArgumentParser, Namespace
from math import prod
from typing import Any

from refpca.analysis.pairs import ClassWeights, RobustWeights
from refpca.analysis.retention import Rule
from refpca.cli.analysis import refuse, scale_of
from refpca.cli.inputs import comma_list, count, shape
from refpca.cli.outputs import emit, notify, shown
from refpca.data.files.tables import FileTable
from refpca.errors import InputError
from refpca.messages import numbered
from refpca.output.document import Grid, Heading


def add_variant_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("weighted pairs, and fits that are not certified")
    option, one_of = group.add_argument, group.add_mutually_exclusive_group().add_argument
    one_of("--pair-weights", metavar="FILE", help="a symmetric matrix with a row per observation")
    one_of("--classes", metavar="COLUMN", help="weigh pairs by whether these labels differ")
    one_of("--robust", action="store_true", help="weigh pairs by 1/distance")
    one_of("--cell-weights", metavar="FILE", help="a weight per cell, for the alternating fit")
    one_of("--tensor", type=shape, metavar="A,B", help="each row is a flattened tensor this shape")
    option("--class-weights", type=comma_list, metavar="WITHIN,BETWEEN", help="default: 1,2")
    option("--weight-digits", type=count, metavar="N", help="of the robust weights (default: 30)")
    option("--max-steps", type=count, metavar="N", help="of an alternating fit (default: 2000)")
    option("--no-regularize", action="store_true", help="fit around gaps by plain least squares")
    option("--seed", type=count, metavar="N", help="of a tensor fit's starts (default: 0)")


def check_variant_options(arguments: Namespace) -> None:
    """Stop at an option that tunes a fit other than the one asked for."""
    if arguments.seed is not None and not arguments.tensor:
        raise InputError("--seed needs --tensor")
    if arguments.max_steps is not None and not is_uncertified(arguments):
        raise InputError("--max-steps needs --missing iterate, --cell-weights or --tensor")
    if arguments.no_regularize and (arguments.tensor or not is_uncertified(arguments)):
        raise InputError("--no-regularize needs --missing iterate or --cell-weights")
    if arguments.class_weights and (len(arguments.class_weights) != 2 or not arguments.classes):
        raise InputError("--class-weights takes WITHIN,BETWEEN and needs --classes COLUMN")
    if arguments.weight_digits is not None and not arguments.robust:
        raise InputError("--weight-digits needs --robust")


def pair_weights_of(arguments: Namespace, data: FileTable) -> Any:
    if not (arguments.classes or arguments.robust or arguments.pair_weights):
        return None
    refuse(arguments, "pair weights", "covariance")
    if arguments.classes:
        return ClassWeights(data.whole.groups or (), *(arguments.class_weights or ()))
    if arguments.robust:
        digits = arguments.weight_digits
        return RobustWeights() if digits is None else RobustWeights(digits)
    return data.beside(arguments.pair_weights)


def is_uncertified(arguments: Namespace) -> bool:
    return bool(arguments.missing == "iterate" or arguments.cell_weights or arguments.tensor)


def run_uncertified(arguments: Namespace, data: FileTable) -> None:
    from refpca.analysis.uncertified import GapFit, TensorFit, pca_with_gaps, tensor_pca

    others = "certificate", "covariance", "method", "exact", "whiten", "plot", "report"
    refuse(arguments, "an alternating fit", *others, "classes", "robust", "pair_weights")
    keep = Rule.parse(arguments.keep).count
    if keep is None and arguments.keep:
        raise InputError("an alternating fit needs --keep as a count")
    part = data.whole
    given = {name: vars(arguments)[name] for name in ("center", "max_steps", "seed")}
    options = {name: value for name, value in given.items() if value is not None}
    fit: GapFit | TensorFit
    if sizes := arguments.tensor:
        refuse(arguments, "--tensor", "scale", "scales", "ddof", "scores")
        if part.gaps or prod(sizes) != part.table.width:
            raise InputError(
                f"--tensor needs complete rows and a shape with {part.table.width} cells"
            )
        rows: list[Any] = data.cells()
        for size in reversed(sizes[1:]):
            rows = [[row[at : at + size] for at in range(0, len(row), size)] for row in rows]
        keep = 1 if keep is None else keep
        fit = tensor_pca(rows, arguments.digits, keep=keep, **options)
    else:
        if arguments.cell_weights:
            options["cell_weights"] = data.beside(arguments.cell_weights)
        options.update(scale=scale_of(arguments), ddof=arguments.ddof)
        fit = pca_with_gaps(
            data, arguments.digits, keep=keep, regularize=not arguments.no_regularize, **options
        )
    notify("this fit is a local optimum and is not certified")
    if not fit.converged:
        notify(
            f"it did not converge (stationarity {fit.stationarity:.1e}); "
            "raise --max-steps or lower --keep"
        )
    blocks, grid = list(shown(arguments, fit)), fit.as_grid()
    if arguments.scores:
        scores = fit.to_dict()["scores"]
        labelled = [(a, *b) for a, b in zip(part.names, scores, strict=True)]
        grid = Grid(["row", *numbered("uncertified PC", len(scores[0]))], labelled)
        blocks += [Heading("Scores"), grid]
    emit(arguments, lambda: blocks, fit.to_dict, lambda: grid)
