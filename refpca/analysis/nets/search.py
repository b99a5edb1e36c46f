"""Finds a fixed point: on rounded rows from the principal components, and then on the true rows.

Nothing here is trusted. It uses integers and plain float operations, so every install agrees.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count
from math import sqrt
from typing import Any

from refpca.analysis.nets.energy import Choice, Cloud, Net
from refpca.analysis.pca import pca
from refpca.data.moments import Moments
from refpca.data.table import Table
from refpca.engine.bounds.interval import Interval
from refpca.engine.integers.product import transpose
from refpca.engine.search.elimination import Rows, solve
from refpca.progress import track

_ROUGH_BITS = 26
_ROUGH_PIVOT = 1e-14
_SOFTENING = (64, 8)
"""A net that starts stiff does not fold over itself."""
_WIDE_DECAYS = (Fraction(3, 4), Fraction(1, 2))
_EARLY_STEPS, _ROUGH_STEPS, _TRIAL_STEPS = 12, 500, 2
_TRIAL_ROWS = 300


def relax(cloud: Cloud, net: Net, nodes: Rows, steps: int | None) -> tuple[Rows, list[Choice]]:
    """Assign and place in turn: for so many steps in floats, or for None exactly, to the end.

    The exact loop ends, since a step either lowers the energy or leaves the nodes where they are.
    """
    before: list[Choice] = []
    for step in track(count(), "moving the nodes"):
        chosen = cloud.choices(net, nodes)
        if chosen == before or step == steps:
            break
        (matrix, right), before = cloud.system(net, chosen), chosen
        if steps is None:
            nodes = solve(matrix, right, nodes)
        else:
            rough = [{j: float(x) for j, x in row.items()} for row in matrix]
            found = solve(rough, [list(map(float, row)) for row in right], nodes, _ROUGH_PIVOT)
            nodes = [list(map(round, row)) for row in found]
    return nodes, chosen


def grid(height: int, width: int) -> Net:
    cells = {(a, b): a * width + b for a in range(height) for b in range(width)}
    edges, stars = [], []
    for (a, b), node in cells.items():
        for down, right in ((0, 1), (1, 0)):
            if (after := cells.get((a + down, b + right))) is not None:
                edges.append((node, after))
                if (earlier := cells.get((a - down, b - right))) is not None:
                    stars.append((node, earlier, after))
    return Net(len(cells), edges, stars, width=width)


def _tree(net: Net, edges: Sequence[Sequence[int]]) -> Net:
    near = [[a + b - node for a, b in edges if node in (a, b)] for node in range(len(edges) + 1)]
    stars = [(node, *own) for node, own in enumerate(near) if len(own) > 1]
    return replace(net, size=len(near), edges=edges, stars=stars)


class Search:
    def __init__(self, cloud: Cloud, mean: Sequence[Fraction]) -> None:
        self.cloud, self.mean = cloud, mean
        centred = cloud.table.minus(mean)
        scales = [Interval.point(1 / weight).sqrt(_ROUGH_BITS).high for weight in cloud.metric]
        triples = list(zip(centred.columns, centred.denominators, scales, strict=True))
        reach = max(max(map(abs, column)) / (q * scale) for column, q, scale in triples)
        self.units = [scale * reach / (1 << _ROUGH_BITS) for scale in scales]
        columns = []
        for (column, q, _), unit in zip(triples, self.units, strict=True):
            top, bottom = (q * unit).as_integer_ratio()
            columns.append([(2 * x * bottom + top) // (2 * top) for x in column])
        self.rough = self._cloud(sorted(transpose(columns)))  # so the rows' order does not matter

    def _cloud(self, rows: Rows) -> Cloud:
        ones: list[Any] = [1] * len(self.mean)
        return Cloud(Table(transpose(rows), ones), ones)

    def _start(self, height: int, width: int) -> Rows:
        """A flat grid on the first two components, with its longer side along the first."""
        size = len(self.mean)
        fit = pca(Moments.of_table(self.rough.table), 8, keep=min(2, size)).decimals
        pairs = zip(fit.standard_deviations, fit.components, strict=True)
        axes = [[sqrt(3) * float(s) * float(x) for x in axis] for s, axis in pairs]
        first, second = [*axes, [0.0] * size][:2]
        down, across = (first, second) if height > width else (second, first)
        return [
            [
                round(x * (2 * a + 1 - height) / height + y * (2 * b + 1 - width) / width)
                for x, y in zip(down, across, strict=True)
            ]
            for a in range(height)
            for b in range(width)
        ]

    def _finish(self, net: Net, nodes: Rows) -> tuple[Net, Rows]:
        nodes, _ = relax(self.rough, net, nodes, _ROUGH_STEPS)
        nodes = [
            [m + u * y for m, u, y in zip(self.mean, self.units, own, strict=True)] for own in nodes
        ]
        return net, relax(self.cloud, net, nodes, None)[0]

    def fit(self, net: Net) -> tuple[Net, Rows]:
        nodes = self._start(net.size // net.width, net.width)
        stages = [replace(net, decay=decay) for decay in _WIDE_DECAYS if 0 < net.decay < decay]
        stages += [replace(net, bend=net.bend * factor) for factor in _SOFTENING if net.bend]
        for stage in stages:
            nodes, _ = relax(self.rough, stage, nodes, _EARLY_STEPS)
        return self._finish(net, nodes)

    def _grown(self, sample: Cloud, net: Net, nodes: Rows) -> Iterator[tuple[Net, Rows]]:
        """Each edge bisected; and each node given a leaf, halfway to the farthest of its rows."""

        def with_middle(a: Sequence[int], b: Sequence[int]) -> Rows:
            return [*nodes, [(x + y) // 2 for x, y in zip(a, b, strict=True)]]

        new = net.size
        for a, b in net.edges:
            others = [edge for edge in net.edges if edge != (a, b)]
            yield _tree(net, [*others, (a, new), (b, new)]), with_middle(nodes[a], nodes[b])
        chosen = sample.choices(net, nodes)
        for node, place in enumerate(nodes):
            own = [row[:-1] for row, (j,) in zip(sample.rows, chosen, strict=True) if j == node]
            gaps = [sample.square([x - y for x, y in zip(row, place, strict=True)]) for row in own]
            if own:
                farthest = own[gaps.index(max(gaps))]
                yield _tree(net, [*net.edges, (node, new)]), with_middle(place, farthest)

    def grow(self, net: Net) -> tuple[Net, Rows]:
        """From one edge, by whichever rule of the grammar gives the least energy on a sample."""
        stride = -(-self.rough.height // _TRIAL_ROWS)
        sample = self._cloud([row[:-1] for row in self.rough.rows[::stride]])
        tree, nodes = _tree(net, [(0, 1)]), self._start(1, 2)
        for _ in track(range(2, net.size), "growing"):
            nodes, _chosen = relax(self.rough, tree, nodes, _EARLY_STEPS)
            trials = (
                (own, *relax(sample, own, start, _TRIAL_STEPS))
                for own, start in self._grown(sample, tree, nodes)
            )
            tree, nodes, _chosen = min(trials, key=lambda trial: sample.energy(*trial))
        return self._finish(tree, nodes)
