"""The options of `fit` that draw."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from refpca.analysis.result import PCAResult
from refpca.cli.inputs import counts
from refpca.cli.outputs import add_plot_option, notify, write_lines
from refpca.data.files.tables import FileTable
from refpca.data.table import Table
from refpca.errors import InputError

_KINDS = ("overview", "scree", "scores", "scores3d", "biplot", "circle")
_MOST_POINTS, _MOST_GUESSED_GROUPS = 5_000, 10


def add_picture_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("pictures")
    add_plot_option(group)
    option = group.add_argument
    option("--plot-kind", choices=_KINDS, default="overview", help="default: overview")
    option("--axes", type=counts, metavar="I,J", help="the components to draw (default: 1,2)")
    option("--name-points", action="store_true", help="write the row labels beside the points")
    option("--color", metavar="COLUMN", help="colour the points by it (default: a text column)")
    option("--report", metavar="FILE", help="write a self-contained HTML page")


def group_options(arguments: Namespace) -> dict[str, Any]:
    """Which column of names to read. Also refuses a picture that could not be drawn."""
    draws = bool(arguments.plot or arguments.report)
    if draws:
        from refpca.output.reports.plots import picture_format

        picture_format(arguments.plot or "report.svg")
    if arguments.plot_kind != "overview" and not arguments.plot:
        raise InputError("--plot-kind needs --plot FILE")
    if (arguments.axes or arguments.name_points) and not draws:
        raise InputError("--axes and --name-points need --plot FILE or --report FILE")
    if arguments.color and (not draws or arguments.classes not in (None, arguments.color)):
        raise InputError(
            "--color needs --plot or --report, and the column of --classes if both are given"
        )
    return {"groups": arguments.classes or arguments.color, "guess_groups": draws}


def _sample(data: FileTable) -> tuple[Table, list[str], list[str]]:
    """Evenly spaced rows, with their groups and labels."""
    step = -(-data.moments.n_observations // _MOST_POINTS)
    if step > 1:
        notify(f"the pictures show one row in {step:,}")
    tables, groups, labels, seen = [], [], list[str](), 0
    for part in data.parts():
        chosen = range(-seen % step, part.table.height, step)
        tables.append(part.table.take_rows(chosen))
        groups += [part.groups[i] for i in chosen] if part.groups else []
        labels += part.names[chosen.start :: step]
        seen += part.table.height
    return Table.stack(tables), groups, labels


def write_pictures(arguments: Namespace, fit: PCAResult, data: FileTable) -> None:
    if not (arguments.plot or arguments.report):
        return
    from refpca.output.reports import plots
    from refpca.output.reports.page import html_report
    from refpca.output.reports.scene import Scene

    rows, names, points = (None, [], []) if arguments.covariance else _sample(data)
    is_grouping = arguments.color or len(set(names)) <= min(_MOST_GUESSED_GROUPS, len(names) // 2)
    groups = names if is_grouping and rows and len(names) == rows.height else None
    view: dict[str, Any] = {"axes": arguments.axes, "labels": arguments.name_points and points}
    if arguments.plot:
        scene = Scene(fit, rows, groups, **view)
        plots.save(plots.picture(scene, arguments.plot_kind), arguments.plot)
    if arguments.report:
        title = f"Principal components of {', '.join(Path(file.name).name for file in data.files)}"
        write_lines([html_report(fit, rows, groups, title, **view)], arguments.report)
