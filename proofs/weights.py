"""The mechanical analogy, and weights on points and on pairs."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import eye, matrix, ones, summed
from refpca.symbolic.proof_language import Script

from .notation import (
    CROSS,
    LINE2,
    PAIR,
    V,
    W,
    X,
    a,
    eigenpairs,
    lam,
    lams,
    n,
    origin,
    orthonormal,
    p,
    t,
    theorem,
    v,
)

S, w, E = f.covariance(X), matrix("w", n), matrix("E", n, n, symmetric=True)
Ce = f.pair_weighted_covariance(X, E)


@theorem(
    "inertia-tensor",
    "The inertia tensor is J = (n - 1)(tr C I - C), not a multiple of C.",
    "corrected",
)
def inertia_tensor(proof: Script) -> None:
    proof.show(f.inertia_tensor(X) == (n - 1) * (S.trace() * eye(p) - S))
    proof.counterexample("C is not J over the mass:", f.inertia_tensor(X) / n == S, X=LINE2)
    proof.counterexample(
        "Nor is it with the divisor n:", f.inertia_tensor(X) / n == f.covariance(X, ddof=0), X=LINE2
    )


@theorem("inertia-axes", "C and J have the same principal axes, in reverse order.")
def inertia_axes(proof: Script) -> None:
    proof.assume(S @ v == lam * v)
    proof.example(X=CROSS, v=[1, 0])
    proof.show(f.inertia_tensor(X) @ v == (n - 1) * (S.trace() - lam) * v)


@theorem(
    "weighted-covariance",
    "The weighted covariance measures the weighted squared error, provided that it is taken "
    "about the weighted mean.",
    "conditional",
)
def weighted_covariance(proof: Script) -> None:
    Cw, centre = f.weighted_covariance(X, w), f.weighted_mean(X, w)

    def moments(about: f.Vector) -> f.Matrix:
        return f.relative_to(X, about).T @ f.diag(w) @ f.relative_to(X, about) / f.total(w)

    proof.show(f.weighted_covariance(X, ones(n)) == f.covariance(X, ddof=0))
    proof.show(moments(origin) == Cw + (origin - centre) @ (origin - centre).T)
    proof.assume(orthonormal(v))
    left = f.deflate(f.relative_to(X, centre), v)
    proof.show(
        (left.T @ f.diag(w) @ left).trace() / f.total(w) == Cw.trace() - f.variance_along(Cw, v)
    )
    proof.counterexample(
        "About the plain mean this fails:", moments(f.mean(X)) == Cw, X=[[0], [4]], w=[3, 1]
    )


@theorem(
    "pair-weighted-form",
    "a'Ce a is the weighted sum of squared projected distances, provided that self-pairs drop out.",
    "conditional",
)
def pair_weighted_form(proof: Script) -> None:
    T = X @ a
    proof.show(
        f.variance_along(Ce, a)
        == summed(n, lambda i: summed(n, lambda j: E[i, j] * (T[i, 0] - T[j, 0]) ** 2, "j")) / 2
    )
    proof.show(f.variance_along(Ce, V) == f.pair_weighted_spread(X @ V, E))
    proof.show(f.pair_weighted_covariance(f.center(X), E) == Ce)
    off_diagonal = E - E.multiply_elementwise(eye(n))
    printed = X.T @ (f.diag(E @ ones(n)) - off_diagonal) @ X
    proof.counterexample(
        "Counting e_ll in the row sums only, this fails:", printed == Ce, X=PAIR, E=[[1, 1], [1, 1]]
    )


@theorem(
    "pair-weighted-definite",
    "Nonnegative weights make Ce positive semi-definite, not always definite.",
    "corrected",
)
def pair_weighted_definite(proof: Script) -> None:
    differences = X @ a @ ones(1, n) - ones(n) @ (X @ a).T
    proof.assume(E >= 0)
    proof.show(f.variance_along(Ce, a) >= 0, squares=[differences])
    proof.counterexample(
        "Points on a line give a null direction:",
        f.variance_along(Ce, a) > 0,
        [E > 0, a != 0],
        X=LINE2,
        E=[[1, 1], [1, 1]],
        a=[0, 1],
    )


@theorem(
    "pair-weighted-error",
    "The eigenvalues of Ce left out sum to the weighted squared distance lost. Ce has no divisor.",
    "conditional",
)
def pair_weighted_error(proof: Script) -> None:
    proof.show(f.pair_weighted_covariance(X, ones(n, n)) == n * (n - 1) * S)
    proof.assume(eigenpairs(Ce), orthonormal(V))
    proof.example(X=CROSS, E=[[1] * 4] * 4, V=[1, 0])
    proof.show(
        f.pair_weighted_spread(X, E) - f.pair_weighted_spread(X @ V, E)
        == Ce.trace() - f.total(lams)
    )
    proof.counterexample(
        "Unit weights do not give C itself:",
        f.pair_weighted_covariance(X, ones(n, n)) == S,
        X=CROSS,
    )


@theorem(
    "class-weights",
    "Heavier weights between classes cannot lower their projected distances, though they need "
    "not separate the classes.",
    "conditional",
)
def class_weights(proof: Script) -> None:
    within, extra = matrix("within"), matrix("extra")

    def spread(axes: f.Matrix, between: f.Scalar) -> f.Scalar:
        return f.pair_weighted_spread(X @ axes, f.class_weights(E, within, between))

    proof.show(f.class_weights(E, within, t) == within * (ones(n, n) - E) + t * E)
    proof.part(
        "E marks the pairs in different classes. V is best for equal weights, and W for "
        "unequal ones."
    )
    proof.assume(
        spread(V, within) >= spread(W, within),
        spread(W, within + extra) >= spread(V, within + extra),
    )
    proof.example(V=[1, 0], W=[1, 0])
    gain = f.pair_weighted_spread(X @ W, E) - f.pair_weighted_spread(X @ V, E)
    proof.show(extra * gain >= 0, "So the gain between classes has the sign of the extra weight:")
    rows, differ = [[2, 1], [-2, 1], [2, -1], [-2, -1]], [[0, 0, 1, 1]] * 2 + [[1, 1, 0, 0]] * 2
    proof.check(
        "the rows (±2, ±1), classed by the second sign, give Ce = diag(96, 32): on its first "
        "axis the classes coincide.",
        lambda: f.pair_weighted_covariance(rows, f.class_weights(differ, 1, 2)) == f.diag([96, 32]),
    )


@theorem(
    "robust-weights",
    "With weights 1/distance a pair counts linearly, provided that coincident points get 0.",
    "conditional",
)
def robust_weights(proof: Script) -> None:
    def outlier_leads() -> bool:
        distances = [[0, 6, 5], [6, 0, 5], [5, 5, 0]]
        weights = [[f.robust_weight(distance) for distance in row] for row in distances]
        far = [
            [f.robust_weight(distance) for distance in row]
            for row in ([0, 10, 13], [10, 0, 13], [13, 13, 0])
        ]
        near_form = f.pair_weighted_covariance([[3, 0], [-3, 0], [0, 4]], weights)
        far_form = f.pair_weighted_covariance([[5, 0], [-5, 0], [0, 12]], far)
        return bool(near_form[1, 1] < near_form[0, 0] and far_form[1, 1] > far_form[0, 0])

    proof.check(
        "weight times squared distance is the distance, and 0 at 0.",
        lambda: all(f.robust_weight(d) * d * d == d for d in range(9)) and f.robust_weight(0) == 0,
    )
    proof.check(
        "the influence is still unbounded: a far enough point takes over the first axis.",
        outlier_leads,
    )
