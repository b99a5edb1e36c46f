"""What is true of one table, to 40 digits, and how much error rounding may explain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from refpca.analysis.covariance import Scale, covariance_of
from refpca.analysis.options import DEFAULT_MAX_BITS
from refpca.checking.conventions import Conventions
from refpca.data.cells import FLOAT_TYPES
from refpca.data.moments import Moments
from refpca.data.table import Table
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram
from refpca.engine.bounds.rounding import bits_for
from refpca.engine.eigensystem import Eigensystem
from refpca.formulas import to_decimal

DIGITS = 40
WORKING_DIGITS = 50
_BITS = bits_for(DIGITS + 3)
Rows = Sequence[Sequence[Decimal]]


@dataclass(frozen=True)
class Problem:
    """A table as the float type holds it, and the analysis that was asked for."""

    moments: Moments
    table: Table | None
    """The rows themselves, which only scores and some diagnoses need."""
    dtype: str = "float64"
    k: int | None = None
    """How many components are owed; None takes as many as the answer gives."""
    scale: Scale = False
    center: bool = True
    whiten: bool = False
    weights: Table | None = None
    keep: Any = None
    """A retention rule that decides how many components are owed."""
    repeat: int = 1

    @classmethod
    def of(
        cls, table: Table, weights: Table | None = None, repeat: int = 1, **options: Any
    ) -> "Problem":
        masses = Table([[repeat] * table.height], [1]) if repeat > 1 else weights
        moments = replace(Moments.of_table(table, masses), n_observations=table.height * repeat)
        return cls(moments, table, weights=weights, repeat=repeat, **options)

    def on(self, table: Table, weights: Table | None) -> "Problem":
        """The same analysis of other rows."""
        moments = self.of(table, weights, self.repeat).moments
        return replace(self, moments=moments, table=table, weights=weights)


def _decimals(matrix: Enclosure) -> list[list[Decimal]]:
    unit = to_decimal(matrix.unit)
    return [[entry * unit for entry in row] for row in matrix.rows]


def fixed_point(vectors: Rows) -> Enclosure:
    """Vectors with entries of at most about 1, to the working digits."""
    rows = [[int(entry.scaleb(WORKING_DIGITS)) for entry in row] for row in vectors]
    return Enclosure(rows, 0, Fraction(1, 10**WORKING_DIGITS))


def gram(vectors: Rows) -> list[list[Decimal]]:
    fixed = fixed_point(vectors)
    return _decimals(fixed @ fixed.T)


class Truth:
    """Use it inside a decimal context of WORKING_DIGITS."""

    def __init__(self, problem: Problem, conventions: Conventions) -> None:
        self.problem, self.conventions = problem, conventions
        moments = problem.moments
        self.n, self.p = moments.n_observations, moments.width
        self.total_weight = moments.total_weight
        self.exact_divisor = own = conventions.divisor(moments.total_weight, self.p)
        if problem.scale is True:
            own = conventions.scale_divisor(moments.total_weight)
        self.covariance = covariance_of(
            moments, problem.scale, problem.center, own, spare_constants=True
        )
        self.system = Eigensystem(self.covariance.matrix, _BITS, DEFAULT_MAX_BITS, None, problem.k)
        self.factor = to_decimal(own / self.exact_divisor)
        self.divisor = to_decimal(self.exact_divisor)
        self.trace = to_decimal(self.covariance.trace) * self.factor
        self.mean = list(map(to_decimal, self.covariance.mean or ()))
        self.squared_scales = self.covariance.squared_scales or [Fraction(1)] * self.p
        self.u = Decimal(2) ** -FLOAT_TYPES[problem.dtype][0]
        self._values: dict[int, Decimal] = {}

    def eigenvalue(self, index: int) -> Decimal:
        if index not in self._values:
            value = self.system.value(index, _BITS).low if index < self.p else Fraction(0)
            self._values[index] = to_decimal(value) * self.factor
        return self._values[index]

    def images(self, vectors: Rows) -> list[list[Decimal]]:
        """C v for each row v."""
        matrix, fixed = self.covariance.matrix, fixed_point(vectors)
        if isinstance(matrix, Gram):
            image = matrix.times_factor(matrix.twin().times_factor(fixed, _BITS), _BITS)
        else:
            image = fixed @ matrix.enclose(_BITS + 16)
        return [[entry * self.factor for entry in row] for row in _decimals(image)]

    def projections(self, vectors: Rows, rows: Sequence[int]) -> list[list[Decimal]]:
        """The scores of the chosen rows on each vector."""
        table = self.problem.table
        assert table is not None
        centred = table.take_rows([i % table.height for i in rows]).minus(
            self.covariance.mean or ()
        )
        squares = [
            1 / (s * q * q) for s, q in zip(self.squared_scales, centred.denominators, strict=True)
        ]
        factors = [Interval.point(square).sqrt(_BITS) for square in squares]
        axes = fixed_point(vectors).scale_columns(factors, _BITS).trimmed(_BITS + spread(squares))
        return _decimals(axes @ Enclosure(centred.columns))

    @cached_property
    def squared_offset(self) -> Decimal:
        """||m||^2, in the units of the analysis."""
        pairs = zip(self.mean, self.squared_scales, strict=True)
        return sum((m * m / to_decimal(square) for m, square in pairs), Decimal(0))

    @cached_property
    def mass_ratio(self) -> Decimal:
        """n / d, where weights count as rows."""
        return to_decimal(self.total_weight) / self.divisor


@dataclass(frozen=True)
class Tolerance:
    """What rounding in a backward stable method can explain; see docs/checking.md."""

    u: Decimal
    value: Decimal
    """E: for an eigenvalue, and for the norm of a residual."""
    orthogonality: Decimal
    score: Decimal

    @classmethod
    def of(cls, truth: Truth, u: Decimal | None = None, one_pass: bool = False) -> "Tolerance":
        u, n, p, rtol = u or truth.u, truth.n, truth.p, truth.conventions.rtol
        largest, ratio = truth.eigenvalue(0), truth.mass_ratio
        # Where nothing is divided (d = 1), the trace is n times too large to bound a mean's error.
        size = (truth.squared_offset + truth.trace * min(Decimal(1), 2 / ratio)).sqrt()
        drift = (Decimal(n) / 2 + 2) * u * size
        relative = (n + 4 * p + 256) * u + rtol
        if truth.problem.scale is True:
            relative += 2 * ((n + 8) * u + 2 * drift * drift)
        value = relative * largest + ratio * drift * drift
        if one_pass:
            value += (
                (n + 4)
                * u
                * ratio
                * truth.squared_offset
                * (1 + largest * (truth.problem.scale is True))
            )
        score = drift + 2 * p * u * size + relative * (n * largest / ratio).sqrt()
        return cls(u, value, 1000 * p * u + rtol, score)
