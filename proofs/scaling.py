"""Scaling, whitening and factors."""

from fractions import Fraction

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import eye, matrix, ones
from refpca.symbolic.proof_language import Script, undefined

from .notation import (
    CROSS,
    IDENTITY,
    ISO,
    LINE2,
    C,
    V,
    X,
    a,
    complete,
    eigenpairs,
    k,
    lams,
    origin,
    orthonormal,
    p,
    s,
    squares_of,
    theorem,
    v,
)

S, scales = f.covariance(X), matrix("scales", p)
K = f.whitening_matrix(V, s)
FIVE = ((2, 1), (2, -1), (-2, 1), (-2, -1), (0, 0))  # its covariance is diag(4, 1)
HALF = (("1", "1/2"), ("1/2", "1"))


def principal(proof: Script, symmetric: f.Matrix) -> None:
    proof.assume(eigenpairs(symmetric), orthonormal(V), squares_of(s, lams))
    proof.example(X=FIVE, V=[1, 0], s=2, lams=4)


@theorem("whitening", "KCK' = I, and after whitening every orthonormal basis is principal.")
def whitening(proof: Script) -> None:
    R = matrix("R", k, k)
    principal(proof, C)
    proof.show(K @ C @ K.T == eye(k))
    proof.assume(orthonormal(R))
    proof.show(R.T @ K @ C @ K.T @ R == eye(k))


@theorem(
    "whitening-independence",
    "Whitened projections on orthogonal directions are uncorrelated, but need not be independent.",
    "corrected",
)
def whitening_independence(proof: Script) -> None:
    c, d = matrix("c", k), matrix("d", k)
    principal(proof, C)
    proof.assume(c.T @ d == 0)
    proof.show(c.T @ K @ C @ K.T @ d == 0)

    def dependent() -> bool:
        zeros = [[entry == 0 for entry in row] for row in f.scores(ISO, IDENTITY).rows]
        first, second = (Fraction(sum(column), 4) for column in zip(*zeros, strict=True))
        return (
            f.covariance(ISO) == f.matrix(IDENTITY) * Fraction(2, 3)
            and not any(map(all, zeros))
            and first * second == Fraction(1, 4)
        )

    proof.check(
        "on the rows ±(1, 0), ±(0, 1), each score is 0 half of the time, but never both at once.",
        dependent,
    )


@theorem(
    "whitening-not-orthogonal",
    "KK' = diag(1 / lam), so whitening alters inner products unless every lam is 1.",
    "conditional",
)
def whitening_not_orthogonal(proof: Script) -> None:
    principal(proof, C)
    proof.show(K @ K.T @ f.diag(lams) == eye(k))
    white = [eigenpairs(S), orthonormal(V), squares_of(s, lams)]
    rows = [[1, 1], [-1, -1], [1, -1], [-1, 1], [0, 0]]
    proof.counterexample(
        "Data that are already white are left alone:",
        K.T @ K != eye(p),
        white,
        X=rows,
        V=IDENTITY,
        s=[1, 1],
        lams=[1, 1],
    )


@theorem("other-scales", "Dividing the columns by any scales divides C_ij by s_i s_j.")
def other_scales(proof: Script) -> None:
    proof.show(f.covariance(f.standardize(X, scales)) == f.correlation(S, scales))
    proof.show(f.standardize(X, scales) @ f.diag(scales) == f.center(X))


@theorem(
    "standardisation",
    "Standardised columns have unit variance, provided that none is constant.",
    "conditional",
)
def standardisation(proof: Script) -> None:
    proof.assume(squares_of(scales, S.multiply_elementwise(eye(p)) @ ones(p)))
    proof.example(X=FIVE, scales=[2, 1])
    proof.show(f.covariance(f.standardize(X, scales)).multiply_elementwise(eye(p)) == eye(p))
    proof.check("a constant column gives 0 / 0.", undefined(lambda: f.standardize(LINE2, [1, 0])))


@theorem(
    "scale-dependence",
    "Units change the axes, and what dominates is a large variance, not a large value.",
    "conditional",
)
def scale_dependence(proof: Script) -> None:
    proof.show(f.covariance(X @ f.diag(scales)) == f.diag(scales) @ S @ f.diag(scales))
    proof.show(f.covariance(f.relative_to(X, origin)) == S)
    larger = f.variance_along(S, a) >= f.variance_along(S, v)
    proof.counterexample(
        "The column of large values need not lead:",
        larger,
        X=[[100, -2], [100, 2]],
        a=[1, 0],
        v=[0, 1],
    )
    proof.counterexample(
        "A change of unit reverses the order:",
        larger,
        X=f.standardize(CROSS, [4, 1]),
        a=[1, 0],
        v=[0, 1],
    )


@theorem(
    "rotation-breaks-scaling",
    "Unless the variables are uncorrelated, some rotation destroys their unit variances.",
    "conditional",
)
def rotation_breaks_scaling(proof: Script) -> None:
    given = proof.assume(
        orthonormal(a), orthonormal(v), a.T @ v == 0, a.T @ C @ a == 1, v.T @ C @ v == 1
    )
    proof.example(C=HALF, a=[1, 0], v=[0, 1])
    proof.show(f.rayleigh_quotient(C, a + v) == 1 + a.T @ C @ v, "Half way between two such axes:")
    proof.counterexample(
        "But not every rotation does; a quarter turn keeps them:",
        v.T @ C @ v != 1,
        given,
        C=HALF,
        a=[1, 0],
        v=[0, 1],
    )


@theorem(
    "z-scores",
    "Scores over their standard deviations have covariance I, provided that each lam > 0.",
    "conditional",
)
def z_scores(proof: Script) -> None:
    principal(proof, S)
    proof.show(f.covariance(f.z_scores(X, V, s)) == eye(k))
    proof.check(
        "a null component gives 0 / 0.", undefined(lambda: f.z_scores(LINE2, IDENTITY, [1, 0]))
    )


@theorem(
    "factor-pattern",
    "G = V diag(s) has G'G = diag(lam), and uncut, GG' = C. Its columns are not unit loadings.",
    "conditional",
)
def factor_pattern(proof: Script) -> None:
    principal(proof, C)
    G = f.factor_pattern(V, s)
    proof.show(G.T @ G == f.diag(lams))
    proof.assume(complete(V))
    proof.example(V=IDENTITY, s=[2, 1], lams=[4, 1])
    proof.show(G @ G.T == C)
    proof.counterexample("G is not V:", orthonormal(G), [orthonormal(V)], V=IDENTITY, s=[2, 1])


@theorem(
    "factor-scores",
    "The least-squares factor scores are the transposed z-scores, provided that each lam > 0.",
    "conditional",
)
def factor_scores(proof: Script) -> None:
    proof.assume(orthonormal(V))
    G, Z = f.factor_pattern(V, s), f.center(X)
    F = f.factor_scores(Z, G, s.multiply_elementwise(s))
    proof.show(f.z_scores(X, V, s).T == F)
    proof.show(G.T @ (Z.T - G @ F) == 0, "They solve the normal equations:")
    proof.check(
        "the rows ±(1, 1) have lam_2 = 0, which gives 0 / 0.",
        undefined(lambda: f.factor_scores([[1, 1], [-1, -1]], [[1, 0], [1, 0]], [2, 0])),
    )
