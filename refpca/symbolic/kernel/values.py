"""The exact value of each of the `functions`. Trusted: it judges counterexamples."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from refpca.formulas import Dense, diag, dot
from refpca.symbolic.deadline import check_time
from refpca.symbolic.kernel.numbers import Inexact, Undefined, logarithm, square_root

ZERO, ONE = Fraction(0), Fraction(1)


def _reduced(matrix: Dense) -> tuple[list[list[Any]], list[int], Any]:
    """The reduced row echelon form, its pivot columns, and the signed product of the pivots."""
    rows, pivots, scale = list(map(list, matrix.rows)), list[int](), ONE
    for j in range(matrix.shape[1]):
        check_time()
        top = len(pivots)
        if (i := next((i for i in range(top, len(rows)) if rows[i][j]), None)) is None:
            continue
        scale = scale * rows[i][j] * (1 if i == top else -1)
        lead, rows[i] = [x / rows[i][j] for x in rows[i]], rows[top]
        rows = [[x - row[j] * y for x, y in zip(row, lead, strict=True)] for row in rows]
        rows[top] = lead
        pivots.append(j)
    return rows, pivots, scale


def _det(matrix: Dense) -> Any:
    _, pivots, scale = _reduced(matrix)
    return scale if len(pivots) == matrix.shape[0] else ZERO


def _identity(size: int) -> Dense:
    return Dense.column([ONE]).eye(size)


def _inverse(matrix: Dense) -> Dense:
    size = matrix.shape[0]
    rows, pivots, _ = _reduced(Dense(matrix.T.rows + _identity(size).rows).T)
    if pivots[-1] >= size:
        raise Undefined
    return Dense.of(row[size:] for row in rows)


def _pinv(matrix: Dense) -> Dense:
    """From the factors of full rank, F G."""
    rows, pivots, _ = _reduced(matrix)
    if not pivots:
        return matrix.T
    F, G = Dense.of(matrix.T.rows[j] for j in pivots).T, Dense.of(rows[: len(pivots)])
    return G.T @ _inverse(F.T @ matrix @ G.T) @ F.T


def _null(matrix: Dense) -> Dense:
    rows, pivots, _ = _reduced(matrix)
    column = [ZERO] * matrix.shape[1]
    for free in sorted(set(range(len(column))) - set(pivots))[:1]:
        column[free] = ONE
        for row, j in zip(rows, pivots, strict=False):
            column[j] = -row[free]
    return Dense.column(column)


def _worst(matrix: Dense) -> Dense:
    """Gram and Schmidt's process in the form x'Sy, until it meets a negative length."""
    basis = [Dense.column(row) for row in _identity(matrix.shape[0]).rows]
    while basis and matrix == matrix.T:
        x = basis.pop()
        length, overlaps = dot(x, matrix @ x), [dot(y, matrix @ x) for y in basis]
        if length < 0:
            return x
        for k, (y, overlap) in enumerate(zip(basis, overlaps, strict=True)):
            if overlap and not length:  # then the length of y + tx is linear in t
                below: Dense = y - x * ((dot(y, matrix @ y) + 1) / (2 * overlap))
                return below
            basis[k] = y - x * (overlap / length) if overlap else y
    return Dense.column([ZERO] * matrix.shape[0])


def is_semidefinite(matrix: Dense) -> bool:
    return matrix == matrix.T and not any(_worst(matrix).entries)


def _eigenvalues(matrix: Dense) -> list[Any]:
    """A guess at the distinct ones, which `_root` checks."""
    from sympy import Matrix

    if not all(isinstance(entry, Fraction) for entry in matrix.entries):
        raise Inexact
    found = []
    for factor, _ in Matrix(matrix.rows).charpoly().factor_list()[1]:
        _, *lower = (Fraction(str(own)) for own in factor.monic().all_coeffs())
        if len(lower) > 2:
            raise Inexact
        middle = -lower[0] / len(lower)
        half_gap = square_root(middle**2 - lower[1]) if len(lower) == 2 else ZERO
        found += [middle + half_gap, middle - half_gap][: len(lower)]
    return found


def _root(matrix: Dense) -> Dense:
    if not is_semidefinite(matrix):
        raise Undefined
    size = matrix.shape[0]
    identity, entries = _identity(size), Dense.column(matrix[i, i] for i in range(size))
    if matrix == diag(entries):
        root: Dense = diag(entries.applyfunc(square_root))
    elif size == 2:
        middle = square_root(_det(matrix))
        root = (matrix + identity * middle) / square_root(matrix.trace() + 2 * middle)
    else:  # the polynomial that takes each eigenvalue to its root
        values, root = _eigenvalues(matrix), identity * ZERO
        for value in values:
            part = identity
            for other in (other for other in values if other is not value):
                part = part @ (matrix - identity * other) / (value - other)
            root = root + part * square_root(value)
    if root @ root != matrix or not is_semidefinite(root):
        raise Inexact
    return root


def _reciprocal(value: Any) -> Any:
    if not value:
        raise Undefined
    return ONE / value


VALUES: dict[str, Callable[[Dense], Dense]] = {
    "inverse": _inverse,
    "det": lambda matrix: Dense.column([_det(matrix)]),
    "rank": lambda matrix: Dense.column([Fraction(len(_reduced(matrix)[1]))]),
    "pinv": _pinv,
    "root": _root,
    "sqrt": lambda column: column.applyfunc(square_root),
    "recip": lambda column: column.applyfunc(_reciprocal),
    "step": lambda column: column.applyfunc(lambda entry: Fraction(entry > 0)),
    "log": lambda scalar: scalar.applyfunc(logarithm),
    "sorted": lambda column: Dense.column(sorted(column.entries, reverse=True)),
    "null": _null,
    "worst": _worst,
}
