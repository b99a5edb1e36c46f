"""Each formula of principal component analysis, written once.

The same function runs on exact numbers, on SymPy matrices and on the symbols of the proofs.
Lists and arrays are read exactly, and a flat list is a column.

Notation: X has a row per observation (n) and a column per variable (p); C is a covariance
matrix; V has orthonormal columns, the axes; a prime transposes. A square root is not rational,
so standard deviations are arguments, and distances are squared.

The examples use this table, whose covariance is diag(8/3, 2/3):

>>> CROSS
((2, 0), (-2, 0), (0, 1), (0, -1))
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from itertools import accumulate
from math import lcm
from operator import add, mul, sub
from typing import Any, TypeAlias

Matrix: TypeAlias = Any
Vector: TypeAlias = Any
Scalar: TypeAlias = Any

CROSS = ((2, 0), (-2, 0), (0, 1), (0, -1))


# The matrices that formulas run on when they are given numbers


@dataclass(frozen=True, repr=False)
class Dense:
    """Its methods have SymPy's names, so that a formula runs on either kind of matrix."""

    rows: tuple[tuple[Scalar, ...], ...]

    @classmethod
    def of(cls, rows: Iterable[Iterable[Scalar]]) -> "Dense":
        return cls(tuple(map(tuple, rows)))

    @classmethod
    def column(cls, entries: Iterable[Scalar]) -> "Dense":
        return cls(tuple((entry,) for entry in entries))

    @classmethod
    def exact(cls, data: Any) -> "Dense":
        """Read rows exactly, as Fractions. A flat sequence is a column."""
        from refpca.data.table import whole_table  # only here, so that this file can stand alone

        if isinstance(data, Dense):
            data = data.rows
        flat = isinstance(data, list | tuple) and not any(_is_sequence(x) for x in data)
        if flat or getattr(data, "ndim", 2) == 1:
            data = [[entry] for entry in data]
        return cls.of(whole_table(data).fractions())

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def T(self) -> "Dense":
        return Dense(tuple(zip(*self.rows, strict=True)))

    @property
    def entries(self) -> list[Scalar]:
        return [entry for row in self.rows for entry in row]

    def __getitem__(self, position: tuple[int, int]) -> Scalar:
        return self.rows[position[0]][position[1]]

    def ones(self, height: int, width: int) -> "Dense":
        """Ones of this matrix's kind of number."""
        return Dense(((self.rows[0][0] * 0 + 1,) * width,) * height)

    def eye(self, size: int) -> "Dense":
        one = self.ones(1, 1)[0, 0]
        return Dense.of([one * int(i == j) for j in range(size)] for i in range(size))

    def trace(self) -> Scalar:
        if self.shape[0] != self.shape[1]:
            raise ValueError(f"a matrix of shape {self.shape} has no trace")
        return sum(row[i] for i, row in enumerate(self.rows))

    def applyfunc(self, function: Callable[[Scalar], Scalar]) -> "Dense":
        return Dense.of(map(function, row) for row in self.rows)

    def _paired(self, other: "Dense", operation: Callable[[Any, Any], Any]) -> "Dense":
        if self.shape != other.shape:
            raise ValueError(f"shapes {self.shape} and {other.shape} differ")
        return Dense.of(map(operation, a, b) for a, b in zip(self.rows, other.rows, strict=True))

    def multiply_elementwise(self, other: "Dense") -> "Dense":
        return self._paired(other, mul)

    def __add__(self, other: "Dense") -> "Dense":
        return self._paired(other, add)

    def __sub__(self, other: "Dense") -> "Dense":
        return self._paired(other, sub)

    def __neg__(self) -> "Dense":
        return self * -1

    def __mul__(self, factor: Scalar) -> "Dense":
        if isinstance(factor, Dense):
            raise TypeError("use @ or multiply_elementwise to multiply two matrices")
        return self.applyfunc(lambda entry: entry * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Scalar) -> "Dense":
        return self.applyfunc(lambda entry: entry / divisor)

    def __matmul__(self, other: "Dense") -> "Dense":
        if self.shape[1] != other.shape[0]:
            raise ValueError(f"cannot multiply shapes {self.shape} and {other.shape}")
        columns = other.T.rows
        if all(type(x) is Fraction for row in (*self.rows, *columns) for x in row):
            # In whole numbers, since Fraction would reduce after every term.
            left, right = (list(map(whole_numbers, side)) for side in (self.rows, columns))
            return Dense.of(
                [Fraction(sum(map(mul, a, b)), q * r) for b, r in right] for a, q in left
            )
        return Dense.of([sum(map(mul, row, column)) for column in columns] for row in self.rows)

    def __repr__(self) -> str:
        rows = (f"[{', '.join(map(exact_text, row))}]" for row in self.rows)
        return f"[{', '.join(rows)}]"


def whole_numbers(values: Iterable[Fraction]) -> tuple[list[int], int]:
    """Numerators over the least common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*{bottom for _, bottom in ratios})
    return [top * (common // bottom) for top, bottom in ratios], common


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _is_symbolic(value: object) -> bool:
    """Whether it is one of the proofs' expressions, which stand for every size."""
    return hasattr(value, "labelled")


def _whole(count: Scalar) -> Any:
    return count if _is_symbolic(count) else int(count)


def exact_text(value: Scalar) -> str:
    """Like str, but for a rational of any length."""
    if not isinstance(value, Fraction | int):
        return str(value)
    top, bottom = (format(Decimal(part), "f") for part in value.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


def to_decimal(value: Fraction) -> Decimal:
    """Round to the current decimal context."""
    return Decimal(value.numerator) / Decimal(value.denominator)


def formula(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a formula take lists, arrays and plain numbers, read exactly, as well as matrices.

    A symbolic result is labelled with the formula's name, which is how proofs print it.
    """

    def prepared(value: Any) -> Any:
        if isinstance(value, list | tuple) or getattr(value, "ndim", None):
            return Dense.exact(value)
        if isinstance(value, float | str):
            return Dense.exact([value])[0, 0]
        return Fraction(value) if isinstance(value, int) else value

    @wraps(function)
    def run(*arguments: Any, **options: Any) -> Any:
        named = {key: value if key == "ddof" else prepared(value) for key, value in options.items()}
        result = function(*map(prepared, arguments), **named)
        if _is_symbolic(result):
            return result.labelled(function.__name__, arguments, options)
        return result

    return run


matrix = Dense.exact


# Building blocks


@formula
def dot(a: Matrix, b: Matrix) -> Scalar:
    """a . b = tr(a'b), the sum of the products of matching entries.

    >>> print(dot([1, 2], [3, 4]))
    11
    """
    return (a.T @ b).trace()


@formula
def squared_norm(a: Matrix) -> Scalar:
    """||a||^2 = a . a.

    >>> print(squared_norm([3, 4]))
    25
    """
    return dot(a, a)


@formula
def total(a: Matrix) -> Scalar:
    """The sum of all entries.

    >>> print(total([[1, 2], [3, 4]]))
    10
    """
    return dot(a, a.ones(*a.shape))


@formula
def diag(v: Vector) -> Matrix:
    """The diagonal matrix that holds v.

    >>> diag([2, 3])
    [[2, 0], [0, 3]]
    """
    size = v.shape[0]
    return (v @ v.ones(1, size)).multiply_elementwise(v.eye(size))


@formula
def inverse_diag(v: Vector) -> Matrix:
    """The inverse of diag(v).

    >>> inverse_diag([2, 3])
    [[1/2, 0], [0, 1/3]]
    """
    return diag(v.applyfunc(lambda entry: 1 / entry))


@formula
def partial_sums(v: Vector) -> Vector:
    """v_1, v_1 + v_2, and so on.

    >>> partial_sums([3, 1, 2])
    [[3], [4], [6]]
    """
    if _is_symbolic(v):
        return v.partial_sums()
    return type(v)(tuple((entry,) for entry in accumulate(v[j, 0] for j in range(v.shape[0]))))


@formula
def reciprocals(v: Vector) -> Vector:
    """1 / v_j for each entry.

    >>> reciprocals([2, 3])
    [[1/2], [1/3]]
    """
    return v.reciprocals() if _is_symbolic(v) else v.applyfunc(lambda entry: 1 / entry)


@formula
def positives(v: Vector) -> Vector:
    """1 for each positive entry, and 0 for each other.

    >>> positives([3, 0, -2])
    [[1], [0], [0]]
    """
    return v.positives() if _is_symbolic(v) else v.applyfunc(lambda x: Fraction(bool(x > 0)))


# Centring, covariance and scaling


@formula
def mean(X: Matrix) -> Vector:
    """m = X'1 / n, the point with the least sum of squared distances to the rows.

    >>> mean([[0, 0], [2, 4]])
    [[1], [2]]
    """
    n = X.shape[0]
    return X.T @ X.ones(n, 1) / n


@formula
def relative_to(X: Matrix, origin: Vector) -> Matrix:
    """X - 1 origin', the rows measured from another origin.

    >>> relative_to([[0, 0], [2, 4]], [1, 1])
    [[-1, -1], [1, 3]]
    """
    return X - X.ones(X.shape[0], 1) @ origin.T


@formula
def center(X: Matrix) -> Matrix:
    """Xc = X - 1 m'.

    >>> center([[0, 0], [2, 4]])
    [[-1, -2], [1, 2]]
    """
    return relative_to(X, mean(X))


@formula
def covariance(X: Matrix, *, ddof: int = 1) -> Matrix:
    """C = Xc'Xc / (n - ddof).

    >>> covariance([[0, 0], [2, 4]])
    [[2, 4], [4, 8]]
    """
    centred = center(X)
    return centred.T @ centred / (X.shape[0] - ddof)


@formula
def standardize(X: Matrix, scales: Vector) -> Matrix:
    """Z = Xc diag(scales)^-1. A scale is a deviation, a measurement accuracy or a tolerance.

    >>> standardize([[0, 0], [2, 3], [4, 6]], [2, 3])
    [[-1, -1], [0, 0], [1, 1]]
    """
    return center(X) @ inverse_diag(scales)


@formula
def correlation(C: Matrix, deviations: Vector) -> Matrix:
    """R_ij = C_ij / (s_i s_j), where s_j^2 = C_jj > 0.

    >>> correlation([[4, 3], [3, 9]], [2, 3])
    [[1, 1/2], [1/2, 1]]
    """
    return inverse_diag(deviations) @ C @ inverse_diag(deviations)


# The three statements of the problem


@formula
def deflate(X: Matrix, V: Matrix) -> Matrix:
    """X - X V V', what is left of each row once its part along the axes is removed.

    >>> deflate([[3, 4]], [1, 0])
    [[0, 4]]
    """
    return X - X @ V @ V.T


@formula
def manifold_distance(x: Vector, origin: Vector, V: Matrix) -> Scalar:
    """The squared distance from x to origin + span V: ||y - VV'y||^2 with y = x - origin.

    >>> print(manifold_distance([4, 5], [1, 1], [1, 0]))
    16
    """
    return squared_norm(deflate((x - origin).T, V))


@formula
def fit_error(X: Matrix, origin: Vector, V: Matrix) -> Scalar:
    """The sum over the rows of the squared distance to origin + span V.

    >>> print(fit_error(CROSS, [0, 0], [1, 0]))
    2
    """
    return squared_norm(deflate(relative_to(X, origin), V))


@formula
def directional_variance(X: Matrix, a: Vector, *, ddof: int = 1) -> Scalar:
    """||Xc a||^2 / (n - ddof), which equals a'Ca only if both use the same divisor.

    >>> print(directional_variance(CROSS, [1, 0]))
    8/3
    """
    return squared_norm(center(X) @ a) / (X.shape[0] - ddof)


@formula
def pairwise_distances(X: Matrix) -> Matrix:
    """The n x n matrix of ||x_i - x_j||^2 = ||x_i||^2 + ||x_j||^2 - 2 x_i . x_j.

    >>> pairwise_distances([[0, 0], [3, 4]])
    [[0, 25], [25, 0]]
    """
    n, p = X.shape
    squares = X.multiply_elementwise(X) @ X.ones(p, n)
    return squares + squares.T - 2 * X @ X.T


@formula
def mean_pairwise_distance(X: Matrix) -> Scalar:
    """The mean of ||x_i - x_j||^2 over i != j, as 2n/(n-1) (sum ||x_i||^2 / n - ||m||^2).

    >>> print(mean_pairwise_distance([[0, 0], [3, 4]]))
    25
    """
    n = X.shape[0]
    return (squared_norm(X) / n - squared_norm(mean(X))) * 2 * n / (n - 1)


# Eigenvectors by Lagrange multipliers


@formula
def variance_along(C: Matrix, V: Matrix) -> Scalar:
    """a'Ca for one axis; tr V'CV, the sum of these, for several.

    >>> print(variance_along([[2, 1], [1, 2]], ["3/5", "4/5"]))
    74/25
    """
    return dot(V, C @ V)


@formula
def rayleigh_quotient(C: Matrix, a: Vector) -> Scalar:
    """a'Ca / a'a, the variance along a direction of any length.

    >>> print(rayleigh_quotient([[2, 1], [1, 2]], [1, 1]))
    3
    """
    return variance_along(C, a) / squared_norm(a)


@formula
def lagrangian(C: Matrix, a: Vector, lam: Scalar, V: Matrix = None, mu: Vector = None) -> Scalar:
    """a'Ca - lam (a'a - 1) - mu . V'a, where V holds the axes already found, if any.

    >>> print(lagrangian([[2, 1], [1, 2]], [1, 1], 3))
    3
    """
    value = variance_along(C, a) - lam * (squared_norm(a) - 1)
    return value if V is None else value - dot(mu, V.T @ a)


@formula
def characteristic_matrix(C: Matrix, lam: Scalar) -> Matrix:
    """C - lam I, which sends an eigenvector to zero.

    >>> characteristic_matrix([[2, 1], [1, 2]], 3)
    [[-1, 1], [1, -1]]
    """
    p, _ = C.shape
    return C - C.eye(p) * lam


@formula
def lagrangian_gradient(
    C: Matrix, a: Vector, lam: Scalar, V: Matrix = None, mu: Vector = None
) -> Vector:
    """2 (C - lam I) a - V mu.

    >>> lagrangian_gradient([[2, 1], [1, 2]], [1, 1], 3)
    [[0], [0]]
    """
    gradient = 2 * characteristic_matrix(C, lam) @ a
    return gradient if V is None else gradient - V @ mu


@formula
def spectral_sum(V: Matrix, eigenvalues: Vector) -> Matrix:
    """V diag(eigenvalues) V', the sum of lam_j v_j v_j'.

    >>> spectral_sum([[0, 1], [1, 0]], [5, 2])
    [[2, 0], [0, 5]]
    """
    return V @ diag(eigenvalues) @ V.T


@formula
def deflate_covariance(C: Matrix, V: Matrix, eigenvalues: Vector) -> Matrix:
    """C minus the part that these eigenpairs account for.

    >>> deflate_covariance([[5, 0], [0, 2]], [1, 0], [5])
    [[0, 0], [0, 2]]
    """
    return C - spectral_sum(V, eigenvalues)


# Scores and what they leave out


@formula
def scores(X: Matrix, V: Matrix) -> Matrix:
    """T = Xc V. The unit columns of V are also called the loadings.

    >>> scores(CROSS, [1, 0])
    [[2], [-2], [0], [0]]
    """
    return center(X) @ V


@formula
def z_scores(X: Matrix, V: Matrix, deviations: Vector) -> Matrix:
    """t_ij / s_j, where s_j^2 = lam_j > 0.

    >>> z_scores([[0], [2], [4]], [[1]], [2])
    [[-1], [0], [1]]
    """
    return scores(X, V) @ inverse_diag(deviations)


@formula
def residuals(X: Matrix, V: Matrix) -> Matrix:
    """E = Xc - T V'.

    >>> residuals(CROSS, [1, 0])
    [[0, 0], [0, 0], [0, 1], [0, -1]]
    """
    return center(X) - scores(X, V) @ V.T


@formula
def explained_variance(X: Matrix, V: Matrix, *, ddof: int = 1) -> Scalar:
    """||T V'||^2 / (n - ddof): with the divisor of C, the sum of the kept eigenvalues.

    >>> print(explained_variance(CROSS, [1, 0]))
    8/3
    """
    return squared_norm(scores(X, V) @ V.T) / (X.shape[0] - ddof)


@formula
def residual_variance(X: Matrix, V: Matrix, *, ddof: int = 1) -> Scalar:
    """||E||^2 / (n - ddof): with the divisor of C, the sum of the other eigenvalues.

    >>> print(residual_variance(CROSS, [1, 0]))
    2/3
    """
    return squared_norm(residuals(X, V)) / (X.shape[0] - ddof)


@formula
def variance_shares(C: Matrix, eigenvalues: Vector) -> Vector:
    """lam_j / tr C.

    >>> variance_shares([[4, 0], [0, 1]], [4, 1])
    [[4/5], [1/5]]
    """
    return eigenvalues / C.trace()


@formula
def squared_relative_error(C: Matrix, kept: Vector) -> Scalar:
    """(tr C - the sum of the kept eigenvalues) / tr C, the share left unexplained.

    >>> print(squared_relative_error([[4, 0], [0, 1]], [4]))
    1/5
    """
    return 1 - total(variance_shares(C, kept))


# How many components to keep


@formula
def kaiser_threshold(total_variance: Scalar, p: Scalar) -> Scalar:
    """tr C / p, the mean eigenvalue.

    >>> print(kaiser_threshold(10, 4))
    5/2
    """
    return total_variance / p


@formula
def kaiser_rule(eigenvalues: Vector) -> Scalar:
    """The number of eigenvalues strictly above their mean. It may be 0.

    >>> kaiser_rule([3, 2, 1])
    1
    """
    ones = eigenvalues.ones(*eigenvalues.shape)
    threshold = kaiser_threshold(total(eigenvalues), total(ones))
    return _whole(total(positives(eigenvalues - ones * threshold)))


@formula
def threshold_rule(eigenvalues: Vector, share: Scalar) -> Scalar:
    """The least k whose first k eigenvalues make up at least this share, for 0 < share <= 1.

    >>> threshold_rule([4, 1], "4/5")
    1
    """
    wanted = eigenvalues.ones(*eigenvalues.shape) * share * total(eigenvalues)
    return _whole(1 + total(positives(wanted - partial_sums(eigenvalues))))


@formula
def broken_stick_step(j: Scalar, p: Scalar) -> Scalar:
    """1 / (j p), by which the j-th longest of p pieces exceeds the next, on average.

    >>> print(broken_stick_step(2, 5))
    1/10
    """
    return 1 / (j * p)


@formula
def broken_stick_pieces(ones: Vector) -> Vector:
    """l_j = (1/j + ... + 1/p) / p: the mean lengths, longest first, of a unit stick's p pieces.

    >>> broken_stick_pieces([1, 1, 1]) * 18
    [[11], [5], [2]]
    """
    steps = reciprocals(partial_sums(ones)) * broken_stick_step(1, total(ones))
    return ones * total(steps) - partial_sums(steps) + steps


def broken_stick_lengths(p: int) -> Iterator[Fraction]:
    """Those pieces, one by one.

    >>> [int(300 * length) for length in broken_stick_lengths(5)]
    [137, 77, 47, 27, 12]
    """
    yield from broken_stick_pieces(Dense.column([Fraction(1)] * p)).entries


@formula
def broken_stick_rule(eigenvalues: Vector) -> Scalar:
    """How many leading shares are strictly above their pieces of the stick. It may be 0.

    >>> broken_stick_rule(["0.5", "0.3", "0.1", "0.06", "0.04"])
    2
    """
    ones = eigenvalues.ones(*eigenvalues.shape)
    failures = ones - positives(eigenvalues / total(eigenvalues) - broken_stick_pieces(ones))
    return _whole(total(ones - positives(partial_sums(failures))))


# Whitening and factors


@formula
def whitening_matrix(V: Matrix, deviations: Vector) -> Matrix:
    """The Karhunen-Loeve matrix K = diag(s)^-1 V', with s_j^2 = lam_j > 0, so that KCK' = I.

    >>> whitening_matrix([[0, 1], [1, 0]], [3, 2])
    [[0, 1/3], [1/2, 0]]
    """
    return inverse_diag(deviations) @ V.T


@formula
def factor_pattern(V: Matrix, deviations: Vector) -> Matrix:
    """G = V diag(s), with s_j^2 = lam_j. Factor analysis calls these the loadings.

    >>> factor_pattern([[0, 1], [1, 0]], [3, 2])
    [[0, 2], [3, 0]]
    """
    return V @ diag(deviations)


@formula
def factor_scores(Z: Matrix, G: Matrix, eigenvalues: Vector) -> Matrix:
    """F = diag(eigenvalues)^-1 G'Z', a column per observation, so that G F is close to Z'.

    >>> factor_scores([[-2], [0], [2]], [[2]], [4])
    [[-1, 0, 1]]
    """
    return inverse_diag(eigenvalues) @ G.T @ Z.T


# Diagnostics. Here x is a centred row, written as a column


@formula
def contributions(V: Matrix) -> Matrix:
    """v_jk^2, the part of component k that is due to variable j.

    >>> contributions(["3/5", "4/5"])
    [[9/25], [16/25]]
    """
    return V.multiply_elementwise(V)


@formula
def squared_cosines(x: Vector, V: Matrix) -> Vector:
    """t_k^2 / ||x||^2 with t = V'x, the part of the row that each component shows.

    >>> squared_cosines([3, 4], [1, 0])
    [[9/25]]
    """
    t = V.T @ x
    return t.multiply_elementwise(t) / squared_norm(x)


@formula
def hotelling_t2(x: Vector, V: Matrix, eigenvalues: Vector) -> Scalar:
    """The sum of t_k^2 / lam_k: how far out the row lies within the kept components.

    >>> print(hotelling_t2([3, 4], [1, 0], [2]))
    9/2
    """
    t = V.T @ x
    return dot(t, inverse_diag(eigenvalues) @ t)


@formula
def residual_q(x: Vector, V: Matrix) -> Scalar:
    """||x - VV'x||^2: how far the row lies from the kept components.

    >>> print(residual_q([3, 4], [1, 0]))
    16
    """
    return squared_norm(deflate(x.T, V))


@formula
def component_correlations(
    X: Matrix, y: Vector, V: Matrix, deviations: Vector, spread: Scalar
) -> Vector:
    """cov(t_k, y) / (s_k spread), for a column y whose standard deviation is `spread`.

    >>> component_correlations([[0], [2], [4]], [1, 3, 2], [[1]], [2], 1)
    [[1/2]]
    """
    return z_scores(X, V, deviations).T @ y / (spread * (X.shape[0] - 1))


# The singular value decomposition and alternating least squares


@formula
def svd_expansion(U: Matrix, singular_values: Vector, V: Matrix) -> Matrix:
    """U diag(sigma) V', the sum of sigma_l u_l v_l'.

    >>> svd_expansion([1, 0], [5], ["3/5", "4/5"])
    [[3, 4], [0, 0]]
    """
    return U @ diag(singular_values) @ V.T


@formula
def eigenvalue_from_singular_value(sigma: Scalar, divisor: Scalar) -> Scalar:
    """lam = sigma^2 / d.

    >>> print(eigenvalue_from_singular_value(6, 4))
    9
    """
    return sigma * sigma / divisor


@formula
def als_objective(X: Matrix, b: Vector, a: Vector) -> Scalar:
    """F = ||X - b a'||^2 / 2.

    >>> print(als_objective([[2, 0], [0, 1]], [2, 0], [1, 0]))
    1/2
    """
    return squared_norm(X - b @ a.T) / 2


@formula
def als_scores(X: Matrix, a: Vector) -> Vector:
    """b = Xa / ||a||^2, the best b for a fixed nonzero a.

    >>> als_scores([[2, 0], [0, 1]], [1, 1])
    [[1], [1/2]]
    """
    return X @ a / squared_norm(a)


@formula
def als_axis(X: Matrix, b: Vector) -> Vector:
    """a = X'b / ||b||^2, the best a for a fixed nonzero b.

    >>> als_axis([[2, 0], [0, 1]], [2, 1])
    [[4/5], [1/5]]
    """
    return als_scores(X.T, b)


@formula
def relative_decrease(before: Scalar, after: Scalar) -> Scalar:
    """(F before - F after) / F before. Stopping when it is small is a heuristic.

    >>> print(relative_decrease(4, 3))
    1/4
    """
    return (before - after) / before


@formula
def normal_equations(A: Matrix, x: Vector, weights: Vector) -> tuple[Matrix, Vector]:
    """(A'WA, A'Wx): the b that minimises sum w_j (x - Ab)_j^2 solves A'WA b = A'Wx.

    A gap is a weight of 0. With one column and unit weights this is `als_scores`.

    >>> normal_equations([1, 2, 3], [2, 4, 99], [1, 1, 0])
    ([[5]], [[10]])
    """
    weighted = A.multiply_elementwise(weights @ A.ones(1, A.shape[1])).T
    return weighted @ A, weighted @ x


@formula
def tensor_update(unfolded: Matrix, others: Vector) -> Vector:
    """The best factor for one index of a tensor, the other factors being fixed.

    `unfolded` has a row per value of that index. `others` is the Kronecker product of all the
    other factors, so its squared norm is the product of theirs.

    >>> tensor_update([[2]], [1 * 2 * 1])
    [[1]]
    """
    return als_scores(unfolded, others)


# Weights


@formula
def inertia_tensor(X: Matrix) -> Matrix:
    """J = sum (||x_i||^2 I - x_i x_i') over the centred rows, for unit masses.

    >>> inertia_tensor([[1, 0], [-1, 0]])
    [[0, 0], [0, 2]]
    """
    centred = center(X)
    return X.eye(X.shape[1]) * squared_norm(centred) - centred.T @ centred


@formula
def weighted_mean(X: Matrix, weights: Vector) -> Vector:
    """X'w / sum w.

    >>> weighted_mean([0, 4], [3, 1])
    [[1]]
    """
    return X.T @ weights / total(weights)


@formula
def second_moments(X: Matrix, weights: Vector) -> Matrix:
    """sum w_i x_i x_i', the weighted sums of squares and products of the columns.

    >>> second_moments([[1, 2], [0, 1]], [1, 3])
    [[1, 2], [2, 7]]
    """
    return X.multiply_elementwise(weights @ X.ones(1, X.shape[1])).T @ X


@formula
def weighted_covariance(X: Matrix, weights: Vector) -> Matrix:
    """sum w_i (x_i - m)(x_i - m)' / sum w, about the weighted mean m.

    >>> weighted_covariance([0, 4], [3, 1])
    [[3]]
    """
    centred = relative_to(X, weighted_mean(X, weights))
    return second_moments(centred, weights) / total(weights)


@formula
def pair_weighted_covariance(X: Matrix, E: Matrix) -> Matrix:
    """Ce = X'(diag(E1) - E) X for symmetric pair weights E. The diagonal of E cancels.

    >>> pair_weighted_covariance([-1, 1], [[1, 1], [1, 1]])
    [[4]]
    """
    return X.T @ (diag(E @ X.ones(X.shape[0], 1)) - E) @ X


@formula
def pair_weighted_spread(X: Matrix, E: Matrix) -> Scalar:
    """sum e_lq ||x_l - x_q||^2, each pair counted once.

    >>> print(pair_weighted_spread([-1, 1], [[0, 1], [1, 0]]))
    4
    """
    return dot(E, pairwise_distances(X)) / 2


@formula
def class_weights(different: Matrix, within: Scalar, between: Scalar) -> Matrix:
    """Pair weights from a matrix that is 1 where two classes differ and 0 where they agree.

    >>> class_weights([[0, 1], [1, 0]], 1, 3)
    [[1, 3], [3, 1]]
    """
    return different.ones(*different.shape) * within + different * (between - within)


@formula
def robust_weight(distance: Scalar) -> Scalar:
    """1 / distance, so that a pair counts by its distance, not the square. Coincident points get 0.

    >>> print(robust_weight(4), robust_weight(0))
    1/4 0
    """
    return 1 / distance if distance != 0 else distance


# Distortion by projection


@formula
def pair_distortion(X: Matrix, V: Matrix) -> Scalar:
    """The squared distance that projection loses, summed over pairs.

    >>> print(pair_distortion(CROSS, [1, 0]))
    8
    """
    return total(pairwise_distances(X) - pairwise_distances(X @ V)) / 2


@formula
def centroid_distortion(X: Matrix, V: Matrix) -> Scalar:
    """The squared distance to the centroid that projection loses, summed over rows.

    >>> print(centroid_distortion(CROSS, [1, 0]))
    2
    """
    return squared_norm(center(X)) - squared_norm(scores(X, V))


@formula
def inner_product_distortion(X: Matrix, V: Matrix) -> Scalar:
    """||Xc Xc' - T T'||^2. Projection distorts inner products least, though not angles.

    >>> print(inner_product_distortion(CROSS, [1, 0]))
    4
    """
    centred, T = center(X), scores(X, V)
    return squared_norm(centred @ centred.T - T @ T.T)
