"""A net that has been confirmed as a fixed point, in exact arithmetic."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from refpca.analysis.base import Labels, Matrix, matrix, number
from refpca.analysis.covariance import variable_names
from refpca.analysis.eigenpairs import RoundedGrid
from refpca.analysis.exact import ExactResult
from refpca.analysis.nets.energy import Cloud, Net
from refpca.data.frames import new_table
from refpca.data.table import Data, Table
from refpca.engine.bounds.rounded import RoundedNumber
from refpca.engine.integers.product import dot
from refpca.engine.search.elimination import Rows
from refpca.errors import InputError
from refpca.formulas import exact_text
from refpca.messages import counted
from refpca.output.document import Block, Grid, Heading, Paragraph

FIXED_POINT = "this is an exact fixed point of the two steps, and not a proved optimum"


class NetResult(ExactResult):
    """Nodes are numbered from 0, and are in the units of the data."""

    def __init__(
        self,
        name: str,
        table: Table,
        metric: Sequence[Fraction],
        net: Net,
        nodes: Rows,
        digits: int,
    ) -> None:
        self._problem = name, table, metric, net, nodes, digits
        self._cloud, self._net, self._nodes = Cloud(table, metric), net, nodes
        self._chosen = self._cloud.choices(net, nodes)
        if not self._cloud.is_placed(net, nodes, self._chosen):
            raise InputError("the nodes are not a fixed point; fit the net again")
        columns, height = (
            list(zip(metric, table.columns, table.denominators, strict=True)),
            table.height,
        )
        mean_square = sum(g * Fraction(dot(x, x), height * q * q) for g, x, q in columns)
        variance = mean_square - sum(g * Fraction(sum(x), height * q) ** 2 for g, x, q in columns)
        lost = self._cloud.mean_cost(nodes, self.assignments)
        self._energy: Fraction = self._cloud.energy(net, nodes, self._chosen) + mean_square
        self._share = 1 - (lost + mean_square) / variance
        title = f"{name} of {counted(net.size, 'node')} for {counted(height, 'row')}"
        super().__init__(digits, title, [FIXED_POINT])

    @matrix
    def nodes(self) -> RoundedGrid:
        """A row per node."""
        return tuple(map(self._round, self._nodes))

    @number
    def explained_variance_ratio(self) -> RoundedNumber:
        """1 less the rows' mean squared distance from their nodes, over their variance."""
        return self._round([self._share])[0]

    @property
    def exact_nodes(self) -> tuple[tuple[Fraction, ...], ...]:
        return tuple(map(tuple, self._nodes))

    @property
    def energy(self) -> Fraction:
        return self._energy

    @property
    def variables(self) -> tuple[str, ...]:
        return variable_names(self._cloud.table.names, self._cloud.table.width)

    @property
    def assignments(self) -> tuple[int, ...]:
        """Each fitted row's node."""
        return tuple(choice[0] for choice in self._chosen)

    @property
    def edges(self) -> tuple[tuple[int, ...], ...]:
        """For neural gas, the pairs that are some row's nearest and next nearest node."""
        pairs = [own[:2] for own in self._chosen] if self._net.is_ranked else self._net.edges
        return tuple(sorted({tuple(sorted(pair)) for pair in pairs if len(pair) == 2}))

    def _cloud_of(self, rows: Data) -> Cloud:
        return Cloud(new_table(rows, self.variables), self._cloud.metric)

    def assign(self, rows: Data) -> tuple[int, ...]:
        """The node of each new row, by the rule of the fit."""
        return tuple(own[0] for own in self._cloud_of(rows).choices(self._net, self._nodes))

    def project(self, rows: Data) -> Matrix:
        """Each row's nearest point on the nodes and edges. In a tie, the earliest of these wins."""
        cloud, nodes = self._cloud_of(rows), self._nodes
        costs, unit = cloud.costs(nodes)
        spans = {
            (a, b): [y - x for x, y in zip(nodes[a], nodes[b], strict=True)] for a, b in self.edges
        }
        lengths = {
            edge: (cloud.square(own) / unit).as_integer_ratio() for edge, own in spans.items()
        }

        def nearest(row: list[int]) -> Sequence[Fraction]:
            least, scale, best = min(row), 1, None
            for (a, b), (top, bottom) in lengths.items():
                # The foot lies at reach / 2 top of the way from a to b, by the law of cosines.
                reach = (row[a] - row[b]) * bottom + top
                if (
                    0 < reach < 2 * top
                    and (4 * row[a] * bottom - 4 * top) * scale < 4 * least * bottom
                ):
                    cost, over = 4 * top * bottom * row[a] - reach * reach, 4 * top * bottom
                    if cost * scale < least * over:
                        least, scale, best = cost, over, (a, b, Fraction(reach, 2 * top))
            if best is None:
                return nodes[row.index(least)]
            a, b, part = best
            return [x + part * step for x, step in zip(nodes[a], spans[a, b], strict=True)]

        return self._matrix([self._round(nearest(row)) for row in costs])

    def _labels(self, array: str) -> Labels:
        return list(map(str, range(self._net.size))), self.variables

    def _energy_text(self) -> str:
        return str(self.text._number(self._round([self._energy])[0]))

    def _facts(self) -> dict[str, Any]:
        facts = {key: getattr(self, key) for key in ("variables", "edges", "assignments")}
        return facts | {"energy": self._energy_text(), "exact_energy": exact_text(self._energy)}

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        yield from (Heading("Net"), Paragraph(f"The energy is {self._energy_text()}."))
        counts, edges = Counter(self.assignments), self.edges
        rows = [
            (str(j), " ".join(str(a + b - j) for a, b in edges if j in (a, b)), str(counts[j]))
            for j in range(self._net.size)
        ]
        yield Grid(["node", "joined to", "rows"], rows, 2)
