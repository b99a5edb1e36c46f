"""The largest variances that any axes can have: Rayleigh's and Ky Fan's bounds."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import ones
from refpca.symbolic.proof_language import Script

from .notation import (
    CROSS,
    B,
    C,
    Q,
    V,
    W,
    X,
    a,
    complete,
    diagonalise,
    k,
    lams,
    m,
    n,
    orthonormal,
    p,
    rest,
    spectrum,
    t,
    theorem,
)


def split_spectrum(proof: Script) -> None:
    """V holds the leading eigenvectors of C, and B the others."""
    proof.axiom("spectral", C=C, Q=V, values=lams, others=B, rest=rest)
    proof.example(V=[1, 0], B=[0, 1], lams="8/3", rest="2/3", t=1)


@theorem("rayleigh", "a'Ca / a'a is at most the largest eigenvalue, t.")
def rayleigh(proof: Script) -> None:
    diagonalise(proof, f.spectral_sum(Q, spectrum) == C, complete(Q))
    proof.assume(spectrum <= t * ones(p))
    proof.show(f.rayleigh_quotient(C, a) <= t, squares=[Q.T @ a])


@theorem(
    "ky-fan",
    "No k orthonormal axes hold more variance than the first k eigenvectors, for 0 < k < p.",
)
def ky_fan(proof: Script) -> None:
    split_spectrum(proof)
    proof.assume(lams >= t * ones(k), rest <= t * ones(m), orthonormal(W))
    proof.show(f.variance_along(C, V) == f.total(lams))
    proof.show(
        f.variance_along(C, W) <= f.variance_along(C, V),
        "With t between the two groups of eigenvalues, the shortfall is a weighted sum of squares:",
        squares=[V - W @ W.T @ V, W.T @ B],
    )


@theorem(
    "max-variance",
    "Among unit vectors orthogonal to the earlier axes, the next eigenvector has the "
    "most variance.",
)
def max_variance(proof: Script) -> None:
    split_spectrum(proof)
    proof.assume(rest <= t * ones(m), orthonormal(a), V.T @ a == 0)
    proof.example(a=[0, 1])
    proof.show(
        f.variance_along(C, a) <= t, "With t the largest eigenvalue left:", squares=[B.T @ a]
    )
    proof.show(B.T @ C @ B == f.diag(rest), "Its eigenvector attains the bound:")


@theorem(
    "least-residual",
    "The first k eigenvectors leave the least sum of squared residuals, for 0 < k < p.",
)
def least_residual(proof: Script) -> None:
    proof.cite(ky_fan)
    proof.assume(f.covariance(X) == C)
    proof.example(X=CROSS)
    for axes in (V, W):
        proof.show(
            f.squared_norm(f.residuals(X, axes))
            == (n - 1) * (C.trace() - f.variance_along(C, axes))
        )
    proof.show(f.squared_norm(f.residuals(X, W)) >= f.squared_norm(f.residuals(X, V)))
