"""Independent components, and projection pursuit by kurtosis."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.general.ica import ica
from refpca.cli.outputs import add_plot_option
from refpca.cli.relatives import (
    add_common_arguments,
    common_options,
    draw,
    open_data,
    show,
)
from refpca.messages import numbered
from refpca.output.document import Grid


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a table", keep=False)
    add_plot_option(parser)
    parser.add_argument("--scores", action="store_true", help="add each row's sources")


def run(arguments: Namespace) -> None:
    data, more = open_data(arguments), {}
    result = ica(data, **common_options(arguments))
    if arguments.scores:
        pairs = zip(data.whole.names, result.text.transform(data), strict=True)
        header = ["row", *numbered("IC", len(data.variables))]
        more["scores"] = Grid(header, [[label, *row] for label, row in pairs])
    draw(arguments, "sources", result, data)
    show(arguments, result, **more)
