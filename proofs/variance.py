"""Explained and residual variance."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import eye, ones
from refpca.symbolic.proof_language import Script

from .notation import (
    CROSS,
    ISO,
    PAIR,
    C,
    Q,
    V,
    W,
    X,
    diagonalise,
    eigenpairs,
    k,
    lam,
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

S = f.covariance(X)
PRINCIPAL = (eigenpairs(S), orthonormal(V))


@theorem(
    "residual-variance",
    "The squared residuals, over the divisor of C, sum to the eigenvalues left out.",
    "corrected",
)
def residual_variance(proof: Script) -> None:
    proof.assume(*PRINCIPAL)
    proof.example(X=CROSS, V=[1, 0])
    proof.show(f.residual_variance(X, V) == S.trace() - f.total(lams))
    printed = f.residual_variance(X, V, ddof=0) == S.trace() - f.total(lams)
    proof.counterexample(
        "Dividing by n while C divides by n - 1, this fails:",
        printed,
        PRINCIPAL,
        X=CROSS,
        V=[1, 0],
        lams="8/3",
    )


@theorem(
    "explained-variance",
    "The squared projections, over the divisor of C, sum to the eigenvalues kept.",
    "corrected",
)
def explained_variance(proof: Script) -> None:
    proof.assume(*PRINCIPAL)
    proof.example(X=CROSS, V=[1, 0])
    proof.show(f.explained_variance(X, V) == f.squared_norm(f.scores(X, V)) / (n - 1))
    proof.show(f.explained_variance(X, V) == f.total(lams))
    printed = f.explained_variance(X, V, ddof=0) == f.total(lams)
    proof.counterexample(
        "Dividing by n while C divides by n - 1, this fails:",
        printed,
        PRINCIPAL,
        X=PAIR,
        V=1,
        lams=2,
    )


@theorem(
    "variance-split",
    "Explained plus residual variance is the total, provided that all share a divisor.",
    "conditional",
)
def variance_split(proof: Script) -> None:
    proof.assume(orthonormal(V))
    proof.show(f.explained_variance(X, V) + f.residual_variance(X, V) == S.trace())
    mixed = f.explained_variance(X, V, ddof=0) + f.residual_variance(X, V, ddof=0) == S.trace()
    proof.counterexample("With two divisors this fails:", mixed, X=CROSS, V=[1, 0])


@theorem(
    "relative-error",
    "The squared relative error is the share of the variance left out, whatever the divisor.",
)
def relative_error(proof: Script) -> None:
    proof.assume(*PRINCIPAL)
    proof.example(X=CROSS, V=[1, 0])
    proof.show(f.squared_norm(f.residuals(X, V)) == (n - 1) * (S.trace() - f.total(lams)))
    proof.show(f.squared_norm(f.center(X)) == (n - 1) * S.trace())
    proof.part()
    proof.show(f.squared_relative_error(C, lams) == (C.trace() - f.total(lams)) / C.trace())
    proof.show(f.squared_relative_error(t * C, t * lams) == f.squared_relative_error(C, lams))


@theorem("variance-shares", "The shares lam_j / tr C add up to 1.")
def variance_shares(proof: Script) -> None:
    diagonalise(proof, f.spectral_sum(Q, spectrum) == C, orthonormal(Q))
    proof.show(f.total(f.variance_shares(C, spectrum)) == 1)


@theorem(
    "variance-concentrates",
    "The first k of p components hold at least k/p of the variance, and need hold no more.",
    "conditional",
)
def variance_concentrates(proof: Script) -> None:
    proof.assume(lams >= t * ones(k), rest <= t * ones(m))
    proof.show((k + m) * f.total(lams) >= k * (f.total(lams) + f.total(rest)))
    most = 2 * f.total(lams) > S.trace()
    proof.counterexample("It need not be most of it:", most, PRINCIPAL, X=ISO, V=[1, 0], lams="2/3")


@theorem(
    "isotropic-limit",
    "If all eigenvalues are equal, any k axes leave the share 1 - k/p unexplained.",
)
def isotropic_limit(proof: Script) -> None:
    proof.show(f.squared_relative_error(lam * eye(p), lam * ones(k)) == 1 - k / p)
    proof.assume(orthonormal(W))
    proof.show(f.variance_along(lam * eye(p), W) == k * lam)


@theorem(
    "height-weight-example",
    "For two standardised variables, a first share of 85% means a correlation of ±0.7.",
    "conditional",
)
def height_weight_example(proof: Script) -> None:
    R = ones(2, 2) * t + eye(2) * (1 - t)
    proof.show(
        R @ ones(2) == (1 + t) * ones(2),
        "With correlation t > 0, the axis (1, 1) has the eigenvalue 1 + t:",
    )
    proof.assume(100 * f.variance_shares(R, 1 + t) == 85)
    proof.example(t="7/10")
    proof.show(10 * t == 7)
    proof.check(
        "unscaled, uncorrelated variances 17 and 3 give 85% too, so the share alone fixes nothing.",
        lambda: 100 * f.variance_shares([[17, 0], [0, 3]], [17])[0, 0] == 85,
    )
