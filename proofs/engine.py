"""The engine's shortcuts equal the definitions, and the certificate's bounds hold."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import eye, matrix, ones
from refpca.symbolic.proof_language import Script

from .notation import (
    B,
    C,
    Q,
    X,
    a,
    complete,
    diagonalise,
    eigenpairs,
    k,
    lam,
    m,
    n,
    orthonormal,
    p,
    rest,
    s,
    spectrum,
    theorem,
    x,
)

mu, gap = matrix("mu"), matrix("gap")


@theorem("one-pass-moments", "The sums of w, wx and wxx' determine the covariance.")
def one_pass_moments(proof: Script) -> None:
    w = matrix("w", n)
    first, second = X.T @ w, X.T @ f.diag(w) @ X
    proof.show(
        (f.total(w) * second - first @ first.T) / f.total(w) ** 2 == f.weighted_covariance(X, w)
    )
    sums = X.T @ ones(n)
    proof.show((n * X.T @ X - sums @ sums.T) / (n * (n - 1)) == f.covariance(X))


@theorem(
    "merged-moments",
    "The sums of a table are the sums of those of its parts, in any order of rows.",
)
def merged_moments(proof: Script) -> None:
    top, bottom = matrix("top", k, n), matrix("bottom", m, n)
    proof.part("top and bottom pick out rows, each row exactly once.")
    proof.assume(
        top.T @ top + bottom.T @ bottom == eye(n),
        top @ ones(n) == ones(k),
        bottom @ ones(n) == ones(m),
    )
    proof.example(top=[[1, 0]], bottom=[[0, 1]])
    first, second = top @ X, bottom @ X
    proof.show(first.T @ first + second.T @ second == X.T @ X)
    proof.show((top @ ones(n)).T @ first + (bottom @ ones(n)).T @ second == ones(n).T @ X)


@theorem(
    "gram-route",
    "If U holds orthonormal eigenvectors of XX' with eigenvalues s^2, then X'U / s holds "
    "those of X'X.",
)
def gram_route(proof: Script) -> None:
    U, squares = matrix("U", n, k), s.multiply_elementwise(s)
    proof.assume(eigenpairs(X @ X.T, U, squares), orthonormal(U))
    proof.example(X=[[3, 4]], U=1, s=5)
    mapped = X.T @ U @ f.inverse_diag(s)
    proof.show(eigenpairs(X.T @ X, mapped, squares))
    proof.show(orthonormal(mapped))


@theorem(
    "pencil",
    "The scaled matrix is similar to the rational matrix diag(s)^-2 C, so they have the same "
    "eigenvalues.",
)
def pencil(proof: Script) -> None:
    scales = matrix("scales", p)
    rational = f.inverse_diag(scales.multiply_elementwise(scales)) @ C
    proof.show(f.correlation(C, scales) @ f.diag(scales) == f.diag(scales) @ rational)
    proof.assume(rational @ a == lam * a)
    proof.show(f.correlation(C, scales) @ f.diag(scales) @ a == lam * f.diag(scales) @ a)


@theorem(
    "residual-bound",
    "If every eigenvalue is at least `gap` from mu, then ||(C - mu)x|| >= gap ||x||. So a "
    "smaller residual proves an eigenvalue nearer.",
)
def residual_bound(proof: Script) -> None:
    diagonalise(proof, eigenpairs(C, Q, spectrum), complete(Q))
    distances = spectrum - mu * ones(p)
    residual = f.characteristic_matrix(C, mu) @ x
    proof.assume(distances.multiply_elementwise(distances) >= gap**2 * ones(p))
    proof.show(f.squared_norm(Q.T @ residual) == f.squared_norm(residual))
    proof.show(f.squared_norm(residual) >= gap**2 * f.squared_norm(x), squares=[Q.T @ x])


@theorem(
    "gap-bound",
    "The part of x along eigenvectors at least `gap` from mu is at most ||(C - mu)x|| / gap.",
)
def gap_bound(proof: Script) -> None:
    proof.assume(eigenpairs(C, B, rest), orthonormal(B))
    distances = rest - mu * ones(m)
    residual = f.characteristic_matrix(C, mu) @ x
    proof.assume(distances.multiply_elementwise(distances) >= gap**2 * ones(m))
    outside = proof.show(
        f.squared_norm(B.T @ residual) >= gap**2 * f.squared_norm(B.T @ x), squares=[B.T @ x]
    )
    shorter = proof.show(
        f.squared_norm(residual) >= f.squared_norm(B.T @ residual),
        squares=[f.deflate(residual.T, B)],
    )
    proof.show(
        f.squared_norm(residual) >= gap**2 * f.squared_norm(B.T @ x), using=[outside, shorter]
    )
