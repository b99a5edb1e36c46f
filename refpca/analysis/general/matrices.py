"""From a user's entries to the real symmetric matrix that is solved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from operator import mul

from refpca.analysis.covariance import Symmetrize, check_symmetrize, rational_matrix
from refpca.data.entries import Entries
from refpca.data.moments import check_side
from refpca.engine.bounds.derived import Enclosed, Encloser, real_form, sharpened, symmetric_part
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram, Pencil, SymmetricMatrix
from refpca.engine.integers.product import Matrix, dot, transpose
from refpca.engine.tuning import MOST_CANCELLED_BITS
from refpca.errors import InputError
from refpca.messages import listing

_FIRST_BITS = 128


def conjugated(rows: Enclosure, step: int) -> Enclosure:
    signs = [1, -1][:step] * len(rows.rows[0])
    return Enclosure([list(map(mul, row, signs)) for row in rows.rows], rows.radius, rows.unit)


def hermitian(entries: Entries, symmetrize: Symmetrize, is_negated: bool = False) -> Encloser:
    """The real form of a matrix, which each enclosure must show to be Hermitian if it can."""
    check_symmetrize(symmetrize)
    step, size = entries.step, entries.width
    if entries.height != size:
        raise InputError(f"the matrix is {entries.height} x {size}; give a square one")
    if symmetrize == "mirror":
        raise InputError('symmetrize="mirror" takes rational entries; give both triangles')
    check_side(step * size)

    def enclose(bits: int) -> Enclosure:
        found = symmetric_part(real_form(conjugated(entries.enclose(bits), step), step))
        return -found if is_negated else found

    entries.is_hermitian = not symmetrize
    sharpened(enclose, _FIRST_BITS)  # so that an asymmetry is reported before any solving
    return enclose


def solvable(enclose: Encloser, entries: Entries) -> SymmetricMatrix:
    matrix: SymmetricMatrix = Enclosed(entries.step * entries.width, enclose)
    if entries.is_exact:
        exact = enclose(0)
        matrix = rational_matrix(exact.rows, exact.unit)
    matrix.copies = entries.step
    return matrix


@dataclass(frozen=True)
class WeightedRows:
    """Rows x, less their mean m, and the sum of w (x - m)(x - m)* over the divisor."""

    entries: Entries
    masses: Sequence[int]
    unit: Fraction
    """The unit of the masses, over the divisor."""
    center: bool

    def mean(self, bits: int) -> Enclosure:
        rows, total = self.entries.enclose(bits), sum(self.masses)
        if not self.center:
            return Enclosure([[0] * len(rows.rows[0])], 0, rows.unit / total)
        sums = [dot(self.masses, column) for column in transpose(rows.rows)]
        return Enclosure([sums], total * rows.radius, rows.unit / total)

    def centred(self, entries: Entries, bits: int) -> Enclosure:
        rows, mean = entries.enclose(bits), self.mean(bits)
        means = Enclosure(mean.rows * entries.height, mean.radius, mean.unit)
        return rows.minus_exactly(means)

    def covariance(self, bits: int) -> Enclosure:
        step = self.entries.step
        rows = real_form(self.centred(self.entries, bits), step)
        weighted = [[self.masses[i // step] * x for x in row] for i, row in enumerate(rows.rows)]
        return Enclosure(weighted, max(self.masses) * rows.radius, rows.unit * self.unit).T @ rows

    @cached_property
    def factor(self) -> tuple[Matrix, list[Fraction]] | None:
        """For an exact table that is wide: the real rows that carry weight, and their weights."""
        entries, step = self.entries, self.entries.step
        if not entries.is_exact or entries.height >= entries.width:
            return None
        rows = real_form(self.centred(entries, 0), step)
        carrying = [i for i in range(len(rows.rows)) if self.masses[i // step]]
        weights = [self.masses[i // step] * self.unit * rows.unit**2 for i in carrying]
        return rows.take(carrying).rows, weights


def _narrow(numbers: Callable[[int], list[Interval]], bits: int) -> list[Interval]:
    """If it can be, each to so many bits of its own size, however small beside the others."""
    extra, found = 0, numbers(bits)
    while extra < MOST_CANCELLED_BITS and not all(own.is_narrow(bits) for own in found):
        extra = 4 * extra + _FIRST_BITS
        found = numbers(bits + extra)
    return found


class Scaled:
    """A covariance matrix with each column divided by a scale, given or its own."""

    def __init__(
        self,
        source: Encloser | WeightedRows,
        entries: Entries,
        scale: bool | Sequence[Fraction],
        names: Sequence[str],
    ) -> None:
        """`scale` is True, False or the squares of the scales."""
        covariance = source.covariance if isinstance(source, WeightedRows) else source
        self._factor = source.factor if isinstance(source, WeightedRows) else None
        check_side(entries.step * (entries.height if self._factor else entries.width))
        sharp, self.scale = lru_cache(maxsize=4)(partial(sharpened, covariance)), scale
        self.covariance: Encloser = (lambda _: sharp(0)) if entries.is_exact else sharp
        self.trace, self.squares = lru_cache(self._trace), lru_cache(self._squares)
        self.entries, self._step, self._names = entries, entries.step, names
        if scale is True:
            self._check_variances()
        if self._factor:
            weights = [1 / square.low for square in self._for_each_part(self.squares(0))]
            self.matrix: SymmetricMatrix = Gram(*self._factor, weights)
        elif entries.is_exact:
            exact, squares = self.covariance(0), self._for_each_part(self.squares(0))
            self.matrix = Pencil(exact.rows, [exact.unit / s.low for s in squares])
        else:
            self.matrix = Enclosed(self._step * len(names), self._enclose)
        self.matrix.copies = self._step
        if isinstance(source, WeightedRows) and not entries.is_exact:
            most = sum(map(bool, source.masses)) - source.center
            self.matrix.most_rank = self._step * most if most < entries.width else None

    def _check_variances(self) -> None:
        variances = zip(self._names, _narrow(self.variances, _FIRST_BITS), strict=True)
        if flat := [name for name, own in variances if own.lower <= 0]:
            raise InputError(
                f"cannot scale {listing(flat)}: the variance is not seen to be positive; "
                "leave it out, or do not scale"
            )

    def _for_each_part(self, values: Sequence[Interval]) -> list[Interval]:
        return [value for value in values for _ in range(self._step)]

    def variances(self, bits: int) -> list[Interval]:
        if self._factor:
            rows, weights = self._factor
            columns = transpose(rows)[:: self._step]
            return [Interval.point(sum(map(mul, weights, map(mul, x, x)))) for x in columns]
        matrix = self.covariance(bits)
        return [matrix.entry(j, j) for j in range(0, len(matrix.rows), self._step)]

    def _squares(self, bits: int) -> list[Interval]:
        """Of the scales."""
        if not isinstance(self.scale, bool):
            return list(map(Interval.point, self.scale))
        if self.scale:
            return _narrow(self.variances, max(bits, _FIRST_BITS))
        return [Interval.point(1)] * len(self._names)

    def factors(self, bits: int) -> list[Interval]:
        """The reciprocal of the scale of each real column."""
        return self._for_each_part([own.sqrt(bits).reciprocal() for own in self.squares(bits)])

    def largest_factor(self) -> Fraction:
        return max(factor.high for factor in self.factors(_FIRST_BITS))

    def _trace(self, bits: int) -> Interval:
        if self.scale is True:
            return Interval.point(len(self._names))

        def total(bits: int) -> list[Interval]:
            pairs = zip(self.variances(bits), self.squares(bits), strict=True)
            return [sum((own.times(1 / square.low) for own, square in pairs), Interval.point(0))]

        return _narrow(total, bits)[0]

    def _enclose(self, bits: int) -> Enclosure:
        matrix = self.covariance(bits)
        if self.scale is False:
            return matrix
        factors = self.factors(bits)
        bits += spread([factor.high for factor in factors])
        return matrix.scale_columns(factors, bits).scale_rows(factors, bits)
