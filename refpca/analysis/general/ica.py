"""Independent components by fourth-order blind identification.

With x a centred row, C = mean(x x') and r^2 = x' C^-1 x, the directions solve K v = lambda C v for
K = mean(r^2 x x'). If x mixes independent sources, each v picks one out, and lambda - p - 2 is that
source's excess kurtosis. K and C are rational, so this is a certified problem with a second matrix.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any, Self

from refpca.analysis.base import Labels, Matrix, matrix, vector
from refpca.analysis.covariance import variable_names
from refpca.analysis.eigenpairs import RoundedGrid, RoundedVector
from refpca.analysis.general.eigh import general_eigh
from refpca.analysis.general.results import GeneralResult
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.data.frames import new_table, without_text
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, whole_table
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import Flipped
from refpca.engine.bounds.rounding import round_exact, round_places, round_rows
from refpca.engine.integers.backends import gram, product
from refpca.engine.integers.product import dot, transpose
from refpca.engine.search.elimination import solve
from refpca.errors import InputError
from refpca.messages import counted, numbered

MOST_VARIABLES = 60
_EXTRA_BITS = 32  # at the first attempt, for numbers that are rounded to places but exceed 1


class ICAResult(GeneralResult):
    """The source with the heaviest tails comes first, and the flattest last."""

    def __init__(
        self,
        moments: list[list[list[Fraction]]],
        mean: Sequence[Fraction],
        names: Sequence[str] | None,
        height: int,
        precision: Precision,
    ) -> None:
        self._problem = moments, mean, names, height, precision
        self._solved = general_eigh(moments, precision, None, False, False)
        self._mean, self._names, pairs = mean, names, self._solved._pairs
        ties = dict.fromkeys(map(pairs.system.equal_range, range(len(mean))))
        notices = [
            f"components {tie.start + 1} to {tie.stop} tie, so this method cannot tell those "
            "sources apart; their directions are a convention"
            for tie in ties
            if len(tie) > 1
        ]
        self._start(pairs, f"Independent components of {counted(height, 'row')}", notices)

    def _saved_as(self) -> Self:
        return self

    def certificate(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        raise InputError("ica has no certificate; check its digits with eigh(K, b=C)")

    @property
    def variables(self) -> tuple[str, ...]:
        return variable_names(self._names, len(self._mean))

    def _labels(self, array: str) -> Labels:
        if array == "mean":
            return self.variables, None
        return numbered("IC", len(self._mean)), self.variables

    def _facts(self) -> dict[str, Any]:
        return {"variables": self.variables, **super()._facts()}

    @vector
    def eigenvalues(self) -> RoundedVector:
        return self._pairs.eigenvalues

    @vector
    def kurtosis(self) -> RoundedVector:
        """lambda - p - 2, to `digits` places: the excess kurtosis of an independent source."""
        size, system = len(self._mean), self._pairs.system

        def attempt(bits: int) -> RoundedVector:
            values = (system.value(k, bits) - Interval.point(size + 2) for k in range(size))
            return tuple(round_places(value, self.digits) for value in values)

        return self._pairs.settle("the kurtosis", attempt, _EXTRA_BITS)

    @matrix
    def components(self) -> RoundedGrid:
        """The unmixing directions, as rows. Each gives a source of mean square 1."""
        rows: RoundedGrid = self._solved._rounded("eigenvectors")
        return rows

    @vector
    def mean(self) -> RoundedVector:
        return tuple(round_exact(value, self.digits) for value in self._mean)

    def transform(self, rows: Data) -> Matrix:
        """The sources of these rows, to `digits` - 1 places."""
        centred = new_table(rows, self.variables).minus(self._mean).enclosure().T
        places = [self.digits - 1] * len(self._mean)
        found = self._pairs.settle(
            "the sources",
            lambda bits: round_rows(self._solved._vectors(bits) @ centred, places),
            _EXTRA_BITS,
        )
        return self._matrix(Flipped(found, len(centred.rows[0])))


def _moment_matrices(centred: Table) -> list[list[list[Fraction]]]:
    """K and C."""
    columns, size, scatter = centred.columns, centred.width, gram(centred.columns)
    eye = [[int(i == j) for j in range(size)] for i in range(size)]
    found = solve([dict(enumerate(map(Fraction, row))) for row in scatter], eye, eye)
    inverse = Table.from_cells(found).enclosure()
    if product(scatter, inverse.rows) != [[x / inverse.unit for x in row] for row in eye]:
        raise InputError(
            "a column is constant or a combination of the others; leave it out, or give the "
            "scores of the components that have variance"
        )
    rows = transpose(columns)
    radii = list(map(dot, product(rows, inverse.rows), rows))
    fourth = product([list(map(mul, radii, column)) for column in columns], rows)
    bottoms = list(enumerate(centred.denominators))
    return [
        [[unit * Fraction(sums[i][j], a * b) for j, b in bottoms] for i, a in bottoms]
        for sums, unit in ((fourth, inverse.unit), (scatter, Fraction(1, centred.height)))
    ]


def ica(rows: Data, digits: int = DEFAULT_DIGITS, *, max_bits: int = DEFAULT_MAX_BITS) -> ICAResult:
    """Unmix independent sources that differ in kurtosis, with every digit proved.

    The first and the last direction serve as projection pursuit by kurtosis.

    >>> ica([[s + t, t] for s in (-1, 1) for t in (-1, 0, 0, 1)], 3).text.kurtosis
    ('-1.000', '-2.000')
    """
    rows, notices = without_text(rows)
    precision, table = Precision.checked(digits, max_bits), whole_table(rows)
    if table.width > MOST_VARIABLES:
        raise InputError(
            f"ica takes at most {MOST_VARIABLES} columns; give the scores of the leading components"
        )
    mean = Moments.of_table(table).mean
    moments = _moment_matrices(table.minus(mean))
    result = ICAResult(moments, mean, table.names, table.height, precision)._settled()
    result._notices += tuple(notices)
    return result
