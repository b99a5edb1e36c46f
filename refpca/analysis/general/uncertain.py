"""Results that hold for every table, or matrix, in a range."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

from refpca.analysis.base import vector
from refpca.analysis.covariance import Covariance
from refpca.analysis.eigenpairs import RoundedVector
from refpca.analysis.eigh import EighResult, title_of
from refpca.analysis.general.pairs import UNIT_RANGE, ZERO, IntervalPairs, Quantity, not_negative
from refpca.analysis.general.pca import Counts, IntervalPCA, Problem
from refpca.analysis.general.perturbation import MatrixRange, TableRange, refined, root_above
from refpca.analysis.general.results import GeneralResult
from refpca.analysis.options import Precision
from refpca.analysis.retention import Rule
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.bounds.rounded import RoundedNumber, rounded_towards
from refpca.engine.bounds.rounding import (
    Unsettled,
    bits_for,
    ends_of,
    round_exact,
    surviving_digits,
    surviving_places,
    withheld,
)
from refpca.engine.eigensystem import Eigensystem
from refpca.messages import numbered
from refpca.output.document import Block, Grid, Heading

Answer = TypeVar("Answer")
_LEAST_BITS = bits_for(20)
_ANGLE_DIGITS = 2
_DEGREES_ABOVE = Fraction(573, 10)  # in a radian


class UncertainPairs(IntervalPairs):
    """Each vector has the sign that is nearer to the central matrix's."""

    def __init__(
        self, central: SymmetricMatrix, spread: MatrixRange | TableRange, precision: Precision
    ) -> None:
        self.precision, self.digits, self._finest = precision, precision.digits, None
        self._cap = bits = max(precision.bits, _LEAST_BITS)
        self.system = system = Eigensystem(central, bits, precision.max_bits)
        self.size = size = system.size
        values = [system.value(k, bits) for k in range(size)]
        weyl = [spread.weyl(k, value) for k, value in enumerate(values)]
        alphas, betas = [*(own.high for own in weyl[1:]), None], [None, *(own.low for own in weyl)]
        # The sharper bounds need a neighbour's interval to stand clear, or no neighbour at all.
        clear = [
            k
            for k, (value, alpha, beta) in enumerate(zip(values, alphas, betas, strict=False))
            if beta is None or value.high < beta or (alpha is not None and value.low > alpha)
        ]
        self._values, self.sines = list(weyl), [Fraction(1)] * size
        vectors = partial(system.vectors, clear[-1] + 1)
        self._axes = self.settle("the components", vectors, bits - precision.bits)
        moves = spread.moves(values, clear, self._axes.take(clear))
        for k, moved in zip(clear, moves, strict=True):
            self._values[k], self.sines[k] = refined(values[k], weyl[k], moved, alphas[k], betas[k])

    def keep(self, count: int) -> None:
        values, self.count = self._values, count
        self.eigenvalues = tuple(surviving_digits(own, self.digits) for own in values[:count])
        self.multiplicities = tuple(1 if sine < 1 else None for sine in self.sines[:count])
        signs = [own.compare(Fraction(0)) for own in values]
        self.rank = None if None in signs else sum(map(bool, signs))
        self.components = [self._component(k) for k in range(count)]

    def tangent(self, index: int) -> Fraction | None:
        """It exceeds both the angle and the distance between the unit vectors."""
        sine = self.sines[index]
        return root_above(sine**2 / (1 - sine**2)) if sine < 1 else None

    def _component(self, index: int) -> list[RoundedNumber]:
        if (tangent := self.tangent(index)) is None:
            return [withheld(UNIT_RANGE)] * self.size
        entries = (self._axes.entry(index, j) for j in range(self.size))
        return [surviving_places(own + UNIT_RANGE.times(tangent), self.digits) for own in entries]

    def angles(self) -> RoundedVector:
        tangents, right = map(self.tangent, range(self.count)), Fraction(90)
        degrees = (right if own is None else min(own * _DEGREES_ABOVE, right) for own in tangents)
        rounded = (Fraction(rounded_towards(own, _ANGLE_DIGITS, ROUND_CEILING)) for own in degrees)
        return tuple(round_exact(own, _ANGLE_DIGITS) for own in rounded)

    def value(self, index: int, bits: int) -> Interval:
        return self._values[index]

    def _tried(self, attempt: Callable[[int], Answer]) -> Answer | None:
        with suppress(Unsettled):
            return attempt(self._cap)
        return None


class UncertainResult(GeneralResult):
    _pairs: UncertainPairs
    _promise = "only the digits that hold throughout the range"

    @vector
    def angles(self) -> RoundedVector:
        """In degrees: no vector in range is further from the central one. 90 says nothing."""
        return self._pairs.angles()

    def _ends(self) -> list[tuple[str, str]]:
        return [ends_of(own, self.digits) for own in self._rounded("eigenvalues")]

    def range_columns(self) -> dict[str, tuple[str, ...]]:
        """For a table: the ends of each eigenvalue, and the angle of its vector."""
        ends = self._ends()
        lows, highs = (tuple(own[side] for own in ends) for side in (0, 1))
        return {"from": lows, "to": highs, "degrees": self.text.angles}

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "eigenvalue_bounds": self._ends(), "angles": self.text.angles}


class UncertainEigh(UncertainResult, EighResult):
    def __init__(self, pairs: UncertainPairs, count: int, smallest: bool) -> None:
        pairs.keep(count)
        self._start(pairs, title_of("Uncertain symmetric", pairs.size, count, smallest), ())
        self._smallest = smallest

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        rows = zip(numbered("", self._pairs.count), self._ends(), strict=True)
        yield Heading("Bounds on the eigenvalues")
        yield Grid(["", "from", "to"], [[name, *ends] for name, ends in rows])


class UncertainPCA(UncertainResult, IntervalPCA):
    _pairs: UncertainPairs

    def __init__(
        self,
        central: Covariance,
        spread: MatrixRange | TableRange,
        variances: Sequence[Interval],
        means: Sequence[Interval],
        is_standardised: bool,
        precision: Precision,
        rule: Rule,
    ) -> None:
        size, squares = len(variances), central.squared_scales
        self._means = means
        if is_standardised:
            self._squares, self._whole = variances, Interval.point(size)
        else:
            self._squares = list(map(Interval.point, squares or ()))
            scaled = zip(variances, squares or [Fraction(1)] * size, strict=True)
            self._whole = sum((own.times(1 / square) for own, square in scaled), ZERO)
        pairs = UncertainPairs(central.matrix, spread, precision)
        problem = Problem(central.variables, central.n_observations, central.divisor, bool(squares))
        self._start(pairs, "PCA", self._solve(pairs, problem, rule))

    def _total(self, bits: int) -> Interval:
        return self._whole

    def _mean(self, column: int, bits: int) -> Interval:
        return self._means[column]

    def _square(self, column: int, bits: int) -> Interval:
        return self._squares[column]

    def _told(self, counts: Counts) -> Counts:
        return counts

    def _share(self, terms: Quantity, bits: int) -> Interval:
        """A part over itself and the others rises with the part, and falls with the others."""
        part, whole = terms(bits), self._leading(self._pairs.size, bits)
        by_trace = not_negative(self._fraction(terms, bits))
        low, high = by_trace.low, min(by_trace.high, Fraction(1))
        if part.low > 0:
            low = max(low, part.low / (part.low + max(Fraction(0), whole.high - part.high)))
        if part.high > 0:
            high = min(high, part.high / (part.high + max(Fraction(0), whole.low - part.low)))
        return Interval.between(min(low, high), high)

    def _rounded_share(self, index: int) -> RoundedNumber:
        return self._pairs.significant(partial(self._share, partial(self._pairs.value, index)))

    def _rest(self, count: int, bits: int) -> Interval:
        pairs, by_trace = self._pairs, super()._rest(count, bits)
        direct = sum((pairs.value(k, bits) for k in range(count, pairs.size)), ZERO)
        low = max(direct.low, by_trace.low)
        return Interval.between(low, max(low, min(direct.high, by_trace.high)))

    def _spectrum_columns(self) -> dict[str, tuple[str, ...]]:
        columns = super()._spectrum_columns()
        return {"eigenvalue": columns["eigenvalue"], **self.range_columns(), **columns}
