"""What projection distorts least, and what it does not."""

from itertools import combinations

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import Expr
from refpca.symbolic.kernel.functions import call, sqrt
from refpca.symbolic.proof_language import Script

from .extremes import least_residual, split_spectrum
from .notation import (
    CROSS,
    B,
    C,
    V,
    W,
    X,
    k,
    lams,
    n,
    orthonormal,
    rest,
    t,
    theorem,
)
from .optimality import eckart_young_blocks

S = f.covariance(X)


def is_first_axis(rows: f.Matrix, axis: list[int]) -> bool:
    """For two columns: an eigenvector with more than half of the variance."""
    covariance, direction = f.covariance(rows), f.matrix(axis)
    value = f.rayleigh_quotient(covariance, direction)
    return bool(covariance @ direction == direction * value and 2 * value > covariance.trace())


def squared_lengths(vectors: list[f.Vector], axis: list[int]) -> list[tuple[f.Scalar, f.Scalar]]:
    """Each vector's, before and after projection."""
    return [(f.squared_norm(y), f.dot(y, axis) ** 2 / f.squared_norm(axis)) for y in vectors]


def differences(rows: list[list[int]]) -> list[f.Vector]:
    return [f.matrix(one) - f.matrix(other) for one, other in combinations(rows, 2)]


def length_lost(vectors: list[f.Vector], axis: list[int]) -> f.Scalar:
    from sympy import sqrt

    return sum(sqrt(before) - sqrt(after) for before, after in squared_lengths(vectors, axis))


@theorem(
    "closest-screen",
    "The first k axes minimise the squared distances from the points to their projections.",
)
def closest_screen(proof: Script) -> None:
    proof.cite(least_residual)
    proof.show(
        f.squared_norm(f.deflate(f.center(X), W)) >= f.squared_norm(f.deflate(f.center(X), V))
    )


@theorem(
    "pair-distortion",
    "PCA distorts distances between pairs least, provided that the loss is the sum of D^2 - D*^2.",
    "conditional",
)
def pair_distortion(proof: Script) -> None:
    proof.cite(least_residual)
    proof.show(f.pair_distortion(X, V) == n * (n - 1) * (C.trace() - f.total(lams)))
    proof.show(f.pair_distortion(X, W) >= f.pair_distortion(X, V))
    four, three = [[-2, -1], [0, 2], [1, -1], [1, 0]], [[-1, -1], [0, 1], [1, 0]]

    def squared_loss(axis: list[int]) -> f.Scalar:
        return sum(
            (before - after) ** 2 for before, after in squared_lengths(differences(four), axis)
        )

    proof.check(
        f"for the sum of (D^2 - D*^2)^2 on {four}, (3, 4) beats the first axis (1, 1).",
        lambda: is_first_axis(four, [1, 1]) and squared_loss([3, 4]) < squared_loss([1, 1]),
    )
    proof.check(
        f"for the sum of D - D* on {three}, (1, 2) beats the first axis (1, 1).",
        lambda: (
            is_first_axis(three, [1, 1])
            and length_lost(differences(three), [1, 2]) < length_lost(differences(three), [1, 1])
        ),
    )


@theorem(
    "centroid-distortion",
    "PCA distorts distances to the centroid least, provided that they are squared.",
    "conditional",
)
def centroid_distortion(proof: Script) -> None:
    proof.cite(least_residual)
    proof.show(f.centroid_distortion(X, V) == (n - 1) * (C.trace() - f.total(lams)))
    proof.show(f.centroid_distortion(X, W) >= f.centroid_distortion(X, V))
    proof.check(
        "unsquared, on the rows ±(2, 0), ±(0, 1), the axis (1, 1) loses less than the first axis.",
        lambda: (
            is_first_axis(CROSS, [1, 0])
            and length_lost(list(CROSS), [1, 1]) < length_lost(list(CROSS), [1, 0])
        ),
    )


@theorem(
    "angle-distortion",
    "PCA need not distort angles least. It distorts inner products least, by (n - 1)^2 times the "
    "sum of the squared eigenvalues left out.",
    "corrected",
)
def angle_distortion(proof: Script) -> None:
    def loss(axes: Expr) -> f.Scalar:
        return f.squared_norm(C) - 2 * f.squared_norm(C @ axes) + f.squared_norm(axes.T @ C @ axes)

    split_spectrum(proof)
    whole = [proof.show(f.spectral_sum(V, lams) + f.spectral_sum(B, rest) == C)]
    proof.assume(lams >= t, rest <= t, rest >= 0)
    other = proof.assume(orthonormal(W))
    proof.example(X=CROSS)
    same = proof.assume(S == C)
    forms = [
        proof.show(f.inner_product_distortion(X, axes) == (n - 1) ** 2 * loss(axes), using=same)
        for axes in (V, W)
    ]
    least = proof.show(loss(V) == f.squared_norm(rest), by_spectrum=True)
    x = call("worst", C)
    proof.show(x.T @ C @ x >= 0, squares=[f.center(X) @ x], using=same)
    proof.use("semi-definite", A=C)
    R = sqrt(C)
    root = proof.show(R @ R == C, using=[])
    as_fit = proof.show(
        loss(W) == f.squared_norm(C - R @ W @ W.T @ R),
        "For any other k axes, the loss is that of a fit of rank k to C.",
        using=[*other, root],
    )
    proof.use("rank-product", X=R @ W, Y=W.T @ R)
    proof.use("rank-range", X=R @ W)
    proof.show(call("rank", R @ W @ W.T @ R) <= k, using=[])
    proof.use(eckart_young_blocks, U=V, R=B, V=V, B=B, lams=lams, rest=rest, t=t, Y=R @ W @ W.T @ R)
    bound = proof.show(loss(W) >= f.squared_norm(rest), using=[as_fit, *whole])
    proof.show(
        f.inner_product_distortion(X, W) >= f.inner_product_distortion(X, V),
        squares=[n - 1],
        using=[*forms, least, bound],
    )
    rows = [[-3, -1], [0, 3], [1, -2], [2, 0]]

    def closeness(axis: list[int]) -> list[f.Scalar]:
        """For each pair, cos|cos| of the error in its angle, which becomes 0 or 180 degrees."""
        return sorted(
            f.dot(y, z)
            * abs(f.dot(y, z))
            / f.squared_norm(y)
            / f.squared_norm(z)
            * (1 if f.dot(y, axis) * f.dot(z, axis) > 0 else -1)
            for y, z in combinations(rows, 2)
        )

    proof.check(
        f"on {rows}, the sorted errors in the angles are nowhere larger on (1, -1) than on the "
        "first axis (1, 1), and somewhere smaller.",
        lambda: (
            is_first_axis(rows, [1, 1])
            and closeness([1, -1]) != closeness([1, 1])
            and all(y >= z for y, z in zip(closeness([1, -1]), closeness([1, 1]), strict=True))
        ),
    )
