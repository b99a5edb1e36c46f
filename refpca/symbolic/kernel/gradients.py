"""The gradient of a scalar, by the sum, product and chain rules. Trusted: it is a definition."""

from refpca.symbolic.kernel.expressions import (
    Expr,
    Meaningless,
    Position,
    basis,
    nodes,
    shape_text,
    summed,
)
from refpca.symbolic.kernel.functions import FUNCTIONS, call, diag, diagonal, inv

SYMMETRIC_READINGS = {
    "symmetric": "the symmetric G with df = trace(G @ dS)",
    "by entry": "the derivatives by its distinct entries, where S[i, j] and S[j, i] move together",
}
"""Books differ on the gradient by a symmetric matrix S."""


def gradient(scalar: Expr, variable: Expr, reading: str = "symmetric") -> Expr:
    """The matrix of partial derivatives."""
    if not scalar.is_scalar:
        raise Meaningless(f"only a scalar has a gradient, and this is {shape_text(scalar)}")
    if variable.op != "symbol":
        raise Meaningless("a gradient is taken with respect to a declared variable")
    (rows, columns), is_symmetric = variable.dims, variable.data[1]

    def partial(i: Position, j: Position) -> Expr:
        unit = basis(rows, i) @ basis(columns, j).T
        direction = (unit + unit.T) / 2 if is_symmetric else unit
        slopes: dict[int, Expr | None] = {}
        for expr in nodes(scalar):
            is_variable = expr.op == "symbol" and expr.data == variable.data
            slopes[id(expr)] = (
                direction if is_variable else _slope(expr, [slopes[id(a)] for a in expr.args])
            )
        slope = slopes[id(scalar)]
        # The zero multiple of `scalar` keeps its side conditions.
        return (0 * scalar if slope is None else slope + 0 * scalar) * unit

    total = summed(rows, lambda i: summed(columns, lambda j: partial(i, j), "j"))
    if is_symmetric and reading == "by entry":
        total = 2 * total - diag(diagonal(total))
    return total.labelled("grad", [scalar, variable])


def _chained(expr: Expr, slope: Expr) -> Expr:
    """Each divides by what must not be 0 for the derivative to have this form."""
    (argument,) = expr.args
    if expr.op == "inverse":
        return -(expr @ slope @ expr)
    if expr.op == "det":
        return expr * (inv(argument) @ slope).trace()
    if expr.op == "log":
        return slope / argument
    if expr.op == "recip":
        return -slope.multiply_elementwise(expr).multiply_elementwise(expr)
    if expr.op == "sqrt":
        return (
            slope / expr if expr.is_scalar else slope.multiply_elementwise(call("recip", expr))
        ) / 2
    name = "the root of a matrix" if expr.op == "root" else expr.op
    raise Meaningless(f"grad does not go through {name}; write the function without it")


def _slope(expr: Expr, slopes: list[Expr | None]) -> Expr | None:
    """The derivative of one node, given its arguments'; None stands for 0."""
    terms = []
    for k, slope in enumerate(slopes):
        if slope is None:
            continue
        if expr.op in ("add", "label"):
            terms.append(slope)
        elif expr.op == "reciprocal":
            terms.append(-slope * expr * expr)
        elif expr.op in FUNCTIONS:
            terms.append(_chained(expr, slope))
        else:  # matmul, times, transpose and sum are linear in each argument
            args = (*expr.args[:k], slope, *expr.args[k + 1 :])
            terms.append(Expr(expr.op, expr.dims, *args, data=expr.data))
    return sum(terms[1:], terms[0]) if terms else None
