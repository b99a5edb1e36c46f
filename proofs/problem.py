"""Three statements of the problem: closest fit, greatest variance, greatest distances."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import matrix, summed
from refpca.symbolic.kernel.functions import diagonal
from refpca.symbolic.language.builtins import DISTRIBUTION, FUNCTIONS, random_variable
from refpca.symbolic.proof_language import Script

from .extremes import least_residual
from .notation import (
    CROSS,
    LINE3,
    PAIR,
    C,
    Q,
    V,
    W,
    X,
    a,
    diagonalise,
    eigenpairs,
    k,
    lam,
    n,
    origin,
    orthonormal,
    p,
    spectrum,
    theorem,
    v,
    x,
)


@theorem(
    "manifold-distance",
    "The squared distance from x to origin + span V is ||y - VV'y||^2, with y = x - origin.",
)
def manifold_distance(proof: Script) -> None:
    c = matrix("c", k)
    proof.assume(orthonormal(V))
    distance, foot = f.manifold_distance(x, origin, V), V.T @ (x - origin)
    proof.show(
        f.squared_norm(x - origin - V @ c) >= distance, "No point is nearer:", squares=[c - foot]
    )
    proof.show(f.squared_norm(x - origin - V @ foot) == distance, "One point is that near:")


@theorem("mean-minimises", "The mean has the least sum of squared distances to the rows.")
def mean_minimises(proof: Script) -> None:
    spread = f.squared_norm(f.relative_to(X, origin))
    proof.show(spread == f.squared_norm(f.center(X)) + n * f.squared_norm(origin - f.mean(X)))
    proof.show(spread >= f.squared_norm(f.center(X)), squares=[origin - f.mean(X)])


@theorem(
    "best-fit-manifolds",
    "Of all manifolds of k dimensions, mean + span V has the least sum of squared distances.",
)
def best_fit_manifolds(proof: Script) -> None:
    proof.cite(least_residual)
    through_mean = f.fit_error(X, f.mean(X), W)
    miss = f.deflate((origin - f.mean(X)).T, W)
    moved = proof.show(
        f.fit_error(X, origin, W) >= through_mean, "Moving to the mean helps:", squares=[miss]
    )
    turned = proof.show(through_mean >= f.fit_error(X, f.mean(X), V), "So does turning to V:")
    proof.show(f.fit_error(X, origin, W) >= f.fit_error(X, f.mean(X), V), using=[moved, turned])


@theorem(
    "sequential-fit",
    "After deflation along v, the best line is orthogonal to v, provided that something is "
    "left to fit.",
    "conditional",
)
def sequential_fit(proof: Script) -> None:
    left = f.deflate(X, v)
    proof.assume(orthonormal(v))
    proof.show(left @ v == 0)
    proof.axiom("lagrange", C=left.T @ left, a=a, lam=lam)
    proof.show(left.T @ left @ a == lam * a)
    proof.assume(lam != 0)
    proof.example(X=CROSS, v=[1, 0], a=[0, 1])
    proof.show(lam * f.dot(v, a) == 0)
    proof.show(f.dot(v, a) == 0)
    proof.part(
        "lam is the most that the squared scores reach, so it is 0 only if no column is left:"
    )
    rest = matrix("rest", n, p)
    proof.assume(diagonal(rest.T @ rest) <= lam, lam == 0)
    proof.example(rest=[[0]], lam=0)
    proof.show(rest == 0)
    proof.counterexample(
        "With nothing left, the same line is again a minimiser, and this fails:",
        f.dot(v, a) == 0,
        [orthonormal(v), orthonormal(a), f.squared_norm(f.deflate(left, a)) == 0],
        X=LINE3,
        v=[1, 0, 0],
        a=[1, 0, 0],
    )


@theorem(
    "non-uniqueness",
    "An axis is free in sign, and the axes of a repeated eigenvalue are free up to rotation.",
)
def non_uniqueness(proof: Script) -> None:
    R = matrix("R", k, k)
    proof.assume(C @ V == lam * V, orthonormal(V), orthonormal(R))
    for axes in (-V, V @ R):
        proof.show(C @ axes == lam * axes)
        proof.show(orthonormal(axes))


@theorem(
    "directional-variance",
    "The variance of the scores on a is a'Ca, provided that both use one divisor.",
    "conditional",
)
def directional_variance(proof: Script) -> None:
    for ddof in (0, 1):
        proof.show(f.directional_variance(X, a, ddof=ddof) == a.T @ f.covariance(X, ddof=ddof) @ a)
    proof.show(f.directional_variance(X, a) == f.covariance(X @ a))
    mixed = f.directional_variance(X, a, ddof=0) == f.variance_along(f.covariance(X), a)
    proof.counterexample(
        "With n on one side and n - 1 on the other, this fails:", mixed, X=PAIR, a=1
    )


@theorem("pythagoras", "For a unit vector a, ||x - a(a.x)||^2 = ||x||^2 - (a.x)^2.")
def pythagoras(proof: Script) -> None:
    proof.assume(orthonormal(a))
    proof.show(f.squared_norm(f.deflate(x.T, a)) == f.squared_norm(x) - f.dot(a, x) ** 2)
    proof.show(f.squared_norm(x - a * f.dot(a, x)) == x.T @ x - (a.T @ x) ** 2)


@theorem(
    "pairwise-identity", "The mean squared distance between two rows is twice the total variance."
)
def pairwise_identity(proof: Script) -> None:
    by_definition = summed(
        n, lambda i: summed(n, lambda j: summed(p, lambda c: (X[i, c] - X[j, c]) ** 2, "c"), "j")
    )
    proof.show(f.total(f.pairwise_distances(X)) == by_definition)
    proof.show(by_definition / (n * (n - 1)) == f.mean_pairwise_distance(X))
    proof.show(f.mean_pairwise_distance(X) == 2 * f.covariance(X).trace())


@theorem(
    "three-problems-agree",
    "Best fit, greatest variance and greatest mean squared distance select the same axes.",
)
def three_problems_agree(proof: Script) -> None:
    proof.assume(orthonormal(W))
    held = f.variance_along(f.covariance(X), W)
    proof.show(
        f.fit_error(X, f.mean(X), W) == (n - 1) * (f.covariance(X).trace() - held),
        "Each is a monotone function of the variance held:",
    )
    proof.show(f.mean_pairwise_distance(X @ W) == 2 * held)


@theorem(
    "decorrelation",
    "A covariance matrix is diagonal in some orthonormal basis.",
)
def decorrelation(proof: Script) -> None:
    w = matrix("w", n)
    turned = f.weighted_covariance(X @ Q, w) == Q.T @ f.weighted_covariance(X, w) @ Q
    proof.show(turned, "With any probabilities w on the rows:")
    proof.part("For any distribution with second moments:")
    y, (_, cov) = random_variable("y", "p"), FUNCTIONS["cov"]
    before, after = (cov(own).labelled("cov", [own]) for own in (y, Q.T @ y))
    proof.assume(*DISTRIBUTION)
    proof.example(y=[[1, -1], [0, 0]], Pr=["1/2", "1/2"], Q=[[1, 0], [0, 1]])
    diagonalise(proof, eigenpairs(before, Q, spectrum), orthonormal(Q), matrix=before)
    proof.show(after == f.diag(spectrum))


@theorem(
    "least-information-loss",
    "PCA loses least (Eckart-Young), provided that loss means squared error, reconstructing on "
    "orthonormal axes.",
    "conditional",
)
def least_information_loss(proof: Script) -> None:
    T = matrix("T", n, k)
    proof.cite(least_residual)
    error = f.squared_norm(f.center(X) - T @ W.T)
    code = proof.show(
        error >= f.squared_norm(f.residuals(X, W)), "For any codes T:", squares=[T - f.scores(X, W)]
    )
    axes = proof.show(f.squared_norm(f.residuals(X, W)) >= f.squared_norm(f.residuals(X, V)))
    proof.show(error >= f.squared_norm(f.residuals(X, V)), using=[code, axes])
    proof.check(
        "on the rows (2, 0), (-2, 0), (0, 1), (0, -1), the first axis merges two points that (1, "
        "1) keeps apart.",
        lambda: [len(set(f.scores(CROSS, axis).entries)) for axis in ([1, 0], [1, 1])] == [3, 4],
    )
