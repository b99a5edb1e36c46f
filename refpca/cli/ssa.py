"""Singular spectrum analysis of a series."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.relatives.series import ssa
from refpca.cli.inputs import comma_list, count
from refpca.cli.relatives import add_common_arguments, common_options, open_data, show
from refpca.errors import InputError
from refpca.messages import numbered
from refpca.output.document import Grid


def _group(text: str) -> range:
    first, _, last = text.partition("-")
    return range(count(first) - 1, count(last or first))


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a table with the series in one column")
    parser.add_argument("--window", type=count, required=True, metavar="L", help="its length")
    parser.add_argument(
        "--groups",
        dest="runs",
        type=lambda text: list(map(_group, comma_list(text))),
        metavar="1,2-3",
        help="add a series for each run of components, numbered from 1, and the remainder",
    )


def run(arguments: Namespace) -> None:
    data = open_data(arguments, is_series=True)
    result, more = ssa(data, arguments.window, **common_options(arguments)), {}
    if groups := arguments.runs:
        kept = len(result.multiplicities)
        are_inside = all(0 <= group.start < group.stop <= kept for group in groups)
        if not are_inside or sum(map(len, groups)) != len(set().union(*groups)):
            raise InputError(f"--groups needs runs from 1 to {kept} that do not overlap")
        series = [*result.text.reconstruct(groups), result.text.remainder(groups)]
        rows = list(zip(data.whole.names, *series, strict=True))
        more["reconstruction"] = Grid(["", *numbered("group ", len(groups)), "remainder"], rows)
    show(arguments, result, **more)
