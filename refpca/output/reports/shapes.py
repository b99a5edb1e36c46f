"""Pictures of nets, independent components and Fréchet means."""

from refpca.analysis.covariance import SquaredScales
from refpca.analysis.general.ica import ICAResult
from refpca.analysis.nets.result import NetResult
from refpca.analysis.pca import pca
from refpca.analysis.relatives.frechet import FrechetResult
from refpca.data.moments import Moments
from refpca.data.table import Data
from refpca.output.reports.drawing import COLOURS
from refpca.output.reports.plots import Figure, canvas
from refpca.output.reports.scene import Scene

_POINTS = {"s": 6, "color": COLOURS[0], "alpha": 0.4, "lw": 0}


def net(result: NetResult) -> Figure:
    """The net and its rows, on their first two principal components."""
    table, metric = result._cloud.table, result._cloud.metric
    scale = False if set(metric) == {1} else SquaredScales(1 / weight for weight in metric)
    fit = pca(Moments.of_table(table), 8, scale=scale, keep=1)
    scene, (x, y, _) = Scene(fit, table), Scene(fit, result.exact_nodes).scores
    with canvas() as figure:
        axes = figure.add_subplot(title=result._title, xlabel=scene.title(0), ylabel=scene.title(1))
        axes.scatter(*scene.scores[:2], **_POINTS)
        for a, b in result.edges:
            axes.plot([x[a], x[b]], [y[a], y[b]], color=COLOURS[1], lw=1.2)
        axes.scatter(x, y, s=16, color=COLOURS[1], zorder=3)
        axes.set_aspect("equal", "datalim")
    return figure


def sources(result: ICAResult, rows: Data) -> Figure:
    """The rows on the two extreme directions."""
    found = [(float(row[0]), float(row[-1])) for row in result.text.transform(rows)]
    titles = [f"IC{k} (kurtosis {float(x):.2f})" for k, x in enumerate(result.text.kurtosis, 1)]
    with canvas() as figure:
        axes = figure.add_subplot(
            title="Independent components", xlabel=titles[0], ylabel=titles[-1]
        )
        axes.scatter(*zip(*found, strict=True), **_POINTS)
    return figure


def frechet(result: FrechetResult) -> Figure:
    """Each point's mean squared distance, with the means marked."""
    most = max(result._costs) or 1
    heights = [float(cost / most) for cost in result._costs]
    with canvas() as figure:
        axes = figure.add_subplot(
            title=result._title, xlabel="point", ylabel="mean squared distance, over the largest"
        )
        axes.plot(range(1, len(heights) + 1), heights, "o", color=COLOURS[0], ms=4)
        means = [(i + 1, heights[i]) for i in result.indices]
        axes.plot(*zip(*means, strict=True), "D", color=COLOURS[1], label="mean")
        axes.locator_params(axis="x", integer=True)
        axes.legend(frameon=False)
    return figure
