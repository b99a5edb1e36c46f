"""Every number of a PCA, enclosed and rounded. `result` hands them out in each form."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from refpca.analysis import retention
from refpca.analysis.covariance import Covariance, variable_names
from refpca.analysis.eigenpairs import Eigenpairs, Grid, Labels, Vector, round_root
from refpca.analysis.methods import TextbookGuesser
from refpca.analysis.options import Precision
from refpca.analysis.views import numbered
from refpca.data.table import Data, Table, check_names, column_names, table_chunks
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import Flipped, RoundedNumber
from refpca.engine.bounds.rounding import (
    Unsettled,
    decade,
    round_exact,
    round_places,
    round_significant,
)
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import InputError


class Quantities(Eigenpairs):
    def __init__(
        self,
        covariance: Covariance,
        precision: Precision,
        rule: retention.Rule,
        guesser: TextbookGuesser | None = None,
        notices: Iterable[str] = (),
    ) -> None:
        self.covariance, self.trace = covariance, covariance.trace
        size = len(covariance.variables)
        rule.check(size)
        system = Eigensystem(
            covariance.matrix, precision.bits, precision.max_bits, guesser, rule.count
        )
        self.system = system
        self.indefinite = system.compare(size - 1, Fraction(0)) < 0
        self.has_shares = bool(self.trace) and not self.indefinite
        self.kaiser = retention.kaiser(system, self.trace)
        self.broken_stick = None if self.indefinite else retention.broken_stick(system, self.trace)
        super().__init__(system, precision, self._count(rule))
        self.notices = (*notices, *self._notices(rule))
        self.method_notices = tuple(guesser.notices() if guesser else ())
        digits, kept = self.digits, range(self.count)
        self.explained_variance_ratio = self.singular_values = None
        if self.has_shares:
            self.explained_variance_ratio = self.shares_of(self.trace)
        if divisor := covariance.divisor:
            self.singular_values = tuple(system.rounded_root(i, digits, divisor) for i in kept)

    def _count(self, rule: retention.Rule) -> int:
        if rule.count is not None:
            return rule.count
        if rule.share is not None:
            return self.count_reaching(rule.share)
        if rule.name == "kaiser":
            return self.kaiser
        if rule.name == "broken-stick":
            self._need_definite("the broken-stick rule")
            return self.broken_stick or 0
        return min(self.covariance.n_observations or self.system.size, self.system.size)

    def _need_definite(self, subject: str) -> None:
        if self.indefinite:
            raise InputError(
                f"{subject} is undefined, as the matrix has a negative eigenvalue; "
                "keep a count of components, or repair the matrix"
            )

    def count_reaching(self, share: Fraction) -> int:
        self._need_definite("a share of the variance")
        return retention.reaching(self.system, self.trace, share)

    def _notices(self, rule: retention.Rule) -> Iterator[str]:
        if self.indefinite:
            yield (
                "the matrix has a negative eigenvalue, so it is not a covariance matrix; "
                "shares of the variance are undefined"
            )
        if rule != retention.Rule():  # by default a wide table just ends among its zeros
            yield from self.cut_notices()

    def labels(self, field: str) -> Labels:
        names, variables = numbered("PC", self.count), self.covariance.variables
        if field in ("loadings", "factor_pattern", "mean", "scale"):
            return variables, names
        return names, variables

    @cached_property
    def loadings(self) -> Grid:
        return Flipped(self.components, self.system.size)

    @cached_property
    def mean(self) -> Vector | None:
        mean = self.covariance.mean
        return None if mean is None else tuple(round_exact(value, self.digits) for value in mean)

    @cached_property
    def scale(self) -> Vector | None:
        squares = self.covariance.squared_scales
        return None if squares is None else tuple(round_root(s, self.digits) for s in squares)

    @cached_property
    def standard_deviations(self) -> Vector:
        self._need_positive("a standard deviation", allow_zero=True)
        return tuple(self.system.rounded_root(i, self.digits) for i in range(self.count))

    def _shares(self, indices: Iterable[int], bits: int) -> Iterator[Interval]:
        return (self.system.value(i, bits).times(1 / self.trace) for i in indices)

    @cached_property
    def cumulative_variance_ratio(self) -> Vector | None:
        def attempt(bits: int) -> Vector:
            sums = accumulate(self._shares(range(self.count), bits))
            return tuple(round_places(total, self.digits) for total in sums)

        return self.settle("the cumulative shares", attempt) if self.has_shares else None

    @cached_property
    def relative_error(self) -> RoundedNumber | None:
        def attempt(bits: int) -> RoundedNumber:
            if self.count >= self.rank:
                return round_exact(Fraction(0), self.digits)
            # From the kept eigenvalues, since the others may be known only roughly.
            kept = sum(self._shares(range(self.count), bits), Interval.point(0))
            lost = Interval.point(1) + kept.times(-1)
            if lost.low <= 0:
                raise Unsettled(bits)
            return round_significant(lost.sqrt(bits), self.digits)

        return self.settle("the relative error", attempt) if self.has_shares else None

    def _need_positive(self, subject: str, allow_zero: bool = False) -> None:
        for i, value in enumerate(self.eigenvalues):
            if value.mantissa < 0 or (value.mantissa == 0 and not allow_zero):
                raise InputError(
                    f"{subject} is undefined for component {i + 1}, whose eigenvalue is "
                    f"{'negative' if value.mantissa else '0'}; keep at most {i} (keep, --keep)"
                )

    @cached_property
    def factor_pattern(self) -> Grid:
        self._need_positive("the factor pattern", allow_zero=True)
        return self.settle_scores("the factor pattern", self.stretched_axes, self.system.size)

    def scale_factors(self, bits: int, power: int) -> list[Interval]:
        squares = self.covariance.squared_scales or [Fraction(1)] * self.system.size
        return [Interval.point(square**power).sqrt(bits) for square in squares]

    def tables(self, rows: Data) -> Iterator[Table]:
        """New rows, in parts. If they name their columns, the names must be those fitted."""
        fitted, given = self.covariance.variables, column_names(rows)
        # The names x1, x2, ... may be ours, for a table that had none.
        if fitted != variable_names(None, len(fitted)) or set(given or ()) == set(fitted):
            check_names(rows, fitted)
        return table_chunks(rows, len(fitted))

    def _centred(self, table: Table) -> Table:
        return table if self.covariance.mean is None else table.minus(self.covariance.mean)

    def _scores(self, table: Table, whiten: bool, bits: int) -> Enclosure:
        """A row per component."""
        pairs = zip(self.scale_factors(bits, -1), table.denominators, strict=True)
        factors = [scale.times(Fraction(1, bottom)) for scale, bottom in pairs]
        axes = self.axes(bits).scale_columns(factors, bits)
        if whiten:
            axes = axes.scale_rows(self._whitening(bits, inverse=False), bits)
        axes = axes.trimmed(bits + spread([factor.high for factor in factors]))
        return axes @ Enclosure(table.columns)

    def check_whitening(self) -> None:
        if not self.covariance.whitens:
            raise InputError("pair-weighted eigenvalues are not variances; do not whiten")
        self._need_positive("whitening")

    def _whitening(self, bits: int, inverse: bool) -> list[Interval]:
        self.check_whitening()
        roots = self.system.roots(self.count, bits)
        return roots if inverse else [root.reciprocal() for root in roots]

    def transform(self, table: Table, whiten: bool) -> Grid:
        centred = self._centred(table)
        rows = self.settle_rows(
            "the scores",
            lambda bits: self._scores(centred, whiten, bits),
            [self.digits - 1] * self.count if whiten else self.root_places,
            self.root_range_bits + 16,
        )
        return Flipped(rows, table.height)

    @cached_property
    def _column_places(self) -> list[int]:
        """Decimal places that give each column's deviation its digits, or a constant its own."""
        mean = self.covariance.mean or [Fraction(0)] * self.system.size
        return [
            self.digits - 1 - (decade(variance) // 2 if variance else decade(centre or Fraction(1)))
            for variance, centre in zip(self.covariance.variances, mean, strict=True)
        ]

    def _in_data_space(
        self, subject: str, scores: Callable[[int], Enclosure], start: Table, subtract: bool
    ) -> Grid:
        """start plus or minus the rows that the scores (a row per component) stand for."""

        def enclose(bits: int) -> Enclosure:
            if not self.count:
                return start.enclosure().T
            axes = self.axes(bits).scale_columns(self.scale_factors(bits, 1), bits)
            change = axes.trimmed(bits + 8).T @ scores(bits)
            return start.enclosure().T + (-change if subtract else change)

        columns = self.settle_rows(subject, enclose, self._column_places, self.root_range_bits + 16)
        return Flipped(columns, start.height)

    def _means(self, height: int) -> Table:
        mean = self.covariance.mean or [Fraction(0)] * self.system.size
        return Table([[m.numerator] * height for m in mean], [m.denominator for m in mean])

    def inverse_transform(self, scores: Table | int, whiten: bool) -> Grid:
        """With no component kept there are no scores, only a number of rows."""

        def enclose(bits: int) -> Enclosure:
            assert isinstance(scores, Table)
            given = scores.enclosure().T
            return given.scale_rows(self._whitening(bits, inverse=True), bits) if whiten else given

        height = scores if isinstance(scores, int) else scores.height
        return self._in_data_space("the rows", enclose, self._means(height), subtract=False)

    def project(self, table: Table, residual: bool) -> Grid:
        """The rows' nearest points on the fitted manifold, or what those leave over."""
        centred = self._centred(table)
        return self._in_data_space(
            "the residuals" if residual else "the reconstruction",
            lambda bits: self._scores(centred, False, bits),
            centred if residual else self._means(table.height),
            subtract=residual,
        )
