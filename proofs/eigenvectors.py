"""The covariance matrix, its eigenvectors, and their derivation by Lagrange multipliers."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import matrix, ones, summed
from refpca.symbolic.kernel.functions import call
from refpca.symbolic.kernel.gradients import gradient
from refpca.symbolic.proof_language import Script

from .notation import (
    CROSS,
    EQUAL_ROWS,
    IDENTITY,
    LINE3,
    PAIR,
    C,
    Q,
    V,
    X,
    a,
    complete,
    diagonalise,
    eigenpairs,
    k,
    lam,
    lams,
    n,
    origin,
    orthonormal,
    p,
    spectrum,
    t,
    theorem,
    v,
)

S = f.covariance(X)
mu, mus = matrix("mu"), matrix("mus", k)


@theorem(
    "covariance",
    "Centred columns sum to zero, and C = Xc'Xc / (n - 1) is symmetric with a'Ca >= 0.",
)
def covariance(proof: Script) -> None:
    proof.show(f.center(X).T @ ones(n) == 0)
    proof.show((X.T @ X - n * f.mean(X) @ f.mean(X).T) / (n - 1) == S)
    proof.show(S == S.T)
    proof.show(a.T @ S @ a >= 0)


@theorem(
    "data-matrix", "Centring a centred table changes nothing, and neither does a shift before it."
)
def data_matrix(proof: Script) -> None:
    proof.show(f.center(f.center(X)) == f.center(X))
    proof.show(f.center(f.relative_to(X, origin)) == f.center(X))


@theorem("spectral-decomposition", "C is the sum of lam_j v_j v_j', and every lam_j >= 0.")
def spectral_decomposition(proof: Script) -> None:
    diagonalise(proof, eigenpairs(C, Q, spectrum), complete(Q))
    proof.show(f.spectral_sum(Q, spectrum) == C)
    proof.part("For an eigenpair of a covariance matrix:")
    proof.assume(S @ v == lam * v, orthonormal(v))
    proof.example(X=CROSS, v=[1, 0])
    proof.show(lam >= 0, squares=[f.scores(X, v)])


@theorem("orthogonal-transform", "For a square Q, Q'Q = I implies QQ' = I.")
def orthogonal_transform(proof: Script) -> None:
    proof.assume(orthonormal(Q))
    proof.show(complete(Q), "The squared norm of the difference is 0, so:")


@theorem(
    "pca-algorithm",
    "Centre, form C, take k eigenvectors: the scores have mean 0 and variances lam_j.",
)
def pca_algorithm(proof: Script) -> None:
    proof.assume(eigenpairs(S), orthonormal(V))
    proof.example(X=CROSS, V=[1, 0])
    proof.show(f.mean(f.scores(X, V)) == 0)
    proof.show(f.covariance(f.scores(X, V)) == f.diag(lams))


@theorem(
    "component-count-range",
    "Keeping all p components is allowed, and loses nothing.",
    "conditional",
)
def component_count_range(proof: Script) -> None:
    proof.assume(complete(Q))
    proof.show(f.residuals(X, Q) == 0)
    proof.check(
        "one column has a component with variance 2, which k < p would forbid.",
        lambda: f.explained_variance(PAIR, [1]) == 2,
    )


@theorem("score-combination", "A score is a linear combination of the centred variables.")
def score_combination(proof: Script) -> None:
    proof.show(f.scores(X, a)[0, 0] == summed(p, lambda j: f.center(X)[0, j] * a[j, 0], "j"))


@theorem("scores", "T = Xc V, and t_ij = x_i . v_j.")
def scores(proof: Script) -> None:
    proof.show(f.scores(X, V) == X @ V - ones(n) @ (V.T @ f.mean(X)).T)


@theorem(
    "loadings",
    "The unit columns of V are the least-squares coefficients of the variables on the scores.",
)
def loadings(proof: Script) -> None:
    proof.assume(eigenpairs(S), orthonormal(V))
    proof.example(X=CROSS, V=[1, 0])
    T = f.scores(X, V)
    proof.show(T.T @ T @ V.T == T.T @ f.center(X))


@theorem("residual-matrix", "Xc = TV' + E, and E is orthogonal to the axes.")
def residual_matrix(proof: Script) -> None:
    proof.show(f.center(X) == f.scores(X, V) @ V.T + f.residuals(X, V))
    proof.assume(orthonormal(V))
    proof.show(f.residuals(X, V) @ V == 0)


@theorem("score-variance", "t't / d = a'Ca, provided that d is the divisor of C.", "conditional")
def score_variance(proof: Script) -> None:
    squares = f.squared_norm(f.scores(X, a))
    proof.show(squares / (n - 1) == f.variance_along(S, a))
    proof.counterexample(
        "The mean square is not it:", squares / n == f.variance_along(S, a), X=PAIR, a=1
    )


@theorem(
    "unit-norm-needed",
    "a'Ca grows with the square of a's length, so it is unbounded unless C = 0.",
    "conditional",
)
def unit_norm_needed(proof: Script) -> None:
    proof.show(f.variance_along(C, t * a) == t**2 * f.variance_along(C, a))
    proof.counterexample(
        "With equal rows there is nothing to grow:",
        f.variance_along(S, a) > 0,
        X=EQUAL_ROWS,
        a=[9, 7],
    )


@theorem(
    "lagrange-first",
    "At the maximum of a'Ca on the unit sphere, Ca = lam a and the variance is lam.",
)
def lagrange_first(proof: Script) -> None:
    slope = gradient(f.lagrangian(C, a, lam), a)
    proof.axiom("lagrange", C=C, a=a, lam=lam)
    proof.show(slope == f.lagrangian_gradient(C, a, lam))
    proof.show(orthonormal(a))
    proof.show(f.characteristic_matrix(C, lam) @ a == 0)
    proof.show(C @ a == lam * a)
    proof.show(f.variance_along(C, a) == lam, "So the largest eigenvalue is the one to take:")


@theorem(
    "scores-to-axes-orthogonality",
    "Scores orthogonal to the first scores have an axis orthogonal to the first, provided "
    "that lam_1 > 0.",
    "conditional",
)
def scores_to_axes_orthogonality(proof: Script) -> None:
    overlap = f.dot(f.scores(X, v), f.scores(X, a))
    given = proof.assume(S @ v == lam * v)
    proof.example(X=CROSS, v=[1, 0], a=[0, 1])
    proof.show(overlap == (n - 1) * lam * f.dot(v, a))
    given += proof.assume(overlap == 0)
    proof.assume(lam > 0)
    proof.show(f.dot(v, a) == 0)
    proof.counterexample(
        "With lam = 0 this fails:", f.dot(v, a) == 0, given, X=EQUAL_ROWS, v=[1, 0], a=[1, 0], lam=0
    )


@theorem(
    "lagrange-second",
    "The multiplier of the orthogonality constraint vanishes, provided that v'a = 0 is imposed.",
    "conditional",
)
def lagrange_second(proof: Script) -> None:
    slope = gradient(f.lagrangian(C, a, lam, v, mu), a)
    given = proof.assume(C @ v == t * v, orthonormal(v))
    proof.assume(v.T @ a == 0)
    given += proof.axiom("lagrange", slope == 0, C=C, a=a, lam=lam, V=v, mu=mu)
    proof.show(slope == f.lagrangian_gradient(C, a, lam, v, mu))
    proof.show(v.T @ slope == -mu, "Multiply the gradient by v':")
    proof.show(mu == 0)
    proof.show(C @ a == lam * a)
    proof.counterexample(
        "Without v'a = 0 this fails:", mu == 0, given, C=[[2]], v=1, a=1, t=2, lam=1, mu=2
    )


@theorem(
    "lagrange-continuation",
    "Each further axis is an eigenvector, provided that it is made orthogonal to all the "
    "earlier ones.",
    "conditional",
)
def lagrange_continuation(proof: Script) -> None:
    slope = gradient(f.lagrangian(C, a, lam, V, mus), a)
    proof.assume(eigenpairs(C), orthonormal(V), V.T @ a == 0, orthonormal(a))
    proof.axiom("lagrange", slope == 0, C=C, a=a, lam=lam, V=V, mu=mus)
    proof.example(V=[1, 0], a=[0, 1], mus=0)
    proof.show(V.T @ slope == -mus)
    proof.show(mus == 0)
    proof.show(C @ a == lam * a)
    proof.counterexample(
        "Orthogonal scores are not enough once an eigenvalue is 0:",
        f.dot(v, a) == 0,
        [f.dot(f.scores(X, v), f.scores(X, a)) == 0, orthonormal(v), orthonormal(a)],
        X=LINE3,
        v=[0, 1, 0],
        a=[0, 1, 0],
    )


@theorem(
    "deflation",
    "Deflating the rows deflates C: the axes removed get variance 0, and the others are untouched.",
)
def deflation(proof: Script) -> None:
    proof.assume(eigenpairs(S), orthonormal(V))
    proof.example(X=CROSS, V=[1, 0])
    proof.show(f.covariance(f.deflate(X, V)) == f.deflate_covariance(S, V, lams))
    proof.part()
    proof.assume(eigenpairs(C), orthonormal(V), C @ a == lam * a, V.T @ a == 0)
    proof.show(f.deflate_covariance(C, V, lams) @ V == 0)
    proof.show(f.deflate_covariance(C, V, lams) @ a == lam * a)


@theorem("scores-uncorrelated", "T'T / (n - 1) = V'CV = diag(lam).")
def scores_uncorrelated(proof: Script) -> None:
    T = f.scores(X, V)
    proof.show(T.T @ T / (n - 1) == V.T @ S @ V)
    proof.assume(eigenpairs(S), orthonormal(V))
    proof.example(X=CROSS, V=[1, 0])
    proof.show(T.T @ T / (n - 1) == f.diag(lams))


@theorem(
    "rank-zero-eigenvalues",
    "C and the centred table have the same null space, so p - rank Xc eigenvalues are 0.",
    "conditional",
)
def rank_zero_eigenvalues(proof: Script) -> None:
    given = proof.assume(S @ a == 0)
    proof.example(X=IDENTITY, a=[1, 1])
    proof.show(f.center(X) @ a == 0)
    proof.part("Conversely:")
    proof.assume(f.center(X) @ a == 0)
    proof.show(S @ a == 0)
    proof.part("So the nonzero eigenvalues are as many as the rank of the centred table:")
    diagonalise(proof, f.spectral_sum(Q, spectrum) == S, orthonormal(Q), matrix=S)
    proof.example(X=CROSS, Q=IDENTITY)
    proof.show(call("rank", f.diag(spectrum)) == call("rank", S))
    proof.show(call("rank", S) == call("rank", f.center(X)))
    proof.counterexample(
        "It is not the null space of X itself:", X @ a == 0, given, X=IDENTITY, a=[1, 1]
    )


@theorem("trace-invariance", "tr C = tr Q'CQ = the sum of the eigenvalues.")
def trace_invariance(proof: Script) -> None:
    M, N = matrix("M", n, p), matrix("N", p, n)
    proof.show((M @ N).trace() == (N @ M).trace())
    diagonalise(proof, eigenpairs(C, Q, spectrum), orthonormal(Q), complete(Q))
    proof.show(C.trace() == (Q.T @ C @ Q).trace())
    proof.show(C.trace() == f.total(spectrum))
