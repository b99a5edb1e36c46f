"""Turns a hint into intervals around the eigenpairs, and has their digits confirmed."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from refpca.reference import spectrum
from refpca.reference.intervals import ZONE, Interval, decade, require, root, to_digits, to_places

Guesser = Callable[[spectrum.Pencil], spectrum.Hint]  # untrusted
Axes = list[list[Interval]]


class Eigenpairs:
    """Equal eigenvalues get the same interval. All is proved once `confirm` returns."""

    def __init__(self, problem: spectrum.Table | spectrum.Pencil, guesser: Guesser) -> None:
        pencil = spectrum.covariance(problem) if isinstance(problem, spectrum.Table) else problem
        self.problem, self.pencil, self.hint = problem, pencil, (hint := guesser(pencil))
        require(spectrum.is_well_formed(pencil, hint), "the witness does not fit the matrix")
        self.size, self.one, self.skew = len(hint.centres), hint.one, spectrum.skew_of(hint)
        self.radius = radius = spectrum.radius_of(pencil, hint, self.skew)
        require(spectrum.is_separated(hint, radius), "the eigenvalues are not told apart")
        self.values = [self._around(mu, spectrum.width_of(hint, radius, mu)) for mu in hint.centres]
        self.rank = sum(mu != 0 for mu in hint.centres)

    def _around(self, centre: int, width: int) -> Interval:
        return Interval(Fraction(centre - width, self.one), Fraction(centre + width, self.one))

    def vectors(self, count: int) -> Axes:
        hint, found = self.hint, []
        for k in range(count):
            doubt = spectrum.doubt_of(hint, self.skew, self.radius, hint.centres[k], k)
            found.append([self._around(x, 8 * self.size * doubt) for x in hint.vectors[k]])
        return found

    def sum_of(self, indices: range) -> Interval:
        """The sum of these eigenvalues. The roots of x^d + c x^(d-1) + ... add up to -c exactly."""
        hint, left, exact = self.hint, Counter(self.values[k] for k in indices), Fraction(0)
        for polynomial in hint.polynomials:
            pairs = zip(self.values, hint.centres, strict=True)
            roots = {x for x, mu in pairs if spectrum.has_root(hint, self.radius, polynomial, mu)}
            copies = min((left[x] for x in roots), default=0)
            exact -= copies * Fraction(polynomial[0], hint.one * hint.common)
            left -= Counter(dict.fromkeys(roots, copies))
        return sum(left.elements(), Interval.of(exact))

    def confirm(self, digits: int, *, shown: int, count: int, kept: Sequence[int] = ()) -> None:
        """Put `shown` eigenvalues and `count` components, as printed, to the verified checker."""

        def whole(text: str, exponent: int) -> int:
            return int(Fraction(Decimal(text)) / Fraction(10) ** exponent)

        values, vectors = self.values[:shown], self.vectors(count)
        units = [decade(min(abs(x.low), abs(x.high))) - digits + 1 for x in values]
        mantissas = [whole(to_digits(x, digits), e) for x, e in zip(values, units, strict=True)]
        entries = [[whole(to_places(x, digits, digits), -digits) for x in v] for v in vectors]
        counts = [self.values.count(x) for x in self.values]
        claim = spectrum.Claim(digits, mantissas, units, entries, counts, self.rank, list(kept))
        if isinstance(self.problem, spectrum.Table):
            require(spectrum.accepts_table(self.problem, self.hint, claim), "the proof fails")
        else:
            require(spectrum.accepts(self.problem, self.hint, claim), "the proof fails")


def completed(axes: Axes, size: int, count: int, one: int) -> Axes:
    """Add to orthonormal axes, each time the longest column of the projector onto what is left."""
    axes = list(axes)

    def left(i: int, j: int) -> Interval:
        return Interval.of(int(i == j)) - sum(v[i] * v[j] for v in axes)

    while len(axes) < count:
        squares = [left(j, j) for j in range(size)]
        bar = Interval(max(x.low for x in squares), max(x.high for x in squares)) * (1 - ZONE)
        pivot = next(j for j, square in enumerate(squares) if not bar.exceeds(square))
        length = root(squares[pivot], one)
        axes.append([(left(i, pivot) / length).on_grid(one) for i in range(size)])
    return axes
