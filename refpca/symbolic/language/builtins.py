"""The functions of the claim language, each in terms of the kernel's."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from refpca import formulas
from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel import functions as f
from refpca.symbolic.kernel.expressions import Expr, Meaningless, Position
from refpca.symbolic.kernel.sizes import Dim

# A finite distribution stands for any other: by Richter's theorem, finitely many expectations
# are all matched by one that has finitely many outcomes.
OUTCOME = Position("ω", "Ω")
PROBABILITIES = e.matrix("Pr", OUTCOME.dim)
HIDDEN_NAMES = {"Pr": PROBABILITIES, "Ω": e.size("Ω")}
DISTRIBUTION = (PROBABILITIES > 0, e.ones(1, OUTCOME.dim) @ PROBABILITIES == 1)


def random_variable(name: str, height: Dim) -> Expr:
    """It is declared as a matrix with a column per outcome."""
    column = e.matrix(name, height, OUTCOME.dim) @ e.basis(OUTCOME.dim, OUTCOME)
    return column.labelled("random", [name])


def is_random(value: Expr) -> bool:
    return OUTCOME in f.loose_positions(value)


def expectation(value: Expr) -> Expr:
    if not is_random(value):
        return value
    body = PROBABILITIES[OUTCOME, 0] * value
    return Expr("sum", body.dims, body, data=OUTCOME).labelled("E", [value])


def _mean(value: Expr) -> Expr:
    return expectation(value) if is_random(value) else e.lift(formulas.mean(value))


def _center(value: Expr) -> Expr:
    return value - expectation(value) if is_random(value) else e.lift(formulas.center(value))


def _cov(first: Expr, second: Expr | None = None) -> Expr:
    other = first if second is None else second
    if is_random(first) or is_random(other):
        return expectation((first - expectation(first)) @ (other - expectation(other)).T)
    if second is None:
        return e.lift(formulas.covariance(first))
    return e.lift(formulas.center(first).T @ formulas.center(second) / (first.shape[0] - 1))


def _var(value: Expr) -> Expr:
    if value.dims[1] != 1:
        raise Meaningless("var takes a column or a random variable; for a table, write cov")
    return _cov(value)


def _diag(value: Expr) -> Expr:
    if value.dims[1] != 1 and value.dims[0] != value.dims[1]:
        raise Meaningless("diag takes a column, or a square matrix for its diagonal as a column")
    return f.diag(value) if value.dims[1] == 1 else f.diagonal(value)


def _dot(a: Expr, b: Expr) -> Expr:
    if a.dims != b.dims or a.dims[1] != 1:
        raise Meaningless("dot takes two columns of one size; for matrices, use @")
    return a.T @ b


def _abs(value: Expr) -> Expr:
    if value.dims[1] != 1:
        raise Meaningless("abs takes a scalar or a column; for a matrix, write norm or det")
    return f.sqrt(value.multiply_elementwise(value))


def _inv(value: Expr) -> Expr:
    return divided(e.lift(1), value) if value.is_scalar else f.inv(value)


def product(column: Expr) -> Expr:
    if column.dims[1] != 1:
        raise Meaningless("prod takes a column")
    return f.call("det", f.diag(column))


def divided(top: Expr, bottom: Expr) -> Expr:
    """Within a loop, the kernel's own division takes only a product of entries."""
    is_sum = any(node.op in ("add", "sum", "sqrt") for node in e.nodes(bottom))
    if bottom.is_scalar and is_sum and len(f.loose_positions(bottom)) == 1:
        return (top * f.call("recip", bottom)).labelled("/", [top, bottom])
    return top / bottom


def power(base: Expr, exponent: Fraction | Dim) -> Expr:
    """The exponent is a multiple of a half, or for a scalar also a size."""
    if not isinstance(exponent, Fraction):
        if not base.is_scalar:
            raise Meaningless("only a scalar can have a size as its exponent")
        return f.call("det", base * e.eye(exponent)).labelled("**", [base, e.amount(exponent)])
    if base.dims[0] != base.dims[1]:
        raise Meaningless(f"a {e.shape_text(base)} matrix has no powers; see hadamard and sumsq")
    if exponent.denominator == 1 and (exponent >= 0 or base.is_scalar):
        return base ** int(exponent) if exponent >= 0 else _inv(base ** -int(exponent))
    root = base if exponent.denominator == 1 else f.sqrt(base)
    value = (_inv(root) if exponent < 0 else root) ** abs(exponent.numerator)
    return value.labelled("**", [base, exponent])


FUNCTIONS: dict[str, tuple[tuple[int, ...], Callable[..., Expr]]] = {
    "trace": ((1,), Expr.trace),
    "sumsq": ((1,), f.sumsq),
    "center": ((1,), _center),
    "cov": ((1, 2), _cov),
    "mean": ((1,), _mean),
    "diag": ((1,), _diag),
    "dot": ((2,), _dot),
    "hadamard": ((2,), Expr.multiply_elementwise),
    "inv": ((1,), _inv),
    **{name: ((1,), partial(f.call, name)) for name in ("det", "rank", "pinv", "log")},
    "logdet": ((1,), lambda matrix: f.call("log", f.call("det", matrix))),
    "sqrt": ((1,), f.sqrt),
    "abs": ((1,), _abs),
    "norm": ((1,), f.norm),
    "var": ((1,), _var),
    "E": ((1,), expectation),
}
"""Each with the numbers of arguments that it takes."""
