"""Kernel matrices, exact where they are rational and enclosed where they are not. Trusted."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, factorial, lcm, prod

from refpca.data.table import Table
from refpca.engine.bounds.derived import Enclosed
from refpca.engine.bounds.enclosure import Enclosure, common_unit
from refpca.engine.bounds.interval import magnitude, power_of_two
from refpca.engine.bounds.matrices import Gram
from refpca.engine.bounds.rounded import decimal_context
from refpca.engine.integers.backends import product
from refpca.engine.integers.product import dot, shifted, transpose
from refpca.progress import track

KERNELS = ("gaussian", "linear", "polynomial", "precomputed")
_TABLE_BITS = 10


def centred(between: Enclosure, within: Enclosure) -> Enclosure:
    """Centre any rows' kernel with the fitted rows, given those rows' kernel with themselves."""
    n = len(within.rows)
    means = Enclosure([list(map(sum, transpose(within.rows)))], n * within.radius, within.unit / n)
    means = means.in_units(common_unit(between.unit, means.unit))
    lift = int(between.unit / means.unit)
    offsets = [n * mean - total for total in [sum(means.rows[0])] for mean in means.rows[0]]
    rows = [
        [scale * x - (total + offset) for x, offset in zip(row, offsets, strict=True)]
        for row in between.rows
        for scale, total in [(n * lift, lift * sum(row))]
    ]
    return Enclosure(rows, 2 * n * (lift * between.radius + means.radius), means.unit / n)


@dataclass(frozen=True)
class Kernel:
    """linear: x.y; polynomial: (gamma x.y + coef0)^degree; gaussian: exp(-gamma |x - y|^2)."""

    name: str
    gamma: Fraction = Fraction(1)
    degree: int = 1
    coef0: Fraction = Fraction(0)

    def between(self, left: Table, right: Table, bits: int) -> Enclosure:
        if self.name == "precomputed":
            return left.enclosure()
        both = Table.stack([left, right]).enclosure()
        first, second = both.rows[: left.height], both.rows[left.height :]
        dots, unit = product(first, transpose(second)), both.unit**2
        if self.name == "linear":
            return Enclosure(dots, 0, unit)
        slope = self.gamma * unit
        if self.name == "polynomial":
            bottom = lcm(slope.denominator, self.coef0.denominator)
            a, b = int(slope * bottom), int(self.coef0 * bottom)
            return Enclosure(
                [[(a * x + b) ** self.degree for x in row] for row in dots],
                0,
                Fraction(1, bottom**self.degree),
            )
        norms = [dot(row, row) for row in second]
        squares = [
            [own + other - 2 * x for x, other in zip(row, norms, strict=True)]
            for row, own in zip(dots, map(dot, first, first), strict=True)
        ]
        # Where every exponent is tiny, centring cancels the leading bits.
        bits += max(0, -magnitude(slope * (max(map(max, squares)) or 1)))
        values = _exponentials(set().union(*squares), slope, bits)
        return Enclosure(
            [[values[square] for square in row] for row in squares], 2, power_of_two(-bits)
        )

    def centred_features(self, table: Table) -> Gram | None:
        """Z with Z'Z the centred kernel, if the kernel has fewer features than there are rows.

        By the multinomial theorem, each monomial of the columns is a feature, with a weight.
        """
        degree, gamma, coef0, n = self.degree, self.gamma, self.coef0, table.height
        if self.name == "linear":
            degree, gamma, coef0 = 1, Fraction(1), Fraction(0)
        elif self.name != "polynomial" or coef0 < 0:
            return None
        orders = range(1 if coef0 else degree, degree + 1)
        if sum(comb(table.width + order - 1, order) for order in orders) >= n:
            return None
        features, weights = [], []
        for order in orders:
            for chosen in combinations_with_replacement(range(table.width), order):
                values = list(map(prod, zip(*(table.columns[j] for j in chosen), strict=True)))
                total, bottom = sum(values), n * prod(table.denominators[j] for j in chosen)
                powers = [degree - order, *Counter(chosen).values()]
                ways = factorial(degree) // prod(map(factorial, powers))
                features.append([n * value - total for value in values])
                weights.append(ways * gamma**order * coef0 ** (degree - order) / bottom**2)
        return Gram(features, weights, [Fraction(1)] * n)


def _exponentials(squares: set[int], slope: Fraction, bits: int) -> dict[int, int]:
    """2^bits exp(-slope square) to within 2, for each square.

    Where they are many, each is a product over the square's digits in a large base, from tables.
    No true factor exceeds 1, so each adds under 4 units of the finer grid to the error.
    """
    shifts, base = range(0, max(squares).bit_length(), _TABLE_BITS), 1 << _TABLE_BITS
    if len(squares) <= 2 * len(shifts) * base or not shifts:
        return {square: _exp_minus(slope * square, bits) for square in track(squares, "kernel")}
    fine = bits + (4 * len(shifts)).bit_length()
    listed, values = list(squares), [1 << fine] * len(squares)
    for shift in track(shifts, "kernel"):
        table = [_exp_minus(slope * (digit << shift), fine) for digit in range(base)]
        pairs = zip(values, listed, strict=True)
        values = [value * table[square >> shift & base - 1] >> fine for value, square in pairs]
    return dict(zip(listed, shifted([values], bits - fine)[0], strict=True))


def _exp_minus(x: Fraction, bits: int) -> int:
    """2^bits exp(-x) to within 2, for x >= 0.

    Division, exp and multiplication each round correctly, to a relative e < 2^-bits / 100. The
    rounded argument moves the result by at most e x exp(-x) < e. Truncation adds under 1.
    """
    if x > bits:
        return 0
    context = decimal_context(bits * 302 // 1000 + 5)
    return int(
        context.multiply(context.exp(context.divide(-x.numerator, x.denominator)), 1 << bits)
    )


def centred_gaussian(kernel: Kernel, table: Table) -> Enclosed:
    """The Gaussian kernel is positive definite on distinct points, which gives the rank."""
    size, rank = table.height, len(set(zip(*table.columns, strict=True))) - 1

    def entries(bits: int) -> Enclosure:
        if not rank:
            return Enclosure([[0] * size] * size)
        within = kernel.between(table, table, bits)
        return centred(within, within)

    matrix = Enclosed(size, entries)
    matrix.known_rank = rank
    return matrix
