"""The Fréchet mean of a finite metric space."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from refpca.analysis.base import Labels, vector
from refpca.analysis.covariance import Symmetrize
from refpca.analysis.eigenpairs import RoundedVector
from refpca.analysis.exact import ExactResult
from refpca.analysis.options import DEFAULT_DIGITS, Precision
from refpca.analysis.relatives.embeddings import squared_distances
from refpca.data.cells import exact
from refpca.data.table import Data, Table, check_aligned, column_names, row_names
from refpca.engine.integers.product import dot
from refpca.errors import InputError
from refpca.messages import counted, listing, numbered
from refpca.output.document import Block, Paragraph


class FrechetResult(ExactResult):
    def __init__(self, costs: Sequence[Fraction], names: Sequence[str] | None, digits: int) -> None:
        self._costs, self._names = costs, names
        super().__init__(digits, f"Fréchet mean of {counted(len(costs), 'point')}")
        if len(self.indices) > 1:
            self._notices += (f"the mean is not unique: {len(self.indices)} points tie exactly",)

    @vector
    def mean_squared_distances(self) -> RoundedVector:
        """From each point to all."""
        return self._round(self._costs)

    @property
    def variance(self) -> Fraction:
        """The least of the mean squared distances."""
        return min(self._costs)

    @property
    def indices(self) -> tuple[int, ...]:
        """Every point that attains it, counting from 0."""
        least = self.variance
        return tuple(i for i, cost in enumerate(self._costs) if cost == least)

    @property
    def labels(self) -> tuple[str, ...]:
        names = self._names or numbered("", len(self._costs))
        return tuple(names[i] for i in self.indices)

    def _labels(self, array: str) -> Labels:
        return self._names, None

    def _facts(self) -> dict[str, Any]:
        variance = self.text.mean_squared_distances[self.indices[0]]
        return {"indices": self.indices, "labels": self.labels, "variance": variance}

    def blocks(self) -> Iterator[Block]:
        headline, *rest = super().blocks()
        yield from (headline, Paragraph(f"The mean is point {listing(self.labels, 20)}."), *rest)


def frechet_mean(
    distances: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    weights: Iterable[Any] | None = None,
    squared: bool = False,
    symmetrize: Symmetrize = False,
    labels: Iterable[Any] | None = None,
) -> FrechetResult:
    """All the points that have the least weighted mean squared distance to the points.

    >>> frechet_mean([[0, 1, 3], [1, 0, 2], [3, 2, 0]]).indices
    (1,)
    """
    digits = Precision.checked(digits).digits
    check_aligned(weights, distances, "columns", "weights")
    squares, unit = squared_distances(distances, squared, symmetrize)
    given = [1] * len(squares) if weights is None else weights
    own = [exact(weight, f"weights[{i}]") for i, weight in enumerate(given)]
    if len(own) != len(squares) or min(own) < 0 or not any(own):
        raise InputError(f"give {len(squares)} weights of 0 or more, of which some are positive")
    (masses,) = Table.from_cells([own]).columns
    costs = [unit * dot(row, masses) / sum(masses) for row in squares]
    names = row_names(None, labels, len(costs)) or column_names(distances)
    return FrechetResult(costs, names, digits)
