"""Pearson's lines and planes of closest fit, found by deflation."""

from collections.abc import Iterator, Sequence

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
    orthogonalised,
    unit,
)


def best_fit_manifolds(
    rows: Data,
    digits: int = 30,
    count: int | None = None,
    seed: int = 0,
    max_steps: int = MAX_STEPS,
) -> list[Component]:
    """Centre the rows; find the closest line; remove each row's part along it; repeat.

    The mean and the first k axes span the closest manifold of k dimensions. A step holds a, and
    its objective is the sum of squared distances that remains. A value is a sum of squared scores.

    >>> [f"{c.value:.6f}" for c in best_fit_manifolds([[2, 0], [-2, 0], [0, 1], [0, -1]])]
    ['8.000000', '2.000000']
    """
    with iterating(digits, seed, max_steps) as iteration:
        X = iteration.read(f.center(Dense.exact(rows)))
        whole = f.squared_norm(X)
        found: list[Component] = []
        for _ in range(component_count(count, X.shape[1])):
            steps = _turn_line(X, [component.axis for component in found], iteration)
            history, converged = iteration.run(steps, whole)
            (a,) = history[-1].vectors
            found.append(Component(a, f.squared_norm(X @ a), history, converged))
            X = f.deflate(X, a)
        return found


def _turn_line(X: Dense, earlier: Sequence[Dense], iteration: Iteration) -> Iterator[Step]:
    """Turn the line towards the rows, each weighted by its score.

    Orthogonality is imposed: once nothing is left to fit, every direction is a minimiser.
    """
    a = iteration.start(X.shape[1], earlier)
    while True:
        yield Step((a,), f.squared_norm(f.deflate(X, a)))
        a = unit(orthogonalised(X.T @ (X @ a), earlier))
