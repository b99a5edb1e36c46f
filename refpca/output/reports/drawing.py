"""Draws each kind of picture of a PCA on matplotlib's axes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import hypot, sqrt
from typing import Any, TypeAlias

from refpca.analysis.retention import stick_bounds
from refpca.extras import require
from refpca.messages import printable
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
_PALE, _GREY = "#a9c7dc", "#bbbbbb"
_BARS, _MOST_TICKS, _TICKS_IN_3D = 20, 10, 4
_LABEL_LENGTH = 18

# The areas of points, in typographic points squared. Many points share the ink between them.
_LEAST_AREA, _MOST_AREA, _INK = 3, 22, 4000

# A point's name: its size in typographic points, and a letter's width and height in that size.
_NAME_SIZE, _LETTER_WIDTH, _LINE_HEIGHT = 6, 0.62, 1.1

# The variables' names stand in a column on either side. Lengths are in units of the longest arrow.
_NAMES_PER_SIDE = 14
_COLUMN_AT, _COLUMN_TOP, _NAME_SPACING = 1.1, 1.05, 0.16
_MARGIN, _BARE_MARGIN, _MARGIN_PER_LETTER = 1.2, 1.15, 0.065

Point = tuple[float, float]


def _short(label: object) -> str:
    text = printable(str(label))
    if columns_taken(text) <= _LABEL_LENGTH:
        return text
    room = _LABEL_LENGTH * len(text) // columns_taken(text) - 1
    return f"{text[: room - room // 3]}…{text[-(room // 3) :]}"


def _draw_scree(axes: Axes, scene: Scene) -> None:
    shown = range(min(_BARS, scene.size))
    places = [index + 1 for index in shown]
    colours = [COLOURS[0] if index < scene.kept else _PALE for index in shown]
    bars = axes.bar(places, list(map(scene.share, shown)), color=colours, width=0.7)
    if scene.kept < len(shown):
        bars[-1].set_label("not kept in this fit")
    stick = [100 * float(piece.low) for piece in islice(stick_bounds(scene.size), _BARS)]
    label = f"broken stick keeps {scene.fit._broken_stick}"
    axes.plot(places, stick, "o-", color=COLOURS[1], ms=3, label=label)
    label = f"Kaiser keeps {scene.fit._kaiser}"
    axes.axhline(100 / scene.size, color="#444444", ls="--", lw=1, label=label)
    axes.set(
        title="Scree plot",
        xlabel=f"component (first {_BARS} of {scene.size})" if scene.size > _BARS else "component",
        ylabel="share of the variance (%)",
        xticks=places if len(places) <= _MOST_TICKS else places[::2],
    )
    axes.legend(frameon=False)


def _members(groups: Sequence[str]) -> dict[str | None, list[int]]:
    """The rows of each group that gets a colour, in order of name; then under None, the others."""
    common = sorted(name for name, _ in Counter(groups).most_common(len(COLOURS)))
    members: dict[str | None, list[int]] = {name: [] for name in common}
    for i, name in enumerate(groups):
        members.setdefault(name if name in members else None, []).append(i)
    return members


def _draw_points(axes: Axes, scene: Scene, dimensions: int, behind_arrows: bool = False) -> None:
    columns = scene.scores[:dimensions]
    groups = list(map(str, scene.groups or [""] * len(columns[0])))
    area = max(_LEAST_AREA, min(_MOST_AREA, _INK / len(groups)))
    handles, names, alpha = [], [], 0.45 if behind_arrows else 0.8
    for k, (name, members) in enumerate(_members(groups).items()):
        colour, marker = _GREY if name is None else COLOURS[k], _MARKERS[k % len(_MARKERS)]
        points = [[column[i] for i in members] for column in columns]
        handles.append(
            axes.scatter(*points, s=area, color=colour, marker=marker, alpha=alpha, lw=0)
        )
        names.append("others" if name is None else _short(name))
    if scene.groups:
        beside = {"loc": "center left", "bbox_to_anchor": (1 if dimensions == 2 else 1.1, 0.5)}
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17), "ncols": 4}
        place = below if behind_arrows else beside  # the arrows' names need the width
        style = {"fontsize": 8, "frameon": False, "markerscale": sqrt(_MOST_AREA / area), **place}
        # The names are set afterwards, as matplotlib hides one that starts with an underscore.
        legend = axes.legend(handles, ["group"] * len(names), **style)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
    axes.set(xlabel=scene.title(0), ylabel=scene.title(1))


def _draw_scores(axes: Axes, scene: Scene) -> None:
    _draw_points(axes, scene, 2)
    axes.set_aspect("equal", "datalim")
    axes.set_title("Scores")


def _draw_scores_3d(axes: Axes, scene: Scene) -> None:
    _draw_points(axes, scene, 3)
    axes.set(title="Scores", zlabel=scene.title(2))
    axes.locator_params(nbins=_TICKS_IN_3D)
    axes.set_box_aspect(None, zoom=0.85)


def _column_heights(wanted: Sequence[float], reach: float) -> list[float]:
    """Near these rising heights, but a line apart, and with room above for those that follow."""
    heights: list[float] = []
    for rank, height in enumerate(wanted):
        height = min(height, reach * (_COLUMN_TOP - _NAME_SPACING * (len(wanted) - 1 - rank)))
        heights.append(max(height, heights[-1] + reach * _NAME_SPACING) if heights else height)
    return heights


def _draw_arrow(axes: Axes, tip: Point, name: str, place: Point) -> None:
    """With a faint line from its tip to its name."""
    arrow = {"arrowstyle": "->", "color": "#333333", "lw": 1, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tip, (0, 0), arrowprops=arrow)
    is_left = place[0] < 0
    leader = {"arrowstyle": "-", "color": _GREY, "lw": 0.5, "relpos": (is_left, 0.5)}
    align = "right" if is_left else "left"
    axes.annotate(name, tip, place, ha=align, va="center", fontsize=8, arrowprops=leader)


def _draw_arrows(axes: Axes, tips: Sequence[Point], names: Sequence[str], reach: float) -> str:
    """The longest on either side. Returns what the title should say of any left out."""
    by_length = sorted(range(len(tips)), key=lambda j: -hypot(*tips[j]))
    right = [j for j in by_length if tips[j][0] >= 0][:_NAMES_PER_SIDE]
    left = [j for j in by_length if tips[j][0] < 0][:_NAMES_PER_SIDE]
    for side, chosen in ((1, right), (-1, left)):
        chosen.sort(key=lambda j: tips[j][1])
        heights = _column_heights([tips[j][1] for j in chosen], reach)
        for j, height in zip(chosen, heights, strict=True):
            _draw_arrow(axes, tips[j], _short(names[j]), (side * _COLUMN_AT * reach, height))
    letters = max(columns_taken(_short(names[j])) for j in left + right)
    wide = _MARGIN + _MARGIN_PER_LETTER * letters
    axes.set(
        xlim=(-reach * (wide if left else _BARE_MARGIN), reach * (wide if right else _BARE_MARGIN)),
        ylim=(-reach * _MARGIN, reach * _MARGIN),
        aspect="equal",
    )
    if (count := len(left + right)) == len(tips):
        return ""
    axes.scatter(*zip(*tips, strict=True), s=5, color="#888888", alpha=0.5, lw=0)
    return f"\n{count} of {len(tips):,} variables are named; the others are dots"


def _draw_biplot(axes: Axes, scene: Scene) -> None:
    _draw_points(axes, scene, 2, behind_arrows=True)
    reach = max(map(hypot, *scene.scores[:2])) or 1.0
    stretch = reach / (max(map(hypot, *scene.axes[:2])) or 1.0)
    tips = [(stretch * x, stretch * y) for x, y in zip(*scene.axes[:2], strict=True)]
    left_out = _draw_arrows(axes, tips, scene.names, reach)
    axes.set_title(f"Biplot (loadings times {float(f'{stretch:.2g}'):g}){left_out}")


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


def _on_screen(axes: Axes, columns: Sequence[Sequence[float]]) -> Any:
    """The points in pixels."""
    if len(columns) == 3:
        project = require("mpl_toolkits.mplot3d.proj3d", "plot").proj_transform
        columns = project(*columns, axes.get_proj())[:2]
    return axes.transData.transform(list(zip(*columns, strict=True)))


def _places_beside(point: Point, name: str, size: float) -> Iterator[tuple[Any, dict[str, str]]]:
    """The boxes that a name of this size could fill, best first, each with its alignment."""
    box = require("matplotlib.transforms", "plot").Bbox.from_bounds
    width, height = columns_taken(name) * _LETTER_WIDTH * size, _LINE_HEIGHT * size
    for vertical, bottom in (("center", -height / 2), ("bottom", 0), ("top", -height)):
        for horizontal, left in (("left", 0), ("right", -width)):
            corner = point[0] + left, point[1] + bottom
            yield box(*corner, width, height), {"ha": horizontal, "va": vertical}


def _write_names(axes: Axes, scene: Scene) -> int:
    """From the outside in, each where it covers no text and the fewest points. Returns how many."""
    columns = scene.scores[: 3 if axes.name == "3d" else 2]
    points, pixels = list(zip(*columns, strict=True)), _on_screen(axes, columns)
    names, size = scene.point_names(), _NAME_SIZE * axes.figure.dpi / 72
    # An annotation's own extent would take in its line.
    extent = require("matplotlib.text", "plot").Text.get_window_extent
    taken = [tuple(extent(text).extents) for text in axes.texts if text.get_text()]
    before, frame = len(taken), axes.bbox.frozen().extents

    def is_free(left: float, bottom: float, right: float, top: float) -> bool:
        if left < frame[0] or bottom < frame[1] or right > frame[2] or top > frame[3]:
            return False
        return all(left > x1 or right < x0 or bottom > y1 or top < y0 for x0, y0, x1, y1 in taken)

    for i in sorted(range(len(points)), key=lambda i: -hypot(*points[i])):
        name = f" {_short(names[i])} "
        if free := [
            own for own in _places_beside(pixels[i], name, size) if is_free(*own[0].extents)
        ]:
            box, alignment = min(
                free, key=lambda own: own[0].padded(size / 4).count_contains(pixels)
            )
            style = {"fontsize": _NAME_SIZE, "color": "#444444", "in_layout": False}
            axes.text(*points[i], name, **style, **alignment)
            taken.append(tuple(box.extents))
    return len(taken) - before


def name_points(panels: Sequence[Axes], scene: Scene) -> None:
    """As many as fit. What fits shows only on the screen, so the figure is laid out first."""
    titles, count = [axes.get_title() for axes in panels], len(scene.scores[0])
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(f"{title}\n{count:,} points are named")  # takes the room of the last line
    panels[0].figure.draw_without_rendering()
    for axes, title in zip(panels, titles, strict=True):
        named = _write_names(axes, scene)
        axes.set_title(
            title if named == count else f"{title}\n{named} of {count:,} points are named"
        )
