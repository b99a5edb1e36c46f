"""The result of a PCA."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from refpca.analysis.quantities import Quantities
from refpca.analysis.retention import checked_share
from refpca.analysis.views import (
    FORMAT_VERSION,
    Number,
    Printable,
    View,
    as_bounds,
    as_decimal,
    as_text,
    numbered,
)
from refpca.errors import InputError
from refpca.exact.numbers import exact
from refpca.exact.proved import Bounds, Mpf
from refpca.exact.table import Data, Table, column_names, table_chunks
from refpca.files.document import Block, Grid, Heading, Paragraph, counted, listing

if TYPE_CHECKING:
    from refpca.analysis.closed_forms import ClosedForms

_SHARES_SHOWN = (80, 90, 95, 99)


class PCANumbers(View[Quantities, Number]):
    """The real numbers of a PCA. Per-component arrays hold the kept components, largest first."""

    @cached_property
    def eigenvalues(self) -> tuple[Number, ...]:
        """The variances along the components, correctly rounded."""
        return self._vector(self._source.eigenvalues)

    @cached_property
    def components(self) -> tuple[tuple[Number, ...], ...]:
        """Unit eigenvectors, one per row, to `digits` decimal places."""
        return self._grid(self._source.vectors)

    @cached_property
    def loadings(self) -> tuple[tuple[Number, ...], ...]:
        """The components as unit columns, a row per variable. See also `factor_pattern`."""
        columns = tuple(zip(*self.components, strict=True))
        return columns or ((),) * self._source.system.size

    @cached_property
    def factor_pattern(self) -> tuple[tuple[Number, ...], ...]:
        """The loadings times each component's standard deviation, a row per variable."""
        return self._grid(self._source.factor_pattern)

    @cached_property
    def explained_variance_ratio(self) -> tuple[Number, ...] | None:
        """Shares of the whole variance; None if it is 0 or an eigenvalue is negative."""
        return self._optional(self._source.shares)

    @cached_property
    def cumulative_variance_ratio(self) -> tuple[Number, ...] | None:
        return self._optional(self._source.cumulative)

    @cached_property
    def relative_error(self) -> Number | None:
        """The square root of the share of the variance that the kept components miss."""
        error = self._source.relative_error
        return None if error is None else self._vector([error])[0]

    @cached_property
    def singular_values(self) -> tuple[Number, ...] | None:
        """sqrt(divisor * eigenvalue); None where there is no divisor."""
        return self._optional(self._source.singular_values)

    @cached_property
    def standard_deviations(self) -> tuple[Number, ...]:
        """sqrt(eigenvalue), correctly rounded."""
        return self._vector(self._source.standard_deviations)

    @cached_property
    def mean(self) -> tuple[Number, ...] | None:
        """None for a covariance matrix given without its rows."""
        return self._optional(self._source.mean)

    @cached_property
    def scale(self) -> tuple[Number, ...] | None:
        return self._optional(self._source.scale)

    def _tables(self, rows: Data) -> Iterator[Table]:
        names, fitted = column_names(rows), self._source.covariance.variables
        if names and names != fitted and fitted != tuple(numbered("x", len(fitted))):
            raise InputError(f"the columns differ from those fitted; select {listing(fitted)}")
        return table_chunks(rows, len(fitted))

    def transform(self, rows: Data, whiten: bool = False) -> tuple[tuple[Number, ...], ...]:
        """Scores, to `digits` digits of each component's standard deviation."""
        parts = (self._source.transform(table, whiten) for table in self._tables(rows))
        return self._grid(row for part in parts for row in part)

    def inverse_transform(
        self, scores: Data, whiten: bool = False
    ) -> tuple[tuple[Number, ...], ...]:
        """The rows with these scores, to `digits` digits of each column's standard deviation."""
        source = self._source
        if not source.count:
            scores = list(scores)
            if any(len(row) for row in scores):
                raise InputError("no component was kept; give each row of scores as []")
            return self._grid(source.inverse_transform(len(scores), whiten) if scores else ())
        parts = (source.inverse_transform(t, whiten) for t in table_chunks(scores, source.count))
        return self._grid(row for part in parts for row in part)

    def reconstruct(self, rows: Data) -> tuple[tuple[Number, ...], ...]:
        """Each row as the kept components render it, with no rounding of scores on the way."""
        parts = (self._source.project(table, residual=False) for table in self._tables(rows))
        return self._grid(row for part in parts for row in part)

    def residuals(self, rows: Data) -> tuple[tuple[Number, ...], ...]:
        """Each row minus its reconstruction, in the units of the data."""
        parts = (self._source.project(table, residual=True) for table in self._tables(rows))
        return self._grid(row for part in parts for row in part)


class PCAResult(Printable, PCANumbers[Mpf]):
    """A certified PCA. Numbers are `mpf`; three views give the same ones in other forms."""

    @cached_property
    def enclosures(self) -> PCANumbers[Bounds]:
        """Each number as (low, high) Fractions that contain the true value."""
        return PCANumbers(self._source, as_bounds)

    @cached_property
    def decimals(self) -> PCANumbers[Decimal]:
        """Each number as the Decimal that is printed."""
        return PCANumbers(self._source, as_decimal)

    @cached_property
    def text(self) -> PCANumbers[str]:
        """Each number as it is printed."""
        return PCANumbers(self._source, as_text)

    @property
    def variables(self) -> tuple[str, ...]:
        return self._source.covariance.variables

    @property
    def n_observations(self) -> int | None:
        return self._source.covariance.n_observations

    @property
    def n_components(self) -> int:
        return self._source.count

    @property
    def divisor(self) -> Fraction | None:
        return self._source.covariance.divisor

    @property
    def total_variance(self) -> Fraction:
        """The exact sum of all the eigenvalues, kept or not."""
        return self._source.trace

    @property
    def rank(self) -> int:
        """The exact number of nonzero eigenvalues, kept or not."""
        return self._source.rank

    @property
    def multiplicities(self) -> tuple[int, ...]:
        """How often each kept eigenvalue occurs in the whole spectrum."""
        return self._source.multiplicities

    @property
    def retained(self) -> dict[str, int | None]:
        """How many components Kaiser's rule and the broken-stick rule would keep."""
        return {"kaiser": self._source.kaiser, "broken_stick": self._source.broken_stick}

    @property
    def notices(self) -> tuple[str, ...]:
        """What a reader should know of the answer, and then of the way to it."""
        return self._source.notices + self._source.method_notices

    def exact(self) -> "ClosedForms":
        """The kept eigenvalues and components as SymPy expressions, for small problems."""
        from refpca.analysis.closed_forms import closed_forms

        return closed_forms(self._source)

    def count_reaching(self, share: Any) -> int:
        """The fewest components whose shares add up to at least `share`, such as "0.9"."""
        return self._source.count_reaching(checked_share(exact(share, "share")))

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
            "notices": self._source.notices,
        }

    def _spectrum_columns(self) -> dict[str, tuple[str, ...]]:
        columns = {
            "eigenvalue": self.text.eigenvalues,
            "share": self.text.explained_variance_ratio,
            "cumulative": self.text.cumulative_variance_ratio,
        }
        return {title: cells for title, cells in columns.items() if cells is not None}

    def as_grid(self) -> Grid:
        """One row per component: its eigenvalue, its shares and its entries."""
        columns = self._spectrum_columns()
        starts = zip(numbered("PC", self.n_components), *columns.values(), strict=True)
        rows = [(*a, *b) for a, b in zip(starts, self.text.components, strict=True)]
        return Grid(["component", *columns, *self.variables], rows)

    def _rules(self) -> list[tuple[str, str]]:
        rules = [("Kaiser (eigenvalue above the mean)", self._source.kaiser)]
        if self._source.broken_stick is not None:
            rules.append(("broken stick", self._source.broken_stick))
            rules += [
                (f"{percent}% of the variance", self.count_reaching(Fraction(percent, 100)))
                for percent in _SHARES_SHOWN
            ]
        return [(rule, str(count)) for rule, count in rules]

    def blocks(self) -> Iterator[Block]:
        text, names = self.text, numbered("PC", self.n_components)
        shape = counted(len(self.variables), "variable")
        if self.n_observations is not None:
            shape = f"{counted(self.n_observations, 'observation')} of {shape}"
        yield Paragraph(
            f"PCA of {shape}{', scaled' if text.scale else ''}: rank {self.rank}, "
            f"{counted(self.digits, 'proved digit')}."
        )
        yield from (Paragraph(f"Note: {notice}.") for notice in self._source.notices)
        if names:
            columns = self._spectrum_columns()
            if max(self.multiplicities) > 1:
                columns["multiplicity"] = tuple(map(str, self.multiplicities))
            yield Heading("Variance")
            yield Grid(["", *columns], zip(names, *columns.values(), strict=True))
            yield Heading("Components")
            yield Grid(["", *names], zip(self.variables, *text.components, strict=True))
        if given := {k: v for k, v in (("mean", text.mean), ("scale", text.scale)) if v}:
            yield Heading("Columns")
            yield Grid(["", *given], zip(self.variables, *given.values(), strict=True))
        yield Heading("Components that each rule keeps")
        yield Grid(["rule", "keeps"], self._rules())
