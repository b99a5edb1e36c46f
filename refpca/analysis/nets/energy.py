"""The energy of a net, and the two steps that lower it. Trusted to say "fixed point".

    E = mean over the rows of sum_j w_ij |x_i - y_j|^2
        + stretch * sum over edges |y_a - y_b|^2 + bend * sum over stars |y_c - mean of leaves|^2

A row's weights w_i follow from its choice: one node, or for neural gas an order of all the nodes.
`choices` minimises E for fixed nodes. For fixed choices E is a convex quadratic in the nodes, which
is least exactly where they solve `system`. Neither depends on any rounding.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product as pairs_of
from operator import sub
from typing import Any

from refpca.data.table import Table
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.integers.backends import product
from refpca.engine.integers.product import Matrix, dot, largest_row_sum, length, shifted, transpose
from refpca.engine.search.elimination import Rows, Sparse

Choice = tuple[int, ...]
_DECIDING_BITS = 80  # enough that few rows need all the bits, even far from the origin


@dataclass(frozen=True)
class Net:
    size: int
    edges: Sequence[Sequence[int]] = ()
    stars: Sequence[Sequence[int]] = ()
    """Each is a centre and then its leaves."""
    stretch: Fraction = Fraction(0)
    bend: Fraction = Fraction(0)
    decay: Fraction = Fraction(0)
    """A row pulls on a node with this to the power of its steps on the grid, or of its rank."""
    width: int = 0
    """Of the grid, which is numbered row by row."""
    is_ranked: bool = False

    def springs(self) -> Iterator[tuple[Fraction, dict[int, Fraction]]]:
        """Each penalty term is a stiffness times the squared length of a combination of nodes."""
        for a, b in self.edges if self.stretch else ():
            yield self.stretch, {a: Fraction(1), b: Fraction(-1)}
        for centre, *leaves in self.stars if self.bend else ():
            yield (
                self.bend,
                {centre: Fraction(1)} | dict.fromkeys(leaves, Fraction(-1, len(leaves))),
            )

    @cached_property
    def penalty(self) -> Sparse:
        matrix: Sparse = [{} for _ in range(self.size)]
        for stiffness, terms in self.springs():
            for (i, a), (j, b) in pairs_of(terms.items(), repeat=2):
                matrix[i][j] = matrix[i].get(j, 0) + stiffness * a * b
        return matrix

    def _pulls(self, steps: Sequence[int]) -> list[Fraction]:
        total = sum(self.decay**step for step in steps)
        return [self.decay**step / total for step in steps]

    @cached_property
    def neighbourhood(self) -> tuple[Matrix, int]:
        """Weights over one denominator: by rank, or a row for each winner. A row adds up to 1."""
        if self.is_ranked:
            rows = [self._pulls(range(self.size))]
        else:
            places = [divmod(j, self.width) for j in range(self.size)]
            rows = [self._pulls([abs(a - c) + abs(b - d) for c, d in places]) for a, b in places]
        exact = Table.from_cells(zip(*rows, strict=True)).enclosure()
        return exact.rows, exact.unit.denominator


class Cloud:
    """Rows, with a weight for each column's part of a squared distance."""

    def __init__(self, table: Table, metric: Sequence[Fraction]) -> None:
        self.table, self.metric, self.height = table, metric, table.height
        self.rows = transpose([*table.columns, [1] * table.height])
        self._reach = largest_row_sum(self.rows)

    def square(self, vector: Sequence[Any]) -> Any:
        return sum(g * x * x for g, x in zip(self.metric, vector, strict=True))

    def _factors(self, nodes: Rows) -> Enclosure:
        """For each node y, the vector whose product with a row x is |x - y|^2 - |x|^2."""
        triples = zip(self.metric, self.table.denominators, zip(*nodes, strict=True), strict=True)
        factors = [[-2 * g * y / q if q > 1 else -2 * g * y for y in own] for g, q, own in triples]
        return Table.from_cells([*factors, list(map(self.square, nodes))]).enclosure()

    def costs(self, nodes: Rows) -> tuple[Matrix, Fraction]:
        """|x - y|^2 - |x|^2 for each row and node, in a unit."""
        factors = self._factors(nodes)
        return product(self.rows, transpose(factors.rows)), factors.unit

    def choices(self, net: Net, nodes: Rows) -> list[Choice]:
        """Each row's best, with ties to the lower node.

        Exact nodes are very long, so their leading bits decide first. Dropping the rest moves a
        cost by less than `_reach` units, so only costs closer than twice that need all the bits.
        """
        factors = self._factors(nodes).rows
        if net.decay and not net.is_ranked:
            factors = product(net.neighbourhood[0], factors)
        dropped = max(0, length(factors) - self._reach.bit_length() - _DECIDING_BITS)
        costs = product(self.rows, transpose(shifted(factors, -dropped)))
        if dropped and net.size > 1:
            deciding = (sorted(row)[: net.size if net.is_ranked else 2] for row in costs)
            gaps = (min(map(sub, own[1:], own)) for own in deciding)
            close = [i for i, gap in enumerate(gaps) if gap <= 2 * self._reach]
            exact = product([self.rows[i] for i in close], transpose(factors))
            for i, row in zip(close, exact, strict=True):
                costs[i] = row
        if net.is_ranked:
            return [tuple(sorted(range(net.size), key=row.__getitem__)) for row in costs]
        return [(row.index(min(row)),) for row in costs]

    def _total_cost(self, sums: Matrix, nodes: Rows) -> Fraction:
        factors = self._factors(nodes)
        return sum(map(dot, sums, factors.rows)) * factors.unit / self.height

    def mean_cost(self, nodes: Rows, assignments: Sequence[int]) -> Fraction:
        """The mean of |x - y|^2 - |x|^2, where y is the node assigned to the row x."""
        return self._total_cost(self._sums(len(nodes), assignments), nodes)

    def energy(self, net: Net, nodes: Rows, chosen: Sequence[Choice]) -> Fraction:
        """E, less the rows' mean square."""
        sums, bottom = self._pulled(net, chosen)
        energy = self._total_cost(sums, nodes) / bottom
        for stiffness, terms in net.springs():
            scaled = ([int(c * len(terms) - c) * y for y in nodes[j]] for j, c in terms.items())
            combined = list(map(sum, zip(*scaled, strict=True)))
            energy += stiffness * self.square(combined) / (len(terms) - 1) ** 2
        return energy

    def _sums(self, size: int, assignments: Iterable[int]) -> Matrix:
        members = [[[0] * len(self.rows[0])] for _ in range(size)]
        for node, row in zip(assignments, self.rows, strict=True):
            members[node].append(row)
        return [list(map(sum, zip(*own, strict=True))) for own in members]

    def _pulled(self, net: Net, chosen: Sequence[Choice]) -> tuple[Matrix, int]:
        """Each node's weighted sum of the rows, then its weight; and their denominator."""
        if net.is_ranked:
            (by_rank,), bottom = net.neighbourhood
            ranks = (sorted(range(net.size), key=order.__getitem__) for order in chosen)
            return product(
                transpose([[by_rank[r] for r in own] for own in ranks]), self.rows
            ), bottom
        sums = self._sums(net.size, (node for (node,) in chosen))
        if not net.decay:
            return sums, 1
        return product(transpose(net.neighbourhood[0]), sums), net.neighbourhood[1]

    def system(self, net: Net, chosen: Sequence[Choice]) -> tuple[Sparse, Rows]:
        """(diag(masses) + penalty) Y = the rows' pull, which says that the gradient of E is 0."""
        sums, bottom = self._pulled(net, chosen)
        bottoms = [q * bottom * self.height for q in (*self.table.denominators, 1)]
        right = [list(map(Fraction, row, bottoms)) for row in sums]
        matrix = [own | {j: own.get(j, 0) + right[j].pop()} for j, own in enumerate(net.penalty)]
        return matrix, right

    def is_placed(self, net: Net, nodes: Rows, chosen: Sequence[Choice]) -> bool:
        """Whether the nodes are the best for these choices."""
        matrix, right = self.system(net, chosen)
        table = Table.from_cells(zip(*nodes, strict=True))
        return all(
            sum(entry * column[j] for j, entry in row.items()) == target * bottom
            for row, targets in zip(matrix, right, strict=True)
            for column, bottom, target in zip(
                table.columns, table.denominators, targets, strict=True
            )
        )
