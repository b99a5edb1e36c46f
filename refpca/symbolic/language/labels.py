"""Reads labels. One keeps how an expression was written, as a name with its arguments."""

from refpca.symbolic.kernel.expressions import Expr


def is_labelled(expr: Expr, *names: str) -> bool:
    return expr.op == "label" and expr.data[0] in names


def negated(expr: Expr) -> Expr | None:
    """What it is the negative of, if it is written so."""
    return expr.data[1][0] if is_labelled(expr, "-") else None
