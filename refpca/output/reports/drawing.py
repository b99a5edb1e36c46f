"""Draws each kind of picture of a PCA on matplotlib's axes."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from math import hypot, sqrt
from typing import Any, TypeAlias

from refpca.analysis.retention import stick_bounds
from refpca.data.table import row_names
from refpca.extras import require
from refpca.messages import numbered, printable
from refpca.output.render import columns_taken
from refpca.output.reports.scene import Scene

Axes: TypeAlias = Any
COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6a3d9a",
    "#8c564b",
    "#b2b200",
    "#222222",
)
_MARKERS = "os^Dv"
_BARS, _LABEL_LENGTH = 20, 18
_LINES_DOWN, _LETTERS_ACROSS = 30, 75
"""How much of the points' type fits in a picture."""
_NAMES_PER_SIDE = 14
"""So many fit in a column beside the arrows."""


def _short(label: object) -> str:
    text = printable(str(label))
    if columns_taken(text) <= _LABEL_LENGTH:
        return text
    room = _LABEL_LENGTH * len(text) // columns_taken(text) - 1
    return f"{text[: room - room // 3]}…{text[-(room // 3) :]}"


def _draw_scree(axes: Axes, scene: Scene) -> None:
    shown = range(min(_BARS, scene.size))
    places = [index + 1 for index in shown]
    colours = [COLOURS[0] if index < scene.kept else "#a9c7dc" for index in shown]
    axes.bar(places, list(map(scene.share, shown)), color=colours, width=0.7)
    stick = [100 * float(piece.low) for piece in islice(stick_bounds(scene.size), _BARS)]
    axes.plot(
        places,
        stick,
        "o-",
        color=COLOURS[1],
        ms=3,
        label=f"broken stick keeps {scene.fit._broken_stick}",
    )
    axes.axhline(
        100 / scene.size,
        color="#444444",
        ls="--",
        lw=1,
        label=f"Kaiser keeps {scene.fit._kaiser}",
    )
    which = f"component (first {_BARS} of {scene.size})" if scene.size > _BARS else "component"
    axes.set(
        title="Scree plot",
        xlabel=which,
        ylabel="share of the variance (%)",
        xticks=places[:: 1 + len(places) // 11],
    )
    axes.legend(frameon=False)


def _draw_points(axes: Axes, scene: Scene, dimensions: int, behind_arrows: bool = False) -> None:
    columns = scene.scores[:dimensions]
    groups = list(map(str, scene.groups or [""] * len(columns[0])))
    common = {name for name, _ in Counter(groups).most_common(len(COLOURS))}
    size = max(3, min(22, 4000 / len(groups)))
    handles, names, alpha = [], [], 0.45 if behind_arrows else 0.8
    for k, name in enumerate([*sorted(common), None]):
        if members := [
            i for i, g in enumerate(groups) if g == name or (name is None and g not in common)
        ]:
            colour = COLOURS[k] if name is not None else "#bbbbbb"
            marker = _MARKERS[k % len(_MARKERS)]
            points = [[column[i] for i in members] for column in columns]
            handles.append(
                axes.scatter(*points, s=size, color=colour, marker=marker, alpha=alpha, lw=0)
            )
            names.append("others" if name is None else _short(name))
    if scene.groups:
        beside = {"loc": "center left", "bbox_to_anchor": (1 + 0.1 * (dimensions - 2), 0.5)}
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17), "ncols": 4}
        place = below if behind_arrows else beside  # the arrows' names need the width
        style = {"fontsize": 8, "frameon": False, "markerscale": sqrt(22 / size), **place}
        # The names are set afterwards, as matplotlib hides one that starts with an underscore.
        legend = axes.legend(handles, ["group"] * len(names), **style)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
    axes.set(xlabel=scene.title(0), ylabel=scene.title(1))


def _name_points(axes: Axes, scene: Scene, dimensions: int) -> str:
    """Names as many as fit, from the outside in. Returns what the title should say of that."""
    if scene.labels is False:
        return ""
    points = list(zip(*scene.scores[:dimensions], strict=True))
    given = None if scene.labels is True else scene.labels
    names = row_names(scene.rows, given, len(points)) or numbered("", len(points))
    across, down = (high - low for low, high in (axes.get_xlim(), axes.get_ylim()))
    line = max(down / _LINES_DOWN, 2 * across / _LETTERS_ACROSS * 0.9)
    taken: list[tuple[float, float, float]] = []
    for i in sorted(range(len(points)), key=lambda i: -hypot(*points[i])):
        (x, y, *depth), name = points[i], f" {_short(names[i])} "
        width = columns_taken(name) * line / 2
        for left, height in (
            (x + side, y + up * line) for up in (0, 0.7, -0.7) for side in (0, -width)
        ):
            if all(left > b or left + width < a or abs(height - h) >= line for a, b, h in taken):
                align = "left" if left == x else "right"
                axes.text(
                    x, height, *depth, name, fontsize=6, color="#444444", va="center", ha=align
                )
                taken.append((left, left + width, height))
                break
    return f"\n{len(taken)} of {len(points):,} points are named" * (len(taken) < len(points))


def _draw_scores(axes: Axes, scene: Scene) -> None:
    _draw_points(axes, scene, 2)
    axes.set_aspect("equal", "datalim")
    axes.set_title("Scores" + _name_points(axes, scene, 2))


def _draw_scores_3d(axes: Axes, scene: Scene) -> None:
    _draw_points(axes, scene, 3)
    axes.set(title="Scores" + _name_points(axes, scene, 3), zlabel=scene.title(2))
    axes.set_box_aspect(None, zoom=0.85)


def _draw_arrows(
    axes: Axes, tips: Sequence[tuple[float, float]], names: Sequence[str], reach: float
) -> str:
    """Names stand in a column on either side. Returns what the title should say of any left out."""
    by_length, longest = sorted(range(len(tips)), key=lambda j: -hypot(*tips[j])), list[int]()
    for side in (1, -1):
        chosen = [j for j in by_length if (tips[j][0] >= 0) == (side > 0)][:_NAMES_PER_SIDE]
        chosen.sort(key=lambda j: tips[j][1])
        longest += chosen
        heights: list[float] = []
        for rank, j in enumerate(chosen):
            room = reach * (1.05 - 0.16 * (len(chosen) - 1 - rank))
            heights.append(
                max(min(tips[j][1], room), heights[-1] + 0.16 * reach if heights else -2 * reach)
            )
        for j, height in zip(chosen, heights, strict=True):
            arrow = {"arrowstyle": "->", "color": "#333333", "lw": 1, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tips[j], (0, 0), arrowprops=arrow)
            leader = {"arrowstyle": "-", "color": "#bbbbbb", "lw": 0.5, "relpos": (side < 0, 0.5)}
            align = "left" if side > 0 else "right"
            axes.annotate(
                _short(names[j]),
                tips[j],
                (1.1 * side * reach, height),
                ha=align,
                va="center",
                fontsize=8,
                arrowprops=leader,
            )
    used = {tips[j][0] >= 0 for j in longest}
    margin = 1.2 + 0.065 * max(columns_taken(_short(names[j])) for j in longest)
    axes.set(
        xlim=(
            -reach * (margin if False in used else 1.15),
            reach * (margin if True in used else 1.15),
        ),
        ylim=(-1.2 * reach, 1.2 * reach),
        aspect="equal",
    )
    if len(longest) == len(tips):
        return ""
    axes.scatter(*zip(*tips, strict=True), s=5, color="#888888", alpha=0.5, lw=0)
    return f"\n{len(longest)} of {len(tips):,} variables are named; the others are dots"


def _draw_biplot(axes: Axes, scene: Scene) -> None:
    _draw_points(axes, scene, 2, behind_arrows=True)
    reach = max(map(hypot, *scene.scores[:2])) or 1.0
    stretch = reach / (max(map(hypot, *scene.axes[:2])) or 1.0)
    left_out = _draw_arrows(
        axes,
        [(stretch * x, stretch * y) for x, y in zip(*scene.axes[:2], strict=True)],
        scene.names,
        reach,
    )
    axes.set_title(
        f"Biplot (loadings times {float(f'{stretch:.2g}'):g}){left_out}"
        + _name_points(axes, scene, 2)
    )


def _draw_circle(axes: Axes, scene: Scene) -> None:
    axes.add_patch(
        require("matplotlib.patches", "plot").Circle((0, 0), 1, fill=False, color="#999999")
    )
    left_out = _draw_arrows(axes, scene.correlations(), scene.names, 1.0)
    ticks = [-1, -0.5, 0, 0.5, 1]
    axes.set(
        title="Correlation circle" + left_out,
        xlabel=scene.title(0, False),
        ylabel=scene.title(1, False),
        xticks=ticks,
        yticks=ticks,
    )


DRAWERS: dict[str, Callable[[Axes, Scene], None]] = {
    "scree": _draw_scree,
    "scores": _draw_scores,
    "scores3d": _draw_scores_3d,
    "biplot": _draw_biplot,
    "circle": _draw_circle,
}
