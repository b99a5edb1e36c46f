"""The five nets. They differ only in their `Net`.

Each takes `scale`, as `pca` does, to measure distances in scaled columns.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from refpca.analysis.covariance import Scale, covariance_of
from refpca.analysis.nets.energy import Cloud, Net
from refpca.analysis.nets.result import NetResult
from refpca.analysis.nets.search import Search, grid
from refpca.analysis.options import DEFAULT_DIGITS, Precision, whole_number
from refpca.data.cells import exact
from refpca.data.frames import without_text
from refpca.data.moments import Moments
from refpca.data.table import Data, check_aligned, is_listing, whole_table
from refpca.errors import InputError

MOST_NODES, MOST_GROWN_NODES, MOST_PAIRS = 400, 100, 20_000_000
_MOST_STIFFNESS = 10**30


def _grid(shape: Sequence[int]) -> Net:
    if not is_listing(shape) or len(shape := list(shape)) != 2:
        raise InputError("shape needs the two sides of the grid, such as 5 and 4")
    height, width = (whole_number(side, "each side of shape", 1, MOST_NODES) for side in shape)
    whole_number(height * width, "the number of nodes", 1, MOST_NODES)
    return grid(height, width)


def _elastic(net: Net, stretch: Any, bend: Any) -> Net:
    stretch, bend = exact(stretch, "stretch"), exact(bend, "bend")
    if not all(0 <= penalty <= _MOST_STIFFNESS for penalty in (stretch, bend)):
        raise InputError("stretch and bend must be from 0 to 1e30")
    return replace(net, stretch=stretch, bend=bend)


def _decay(value: Any) -> Fraction:
    if not 0 <= (decay := exact(value, "decay")) < 1:
        raise InputError("decay must be at least 0 and below 1, such as 1/4")
    return decay


def _fit(
    name: str, rows: Data, digits: int, scale: Scale, net: Net, grows: bool = False
) -> NetResult:
    digits, (rows, notices) = Precision.checked(digits).digits, without_text(rows)
    check_aligned(scale, rows, "columns", "scale")
    table = whole_table(rows)
    if table.height * net.size > MOST_PAIRS:
        raise InputError(f"rows times nodes is beyond the limit of {MOST_PAIRS:,}; use fewer")
    covariance = covariance_of(
        Moments.of_table(table), scale, True, Fraction(max(1, table.height - 1))
    )
    if not covariance.trace:
        raise InputError(
            "the rows are all alike, so there is no shape to fit; give some that differ"
        )
    metric = [1 / own for own in covariance.squared_scales or [Fraction(1)] * table.width]
    search = Search(Cloud(table, metric), covariance.mean or ())
    result = NetResult(name, table, metric, *(search.grow if grows else search.fit)(net), digits)
    result._notices += tuple(notices)
    return result


def principal_curve(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    nodes: int = 12,
    stretch: Any = "0.002",
    bend: Any = "0.05",
    scale: Scale = False,
) -> NetResult:
    """A chain of nodes through the middle of the rows. Without penalties it is k-means.

    >>> principal_curve([[0], [2], [10], [12]], 3, nodes=2, stretch=0).text.nodes
    (('1.00',), ('11.0',))
    """
    chain = grid(1, whole_number(nodes, "nodes", 1, MOST_NODES))
    return _fit("Principal curve", rows, digits, scale, _elastic(chain, stretch, bend))


def elastic_map(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    shape: Sequence[int] = (5, 5),
    stretch: Any = "0.001",
    bend: Any = "0.01",
    scale: Scale = False,
) -> NetResult:
    """A grid of nodes, numbered row by row, with penalties on stretching and bending."""
    return _fit("Elastic map", rows, digits, scale, _elastic(_grid(shape), stretch, bend))


def principal_tree(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    nodes: int = 12,
    stretch: Any = "0.01",
    bend: Any = "0.1",
    scale: Scale = False,
) -> NetResult:
    """An elastic tree, grown from one edge by adding a node or bisecting an edge."""
    net = _elastic(Net(whole_number(nodes, "nodes", 2, MOST_GROWN_NODES)), stretch, bend)
    return _fit("Principal tree", rows, digits, scale, net, grows=True)


def som(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    shape: Sequence[int] = (5, 5),
    decay: Any = "1/8",
    scale: Scale = False,
) -> NetResult:
    """A self-organising map. A row pulls on a node with decay^(grid steps from its winner).

    The winner has the least weighted sum of squared distances, which gives the map an energy.
    """
    return _fit(
        "Self-organising map", rows, digits, scale, replace(_grid(shape), decay=_decay(decay))
    )


def neural_gas(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    nodes: int = 12,
    decay: Any = "1/8",
    scale: Scale = False,
) -> NetResult:
    """Free nodes. A row pulls on a node with decay^(the number of nodes that come before it)."""
    size = whole_number(nodes, "nodes", 1, MOST_GROWN_NODES)
    return _fit(
        "Neural gas",
        rows,
        digits,
        scale,
        Net(size, decay=_decay(decay), width=size, is_ranked=True),
    )
