"""Alternating least squares: the SVD one term at a time, and fits to weighted cells."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from refpca import formulas as f
from refpca.data.table import Data
from refpca.formulas import Dense
from refpca.textbook.iteration import (
    MAX_STEPS,
    Component,
    Iteration,
    Step,
    component_count,
    iterating,
    norm,
    orthogonalised,
    unit,
)


def alternating_svd(
    matrix: Data,
    digits: int = 30,
    count: int | None = None,
    seed: int = 0,
    max_steps: int = MAX_STEPS,
) -> list[Component]:
    """Fit b a' to X by turns, subtract it, and repeat. The matrix is not centred.

    A step holds (b, a), and its objective is ||X - b a'||^2 / 2. An axis is a right singular
    vector, and its value is sigma = ||a|| ||b||.

    >>> [f"{c.value:.6f}" for c in alternating_svd([[3, 0], [4, 5]])]
    ['6.708204', '2.236068']
    """
    with iterating(digits, seed, max_steps) as iteration:
        X = iteration.read(matrix)
        whole = f.squared_norm(X)
        found: list[Component] = []
        for _ in range(component_count(count, min(X.shape))):
            steps = _alternate(X, [component.axis for component in found], iteration)
            history, converged = iteration.run(steps, whole)
            b, a = history[-1].vectors
            found.append(Component(unit(a), norm(a) * norm(b), history, converged))
            X = X - b @ a.T
        return found


def _alternate(X: Dense, earlier: Sequence[Dense], iteration: Iteration) -> Iterator[Step]:
    a = iteration.start(X.shape[1], earlier)
    while True:
        b = f.als_scores(X, a)
        yield Step((b, a), f.als_objective(X, b, a))
        a = orthogonalised(f.als_axis(X, b), earlier)


def weighted_alternating_fit(
    rows: Data,
    weights: Data,
    axes: Data,
    center: bool = True,
    digits: int = 30,
    max_steps: int = MAX_STEPS,
) -> tuple[tuple[Step, ...], bool]:
    """Minimise sum w_ij (X - 1 m' - B A')_ij^2 / 2 by turns, from the columns of `axes`.

    A gap is a cell of weight 0. Returns the history and whether it converged. A step holds the
    column m beside A; the last step also holds the column of ones beside B. Without `center`,
    m stays 0. The limit is a stationary point, which need not be the best fit.
    """
    with iterating(digits, 0, max_steps) as iteration:
        X, W, A = map(iteration.read, (rows, weights, axes))
        n, p = X.shape
        ones = X.ones(n, 1)
        m = _solve_rows(X.T, W.T, ones, iteration) if center else X.ones(p, 1) * 0
        whole = f.dot(W, _squared(f.relative_to(X, m)))
        latest: list[Dense] = []

        def sweeps(m: Dense, A: Dense) -> Iterator[Step]:
            while True:
                B = _solve_rows(f.relative_to(X, m), W, A, iteration)
                design = _beside(ones * int(center), B)
                both = _solve_rows(X.T, W.T, design, iteration)
                m, A = Dense(both.T.rows[:1]).T, Dense(both.T.rows[1:]).T
                latest[:] = [design]
                yield Step((both,), f.dot(W, _squared(X - design @ both.T)) / 2)

        history, converged = iteration.run(sweeps(m, A), whole)
        last = Step((*history[-1].vectors, *latest), history[-1].objective)
        return (*history[:-1], last), converged


def _squared(X: Dense) -> Dense:
    return X.multiply_elementwise(X)


def _beside(left: Dense, right: Dense) -> Dense:
    return Dense.of(a + b for a, b in zip(left.rows, right.rows, strict=True))


def _solve_rows(X: Dense, W: Dense, A: Dense, iteration: Iteration) -> Dense:
    """For each row x of X, the b that brings A b closest to x under that row's weights."""
    solutions: list[Sequence[Decimal]] = [()] * X.shape[0]
    alike: dict[tuple[Decimal, ...], list[int]] = {}
    for i, weights in enumerate(W.rows):
        alike.setdefault(weights, []).append(i)
    for weights, members in alike.items():
        targets = Dense.of(X.rows[i] for i in members).T
        gram, right = f.normal_equations(A, targets, Dense.column(weights))
        solved = solve(gram, right, iteration)
        for i, solution in zip(members, solved.T.rows, strict=True):
            solutions[i] = solution
    return Dense.of(solutions)


def solve(gram: Dense, right: Dense, iteration: Iteration) -> Dense:
    """Gauss-Jordan elimination. An unknown that the observed cells leave free is set to 0."""
    size = gram.shape[0]
    rows = [list(row) for row in _beside(gram, right).rows]
    for k in range(size):
        free = iteration.is_negligible(rows[k][k], gram[k, k])
        pivot = [entry * 0 if free else entry / rows[k][k] for entry in rows[k]]
        rows = [[x - row[k] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return Dense.of(row[size:] for row in rows)
