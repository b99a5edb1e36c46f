"""The numbers that the pictures of a PCA show."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import sqrt
from typing import Any

from refpca.analysis.options import Precision, whole_number
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Rule
from refpca.data.table import Data, check_aligned, no_rows, row_names
from refpca.engine.bounds.rounding import decade
from refpca.errors import InputError
from refpca.messages import numbered

Groups = Iterable[Any] | None
Labels = Iterable[Any] | bool
"""A name for each point, or True for the rows' own."""

_DIGITS = 8
_PLAIN_DECADES = 5
"""Scores beyond this power of ten get a unit, which also keeps them in the range of a double."""
_LEAST_EXPONENT = -300


def _chosen_axes(axes: Iterable[int] | None, size: int) -> list[int]:
    """Three components, counting from 0. Any that is not given is the first that is free."""
    given = () if axes is None else axes
    chosen = [whole_number(k, "each axis", 1, size) - 1 for k in given] or [0, 1]
    if len(set(chosen)) != len(chosen) or len(chosen) not in (2, 3):
        raise InputError("give two or three different axes, such as 2,3")
    return [*chosen, min({0, 1, 2, 3} - set(chosen))][:3]


class Scene:
    """The chosen components to a few digits, whatever the fit keeps, as floats."""

    def __init__(
        self,
        fit: PCAResult,
        rows: Data = None,
        groups: Groups = None,
        axes: Iterable[int] | None = None,
        labels: Labels = False,
    ) -> None:
        check_aligned(groups, rows, "index", "groups")
        check_aligned(labels, rows, "index", "labels")
        self.names = fit._covariance.variables
        self.size, self.kept = len(self.names), fit.n_components
        self.chosen = _chosen_axes(axes, self.size)
        self.count = min(max(self.chosen) + 1, self.size, max(1, fit.rank))
        self.fit = PCAResult(fit._covariance, Precision.checked(_DIGITS), Rule(self.count))
        self.fit._fills = fit._fills
        if not self.fit._has_shares:
            raise InputError(
                "there is nothing to plot: the variance is 0 or an eigenvalue is negative"
            )
        self.rows = rows
        # Several pictures may go through these.
        self.groups = None if groups is None else list(groups)
        self.labels = list(labels) if isinstance(labels, Iterable) else labels
        exponent = decade(self.fit.total_variance) // 2
        self.exponent = exponent if abs(exponent) > _PLAIN_DECADES else 0

    def share(self, index: int) -> float:
        return float(100 * self.fit._system.value(index, 16).low / self.fit.total_variance)

    def _pick(self, lines: Sequence[list[float]]) -> list[list[float]]:
        """From one per component to one per axis. A component without variance gives zeros."""
        return [lines[k] if k < self.count else [0.0] * len(lines[0]) for k in self.chosen]

    def title(self, axis: int, unit: bool = True) -> str:
        index = self.chosen[axis]
        name = f"PC{index + 1} ({self.share(index) if index < self.size else 0:.1f}%)"
        return f"{name}, in units of 1e{self.exponent}" if unit and self.exponent else name

    @cached_property
    def scores(self) -> list[list[float]]:
        """A list per axis."""
        if self.rows is None:
            raise InputError("this picture needs the rows as well as the fit")
        projection = self.fit._projection
        parts = (projection.transform(table, False) for table in self.fit._tables(self.rows))
        rows = [
            [x.mantissa * 10.0 ** max(_LEAST_EXPONENT, x.exponent - self.exponent) for x in row]
            for part in parts
            for row in part
        ]
        if not rows:
            raise no_rows()
        if self.groups is not None and len(self.groups) != len(rows):
            raise InputError(f"{len(self.groups)} groups for {len(rows)} rows; give one per row")
        return self._pick(list(map(list, zip(*rows, strict=True))))

    def point_names(self) -> list[str]:
        """The labels that were given, or else the rows' own, or else numbers."""
        given, count = None if isinstance(self.labels, bool) else self.labels, len(self.scores[0])
        return row_names(self.rows, given, count) or numbered("", count)

    @cached_property
    def axes(self) -> list[list[float]]:
        return self._pick([[float(x.decimal()) for x in row] for row in self.fit._pairs.components])

    def correlations(self) -> list[tuple[float, float]]:
        covariance = self.fit._covariance
        scales = covariance.squared_scales or [Fraction(1)] * self.size
        pattern = [
            [Fraction(row[k].decimal() if k < self.count else 0) for k in self.chosen]
            for row in map(list, self.fit._rounded("factor_pattern"))
        ]

        def correlation(entry: Fraction, variance: Fraction) -> float:
            size = min(1.0, sqrt(entry * entry / variance)) if variance else 0.0
            return size if entry >= 0 else -size

        triples = zip(pattern, covariance.variances, scales, strict=True)
        return [(correlation(row[0], v / s), correlation(row[1], v / s)) for row, v, s in triples]
