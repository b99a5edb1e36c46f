"""The derivation of PCA, step by step, with one table's own numbers. Every digit is proved."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from refpca import formulas
from refpca.analysis.base import as_text
from refpca.analysis.closed_forms import MAX_VARIABLES, polynomial_formula, similar_rational, x
from refpca.analysis.covariance import Scale
from refpca.analysis.pca import pca
from refpca.analysis.result import SHARES_SHOWN, PCAResult
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, check_aligned, whole_table
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import RoundedNumber
from refpca.engine.bounds.rounding import decade, round_exact, round_places
from refpca.engine.integers.product import dot
from refpca.errors import InputError
from refpca.messages import counted, numbered
from refpca.output.document import Block, Formula, Grid, Heading, Paragraph, plain_data
from refpca.output.printable import FORMAT_VERSION, Printable

_SHOWN, _SCORED = 6, 3  # the side of a matrix that is shown, and the rows of scores
_SPARE_BITS = 32  # so that the first attempt usually settles the rounding


class Explanation(Printable):
    """Large matrices are cut to their first rows and columns."""

    def __init__(self, fit: PCAResult, table: Table | None, weights: Table | None = None) -> None:
        self._blocks = list(_Derivation(fit, table, weights).blocks())
        self._fit = fit

    def blocks(self) -> Iterator[Block]:
        return iter(self._blocks)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "digits": self._fit.digits,
            "eigenvalues": self._fit.text.eigenvalues,
            "steps": list(map(plain_data, self._blocks)),
        }


def explain(
    rows: Data,
    digits: int = 8,
    *,
    scale: Scale = False,
    center: bool = True,
    ddof: Any = None,
    keep: int | str | None = None,
) -> Explanation:
    """The worked derivation for a table. `keep` is the k of the residual-variance identity."""
    check_aligned(scale, rows, "columns", "scale")
    table = whole_table(rows)
    moments = Moments.of_table(table)
    keep = usual_count(table.width) if keep is None else keep
    return Explanation(
        pca(moments, digits, scale=scale, center=center, ddof=ddof, keep=keep), table
    )


def usual_count(variables: int) -> int:
    """Two components, or as many as leave something over."""
    return max(1, min(2, variables - 1))


class _Derivation:
    def __init__(self, fit: PCAResult, table: Table | None, weights: Table | None) -> None:
        self.fit, self.pairs, self.table = fit, fit._pairs, table
        self.covariance = fit._covariance
        self.system = self.pairs.system
        self.digits = fit.digits
        self.size, self.weighted = self.system.size, weights is not None
        self.shown = range(min(_SHOWN, self.size))
        self.squares = self.covariance.squared_scales or [Fraction(1)] * self.size
        self.masses = [row[0] for row in weights.fractions()] if weights else None
        # What has no scale of its own is shown to the digits of the total variance.
        self.places = self.digits - 1 - decade(self.fit.total_variance or Fraction(1))

    def text(self, number: RoundedNumber) -> str:
        return as_text([number], self.digits)[0]

    def blocks(self) -> Iterator[Block]:
        yield Paragraph(
            f"Principal components, step by step. Numbers are rounded to {self.digits} proved "
            "digits, which for a covariance are those of the product of its two standard "
            "deviations. The steps themselves use the exact values."
        )
        if self.table:
            yield from self.centring(self.table)
        for step in (
            self.matrix,
            self.lagrangian,
            self.polynomial,
            self.eigenpairs,
            self.scores,
            self.deflation,
            self.identity,
            self.rules,
        ):
            yield from step()

    def exact(self, value: Fraction) -> str:
        return self.text(round_exact(value, self.digits))

    def grid(self, labels: Sequence[str], rows: Sequence[Sequence[str]], height: int) -> Grid:
        """The corner of a matrix with a column per variable."""
        more = ["..."] * (self.size > _SHOWN)
        body = [[label, *row, *more] for label, row in zip(labels, rows, strict=False)]
        header = ["", *self.fit.variables[:_SHOWN], *more]
        return Grid(header, body + [["..."] * len(header)] * (height > len(rows)))

    def centring(self, table: Table) -> Iterator[Block]:
        mean = self.covariance.mean or ()
        yield Heading("Centring")
        if any(mean):
            yield Paragraph(f"Subtract the {'weighted ' * self.weighted}mean m of each column.")
        else:
            yield Paragraph("The origin m is 0, so the rows stay as they are.")
        yield Formula("Xc = X - 1 m'", r"X_c = X - \mathbf{1} m^\top")
        first = table.take_rows(range(min(_SHOWN, table.height))).minus(mean).fractions()
        rows = [[self.exact(row[j]) for j in self.shown] for row in [list(mean), *first]]
        yield self.grid(["m", *numbered("row ", len(first))], rows, table.height + 1)
        if scales := self.fit.text.scale:
            yield Paragraph(
                "Then divide each column by its scale: its standard deviation, unless other scales "
                "were given. The units of a column then no longer decide how much it counts. Xc "
                "now means the scaled table."
            )
            yield self.grid(["scale"], [scales[:_SHOWN]], 1)

    def standardised(self, table: Table, bits: int) -> Enclosure:
        """Xc, with each row multiplied by sqrt(weight / divisor)."""
        assert self.covariance.divisor is not None
        bits += spread(self.squares)
        masses = self.masses or [Fraction(1)] * table.height
        rows = table.minus(self.covariance.mean or ()).enclosure()
        rows = rows.scale_columns([Interval.point(1 / s).sqrt(bits) for s in self.squares], bits)
        roots = {m: Interval.point(m / self.covariance.divisor).sqrt(bits) for m in set(masses)}
        return rows.scale_rows([roots[mass] for mass in masses], bits).trimmed(bits)

    def corner(self, bits: int) -> Enclosure:
        """The part of C that is shown."""
        if self.table is None:
            return self.covariance.matrix.enclose(bits).take(self.shown).T.take(self.shown)
        columns = self.standardised(self.table, bits).T.take(self.shown)
        return columns @ columns.T

    def square_grid(
        self, enclose: Callable[[int], Enclosure], least_places: int | None = None
    ) -> Grid:
        """Entry (i, j) gets the digits of sqrt(C_ii C_jj), and at least so many places."""
        variances = [self.covariance.variances[j] / self.squares[j] for j in self.shown]

        def rounded(matrix: Enclosure, i: int, j: int) -> str:
            size = variances[i] * variances[j]
            places = self.digits - 1 - decade(size) // 2 if size else self.places
            places = places if least_places is None else max(places, least_places)
            return self.text(round_places(matrix.entry(i, j), places))

        def attempt(bits: int) -> list[list[str]]:
            matrix = enclose(bits)
            return [[rounded(matrix, i, j) for j in self.shown] for i in self.shown]

        return self.grid(
            self.fit.variables, self.pairs.settle("a matrix", attempt, _SPARE_BITS), self.size
        )

    def places_after(self, count: int) -> int | None:
        """Those of the eigenvalue that follows the first `count`, unless it is 0."""
        value = self.system.rounded(count, self.digits) if count < self.size else None
        return -value.exponent if value and value.mantissa else None

    def matrix(self) -> Iterator[Block]:
        yield Heading("Covariance matrix")
        if divisor := self.covariance.divisor:
            yield Paragraph(f"The divisor is d = {self.exact(divisor)}.")
            middle = (" diag(w) ", r"\operatorname{diag}(w)") if self.weighted else ("", "")
            yield Formula(f"C = Xc'{middle[0]}Xc / d", rf"C = X_c^\top {middle[1]} X_c / d")
        yield self.square_grid(self.corner)
        yield Paragraph(f"Its trace, the total variance, is {self.exact(self.fit.total_variance)}.")

    def lagrangian(self) -> Iterator[Block]:
        yield Heading("Lagrangian")
        yield Paragraph(
            "The variance along a direction a is a'Ca. To maximise it subject to a'a = 1, set the "
            "gradient of the Lagrangian to zero."
        )
        yield Formula(
            "L = a'Ca - lambda (a'a - 1)\n2Ca - 2 lambda a = 0\n(C - lambda I) a = 0",
            r"L = a^\top C a - \lambda (a^\top a - 1), \qquad 2Ca - 2\lambda a = 0, \qquad "
            r"(C - \lambda I)\, a = 0",
        )
        yield Paragraph(
            "So a is an eigenvector, and its variance is its eigenvalue: take the largest. "
            "Each later axis must also be orthogonal to the earlier ones. The multipliers of those "
            "constraints turn out to be 0, so it is an eigenvector too."
        )

    def polynomial(self) -> Iterator[Block]:
        yield Heading("Characteristic polynomial")
        yield Paragraph("A nonzero solution exists where det(xI - C) = 0.")
        try:
            polynomial = similar_rational(self.covariance.matrix).charpoly(x).as_expr()
            yield polynomial_formula(polynomial)
        except InputError:
            reason = "degree" if self.size > MAX_VARIABLES else "length"
            yield Paragraph(
                f"That polynomial, of degree {self.size}, is left out for its {reason}."
            )

    def eigenpairs(self) -> Iterator[Block]:
        yield Heading("Eigenpairs")
        yield Paragraph(f"C has rank {self.fit.rank}. Its largest eigenvalues are:")
        values = [self.text(self.system.rounded(i, self.digits)) for i in self.shown]
        more = [("...", "...")] * (self.size > _SHOWN)
        yield Grid(
            ["j", "eigenvalue"], [*zip(numbered("", len(values)), values, strict=True), *more]
        )
        if count := self.fit.n_components:
            yield Paragraph(f"The unit eigenvectors of the first k = {count} are:")
            rows = [row[:_SHOWN] for row in self.fit.text.components[:_SHOWN]]
            yield self.grid(numbered("v", count), rows, count)

    def scores(self) -> Iterator[Block]:
        if not self.table or not self.fit.n_components:
            return
        yield Heading("Scores")
        yield Paragraph("The scores Xc V are the rows' coordinates along those axes.")
        first = self.fit.text.transform(self.table.take_rows(range(self.table.height)[:_SCORED]))
        header = ["", *numbered("PC", self.fit.n_components)[:_SHOWN]]
        rows = [[f"row {i}", *row[:_SHOWN]] for i, row in enumerate(first, 1)]
        yield Grid(header, rows + [["..."] * len(header)] * (self.table.height > _SCORED))

    def deflation(self) -> Iterator[Block]:
        def deflated(bits: int) -> Enclosure:
            axis = self.system.vectors(1, bits).T.take(self.shown)
            value = self.system.value(0, bits)
            if value.low < 0:
                return self.corner(bits) + axis.scale_columns([value.times(-1)], bits) @ axis.T
            return self.corner(bits) - axis.scale_columns([value], bits) @ axis.T

        yield Heading("Deflation")
        yield Paragraph(
            "Removing the first component leaves a matrix with the same eigenvectors, in which the "
            "first eigenvalue has become 0. Its largest variance is then the second component's."
        )
        yield Formula("C - lambda_1 v_1 v_1'", r"C - \lambda_1 v_1 v_1^\top")
        yield self.square_grid(deflated, self.places_after(1))

    def residual_sum(self, table: Table, bits: int) -> Interval:
        rest = self.standardised(table, bits)
        if self.pairs.count:
            axes = self.pairs.axes(bits)
            rest = rest - (rest @ axes.T).trimmed(bits) @ axes
        squares = sum(dot(row, row) for row in rest.rows)
        doubt = sum(
            rest.radius * (2 * sum(map(abs, row)) + len(row) * rest.radius) for row in rest.rows
        )
        return Interval(squares - doubt, squares + doubt, rest.unit**2)

    def sum_text(self, enclose: Callable[[int], Interval]) -> str:
        """A sum of what the kept components leave over."""
        own = self.places_after(self.pairs.count)
        places = self.places if own is None else own
        return self.text(
            self.pairs.settle("a sum", lambda b: round_places(enclose(b), places), _SPARE_BITS)
        )

    def identity(self) -> Iterator[Block]:
        count, table = self.pairs.count, self.table

        def tail(bits: int) -> Interval:
            values = (
                self.system.value(i, bits)
                for i in range(count, min(self.size, self.covariance.matrix.size))
            )
            return sum(values, Interval.point(0))

        yield Heading("Residual variance")
        yield Paragraph(
            f"Project the rows on the first k = {count} axes. The squared error, divided by the "
            "same d as the covariance, is the sum of the other eigenvalues."
        )
        weight = ("w_i ", "w_i") if self.weighted else ("", "")
        yield Formula(
            f"sum_i {weight[0]}||x_i - V V' x_i||^2 / d = sum_(j > k) lambda_j",
            rf"\frac{{1}}{{d}} \sum_i {weight[1]} \lVert x_i - V V^\top x_i \rVert^2"
            r" = \sum_{j > k} \lambda_j",
        )
        sides = [("right, from the eigenvalues", self.sum_text(tail))]
        if table:
            sides.insert(
                0, ("left, from the rows", self.sum_text(lambda b: self.residual_sum(table, b)))
            )
        yield Grid(["side", "value"], sides)

    def rules(self) -> Iterator[Block]:
        fit = self.fit
        yield Heading("How many components to keep")
        threshold = formulas.kaiser_threshold(fit.total_variance, self.size)
        yield Paragraph(
            f"Kaiser's rule keeps the eigenvalues above their mean, tr C / p = "
            f"{self.exact(threshold)}: {counted(fit._kaiser, 'component')}."
        )
        if not fit._has_shares:
            yield Paragraph(
                "Shares of the variance are undefined here, and so are the other rules."
            )
            return
        yield Paragraph(
            "The broken-stick rule keeps components while the share lambda_j / tr C is above "
            f"(1/j + ... + 1/p) / p: {counted(fit._broken_stick or 0, 'component')}."
        )
        lengths = formulas.broken_stick_lengths(self.size)
        shares = [
            self.text(self.system.rounded(i, self.digits, 1 / fit.total_variance))
            for i in self.shown
        ]
        rows = zip(numbered("", len(shares)), shares, map(self.exact, lengths), strict=False)
        yield Grid(["j", "share", "stick"], list(rows))
        counts = ", ".join(
            f"{fit.count_reaching(Fraction(percent, 100))} for {percent}%"
            for percent in SHARES_SHOWN
        )
        yield Paragraph(
            f"The threshold rule keeps the fewest whose shares reach a target: {counts}."
        )
