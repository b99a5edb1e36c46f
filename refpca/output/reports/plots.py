"""Pictures of a PCA. Each function returns a matplotlib Figure and leaves pyplot alone."""

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

from refpca.analysis.result import PCAResult
from refpca.data.table import Data
from refpca.errors import InputError
from refpca.extras import require
from refpca.output.reports.drawing import DRAWERS, name_points
from refpca.output.reports.scene import Groups, Labels, Scene
from refpca.output.serialise import atomic_file

Figure: TypeAlias = Any
_WIDTH, _HEIGHT, _DOTS_PER_INCH = 5.6, 3.9, 130  # of one panel, in inches
_GUTTER = 0.06  # between panels, as a share of the figure
_FONTS = (
    "DejaVu Sans",
    "Noto Sans",
    "Noto Sans CJK JP",
    "Noto Sans Devanagari",
    "Microsoft YaHei",
    "Hiragino Sans",
    "Arial Unicode MS",
)


@contextmanager
def _style() -> Iterator[None]:
    """Labels stay text, and fall back on the installed fonts that cover other scripts."""
    matplotlib = require("matplotlib", "plot")
    installed = {
        font.name for font in require("matplotlib.font_manager", "plot").fontManager.ttflist
    }
    settings = {
        "font.family": [name for name in _FONTS if name in installed],
        "font.size": 9,
        "text.parse_math": False,
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "refpca",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


@contextmanager
def canvas(across: int = 1, down: int = 1) -> Iterator[Figure]:
    with _style():
        size = _WIDTH * across, _HEIGHT * down
        figure = require("matplotlib.figure", "plot").Figure(size, layout="constrained")
        figure.get_layout_engine().set(wspace=_GUTTER, hspace=_GUTTER)
        # A notebook that has not imported pyplot knows no other way to show a figure.
        figure._repr_png_ = partial(_png, figure)
        yield figure


def picture(scene: Scene, kind: str) -> Figure:
    """One kind of picture, or for "overview" all the flat ones."""
    kinds = [kind]
    if kind == "overview":
        kinds = ["scree", *(() if scene.rows is None else ("scores", "biplot")), "circle"]
    across, down = min(2, len(kinds)), (len(kinds) + 1) // 2
    with canvas(across, down) as figure:
        with_points = []
        for place, name in enumerate(kinds, 1):
            projection = "3d" if name == "scores3d" else None
            axes = figure.add_subplot(down, across, place, projection=projection)
            DRAWERS[name](axes, scene)
            if name not in ("scree", "circle"):
                with_points.append(axes)
        if with_points and scene.labels is not False:
            name_points(with_points, scene)
    return figure


def _png(figure: Figure) -> bytes:
    with io.BytesIO() as file:
        write(figure, file, "png")
        return file.getvalue()


def write(figure: Figure, file: IO[bytes], kind: str) -> None:
    metadata = {"Date": None} if kind == "svg" else None
    with _style():
        # With equal axes the layout can push a title or a legend past the figure's edge.
        figure.savefig(
            file, format=kind, dpi=_DOTS_PER_INCH, metadata=metadata, bbox_inches="tight"
        )


def picture_format(path: str | os.PathLike[str]) -> str:
    require("matplotlib", "plot")
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"{path}: name the picture .png, .svg or .pdf")
    return kind


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a PNG, SVG or PDF file, whole or not at all."""
    kind = picture_format(path)
    with atomic_file(path) as file:
        write(figure, file, kind)


def scree(fit: PCAResult) -> Figure:
    """Shares of the variance, with the lines of Kaiser's rule and the broken stick."""
    return picture(Scene(fit), "scree")


def scores(
    fit: PCAResult,
    rows: Data,
    groups: Groups = None,
    dimensions: int = 2,
    *,
    axes: Sequence[int] | None = None,
    labels: Labels = False,
) -> Figure:
    """The rows on 2 or 3 components, coloured by a group each. `axes` counts from 1."""
    if dimensions not in (2, 3):
        raise InputError("dimensions must be 2 or 3")
    kind = "scores3d" if dimensions == 3 or (axes is not None and len(axes) == 3) else "scores"
    return picture(Scene(fit, rows, groups, axes, labels), kind)


def biplot(
    fit: PCAResult,
    rows: Data,
    groups: Groups = None,
    *,
    axes: Sequence[int] | None = None,
    labels: Labels = False,
) -> Figure:
    """Scores, with an arrow for each variable's loadings."""
    return picture(Scene(fit, rows, groups, axes, labels), "biplot")


def correlation_circle(fit: PCAResult, *, axes: Sequence[int] | None = None) -> Figure:
    """Each variable's correlations with two components."""
    return picture(Scene(fit, axes=axes), "circle")


def overview(
    fit: PCAResult,
    rows: Data = None,
    groups: Groups = None,
    *,
    axes: Sequence[int] | None = None,
    labels: Labels = False,
) -> Figure:
    """The scree plot, scores, biplot and correlation circle."""
    return picture(Scene(fit, rows, groups, axes, labels), "overview")
