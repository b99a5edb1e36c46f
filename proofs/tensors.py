"""Tensor PCA. Unfolded along one index, a tensor is a matrix X and the other factors are z."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import Expr, Position, basis, matrix, summed
from refpca.symbolic.kernel.gradients import gradient
from refpca.symbolic.proof_language import Script, undefined
from refpca.textbook.tensors import kronecker, unfold

from .notation import (
    X,
    b,
    k,
    m,
    n,
    p,
    s,
    theorem,
)

z = matrix("z", p)
y = matrix("y", m)
CUBE = (2, 2, 2)
_TERMS = matrix("A", n, k), matrix("B", p, k), matrix("D", m, k)


def _entry(*where: Position) -> Expr:
    """Of any tensor with three indices."""
    A, B, D = _TERMS
    return summed(k, lambda r: A[where[0], r] * B[where[1], r] * D[where[2], r], "r")


def _over_others(term: Callable[[Position, Position], Expr]) -> Expr:
    return summed(p, lambda j: summed(m, lambda h: term(j, h), "h"), "j")


def _misfit(factor: Expr) -> Expr:
    return summed(
        n,
        lambda i: _over_others(
            lambda j, h: (_entry(i, j, h) - factor[i, 0] * z[j, 0] * y[h, 0]) ** 2
        ),
    )


def _contracted() -> Expr:
    value = summed(
        n, lambda i: _over_others(lambda j, h: _entry(i, j, h) * z[j, 0] * y[h, 0]) * basis("n", i)
    )
    return value.labelled("=", ["u"])


def cycle(entries: f.Vector, factors: list[f.Vector]) -> list[f.Vector]:
    factors = [f.matrix(factor) for factor in factors]
    for index in range(len(factors)):
        others = kronecker(factors[:index] + factors[index + 1 :])
        factors[index] = f.tensor_update(unfold(f.matrix(entries), CUBE, index), others)
    return factors


def misfit(entries: f.Vector, factors: list[f.Vector]) -> f.Scalar:
    return f.squared_norm(f.matrix(entries) - kronecker([f.matrix(factor) for factor in factors]))


@theorem(
    "tensor-objective",
    "The objective expands as for a matrix, and norms multiply with each further index.",
)
def tensor_objective(proof: Script) -> None:
    proof.show(
        2 * f.als_objective(X, b, z)
        == f.squared_norm(X) - 2 * b.T @ X @ z + f.squared_norm(b) * f.squared_norm(z)
    )
    proof.show(f.squared_norm(z @ s.T) == f.squared_norm(z) * f.squared_norm(s))


@theorem(
    "tensor-update",
    "The best factor for one index uses the product of all the other factors.",
    "corrected",
)
def tensor_update(proof: Script) -> None:
    best = f.tensor_update(X, z)
    proof.show(f.als_objective(X, best, z) <= f.als_objective(X, b, z), squares=[(b - best) @ z.T])
    proof.part(
        "With three indices, entry by entry. Every tensor is a sum of k products, and here its "
        "entries are those of such a sum."
    )
    best_factor, others = _contracted(), f.squared_norm(z) * f.squared_norm(y)
    proof.show(
        _misfit(b)
        == _misfit(best_factor / others) + others * f.squared_norm(b - best_factor / others),
        "The update sums over all the other factors, and divides by all their squared norms.",
    )
    proof.part(
        "Each further index joins the others, as the norm of an outer product is the product of "
        "the norms."
    )
    proof.show(f.squared_norm(z @ y.T) == f.squared_norm(z) * f.squared_norm(y))
    entry, a0, a1, a2 = map(matrix, ("entry", "a0", "a1", "a2"))
    printed = entry * a0 * a2 / (a0 * a1 * a2) ** 2
    proof.counterexample(
        "Read literally, the usual numerator skips a1, and this fails:",
        printed == f.tensor_update(entry, a0 * a1 * a2),
        entry=2,
        a0=1,
        a1=2,
        a2=1,
    )


@theorem(
    "tensor-convergence",
    "The objective never rises at an update and is bounded below, provided that the first "
    "update is nonzero.",
    "conditional",
    "that the factors themselves converge",
)
def tensor_convergence(proof: Script) -> None:
    best = f.tensor_update(X, z)
    proof.show(
        f.als_objective(X, b, z) - f.als_objective(X, best, z)
        == f.squared_norm((b - best) @ z.T) / 2
    )
    proof.show(f.als_objective(X, b, z) >= 0)
    proof.check(
        "a start orthogonal to the only nonzero entry gives 0, and then 0 / 0.",
        undefined(lambda: cycle([1, 0, 0, 0, 0, 0, 0, 0], [[1, 1], [0, 1], [0, 1]])),
    )


@theorem(
    "tensor-best-fit",
    "Factors that no update changes are a stationary point, which need not be the best rank-one "
    "fit.",
    "corrected",
)
def tensor_best_fit(proof: Script) -> None:
    entries = [2, 0, 0, 0, 0, 0, 0, 1]
    ratio, other = matrix("ratio"), matrix("other")
    proof.assume(b == f.tensor_update(X, z))
    proof.show(gradient(f.als_objective(X, b, z), b) == 0, "This holds for each index in turn.")
    proof.part(
        "Let x_111 = 2 and x_222 = 1. Factors (ratio, 1) and (other, 1) update the third to (2 "
        "ratio other, 1). Small ratios stay small, and shrink:"
    )
    proof.assume(ratio >= 0, 3 * ratio <= 1, other >= 0, 3 * other <= 1)
    proof.example(ratio="1/3", other="1/3")
    proof.show(2 * ratio * other <= 2 * ratio / 3)

    def stuck() -> bool:
        factors: list[f.Vector] = [[1, 3]] * 3
        first = cycle(entries, factors)[0]
        for _ in range(3):
            factors = cycle(entries, factors)
        best = misfit(entries, [[2, 0], [1, 0], [1, 0]])
        return bool(
            first[0, 0] / first[1, 0] == Fraction(2, 9)
            and misfit(entries, factors) / 2 > Fraction(199, 100)
            and best == 1
        )

    proof.check(
        "from factors (1, 3), F is above 1.99 after three cycles and tends to 2; the best is 1/2.",
        stuck,
    )


@theorem(
    "tensor-deflation",
    "Subtracting a fitted term never raises the residual, but as a greedy approximation: "
    "r terms need "
    "not exhaust rank r.",
    "conditional",
    "that the term subtracted in the example is the best one, or that the process never ends",
)
def tensor_deflation(proof: Script) -> None:
    term = f.tensor_update(X, z) @ z.T
    proof.show(f.squared_norm(X - term) == f.squared_norm(X) - f.squared_norm(term))
    entries = [4, 0, 0, 1, 0, 1, 1, 0]

    def greedy_falls_short() -> bool:
        halves = [kronecker([f.matrix([2, sign])] * 3) for sign in (1, -1)]
        term = [f.matrix(factor) for factor in ([4, 0], [1, 0], [1, 0])]
        left = unfold(f.matrix(entries) - kronecker(term), CUBE, 0)
        minors = [
            left[0, i] * left[1, j] - left[0, j] * left[1, i]
            for i, j in product(range(4), repeat=2)
        ]
        return bool(
            (halves[0] + halves[1]) / 4 == f.matrix(entries)
            and cycle(entries, term) == term
            and any(minors)
        )

    proof.check(
        "x_111 = 4, x_122 = x_212 = x_221 = 1 has rank 2, yet what its leading term leaves is "
        "not of rank 1.",
        greedy_falls_short,
    )
