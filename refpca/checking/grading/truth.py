"""What is true of one table, and how much error rounding may explain."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from refpca.analysis.covariance import Scale, covariance_of
from refpca.analysis.options import DEFAULT_MAX_BITS
from refpca.checking.answer import Vector
from refpca.checking.conventions import Conventions
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.measures import Rows, columns_of, decimals, fixed_point
from refpca.data.moments import Moments
from refpca.data.table import Table
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram
from refpca.engine.eigensystem import Eigensystem
from refpca.formulas import to_decimal


@dataclass(frozen=True)
class Problem:
    """A table as the float type holds it, and the analysis that was asked for."""

    moments: Moments
    table: Table | None
    """The rows themselves, which only scores and some diagnoses need."""
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    k: int | None = None
    """How many components are owed; None takes as many as the answer gives."""
    scale: Scale = False
    center: bool = True
    whiten: bool = False
    weights: Table | None = None
    keep: Any = None
    """A retention rule that decides how many components are owed."""
    repeat: int = 1
    new_rows: Table | None = None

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


class Truth:
    """Use it inside the working context of the problem's arithmetic."""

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
        self._bits = problem.arithmetic.true_bits
        self.system = Eigensystem(
            self.covariance.matrix, self._bits, DEFAULT_MAX_BITS, None, problem.k
        )
        self.factor = to_decimal(own / self.exact_divisor)
        self.divisor = to_decimal(self.exact_divisor)
        self.trace = to_decimal(self.covariance.trace) * self.factor
        self.mean = list(map(to_decimal, self.covariance.mean or ()))
        self.squared_scales = self.covariance.squared_scales or [Fraction(1)] * self.p
        self.scales = [to_decimal(square).sqrt() for square in self.squared_scales]
        self._values: dict[int, Decimal] = {}

    def under(self, conventions: Conventions) -> "Truth":
        """With other demands, but the same divisors."""
        other = copy(self)
        other.conventions = conventions
        return other

    def eigenvalue(self, index: int) -> Decimal:
        if index not in self._values:
            value = self.system.value(index, self._bits).low if index < self.p else Fraction(0)
            self._values[index] = to_decimal(value) * self.factor
        return self._values[index]

    def images(self, vectors: Rows) -> list[Vector]:
        """C v for each row v."""
        matrix, fixed = self.covariance.matrix, fixed_point(vectors)
        if isinstance(matrix, Gram):
            image = matrix.times_factor(matrix.twin().times_factor(fixed, self._bits), self._bits)
        else:
            image = fixed @ matrix.enclose(self._bits + 16)
        return [[entry * self.factor for entry in row] for row in decimals(image)]

    def fitted_rows(self, rows: Sequence[int]) -> Table:
        table = self.problem.table
        assert table is not None
        return table.take_rows([i % table.height for i in rows])

    def analysed(self, table: Table) -> list[Vector]:
        """The rows, centred and scaled as the fitted ones are."""
        centred = table.minus(self.covariance.mean or ())
        units = (scale * q for scale, q in zip(self.scales, centred.denominators, strict=True))
        pairs = zip(centred.columns, units, strict=True)
        return columns_of([[x / unit for x in column] for column, unit in pairs])

    def projections(self, vectors: Rows, table: Table) -> list[Vector]:
        """The scores of the rows on each vector."""
        centred = table.minus(self.covariance.mean or ())
        squares = [
            1 / (s * q * q) for s, q in zip(self.squared_scales, centred.denominators, strict=True)
        ]
        factors = [Interval.point(square).sqrt(self._bits) for square in squares]
        axes = (
            fixed_point(vectors)
            .scale_columns(factors, self._bits)
            .trimmed(self._bits + spread(squares))
        )
        return decimals(axes @ Enclosure(centred.columns))

    @cached_property
    def squared_offset(self) -> Decimal:
        """||m||^2, in the units of the analysis."""
        pairs = zip(self.mean, self.squared_scales, strict=True)
        return sum((m * m / to_decimal(square) for m, square in pairs), Decimal(0))

    @cached_property
    def mass_ratio(self) -> Decimal:
        """n / d, where weights count as rows."""
        return to_decimal(self.total_weight) / self.divisor


def relative_error(arithmetic: Arithmetic, n: int, p: int) -> Decimal:
    """Of a stable decomposition of an n x p matrix, as a share of its norm."""
    return (n + 4 * p + 256) * arithmetic.sum_u + (2 * Decimal(p).sqrt() + 8) * arithmetic.storage_u


def orthogonality_error(arithmetic: Arithmetic, length: int) -> Decimal:
    return 1000 * length * arithmetic.sum_u + 16 * arithmetic.storage_u


@dataclass(frozen=True)
class Tolerance:
    """What rounding in a backward stable method can explain; see docs/tolerances.md."""

    value: Decimal
    """E: for an eigenvalue, and for the norm of a residual."""
    loss: Decimal
    """The part of E that can lower an eigenvalue."""
    orthogonality: Decimal
    score: Decimal
    mean: Decimal
    """As a share of the column's root mean square."""
    relative: Decimal
    """r: the share of the largest eigenvalue that is part of E."""

    @classmethod
    def of(
        cls, truth: Truth, arithmetic: Arithmetic | None = None, one_pass: bool = False
    ) -> "Tolerance":
        arithmetic = arithmetic or truth.problem.arithmetic
        u, n, p, rtol = arithmetic.sum_u, truth.n, truth.p, truth.conventions.rtol
        coarse = max(arithmetic.storage_u, arithmetic.input_u)
        largest, ratio = truth.eigenvalue(0), truth.mass_ratio
        is_scaled = truth.problem.scale is True
        # Where nothing is divided (d = 1), the trace is n times too large to bound a mean's error.
        size = (truth.squared_offset + truth.trace * min(Decimal(1), 2 / ratio)).sqrt()
        drift = ((Decimal(n) / 2 + 2) * u + 2 * coarse) * size
        relative = relative_error(arithmetic, n, p) + rtol
        if is_scaled:
            relative += 2 * ((n + 8) * u + 2 * arithmetic.storage_u + 2 * drift * drift)
            relative += 4 * arithmetic.input_u * size
        value = relative * largest + arithmetic.underflow
        value += 4 * arithmetic.input_u * size * (largest * ratio).sqrt()
        if one_pass:
            value += (n + 4) * u * ratio * truth.squared_offset * (1 + largest * is_scaled)
        score = drift + 2 * p * u * size + relative * (n * largest / ratio).sqrt()
        return cls(
            value + ratio * drift * drift,
            value,
            orthogonality_error(arithmetic, p) + rtol,
            score + arithmetic.underflow,
            (n + 4) * u + 2 * coarse + rtol,
            relative,
        )
