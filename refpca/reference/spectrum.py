"""Checks a claim about a symmetric matrix, in integers. `proofs/coq` proves this file sound.

Write V for the hint's vectors, as rows, and mu for its centres. If V'V is nearly I and VS is nearly
diag(mu) V, then S is nearly V' diag(mu) V. So each eigenvalue is near its centre (Weyl), and each
eigenspace's projector is near the sum of v'v over its vectors. No bound can show an equality, so a
tie or an exact value needs a polynomial f, with as many null vectors of f(S) as it claims roots.
"""

from math import isqrt
from typing import NamedTuple

Index = int  # a position or a count, which is never negative
Vector = list[int]
Matrix = list[Vector]
ZONE = 2**64  # lengths within a relative 1 / ZONE are tied, and so is a half within 1 / ZONE


class Table(NamedTuple):
    columns: Matrix
    weights: Vector
    ddof: int  # in the unit of the weights
    center: bool
    scales: Vector  # in the unit of the cells; none asks for the standard deviations


class Pencil(NamedTuple):  # the matrix S[i][j] = core[i][j] / sqrt(divisors[i] divisors[j])
    core: Matrix
    divisors: Vector


class Hint(NamedTuple):
    one: int  # the centres, the vectors and every bound below are in units of 1 / one
    centres: Vector  # descending, and equal where the eigenvalues are
    vectors: Matrix
    common: int  # a multiple of each divisor, and of 1 to p
    polynomials: Matrix  # in one * common * eigenvalue; highest power first, without the leading 1
    null_vectors: list[Matrix]


class Claim(NamedTuple):
    digits: Index
    mantissas: Vector  # eigenvalue k rounds to mantissas[k] * 10^exponents[k]
    exponents: Vector
    components: Matrix  # times 10^digits
    multiplicities: list[Index]
    rank: Index
    retained: list[Index]  # by Kaiser's rule and then by the broken stick, if claimed


def above(top: int, bottom: int) -> int:
    return top // bottom + 1


def divides(part: int, whole: int) -> bool:
    return whole // part * part == whole


def covariance(table: Table) -> Pencil:
    """(sum w x x' - (sum w x)(sum w x)' / sum w) / (sum w - ddof), with each column scaled."""
    x, w, n, p = table.columns, table.weights, len(table.weights), len(table.columns)
    mass = sum(w[r] for r in range(n))
    sums = [sum(w[r] * x[i][r] for r in range(n)) if table.center else 0 for i in range(p)]
    raw = [[sum(w[r] * x[i][r] * x[j][r] for r in range(n)) for j in range(p)] for i in range(p)]
    core = [[mass * raw[i][j] - sums[i] * sums[j] for j in range(p)] for i in range(p)]
    if len(table.scales) == 0:
        return Pencil(core, [core[i][i] for i in range(p)])
    return Pencil(core, [mass * (mass - table.ddof) * table.scales[i] ** 2 for i in range(p)])


def is_well_formed(pencil: Pencil, hint: Hint) -> bool:
    p, core, divisors = len(hint.centres), pencil.core, pencil.divisors
    return (
        (len(divisors) == p and hint.one > 0 and hint.common > 0)
        and all(divisors[i] > 0 and divides(divisors[i], hint.common) for i in range(p))
        and all(divides(i + 1, hint.common) for i in range(p))
        and all(core[i][j] == core[j][i] for i in range(p) for j in range(p))
        and all(abs(hint.vectors[k][j]) <= hint.one for k in range(p) for j in range(p))
    )


def over_root(top: int, square: int) -> int:
    """top / sqrt(square), to within 1."""
    size = isqrt(top * top // square)
    return -size if top < 0 else size


def largest(matrix: Matrix) -> int:
    return max(abs(matrix[i][j]) for i in range(len(matrix)) for j in range(len(matrix)))


def skew_of(hint: Hint) -> int:
    """A bound on the entries of V'V - I."""
    p, v, one = len(hint.centres), hint.vectors, hint.one
    gram = [[sum(v[k][i] * v[k][j] for k in range(p)) for j in range(p)] for i in range(p)]
    excess = [[gram[i][j] - (one * one if i == j else 0) for j in range(p)] for i in range(p)]
    return above(largest(excess), one)


def radius_of(pencil: Pencil, hint: Hint, skew: int) -> int:
    """How far any eigenvalue can be from its centre."""
    p, v, mu, d, one = len(hint.centres), hint.vectors, hint.centres, pencil.divisors, hint.one
    s = [[over_root(one * pencil.core[i][j], d[i] * d[j]) for j in range(p)] for i in range(p)]
    vs = [[sum(v[k][i] * s[i][j] for i in range(p)) for j in range(p)] for k in range(p)]
    residual = largest([[vs[k][j] - mu[k] * v[k][j] for j in range(p)] for k in range(p)])
    size = largest(s) + 1 + max(abs(mu[k]) for k in range(p))
    return p * p * above(skew * size + residual + p * one, one)


def is_separated(hint: Hint, radius: int) -> bool:
    mu, p = hint.centres, len(hint.centres)
    return all(mu[i] == mu[j] or mu[i] - mu[j] > 2 * radius for j in range(p) for i in range(j))


def copies(hint: Hint, centre: int, stop: Index) -> Index:
    """How many of the first `stop` centres equal this one."""
    return len([k for k in range(stop) if hint.centres[k] == centre])


def value(polynomial: Vector, at: int) -> int:
    total = 1
    for coefficient in polynomial:
        total = total * at + coefficient
    return total


def has_root(hint: Hint, radius: int, polynomial: Vector, centre: int) -> bool:
    low, high = hint.common * (centre - radius), hint.common * (centre + radius)
    return value(polynomial, low) * value(polynomial, high) <= 0


def is_null(pencil: Pencil, hint: Hint, polynomial: Vector, vector: Vector) -> bool:
    """By Horner's rule on core diag(divisors)^-1, which is similar to S."""
    p, core, total = len(hint.centres), pencil.core, vector
    factors = [hint.one * (hint.common // pencil.divisors[j]) for j in range(p)]
    for coefficient in polynomial:
        image = [sum(total[i] * core[i][j] for i in range(p)) for j in range(p)]
        total = [image[j] * factors[j] + coefficient * vector[j] for j in range(p)]
    return all(total[j] == 0 for j in range(p))


def proves_roots(pencil: Pencil, hint: Hint, radius: int, which: Index) -> bool:
    """The polynomial has its roots in different intervals, and each eigenvalue there is a root."""
    p, mu = len(hint.centres), hint.centres
    polynomial, null = hint.polynomials[which], hint.null_vectors[which]
    holds, count = [has_root(hint, radius, polynomial, mu[k]) for k in range(p)], len(null)
    return (
        len([k for k in range(p) if holds[k] and copies(hint, mu[k], k) == 0]) == len(polynomial)
        and len([k for k in range(p) if holds[k]]) == count
        and all(is_null(pencil, hint, polynomial, null[a]) for a in range(count))
        and all(  # they are independent, as each has a place where it alone is not 0
            any(all((null[b][j] != 0) == (a == b) for b in range(count)) for j in range(p))
            for a in range(count)
        )
    )


def proves_ties(pencil: Pencil, hint: Hint, radius: int) -> bool:
    p, mu, count = len(hint.centres), hint.centres, len(hint.polynomials)
    return all(proves_roots(pencil, hint, radius, f) for f in range(count)) and all(
        copies(hint, mu[k], p) == 1
        or any(has_root(hint, radius, hint.polynomials[f], mu[k]) for f in range(count))
        for k in range(p)
    )


def width_of(hint: Hint, radius: int, centre: int) -> int:
    """The radius, or 0 if the centre is itself one of the proved roots."""
    f, count, at = hint.polynomials, len(hint.polynomials), hint.common * centre
    exact = any(value(f[a], at) == 0 and has_root(hint, radius, f[a], centre) for a in range(count))
    return 0 if exact else radius


def remainder(hint: Hint, centre: int, start: Index, i: Index, j: Index) -> int:
    """An entry of the sum of v'v over this centre's vectors from `start` on, times one^2."""
    v, mu = hint.vectors, hint.centres
    return sum(v[k][i] * v[k][j] for k in range(len(mu)) if start <= k and mu[k] == centre)


def doubt_of(hint: Hint, skew: int, radius: int, centre: int, start: Index) -> int:
    """How far that may be from the projector, less the components before `start`."""
    p, mu = len(hint.centres), hint.centres
    gaps = [abs(mu[k] - centre) - radius for k in range(p)]
    leak = sum(above(p * radius * hint.one, gaps[k]) for k in range(p) if mu[k] != centre)
    growth: int = (16 * p + 1) ** copies(hint, centre, start)
    return (p * skew + leak) * growth


def is_first_longest(squares: Vector, blur: int, j: Index) -> bool:
    p = len(squares)
    return all(
        ZONE * (squares[j] - blur) > (ZONE - 1) * (squares[i] + blur) for i in range(p)
    ) and all(
        any(ZONE * (squares[i] + blur) < (ZONE - 1) * (squares[m] - blur) for m in range(p))
        for i in range(j)
    )


def is_canonical(hint: Hint, doubt: int, k: Index) -> bool:
    """Vector k is the remainder's longest column, normalised, to within 8 p doubt."""
    p, v, centre, blur = len(hint.centres), hint.vectors[k], hint.centres[k], doubt * hint.one
    squares = [remainder(hint, centre, k, i, i) for i in range(p)]
    return any(
        (v[j] > 0 and 2 * p * v[j] * v[j] >= hint.one * hint.one and squares[j] > blur)
        and is_first_longest(squares, blur, j)
        and all(abs(remainder(hint, centre, k, i, j) - v[i] * v[j]) <= blur for i in range(p))
        for j in range(p)
    )


def rounds_to(centre: int, width: int, unit: int, whole: int, zone: int) -> bool:
    """All of (centre ± width) / unit rounds to it. Within zone / ZONE of a half, even wins."""
    reach = 2 * ZONE * (abs(centre - whole * unit) + width)
    if divides(2, whole):
        return reach <= (ZONE + 2 * zone) * unit
    return reach < (ZONE - 2 * zone) * unit


def shows_eigenvalue(hint: Hint, radius: int, claim: Claim, k: Index) -> bool:
    centre, mantissa, exponent = hint.centres[k], claim.mantissas[k], claim.exponents[k]
    width, power, most = width_of(hint, radius, centre), 10 ** abs(exponent), 10**claim.digits
    if mantissa == 0:
        return centre == 0 and width == 0
    lift, unit = power if exponent < 0 else 1, hint.one * (1 if exponent < 0 else power)
    has_digits = abs(mantissa) <= most and most * unit <= 10 * (abs(centre) - width) * lift
    return has_digits and rounds_to(centre * lift, width * lift, unit, mantissa, 0)


def shows_component(hint: Hint, skew: int, radius: int, claim: Claim, k: Index) -> bool:
    p, lift, v = len(hint.centres), 10**claim.digits, hint.vectors[k]
    doubt = doubt_of(hint, skew, radius, hint.centres[k], k)
    return is_canonical(hint, doubt, k) and all(
        rounds_to(v[j] * lift, 8 * p * doubt * lift, hint.one, claim.components[k][j], 1)
        for j in range(p)
    )


def shows_retained(pencil: Pencil, hint: Hint, radius: int, rule: Index, count: Index) -> bool:
    """Eigenvalue k must exceed trace / p, times 1 or (for rule 1) 1/(k + 1) + ... + 1/p."""
    p, mu, common, one = len(hint.centres), hint.centres, hint.common, hint.one
    trace = sum(pencil.core[i][i] * (common // pencil.divisors[i]) for i in range(p))
    sticks = [sum(common // (j + 1) for j in range(p) if k <= j) for k in range(p)]
    bars = [one * trace * (common if rule == 0 else sticks[k]) for k in range(p)]
    widths, unit = [width_of(hint, radius, mu[k]) for k in range(p)], p * common * common
    clear = count <= p and all(bars[k] < (mu[k] - widths[k]) * unit for k in range(count))
    return clear and (count == p or (mu[count] + widths[count]) * unit <= bars[count])


def accepts(pencil: Pencil, hint: Hint, claim: Claim) -> bool:
    """If this is true, so is the claim, whatever the hint."""
    p, mu, skew = len(hint.centres), hint.centres, skew_of(hint)
    radius, counts, kept = radius_of(pencil, hint, skew), claim.multiplicities, claim.retained
    return (
        (is_well_formed(pencil, hint) and is_separated(hint, radius))
        and proves_ties(pencil, hint, radius)
        and (len(claim.mantissas) <= p and len(claim.components) <= p and len(counts) <= p)
        and all(shows_eigenvalue(hint, radius, claim, k) for k in range(len(claim.mantissas)))
        and all(shows_component(hint, skew, radius, claim, k) for k in range(len(claim.components)))
        and all(counts[k] == copies(hint, mu[k], p) for k in range(len(counts)))
        and all(abs(mu[k]) > radius or width_of(hint, radius, mu[k]) == 0 for k in range(p))
        and claim.rank == len([k for k in range(p) if mu[k] != 0])
        and all(shows_retained(pencil, hint, radius, r, kept[r]) for r in range(len(kept)))
    )


def accepts_table(table: Table, hint: Hint, claim: Claim) -> bool:
    mass = sum(table.weights[r] for r in range(len(table.weights)))
    is_scaled = all(table.scales[i] > 0 for i in range(len(table.scales)))
    return mass > 0 and mass > table.ddof and is_scaled and accepts(covariance(table), hint, claim)
