"""How well the components show each row and each variable, enclosed and rounded.

The definitions are those in `formulas.py`. All are in the analysed units: centred, then scaled.
"""

from fractions import Fraction
from operator import mul

from refpca.analysis.eigenpairs import RoundedGrid
from refpca.analysis.projection import Projection
from refpca.data.table import Table
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import Flipped
from refpca.engine.bounds.rounding import Unsettled, decade
from refpca.engine.integers.product import dot, transpose
from refpca.errors import InputError


def _column_sums(matrix: Enclosure) -> Enclosure:
    return Enclosure([[1] * len(matrix.rows)]) @ matrix


def _centred_squares(table: Table, masses: list[int]) -> tuple[list[Fraction], list[Fraction]]:
    """Each column's weighted mean, and its weighted sum of squares about that."""
    pairs = zip(table.columns, table.denominators, strict=True)
    means = [Fraction(dot(masses, column), sum(masses) * bottom) for column, bottom in pairs]
    centred = table.minus(means)
    return means, [
        Fraction(dot(list(map(mul, column, masses)), column), bottom * bottom)
        for column, bottom in zip(centred.columns, centred.denominators, strict=True)
    ]


class Diagnostics(Projection):
    def contributions(self) -> RoundedGrid:
        pairs = self.pairs
        rows = pairs.settle_rows(
            "the contributions",
            lambda bits: pairs.axes(bits).squared(),
            [pairs.digits] * pairs.count,
        )
        return Flipped(rows, pairs.system.size)

    def _squared_lengths(self, centred: Table, bits: int) -> Enclosure:
        squares = self.covariance.squared_scales or [Fraction(1)] * centred.width
        pairs = zip(squares, centred.denominators, strict=True)
        units = [Interval.point(1 / (square * bottom * bottom)) for square, bottom in pairs]
        weights = Enclosure([[1] * centred.width]).scale_columns(units, bits)
        return weights @ Enclosure(centred.columns).squared()

    def cos2(self, table: Table) -> RoundedGrid:
        centred = self._centred(table)
        is_away = list(map(any, zip(*centred.columns, strict=True)))

        def enclose(bits: int) -> Enclosure:
            lengths = self._squared_lengths(centred, bits)
            entries = [lengths.entry(0, i) for i in range(table.height)]
            if any(away and own.lower <= 0 for away, own in zip(is_away, entries, strict=True)):
                raise Unsettled(bits)
            factors = [
                own.reciprocal() if away else Interval.point(0)
                for away, own in zip(is_away, entries, strict=True)
            ]
            return self._scores(centred, False, bits).squared().scale_columns(factors, bits)

        places = [self.pairs.digits] * self.pairs.count
        return Flipped(self.pairs.settle_rows("cos2", enclose, places, 32), table.height)

    def t2(self, table: Table) -> RoundedGrid:
        """One row of numbers."""
        centred = self._centred(table)
        self.check_whitening("T2")

        def enclose(bits: int) -> Enclosure:
            if not self.pairs.count:
                return Enclosure([[0] * table.height])
            return _column_sums(self._scores(centred, True, bits).squared())

        extra_bits = self.pairs.root_range_bits + 32
        return self.pairs.settle_rows("T2", enclose, [self.pairs.digits - 1], extra_bits)

    def q(self, table: Table) -> RoundedGrid:
        """One row of numbers, to the places of the largest eigenvalue that was left out."""
        centred, pairs = self._centred(table), self.pairs
        places = pairs.digits - 1 - decade(abs(self.covariance.trace) or Fraction(1))
        if pairs.count < pairs.system.size:
            left_out = pairs.system.rounded(pairs.count, pairs.digits)
            places = -left_out.exponent if left_out.mantissa else places

        def enclose(bits: int) -> Enclosure:
            lengths = self._squared_lengths(centred, bits)
            if not pairs.count:
                return lengths
            return lengths - _column_sums(self._scores(centred, False, bits).squared())

        return pairs.settle_rows("Q", enclose, [places], 32)

    def correlations(self, table: Table, more: Table, weights: Table | None) -> RoundedGrid:
        """A row per further column. Both variances are those over the rows that are given."""
        covariance = self.covariance
        self.check_whitening("a correlation")
        weights = weights or Table.ones(table.height)
        if not table.height == more.height == weights.height:
            raise InputError("the supplementary columns and the weights need one entry per row")
        masses, unit = weights.columns[0], weights.denominators[0] * (covariance.divisor or 0)
        fitted = list(covariance.mean or ()), [unit * own for own in covariance.variances]
        if not sum(masses) or _centred_squares(table, masses) != fitted:
            raise InputError(
                "correlations need a centred fit and the very rows and weights of that fit"
            )
        means, squares = _centred_squares(more, masses)
        if not all(squares):
            raise InputError(
                f"supplementary column {squares.index(Fraction(0)) + 1} is constant, so it has no "
                "correlation; leave it out"
            )
        centred, more = self._centred(table), more.minus(means)
        weighted = Enclosure(transpose([list(map(mul, own, masses)) for own in more.columns]))

        def enclose(bits: int) -> Enclosure:
            pairs = zip(squares, more.denominators, strict=True)
            factors = [Interval.point(1 / (s * q * q)).sqrt(bits) for s, q in pairs]
            scores = self._scores(centred, True, bits).trimmed(2 * bits)
            sums = scores.squared() @ Enclosure([[mass] for mass in masses])
            spreads = [sums.entry(k, 0) for k in range(self.pairs.count)]
            if any(own.lower <= 0 for own in spreads):
                raise Unsettled(bits)
            products = (scores @ weighted).scale_columns(factors, bits)
            return products.scale_rows([own.sqrt(bits).reciprocal() for own in spreads], bits)

        places, extra_bits = [self.pairs.digits] * self.pairs.count, self.pairs.root_range_bits + 32
        rows = self.pairs.settle_rows("the correlations", enclose, places, extra_bits)
        return Flipped(rows, more.width)
