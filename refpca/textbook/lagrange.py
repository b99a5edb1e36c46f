"""Principal components one after another, each by a constrained maximisation."""

from collections.abc import Iterator, Sequence

from refpca import formulas as f
from refpca.data.table import Data
from refpca.errors import InputError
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


def lagrange_components(
    covariance: Data,
    digits: int = 30,
    count: int | None = None,
    seed: int = 0,
    max_steps: int = MAX_STEPS,
) -> list[Component]:
    """Maximise a'Ca over unit vectors orthogonal to the axes already found, repeatedly.

    C must be positive semi-definite. A step holds a, and its objective is a'Ca: at the end,
    that is the multiplier lambda and the component's variance.

    >>> [f"{c.value:.6f}" for c in lagrange_components([[2, 1], [1, 2]])]
    ['3.000000', '1.000000']
    """
    with iterating(digits, seed, max_steps) as iteration:
        C = iteration.read(covariance)
        if C != C.T:
            raise InputError("the covariance matrix must be symmetric; see formulas.covariance")
        found: list[Component] = []
        for _ in range(component_count(count, C.shape[0])):
            steps = _ascend(C, [component.axis for component in found], iteration)
            history, converged = iteration.run(steps, C.trace())
            last = history[-1]
            if last.objective < 0 and not iteration.is_negligible(-last.objective, C.trace()):
                raise InputError("the matrix has a negative eigenvalue; use refpca.eigh")
            found.append(Component(last.vectors[0], last.objective, history, converged))
        return found


def _ascend(C: Dense, earlier: Sequence[Dense], iteration: Iteration) -> Iterator[Step]:
    """Iterate the stationarity condition 2Ca - 2 lambda a - V mu = 0.

    Multiplying it by V' gives mu = 2 V'Ca, so lambda a is the part of Ca orthogonal to V.
    """
    a = iteration.start(C.shape[0], earlier)
    while True:
        yield Step((a,), f.variance_along(C, a))
        a = unit(orthogonalised(C @ a, earlier))
