"""The theorems of Rayleigh, Ky Fan, and Eckart and Young, in the forms that `audit` uses as lemmas.

Its search knows a variable's role by its letter: Q, U, R, V and B have orthonormal columns, P is a
projector, and Y is an approximation.
"""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import Expr, matrix, ones
from refpca.symbolic.kernel.functions import call, descending, diagonal, part, pick
from refpca.symbolic.proof_language import Script

from .notation import B, V, a, k, lams, m, n, orthonormal, p, rest, t, theorem

Q, values = matrix("Q", p, m), matrix("values", m)
P, Y = matrix("P", p, p, symmetric=True), matrix("Y", n, p)
times = Expr.multiply_elementwise
AXES = [[1, 0], [0, 1]]


def inside(axes: Expr, projector: Expr = P) -> Expr:
    """The squared length of each axis's projection, summed."""
    return (axes.T @ projector @ axes).trace()


@theorem(
    "projector-weights",
    "Each of some orthonormal axes keeps a squared length from 0 to 1 under a projector, and "
    "together they keep at most its trace.",
)
def projector_weights(proof: Script) -> None:
    kept = diagonal(Q.T @ P @ Q)
    proof.assume(orthonormal(Q), P @ P == P)
    proof.show(kept >= 0, squares=[P @ Q], is_lemma=True)
    proof.show(kept <= 1, squares=[Q - P @ Q], is_lemma=True)
    proof.show(inside(Q) <= P.trace(), squares=[P - Q @ Q.T @ P], is_lemma=True)


@theorem(
    "projector-weights-blocks",
    "Two groups of orthonormal axes that are orthogonal to each other keep at most a projector's "
    "trace.",
)
def projector_weights_blocks(proof: Script) -> None:
    proof.assume(orthonormal(V), orthonormal(B), V.T @ B == 0, P @ P == P)
    proof.example(V=[1, 0], B=[0, 1])
    proof.show(
        inside(V) + inside(B) <= P.trace(), squares=[P - V @ V.T @ P - B @ B.T @ P], is_lemma=True
    )


@theorem(
    "rayleigh-ordered",
    "With descending eigenvalues, a vector that is orthogonal to the first k axes has at most the "
    "variance of the next.",
)
def rayleigh_ordered(proof: Script) -> None:
    proof.assume(descending(values), part(Q, 0, "k").T @ a == 0, m >= k + 1)
    proof.example(Q=AXES, values=[2, 1], a=[0, 1])
    proof.use("first-left", v=values, k="k")
    proof.show(times(pick("m", 0, "k") @ ones(k), Q.T @ a) == 0)
    proof.show(
        f.variance_along(f.spectral_sum(Q, values), a)
        <= part(values, "k") * f.squared_norm(Q.T @ a),
        squares=[Q.T @ a],
        is_lemma=True,
    )


@theorem(
    "ky-fan-ordered",
    "With descending eigenvalues, a projector of trace k holds at most the first k of them.",
)
def ky_fan_ordered(proof: Script) -> None:
    proof.assume(orthonormal(Q), descending(values), P @ P == P, m >= k)
    proof.example(Q=AXES, values=[2, 1], P=[[0, 0], [0, 1]])
    proof.use(projector_weights, Q=Q, P=P)
    proof.use("last-kept", v=values, k="k")
    proof.show(
        (P @ f.spectral_sum(Q, values)).trace()
        <= f.total(part(values, 0, "k")) + part(values, "k-1") * (inside(Q) - k),
        "The last term is 0 if the axes are complete and the trace is k.",
        is_lemma=True,
    )


@theorem(
    "ky-fan-blocks",
    "If t parts the eigenvalues in two groups, a projector of trace k holds at most the upper k.",
)
def ky_fan_blocks(proof: Script) -> None:
    proof.assume(orthonormal(V), lams >= t, orthonormal(B), rest <= t, P @ P == P)
    proof.example(V=[1, 0], B=[0, 1], lams=2, rest=1, t=1, P=[[0, 0], [0, 1]])
    for axes in (V, B):
        proof.use(projector_weights, Q=axes, P=P)
    proof.show(
        (P @ (f.spectral_sum(V, lams) + f.spectral_sum(B, rest))).trace()
        <= f.total(lams) + t * (inside(V) + inside(B) - k),
        "The last term is 0 if the axes are complete and the trace is k.",
        is_lemma=True,
    )


@theorem(
    "row-projector",
    "An approximation Y does no better than projecting the table on the rows of Y, by a projector "
    "whose trace is the rank of Y.",
)
def row_projector(proof: Script) -> None:
    table = matrix("X", n, p)
    proof.assume(P @ P == P, Y @ P == Y)
    proof.show(
        f.squared_norm(table - Y) >= f.squared_norm(table) - (P @ table.T @ table).trace(),
        squares=[table @ P - Y],
        is_lemma=True,
    )


def project_on_rows(proof: Script, table: Expr) -> Expr:
    rows = (call("pinv", Y) @ Y).labelled("=", ["P"])
    proof.use("pseudo-inverse", X=Y)
    proof.use("rank-trace", X=Y)
    proof.use(row_projector, X=table, Y=Y, P=rows)
    return rows


@theorem(
    "eckart-young",
    "No matrix of rank k is nearer to X than its first k singular triples are.",
)
def eckart_young(proof: Script) -> None:
    U, squares, cut = matrix("U", n, m), times(values, values), part(values, "k-1")
    leading, table = pick("m", 0, "k") @ ones(k), f.svd_expansion(U, values, Q)
    given = proof.assume(
        orthonormal(U),
        orthonormal(Q),
        values >= 0,
        descending(values),
        call("rank", Y) <= k,
        m >= k,
    )
    proof.example(U=AXES, Q=AXES, values=[2, 1], Y=[[0, 0], [0, 1]])
    proof.use("last-kept", v=values, k="k")
    positive = proof.show(cut >= 0, squares=[pick("m", "k-1", 1)], using=given)
    proof.show(values + cut >= 0, using=[*given, positive])
    proof.show(times(leading, squares - cut**2) >= 0)
    proof.show(times(1 - leading, squares - cut**2) <= 0)
    rows = project_on_rows(proof, table)
    proof.use(projector_weights, Q=Q, P=rows)
    proof.show(inside(Q, rows) <= k, squares=[cut])
    proof.show(
        f.squared_norm(table - Y) >= f.squared_norm(values) - f.squared_norm(part(values, 0, "k")),
        squares=[cut],
        is_lemma=True,
    )


@theorem(
    "eckart-young-blocks",
    "If t parts the singular values into the upper k and the rest, no matrix of rank k leaves less "
    "of X than the squares of the rest.",
)
def eckart_young_blocks(proof: Script) -> None:
    U, R = matrix("U", n, k), matrix("R", n, m)
    table = f.svd_expansion(U, lams, V) + f.svd_expansion(R, rest, B)
    proof.assume(
        orthonormal(U), orthonormal(R), U.T @ R == 0, orthonormal(V), orthonormal(B), V.T @ B == 0
    )
    order = proof.assume(lams >= t, rest <= t, rest >= 0)
    proof.assume(call("rank", Y) <= k)
    proof.example(U=[1, 0], R=[0, 1], V=[1, 0], B=[0, 1], lams=2, rest=1, t=1, Y=[[0, 0], [0, 1]])
    order.append(proof.show(m * t >= 0, using=order))
    order.append(proof.show(t >= 0, using=order))
    proof.show(times(lams, lams) >= t**2, using=order)
    proof.show(times(rest, rest) <= t**2, using=order)
    rows = project_on_rows(proof, table)
    for axes in (V, B):
        proof.use(projector_weights, Q=axes, P=rows)
    proof.use(projector_weights_blocks, V=V, B=B, P=rows)
    proof.show(inside(V, rows) + inside(B, rows) <= k)
    proof.show(f.squared_norm(table - Y) >= f.squared_norm(rest), squares=[t], is_lemma=True)
