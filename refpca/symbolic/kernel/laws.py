"""All that the kernel knows of the functions beyond polynomials. Trusted.

Each law holds for all sizes and values that meet its premises. The tests try each one on exact
instances, by `evaluation`, which shares no code with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from refpca.symbolic.kernel.expressions import Expr, Statement, eye, matrix, ones, size
from refpca.symbolic.kernel.functions import (
    FUNCTIONS,
    call,
    descending,
    diag,
    inv,
    part,
    pick,
    psd,
    sqrt,
    sumsq,
)


@dataclass(frozen=True, eq=False)
class Law:
    name: str
    sentence: str
    premises: tuple[Statement, ...]
    conclusions: tuple[Statement, ...]


LAWS: dict[str, Law] = {}


def _law(name: str, sentence: str, premises: Sequence[Statement], *conclusions: Statement) -> None:
    LAWS[name] = Law(name, sentence, tuple(premises), conclusions)


n, p, k = size("n"), size("p"), size("k")
A, B = matrix("A", n, n), matrix("B", n, n)
X, Y, Z, U = matrix("X", n, p), matrix("Y", p, k), matrix("Z", n, p), matrix("U", p, n)
u, v = matrix("u", n), matrix("v", n)
x, y, z = matrix("x"), matrix("y"), matrix("z")
det, rank, pinv, log = (partial(call, op) for op in ("det", "rank", "pinv", "log"))
null, worst, recip = (partial(call, op) for op in ("null", "worst", "recip"))
times = Expr.multiply_elementwise

for _op in FUNCTIONS:
    _a, _b = {"log": (x, y), "rank": (X, Z), "pinv": (X, Z), "null": (X, Z)}.get(
        _op, (A, B) if _op in ("inverse", "det", "root", "worst") else (u, v)
    )
    _law(
        f"equal-{_op}",
        "equal arguments give equal values",
        [_a == _b],
        call(_op, _a) == call(_op, _b),
    )

_law("factor", "a factor of what is not 0 is not 0", [x != 0, x == y * z], y != 0)

_law(
    "inverse",
    "the definition of the inverse",
    [det(A) != 0],
    A @ inv(A) == eye(n),
    inv(A) @ A == eye(n),
)
_law("reciprocals", "the definition of 1 / x", [times(v, v) > 0], times(v, recip(v)) == 1)
_law(
    "diagonal",
    "an invertible diagonal matrix has no 0 on its diagonal",
    [det(diag(v)) != 0],
    times(v, v) > 0,
)

_law("det-product", "determinants multiply", [], det(A @ B) == det(A) * det(B))
_law("det-transpose", "transposing keeps the determinant", [], det(A.T) == det(A))
_law("det-identity", "the identity has determinant 1", [], det(eye(n)) == 1)
_law(
    "det-sylvester",
    "Sylvester's identity for determinants",
    [],
    det(x * eye(n) + X @ U) * det(x * eye(p)) == det(x * eye(p) + U @ X) * det(x * eye(n)),
)

_law(
    "sqrt",
    "the definition of the square root",
    [v >= 0],
    times(sqrt(v), sqrt(v)) == v,
    sqrt(v) >= 0,
)
_law(
    "squares",
    "squares keep the order of what is not negative",
    [u >= 0, times(u, u) >= times(v, v)],
    u >= v,
)
_law("root", "the root of a semi-definite matrix is semi-definite", [psd(A)], psd(sqrt(A)))
_law("root-unique", "a matrix has one semi-definite root", [psd(B), B @ B == A], sqrt(A) == B)
_law(
    "semi-definite",
    "the definition of semi-definite",
    [A == A.T, worst(A).T @ A @ worst(A) >= 0],
    psd(A),
)

_law("log-product", "the logarithm of a product", [x > 0, y > 0], log(x * y) == log(x) + log(y))
_law(
    "log-power",
    "the logarithm of a power",
    [x > 0],
    det(x * eye(n)) > 0,
    log(det(x * eye(n))) == n * log(x),
)
_law("log-tangent", "the logarithm lies below its tangent at 1", [x > 0], log(x) <= x - 1)

_law(
    "pseudo-inverse",
    "Penrose's definition of the pseudo-inverse",
    [],
    X @ pinv(X) @ X == X,
    pinv(X) @ X @ pinv(X) == pinv(X),
    (X @ pinv(X)).T == X @ pinv(X),
    (pinv(X) @ X).T == pinv(X) @ X,
)
_law(
    "rank-trace",
    "the rank is the trace of the projector on the rows",
    [],
    rank(X) == (pinv(X) @ X).trace(),
)
_law("rank-range", "the rank is at most either size", [], rank(X) >= 0, rank(X) <= n, rank(X) <= p)
_law("rank-gram", "X, X' and X'X have one rank", [], rank(X.T) == rank(X), rank(X.T @ X) == rank(X))
_law(
    "rank-product",
    "the bounds on the rank of a product",
    [],
    rank(X @ Y) <= rank(X),
    rank(X @ Y) <= rank(Y),
    rank(X @ Y) >= rank(X) + rank(Y) - p,
)
_law("rank-sum", "ranks are subadditive", [], rank(X + Z) <= rank(X) + rank(Z))
_law("rank-multiple", "a multiple has no higher rank", [], rank(x * X) <= rank(X))
_law(
    "rank-idempotent",
    "the rank of an idempotent matrix is its trace",
    [A @ A == A],
    rank(A) == A.trace(),
)
_law("rank-zero", "0 has rank 0", [X == 0], rank(X) == 0)
_law("rank-nonzero", "only 0 has rank 0", [sumsq(X) != 0], rank(X) >= 1)
_law("rank-invertible", "an invertible matrix has full rank", [det(A) != 0], rank(A) == n)
_law("rank-full", "a square matrix of full rank is invertible", [rank(A) >= n], det(A) != 0)
_law("null", "the definition of a null vector", [], X @ null(X) == 0)
_law(
    "null-trivial",
    "without a null vector the columns are independent",
    [null(X) == 0],
    rank(X) == p,
)

_leading = pick("n", 0, "k") @ ones(k)
_law(
    "slices",
    "two slices make the whole",
    [n >= k + 1],
    _leading + pick("n", "k", "n-k") @ ones("n-k") == 1,
)
_law(
    "ends",
    "a descending list lies between its ends",
    [descending(v)],
    v <= v[0, 0],
    v >= part(v, "n-1"),
)
_law("ordered-squares", "squares keep the order", [descending(v), v >= 0], descending(times(v, v)))
for _name, _start, _needs in (("last-kept", "k-1", n >= k), ("first-left", "k", n >= k + 1)):
    _above = v - part(v, _start)
    _law(
        _name,
        "an entry at the cut of a descending list parts the leading entries from the others",
        [descending(v), _needs],
        times(_leading, _above) >= 0,
        times(1 - _leading, _above) <= 0,
    )

_marks = v.positives()
_law(
    "positives",
    "the definition of the marks: 1 for a positive entry, and otherwise 0",
    [],
    times(_marks, _marks) == _marks,
    times(_marks, v) + 1 - _marks > 0,
    times(_marks, v) >= 0,
    times(1 - _marks, v) <= 0,
)
_lower = Expr("lower", A.dims)
_law(
    "partial-sums",
    "the definition of the matrix that forms partial sums",
    [],
    times(_lower, _lower) == _lower,
    _lower + _lower.T == ones(n, n) + eye(n),
    _lower @ ones(n) >= 1,
    det(_lower) == 1,
)
_rises = v.partial_sums() @ ones(1, n)
_law(
    "rising-sums",
    "partial sums of what is not negative rise",
    [v >= 0],
    times(_lower, _rises - _rises.T) >= 0,
)
