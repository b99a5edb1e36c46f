"""The symbols and small tables that the proofs share."""

from collections.abc import Callable

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import Expr, Statement, eye, matrix, size
from refpca.symbolic.proof_language import Entry, Script

n, p, k, m = size("n"), size("p"), size("k"), size("m")

X, C = matrix("X", n, p), matrix("C", p, p, symmetric=True)
V, lams = matrix("V", p, k), matrix("lams", k)  # some eigenvectors, and their eigenvalues
B, rest = matrix("B", p, m), matrix("rest", m)  # the others
Q, spectrum = matrix("Q", p, p), matrix("spectrum", p)  # all of them
W = matrix("W", p, k)  # any other k axes
s = matrix("s", k)  # standard deviations
a, v, x, origin = (matrix(name, p) for name in ("a", "v", "x", "origin"))
b = matrix("b", n)
lam, t = matrix("lam"), matrix("t")

CROSS = f.CROSS
ISO = ((1, 0), (-1, 0), (0, 1), (0, -1))
LINE2, LINE3 = ((1, 0), (-1, 0)), ((1, 0, 0), (-1, 0, 0))
PAIR, EQUAL_ROWS = ((-1,), (1,)), ((1, 2), (1, 2))
IDENTITY = ((1, 0), (0, 1))


def theorem(
    name: str, statement: str, status: str = "holds", limits: str = ""
) -> Callable[[Callable[[Script], None]], Entry]:
    return lambda write: Entry(name, statement, write, status, limits)


def orthonormal(axes: Expr) -> Statement:
    return axes.T @ axes == eye(axes.dims[1])


def complete(axes: Expr) -> Statement:
    return axes @ axes.T == eye(axes.dims[0])


def eigenpairs(symmetric: Expr, axes: Expr = V, values: Expr = lams) -> Statement:
    return Statement.of(symmetric @ axes, "==", axes @ f.diag(values))


def squares_of(roots: Expr, values: Expr) -> Statement:
    return roots.multiply_elementwise(roots) == values


def diagonalise(proof: Script, *statements: Statement, matrix: Expr = C) -> None:
    """What the spectral theorem says of Q and the spectrum."""
    proof.axiom("spectral", *statements, C=matrix, Q=Q, values=spectrum)
