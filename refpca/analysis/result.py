"""The result of a PCA."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from refpca.analysis.certified import Certified
from refpca.analysis.quantities import Quantities
from refpca.analysis.retention import checked_share
from refpca.analysis.views import (
    FORMAT_VERSION,
    GridField,
    Number,
    NumberField,
    OptionalField,
    VectorField,
    View,
    numbered,
)
from refpca.data.cells import exact
from refpca.data.table import Data, table_chunks
from refpca.engine.bounds.rounded import Bounds, Mpf
from refpca.errors import InputError
from refpca.messages import counted
from refpca.output.document import Block, Grid, Heading, Paragraph

if TYPE_CHECKING:
    from refpca.analysis.closed_forms import ClosedForms

SHARES_SHOWN = (80, 90, 95, 99)


class PCANumbers(View[Quantities, Number]):
    """The real numbers of a PCA. Per-component arrays hold the kept components, largest first."""

    eigenvalues = VectorField()
    """The variances along the components, correctly rounded."""
    components = GridField()
    """Unit eigenvectors, one per row, to `digits` decimal places."""
    loadings = GridField()
    """The components as unit columns, a row per variable. See also `factor_pattern`."""
    factor_pattern = GridField()
    """The loadings times each component's standard deviation, a row per variable."""
    explained_variance_ratio = OptionalField()
    """Shares of the whole variance; None if it is 0 or an eigenvalue is negative."""
    cumulative_variance_ratio = OptionalField()
    relative_error = NumberField()
    """The square root of the share of the variance that the kept components miss."""
    singular_values = OptionalField()
    """sqrt(divisor * eigenvalue); None where there is no divisor."""
    standard_deviations = VectorField()
    """sqrt(eigenvalue), correctly rounded."""
    mean = OptionalField()
    """None for a covariance matrix given without its rows."""
    scale = OptionalField()

    def transform(self, rows: Data, whiten: bool = False) -> tuple[tuple[Number, ...], ...]:
        """Scores, to `digits` digits of each component's standard deviation."""
        source = self._source
        return self._each(partial(source.transform, whiten=whiten), source.tables(rows))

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
        tables = table_chunks(scores, source.count)
        return self._each(partial(source.inverse_transform, whiten=whiten), tables)

    def reconstruct(self, rows: Data) -> tuple[tuple[Number, ...], ...]:
        """Each row as the kept components render it, with no rounding of scores on the way."""
        return self._each(partial(self._source.project, residual=False), self._source.tables(rows))

    def residuals(self, rows: Data) -> tuple[tuple[Number, ...], ...]:
        """Each row minus its reconstruction, in the units of the data."""
        return self._each(partial(self._source.project, residual=True), self._source.tables(rows))


class PCAResult(
    Certified[PCANumbers[Bounds], PCANumbers[Decimal], PCANumbers[str]], PCANumbers[Mpf]
):
    """A certified PCA. Numbers are `mpf`; three views give the same ones in other forms."""

    _numbers = PCANumbers
    _source: Quantities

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

    def as_grid(self, name: str | None = None) -> Grid:
        """One row per component: its eigenvalue, its shares and its entries. Or one array."""
        if name is not None:
            return super().as_grid(name)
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
                for percent in SHARES_SHOWN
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
