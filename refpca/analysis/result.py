"""The result of a PCA."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

from refpca.analysis import retention
from refpca.analysis.base import (
    Labels,
    Matrix,
    Result,
    Vector,
    matrix,
    number,
    optional_vector,
    vector,
)
from refpca.analysis.covariance import Covariance
from refpca.analysis.diagnostics import Diagnostics
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector, round_root
from refpca.analysis.methods import TextbookGuesser
from refpca.analysis.new_rows import Fills, fitted_columns, score_frame
from refpca.analysis.options import Precision
from refpca.data.cells import exact
from refpca.data.floats import reading_numbers
from refpca.data.moments import RowKeeper
from refpca.data.table import (
    Data,
    Table,
    TableSource,
    check_aligned,
    no_rows,
    table_chunks,
    whole_table,
)
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import Flipped, RoundedNumber
from refpca.engine.bounds.rounding import Unsettled, round_exact, round_places, round_significant
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import InputError
from refpca.messages import counted, numbered
from refpca.output.document import Block, Grid, Heading, Paragraph
from refpca.output.printable import FORMAT_VERSION

if TYPE_CHECKING:
    from refpca.analysis.closed_forms import ClosedForms

SHARES_SHOWN = (80, 90, 95, 99)
INDEFINITE = (
    "the matrix has a negative eigenvalue, so it is not a covariance matrix; "
    "shares of the variance are undefined"
)


def _range_text(count: Any) -> str:
    """A count that is not settled comes as (least, most)."""
    least, most = count if isinstance(count, tuple) else (count, count)
    return str(least) if least == most else f"{least} to {most}"


class PCAResult(Result):
    """A certified PCA. Per-component arrays hold the kept components, largest first."""

    _fills: Fills = None

    def __init__(
        self,
        covariance: Covariance,
        precision: Precision,
        rule: retention.Rule,
        guesser: TextbookGuesser | None = None,
        notices: Iterable[str] = (),
        rows: RowKeeper | None = None,
    ) -> None:
        self._covariance, self._rule, self._rows = covariance, rule, rows
        size, self._trace = len(covariance.variables), covariance.trace
        rule.check(size)
        self._system = system = Eigensystem(
            covariance.matrix, precision.bits, precision.max_bits, guesser, rule.count
        )
        self._is_indefinite = indefinite = system.compare(size - 1, Fraction(0)) < 0
        self._has_shares = bool(self._trace) and not indefinite
        self._kaiser = retention.kaiser(system, self._trace)
        self._broken_stick = None if indefinite else retention.broken_stick(system, self._trace)
        pairs = Eigenpairs(system, precision, self._count())
        # By default a wide table just ends among its zeros.
        cuts = pairs.cut_notices() if rule != retention.Rule() else ()
        super().__init__(pairs, "PCA", [*notices, *[INDEFINITE] * indefinite, *cuts])
        self._method_notices = tuple(guesser.notices() if guesser else ())
        self._projection = Diagnostics(covariance, pairs)

    def _count(self) -> int:
        rule, size = self._rule, self._system.size
        if rule.count is not None:
            return rule.count
        if rule.share is not None:
            return self.count_reaching(rule.share)
        if rule.name == "kaiser":
            return self._kaiser
        if rule.name == "broken-stick":
            self._need_definite("the broken-stick rule")
            return self._broken_stick or 0
        return min(self.n_observations or size, size)

    def _need_definite(self, subject: str) -> None:
        if self._is_indefinite:
            raise InputError(
                f"{subject} is undefined, as the matrix has a negative eigenvalue; "
                "keep a count of components, or repair the matrix"
            )

    def _shares(self, bits: int) -> Iterator[Interval]:
        values = (self._system.value(i, bits) for i in range(self.n_components))
        return (value.times(1 / self._trace) for value in values)

    def _labels(self, array: str) -> Labels:
        names = numbered("PC", self.n_components)
        if array in ("loadings", "factor_pattern", "contributions", "mean", "scale"):
            return self.variables, names
        return names, self.variables

    @vector
    def eigenvalues(self) -> RoundedVector:
        """The variances along the components, correctly rounded."""
        return self._pairs.eigenvalues

    @matrix
    def components(self) -> RoundedGrid:
        """Unit eigenvectors, one per row, to `digits` decimal places."""
        return self._pairs.components

    @matrix
    def loadings(self) -> RoundedGrid:
        """The components as unit columns, a row per variable. See also `factor_pattern`."""
        return Flipped(self._pairs.components, self._system.size)

    @matrix
    def factor_pattern(self) -> RoundedGrid:
        """The loadings times each component's standard deviation, a row per variable."""
        self._projection.need_positive("the factor pattern", allow_zero=True)
        pairs = self._pairs
        return pairs.settle_scores("the factor pattern", pairs.stretched_axes, self._system.size)

    @matrix
    def contributions(self) -> RoundedGrid:
        """The squared loadings, a row per variable. Each column adds up to 1."""
        return self._projection.contributions()

    @optional_vector
    def explained_variance_ratio(self) -> RoundedVector | None:
        """Shares of the whole variance; None if it is 0 or an eigenvalue is negative."""
        return self._pairs.shares_of(self._trace) if self._has_shares else None

    @optional_vector
    def cumulative_variance_ratio(self) -> RoundedVector | None:
        def attempt(bits: int) -> RoundedVector:
            return tuple(round_places(own, self.digits) for own in accumulate(self._shares(bits)))

        return self._pairs.settle("the cumulative shares", attempt) if self._has_shares else None

    @number
    def relative_error(self) -> RoundedNumber | None:
        """The square root of the share of the variance that the kept components miss."""

        def attempt(bits: int) -> RoundedNumber:
            if self.n_components >= self.rank:
                return round_exact(Fraction(0), self.digits)
            # From the kept eigenvalues, since the others may be known only roughly.
            lost = Interval.point(1) + sum(self._shares(bits), Interval.point(0)).times(-1)
            if lost.low <= 0:
                raise Unsettled(bits)
            return round_significant(lost.sqrt(bits), self.digits)

        return self._pairs.settle("the relative error", attempt) if self._has_shares else None

    @optional_vector
    def singular_values(self) -> RoundedVector | None:
        """sqrt(divisor * eigenvalue); None where there is no divisor."""
        return self._pairs.roots(self.divisor) if self.divisor else None

    @vector
    def standard_deviations(self) -> RoundedVector:
        """sqrt(eigenvalue), correctly rounded."""
        self._projection.need_positive("a standard deviation", allow_zero=True)
        return self._pairs.roots()

    @optional_vector
    def mean(self) -> RoundedVector | None:
        """None for a covariance matrix given without its rows."""
        mean = self._covariance.mean
        return None if mean is None else tuple(round_exact(value, self.digits) for value in mean)

    @optional_vector
    def scale(self) -> RoundedVector | None:
        squares = self._covariance.squared_scales
        return None if squares is None else tuple(round_root(s, self.digits) for s in squares)

    def _tables(self, rows: Data) -> Iterator[Table]:
        return fitted_columns(rows, self._covariance, self._fills, self._floats)

    def _whole_table(self, rows: Data) -> Table:
        if not (tables := list(self._tables(rows))):
            raise no_rows()
        return Table.stack(tables)

    def transform(self, rows: Data, whiten: bool = False, *, frame: bool = False) -> Any:
        """Scores, to `digits` digits of each component's standard deviation.

        frame: give a pandas frame, with the rows' labels and text columns. It holds floats, or
            every digit if it comes from `decimals` or `text`.
        """
        if frame:
            as_floats, names = self._form == "mpf", numbered("PC", self.n_components)
            scores = (self.text if as_floats else self).transform(rows, whiten)
            return score_frame(rows, scores, names, as_floats)
        return self._each(partial(self._projection.transform, whiten=whiten), self._tables(rows))

    def cos2(self, rows: Data) -> Matrix:
        """Each squared score over the row's whole squared length; 0 for a row at the centre."""
        return self._each(self._projection.cos2, self._tables(rows))

    def t2(self, rows: Data) -> Vector:
        """Hotelling's T2 of each row: the sum of its squared whitened scores."""
        return tuple(chain.from_iterable(self._each(self._projection.t2, self._tables(rows))))

    def q(self, rows: Data) -> Vector:
        """Each row's squared distance from the kept components, in the scaled units."""
        return tuple(chain.from_iterable(self._each(self._projection.q, self._tables(rows))))

    def correlations(
        self, rows: Data, supplementary: Data, weights: Iterable[Any] | None = None
    ) -> Matrix:
        """A row per supplementary column: its correlations with the components.

        The rows and weights must be those fitted. `supplementary` is a table with a row for each.
        """
        check_aligned(supplementary, rows, "index", "supplementary")
        check_aligned(weights, rows, "index", "weights")
        table = self._whole_table(rows)
        if getattr(supplementary, "ndim", 2) == 1:
            supplementary = [[cell] for cell in supplementary]
        masses = rows.rows_and_weights()[1] if isinstance(rows, TableSource) else None
        if weights is not None:
            masses = whole_table(self._read([[weight] for weight in weights]))
        more = whole_table(self._read(supplementary))
        return self._matrix(self._projection.correlations(table, more, masses))

    def inverse_transform(self, scores: Data, whiten: bool = False) -> Matrix:
        """The rows with these scores, to `digits` digits of each column's standard deviation."""
        back = partial(self._projection.inverse_transform, whiten=whiten)
        if self.n_components:
            return self._each(back, table_chunks(self._read(scores), self.n_components))
        scores = list(scores)
        if any(len(row) for row in scores):
            raise InputError("no component was kept; give each row of scores as []")
        return self._matrix(back(len(scores)) if scores else ())

    def reconstruct(self, rows: Data) -> Matrix:
        """Each row as the kept components render it, with no rounding of scores on the way."""
        return self._each(partial(self._projection.project, residual=False), self._tables(rows))

    def residuals(self, rows: Data) -> Matrix:
        """Each row minus its reconstruction, in the units of the data."""
        return self._each(partial(self._projection.project, residual=True), self._tables(rows))

    @property
    def variables(self) -> tuple[str, ...]:
        return self._covariance.variables

    @property
    def n_observations(self) -> int | None:
        return self._covariance.n_observations

    @property
    def n_components(self) -> int:
        return self._pairs.count

    @property
    def divisor(self) -> Fraction | None:
        return self._covariance.divisor

    @property
    def total_variance(self) -> Fraction:
        """The exact sum of all the eigenvalues, kept or not."""
        return self._trace

    @property
    def retained(self) -> dict[str, int | None]:
        """How many components Kaiser's rule and the broken-stick rule would keep."""
        return {"kaiser": self._kaiser, "broken_stick": self._broken_stick}

    def exact(self) -> "ClosedForms":
        """The kept eigenvalues and components as SymPy expressions, for small problems."""
        from refpca.analysis.closed_forms import closed_forms

        return closed_forms(self._pairs)

    def count_reaching(self, share: Any) -> int:
        """The fewest components whose shares add up to at least `share`, such as "0.9"."""
        wanted = retention.checked_share(exact(share, "share"))
        self._need_definite("a share of the variance")
        return retention.reaching(self._system, self._trace, wanted)

    def certificate(
        self,
        rows: Data = None,
        weights: Iterable[Any] | None = None,
        *,
        scores: bool = False,
        whiten: bool = False,
    ) -> dict[str, Any]:
        """The data, the result and the evidence for it, which `refpca.recheck` takes.

        Give the rows and weights again if the fit was loaded, or made from moments or a long table.
        """
        from refpca.analysis.certificates import of_pca

        weights = reading_numbers(weights, self._floats)
        return of_pca(self, rows, weights, "whitened" if whiten else "plain" if scores else None)

    def to_dict(self) -> dict[str, Any]:
        text = self.text
        return {
            "format_version": FORMAT_VERSION,
            "digits": self.digits,
            "n_observations": self.n_observations,
            "variables": self.variables,
            "mean": text.mean,
            "scale": text.scale,
            "rank": self.rank,
            "multiplicities": self.multiplicities,
            "eigenvalues": text.eigenvalues,
            "explained_variance_ratio": text.explained_variance_ratio,
            "cumulative_variance_ratio": text.cumulative_variance_ratio,
            "relative_error": text.relative_error,
            "singular_values": text.singular_values,
            "components": text.components,
            "retained": self.retained,
            "notices": self._notices,
        }

    def _spectrum_columns(self) -> dict[str, tuple[str, ...]]:
        columns = {
            "eigenvalue": self.text.eigenvalues,
            "share": self.text.explained_variance_ratio,
            "cumulative": self.text.cumulative_variance_ratio,
        }
        return {title: cells for title, cells in columns.items() if cells is not None}

    def as_grid(self, name: str | None = None) -> Grid:
        """One row per component: its eigenvalue, its shares and its entries. Or one array."""
        if name is not None:
            return super().as_grid(name)
        columns = self._spectrum_columns()
        starts = zip(numbered("PC", self.n_components), *columns.values(), strict=True)
        rows = [(*a, *b) for a, b in zip(starts, self.text.components, strict=True)]
        return Grid(["component", *columns, *self.variables], rows)

    def _rules(self) -> list[tuple[str, str]]:
        counts = {"Kaiser (eigenvalue above the mean)": self.retained["kaiser"]}
        if (stick := self.retained["broken_stick"]) is not None:
            counts["broken stick"] = stick
            for percent in SHARES_SHOWN:
                counts[f"{percent}% of the variance"] = self.count_reaching(Fraction(percent, 100))
        return [(rule, _range_text(count)) for rule, count in counts.items()]

    def blocks(self) -> Iterator[Block]:
        text, names = self.text, numbered("PC", self.n_components)
        shape = counted(len(self.variables), "variable")
        if self.n_observations is not None:
            shape = f"{counted(self.n_observations, 'observation')} of {shape}"
        yield self._headline(f"PCA of {shape}{', scaled' if text.scale else ''}")
        yield from (Paragraph(f"Note: {notice}.") for notice in self._notices)
        if names:
            columns = self._spectrum_columns()
            columns = {"eigenvalue": columns["eigenvalue"], **self._stable_column(), **columns}
            if counts := self._multiplicity_texts():
                columns["multiplicity"] = counts
            yield Heading("Variance")
            yield Grid(["", *columns], zip(names, *columns.values(), strict=True))
            yield Heading("Components")
            yield Grid(["", *names], zip(self.variables, *text.components, strict=True))
        if given := {k: v for k, v in (("mean", text.mean), ("scale", text.scale)) if v}:
            yield Heading("Columns")
            yield Grid(["", *given], zip(self.variables, *given.values(), strict=True))
        yield Heading("Components that each rule keeps")
        yield Grid(["rule", "keeps"], self._rules())
