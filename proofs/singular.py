"""The singular value decomposition, and alternating least squares."""

from fractions import Fraction

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import eye, matrix
from refpca.symbolic.proof_language import Script, undefined

from .notation import (
    IDENTITY,
    LINE2,
    B,
    C,
    V,
    W,
    X,
    a,
    b,
    k,
    lam,
    n,
    orthonormal,
    p,
    s,
    t,
    theorem,
    v,
    x,
)

sigma, U, u = matrix("sigma"), matrix("U", n, k), matrix("u", n)
DIAGONAL = ((2, 0), (0, 1))


def sweep(table: f.Matrix, axis: f.Vector) -> f.Vector:
    return f.als_axis(table, f.als_scores(table, axis))


def objective(table: f.Matrix, axis: f.Vector) -> f.Scalar:
    return f.als_objective(table, f.als_scores(table, axis), axis)


@theorem(
    "singular-triple",
    "If X'Xv = sigma^2 v with sigma > 0, then u = Xv / sigma completes a singular triple.",
)
def singular_triple(proof: Script) -> None:
    proof.assume(X.T @ X @ v == sigma**2 * v, orthonormal(v))
    proof.example(X=DIAGONAL, v=[1, 0], sigma=2)
    left = X @ v / sigma
    proof.show(orthonormal(left))
    proof.show(X.T @ left == sigma * v)


@theorem("svd-expansion", "X is the sum of sigma_l u_l v_l' over its nonzero singular values.")
def svd_expansion(proof: Script) -> None:
    proof.assume(V @ V.T + B @ B.T == eye(p), X.T @ X @ B == 0)
    proof.assume(X @ V == U @ f.diag(s))
    proof.example(X=LINE2, V=[1, 0], B=[0, 1], s=1)
    proof.show(X @ B == 0)
    proof.show(f.svd_expansion(U, s, V) == X)


@theorem(
    "singular-to-eigen",
    "A right singular vector of Xc is an eigenvector of C, with lam = sigma^2 / d.",
)
def singular_to_eigen(proof: Script) -> None:
    proof.assume(f.center(X) @ v == sigma * u, f.center(X).T @ u == sigma * v)
    proof.example(X=[[1], [1], [-1], [-1]], v=1, sigma=2)
    proof.show(f.covariance(X) @ v == f.eigenvalue_from_singular_value(sigma, n - 1) * v)


@theorem(
    "svd-preferable",
    "Forming C squares the condition number, which matters only where arithmetic rounds.",
    "conditional",
)
def svd_preferable(proof: Script) -> None:
    table, squares = f.svd_expansion(U, s, V), s.multiply_elementwise(s)
    proof.assume(orthonormal(U), orthonormal(V))
    proof.show(
        table.T @ table == f.spectral_sum(V, squares),
        "Its eigenvalues are the squared singular values, so the ratio of any two is squared.",
    )
    tiny = Fraction(1, 2**27)
    rows = f.matrix([[1, 1], [-1, -1], [tiny, 0], [-tiny, 0]])

    def determinant(M: f.Matrix) -> f.Scalar:
        return M[0, 0] * M[1, 1] - M[0, 1] * M[1, 0]

    proof.check(
        "the rows ±(1, 1), ±(2^-27, 0) have an X'X of rank 2, which binary64 rounds to rank 1.",
        lambda: determinant(rows.T @ rows) and not determinant((rows.T @ rows).applyfunc(float)),
    )


@theorem(
    "als-updates",
    "Each update minimises F = ||X - ba'||^2 / 2, provided that the fixed vector is nonzero.",
    "conditional",
)
def als_updates(proof: Script) -> None:
    best_b, best_a = f.als_scores(X, a), f.als_axis(X, b)
    proof.show(
        f.als_objective(X, b, a)
        == f.als_objective(X, best_b, a) + f.squared_norm(a) * f.squared_norm(b - best_b) / 2
    )
    proof.part()
    proof.show(
        f.als_objective(X, b, a)
        == f.als_objective(X, b, best_a) + f.squared_norm(b) * f.squared_norm(a - best_a) / 2
    )
    proof.check(
        "X = diag(1, 0) and a = (0, 1) give b = 0, and then 0 / 0.",
        undefined(lambda: sweep([[1, 0], [0, 0]], [0, 1])),
    )


@theorem("als-descent", "No step raises F, though a step may fail to lower it.", "conditional")
def als_descent(proof: Script) -> None:
    best, axis = matrix("best", n), matrix("axis", p)
    before, between = f.als_objective(X, b, a), f.als_objective(X, best, a)
    after = f.als_objective(X, best, axis)
    scores, turned = proof.assume(best == f.als_scores(X, a), axis == f.als_axis(X, best))
    proof.example(X=DIAGONAL, a=[1, 1])
    first = proof.show(between <= before, "The scores are updated.", [(b - best) @ a.T], [scores])
    second = proof.show(after <= between, "Then the axis is.", [best @ (a - axis).T], [turned])
    proof.show(after <= before, "So over a whole sweep:", using=[first, second])
    proof.counterexample(
        "The decrease need not be strict:",
        objective(X, sweep(X, a)) < objective(X, a),
        X=DIAGONAL,
        a=[0, 1],
    )


@theorem(
    "weighted-als", "With weights, a solution of the normal equations minimises the weighted error."
)
def weighted_als(proof: Script) -> None:
    w, best, other = matrix("w", p), matrix("best", k), matrix("other", k)
    gram, right = f.normal_equations(W, x, w)
    proof.assume(w >= 0, gram @ best == right)

    def error(c: f.Vector) -> f.Scalar:
        return f.variance_along(f.diag(w), x - W @ c)

    proof.show(error(other) >= error(best), squares=[W @ (other - best)])


@theorem(
    "als-convergence",
    "A sweep multiplies the part of a along each right singular vector by sigma^2. So a lower part "
    "shrinks geometrically beside the top one, provided that a has a top part.",
    "conditional",
)
def als_convergence(proof: Script) -> None:
    scores = f.als_scores(X, a)
    proof.show(f.als_axis(X, b) * f.squared_norm(b) == X.T @ b)
    proof.assume(X.T @ X @ v == sigma**2 * v, b == scores)
    proof.example(X=DIAGONAL, v=[1, 0], sigma=2, a=[1, 1])
    proof.show(f.dot(v, X.T @ b) * f.squared_norm(a) == sigma**2 * f.dot(v, a))
    low, top, bound, rate, first, second = map(
        matrix, ("low", "top", "bound", "rate", "first", "second")
    )
    proof.part(
        "Let two parts gain the factors first and second at each sweep, with second at most "
        "rate times first. A bound on their ratio then gains the factor rate."
    )
    proof.induct(
        lambda y, z, c: y * y <= c * c * z * z,
        (t * lam, lam, t),
        (low, top, bound),
        (second * low, first * top, rate * bound),
        [second * second <= rate * rate * first * first],
    )
    proof.check(
        "for X = diag(2, 1), the start (0, 1) stays at F = 2, though (1, 0) gives 1/2.",
        lambda: (
            sweep(DIAGONAL, [0, 1]) == f.matrix([0, 1])
            and (objective(DIAGONAL, [0, 1]), 2 * objective(DIAGONAL, [1, 0])) == (2, 1)
        ),
    )


@theorem(
    "als-stopping",
    "A small relative decrease of F is a heuristic for stopping, not a proof of optimality.",
    "conditional",
)
def als_stopping(proof: Script) -> None:
    def stalls() -> bool:
        first = sweep(DIAGONAL, [1, 1000])
        before, after = objective(DIAGONAL, [1, 1000]), objective(DIAGONAL, first)
        return bool(
            0 < f.relative_decrease(before, after) < Fraction(1, 20000)
            and after > Fraction(199, 100)
        )

    proof.show(lam * (1 - f.relative_decrease(lam, t)) == t)
    proof.check(
        "for X = diag(2, 1) from (1, 1000), F falls by under 1/20000 while above 1.99; its "
        "minimum is 1/2.",
        stalls,
    )


@theorem(
    "als-deflation",
    "Subtracting a singular triple removes it and keeps the others, provided that each fit "
    "starts afresh.",
    "conditional",
)
def als_deflation(proof: Script) -> None:
    proof.assume(
        X @ v == sigma * u, X.T @ u == sigma * v, orthonormal(v), orthonormal(u), v.T @ a == 0
    )
    proof.example(X=DIAGONAL, v=[1, 0], u=[1, 0], sigma=2, a=[0, 1])
    left = X - f.als_scores(X, v) @ v.T
    proof.show(left @ v == 0)
    proof.show(left @ a == X @ a)
    proof.show(f.squared_norm(left) == f.squared_norm(X) - sigma**2)
    proof.counterexample(
        "For X = I, a reused start gives b = 0:",
        f.als_scores(left, v) != 0,
        X=IDENTITY,
        v=["3/5", "4/5"],
    )


@theorem(
    "als-power-method",
    "For a symmetric matrix, each half-sweep multiplies by the matrix: power iteration.",
)
def als_power_method(proof: Script) -> None:
    proof.show(f.als_scores(C, a) * f.squared_norm(a) == C @ a)
    proof.show(f.als_axis(C, a) == f.als_scores(C, a))
