"""From rows to scores and back, enclosed and rounded."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

from refpca.analysis.covariance import Covariance
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid
from refpca.data.table import Table
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import Flipped
from refpca.engine.bounds.rounding import decade
from refpca.errors import InputError


class Projection:
    def __init__(self, covariance: Covariance, pairs: Eigenpairs) -> None:
        self.covariance, self.pairs = covariance, pairs

    def need_positive(self, subject: str, allow_zero: bool = False) -> None:
        for i, value in enumerate(self.pairs.eigenvalues):
            if value.mantissa < 0 or (value.mantissa == 0 and not allow_zero):
                raise InputError(
                    f"{subject} is undefined for component {i + 1}, whose eigenvalue is "
                    f"{'negative' if value.mantissa else '0'}; keep at most {i} (keep, --keep)"
                )

    def scale_factors(self, bits: int, power: int) -> list[Interval]:
        squares = self.covariance.squared_scales or [Fraction(1)] * self.pairs.system.size
        return [Interval.point(square**power).sqrt(bits) for square in squares]

    def _centred(self, table: Table) -> Table:
        return table if self.covariance.mean is None else table.minus(self.covariance.mean)

    def _scores(self, table: Table, whiten: bool, bits: int) -> Enclosure:
        """A row per component."""
        pairs = zip(self.scale_factors(bits, -1), table.denominators, strict=True)
        factors = [scale.times(Fraction(1, bottom)) for scale, bottom in pairs]
        axes = self.pairs.axes(bits).scale_columns(factors, bits)
        if whiten:
            axes = axes.scale_rows(self._whitening(bits, inverse=False), bits)
        axes = axes.trimmed(bits + spread([factor.high for factor in factors]))
        return axes @ Enclosure(table.columns)

    def check_whitening(self, subject: str = "whitening") -> None:
        if not self.covariance.whitens:
            raise InputError(
                f"{subject} is undefined, as pair-weighted eigenvalues are not variances; "
                "leave it out"
            )
        self.need_positive(subject)

    def _whitening(self, bits: int, inverse: bool) -> list[Interval]:
        self.check_whitening()
        roots = self.pairs.system.roots(self.pairs.count, bits)
        return roots if inverse else [root.reciprocal() for root in roots]

    def transform(self, table: Table, whiten: bool) -> RoundedGrid:
        centred = self._centred(table)
        rows = self.pairs.settle_rows(
            "the scores",
            lambda bits: self._scores(centred, whiten, bits),
            [self.pairs.digits - 1] * self.pairs.count if whiten else self.pairs.root_places,
            self.pairs.root_range_bits + 16,
        )
        return Flipped(rows, table.height)

    @cached_property
    def _column_places(self) -> list[int]:
        """Decimal places that give each column's deviation its digits, or a constant its own."""
        mean = self.covariance.mean or [Fraction(0)] * self.pairs.system.size
        return [
            self.pairs.digits
            - 1
            - (decade(variance) // 2 if variance else decade(centre or Fraction(1)))
            for variance, centre in zip(self.covariance.variances, mean, strict=True)
        ]

    def _in_data_space(
        self, subject: str, scores: Callable[[int], Enclosure], start: Table, subtract: bool
    ) -> RoundedGrid:
        """start plus or minus the rows that the scores (a row per component) stand for."""

        def enclose(bits: int) -> Enclosure:
            if not self.pairs.count:
                return start.enclosure().T
            axes = self.pairs.axes(bits).scale_columns(self.scale_factors(bits, 1), bits)
            change = axes.as_factor(bits).T @ scores(bits)
            return start.enclosure().T + (-change if subtract else change)

        columns = self.pairs.settle_rows(
            subject, enclose, self._column_places, self.pairs.root_range_bits + 16
        )
        return Flipped(columns, start.height)

    def _means(self, height: int) -> Table:
        mean = self.covariance.mean or [Fraction(0)] * self.pairs.system.size
        return Table([[m.numerator] * height for m in mean], [m.denominator for m in mean])

    def inverse_transform(self, scores: Table | int, whiten: bool) -> RoundedGrid:
        """With no component kept there are no scores, only a number of rows."""

        def enclose(bits: int) -> Enclosure:
            assert isinstance(scores, Table)
            given = scores.enclosure().T
            return given.scale_rows(self._whitening(bits, inverse=True), bits) if whiten else given

        height = scores if isinstance(scores, int) else scores.height
        return self._in_data_space("the rows", enclose, self._means(height), subtract=False)

    def project(self, table: Table, residual: bool) -> RoundedGrid:
        """The rows' nearest points on the fitted manifold, or what those leave over."""
        centred = self._centred(table)
        return self._in_data_space(
            "the residuals" if residual else "the reconstruction",
            lambda bits: self._scores(centred, False, bits),
            centred if residual else self._means(table.height),
            subtract=residual,
        )
