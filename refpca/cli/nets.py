"""A net of nodes through the rows, confirmed as an exact fixed point."""

from argparse import ArgumentParser, Namespace
from inspect import signature
from typing import Any

from refpca.analysis.nets import methods
from refpca.cli.inputs import count, shape
from refpca.cli.outputs import add_plot_option
from refpca.cli.relatives import add_common_arguments, draw, open_data, show
from refpca.output.document import Grid

_OPTIONS: dict[str, tuple[Any, str]] = {
    "nodes": (count, "how many"),
    "shape": (shape, "such as 6x4"),
    "stretch": (str, "the penalty on each edge's squared length"),
    "bend": (str, "the penalty on a node's squared distance from the mean of its neighbours"),
    "decay": (str, "the factor by which a row's pull falls with each step from its node"),
}


def add_arguments(parser: ArgumentParser) -> None:
    method = getattr(methods, parser.prog.split()[-1].replace("-", "_"))
    add_common_arguments(parser, "a table", keep=False, is_rational=True)
    add_plot_option(parser)
    for name, own in signature(method).parameters.items():
        if name in _OPTIONS:
            kind, meaning = _OPTIONS[name]
            parser.add_argument(
                f"--{name}",
                type=kind,
                default=own.default,
                help=f"{meaning} (default: %(default)s)",
            )
    parser.add_argument("--scale", action="store_true", help="measure in standard deviations")
    parser.add_argument("--project", metavar="FILE", help="also project these rows onto the net")
    parser.set_defaults(method=method)


def run(arguments: Namespace) -> None:
    data, more = open_data(arguments), {}
    options = {key: value for key, value in vars(arguments).items() if key in _OPTIONS}
    result = arguments.method(data, arguments.digits, scale=arguments.scale, **options)
    if arguments.project:
        new = open_data(arguments, arguments.project)
        triples = zip(new.whole.names, result.assign(new), result.text.project(new), strict=True)
        rows = [[label, str(node), *point] for label, node, point in triples]
        more["projected"] = Grid(["row", "node", *result.variables], rows)
    draw(arguments, "net", result)
    show(arguments, result, **more)
