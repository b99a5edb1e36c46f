"""What projection distorts least, and what it does not."""

from itertools import combinations

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import matrix
from refpca.symbolic.proof_language import Script

from .extremes import ky_fan, least_residual
from .notation import (
    CROSS,
    C,
    V,
    W,
    X,
    eigenpairs,
    k,
    lams,
    n,
    orthonormal,
    p,
    theorem,
)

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
    Z = f.center(X)
    proof.show(
        f.inner_product_distortion(X, V)
        == f.squared_norm(Z.T @ Z)
        - 2 * f.squared_norm(Z.T @ Z @ V)
        + f.squared_norm(V.T @ Z.T @ Z @ V)
    )
    proof.part("With C for Xc'Xc, and lams for its eigenvalues:")
    proof.assume(eigenpairs(C), orthonormal(V))
    proof.show(
        f.squared_norm(C) - 2 * f.squared_norm(C @ V) + f.squared_norm(V.T @ C @ V)
        == f.squared_norm(C) - f.squared_norm(lams)
    )
    # No matrix of rank k comes closer, and TT' is one: Ky Fan's bound for the square.
    G, Y = matrix("G", p, p, symmetric=True), matrix("Y", p, k)
    proof.cite(ky_fan)
    proof.assume(G @ G == C)
    proof.example(G=[[2, 0], [0, 1]], lams=4, rest=1)
    error = f.squared_norm(G - Y @ W.T)
    note = "With G for Xc Xc', and Y W' for any matrix of rank k, such as TT':"
    proof.show(error >= C.trace() - f.variance_along(C, W), note, squares=[Y - G @ W])
    proof.show(error >= C.trace() - f.total(lams))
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
