"""Proper orthogonal decomposition of a field's snapshots."""

from argparse import ArgumentParser, Namespace

from refpca.analysis.relatives.fields import pod
from refpca.cli.inputs import comma_list
from refpca.cli.relatives import add_common_arguments, common_options, open_data, show


def add_arguments(parser: ArgumentParser) -> None:
    add_common_arguments(parser, "a row per snapshot and a column per cell", keep=False)
    option, volumes = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    volumes("--volumes", type=comma_list, metavar="V,V", help="one per cell (default: 1)")
    volumes("--volumes-file", metavar="FILE", help="the same, as one row or column of a file")
    option("--no-center", dest="center", action="store_false", help="do not subtract the mean")
    option("--ddof", default="0", metavar="D", help="divide by n - D (default: 0)")
    option("--keep", metavar="K", help="a count, a share such as 90%%, kaiser or broken-stick")


def run(arguments: Namespace) -> None:
    data, volumes = open_data(arguments), arguments.volumes
    if arguments.volumes_file:
        table = data.beside(arguments.volumes_file)
        volumes = [volume for row in table.fractions() for volume in row]
    options = {"center": arguments.center, "ddof": arguments.ddof, **common_options(arguments)}
    show(arguments, pod(data.whole.table, volumes, **options))
