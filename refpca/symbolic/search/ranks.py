"""Collects what the laws say of the ranks in a statement. Untrusted."""

from itertools import combinations

from refpca.symbolic.kernel.expressions import Expr, Statement, lift, ones
from refpca.symbolic.search.context import Context
from refpca.symbolic.search.inverses import det, is_square
from refpca.symbolic.search.shapes import bare, chained, factors, flipped, scaled

_BRIEF = 0.1


def _bound_product(context: Context, left: Expr, right: Expr) -> None:
    context.apply("rank-product", X=left, Y=right)
    if context.form(flipped(left)) == context.form(right):
        context.apply("rank-gram", X=right)
    _bound(context, left)
    _bound(context, right)


def _bound(context: Context, matrix: Expr) -> None:
    if not context.is_new("rank", matrix):
        return
    context.apply("rank-range", X=matrix)
    inner, (scalars, matrices) = bare(matrix), factors(matrix)
    if is_square(matrix):
        context.apply("rank-idempotent", _BRIEF, A=matrix)
        if context.is_known(det(matrix) != 0) or any(matrix is own for own, _ in context.inverses):
            context.apply("rank-invertible", A=matrix)
    if 1 in matrix.dims:
        context.apply("rank-nonzero", _BRIEF, X=matrix)
    for side in (matrix, flipped(matrix)):  # centring leaves a null vector
        unit = ones(side.dims[1])
        if side.dims[1] != 1 and context.apply("rank-zero", _BRIEF, X=side @ unit):
            context.apply("rank-gram", X=matrix)
            context.apply("rank-product", X=side, Y=unit)
            context.apply("rank-nonzero", X=unit)
    if scalars and matrices:
        weight, rest = scaled(scalars, lift(1)), chained(matrices)
        context.apply("rank-multiple", x=weight, X=rest)
        if context.establish(weight != 0, _BRIEF):
            if context.apply("equal-rank", X=1 / weight * matrix, Z=rest):
                context.apply("rank-multiple", x=1 / weight, X=matrix)
        _bound(context, rest)
    elif len(matrices) > 1:
        for cut in sorted({1, len(matrices) // 2, len(matrices) - 1}):
            _bound_product(context, chained(matrices[:cut]), chained(matrices[cut:]))
    elif inner.op == "transpose":
        context.apply("rank-gram", X=inner.args[0])
        _bound(context, inner.args[0])
    elif inner.op == "add":
        context.apply("rank-sum", X=inner.args[0], Z=inner.args[1])
        for term in inner.args:
            _bound(context, term)


def relate_ranks(context: Context, statement: Statement) -> None:
    """The facts are many, so only a search for a rank sees them."""
    steps, start, was_hasty = context.prover.steps, len(context.prover.steps), context.is_hasty
    context.is_hasty = True
    try:
        _relate(context, statement)
    finally:
        context.is_hasty = was_hasty
        context.prover.hidden.update(steps[start:])


def _relate(context: Context, statement: Statement) -> None:
    matrices = context.calls("rank", *statement.sides)
    for matrix in matrices:
        _bound(context, matrix)
    for known in context.stated:
        if (
            known.relation == "=="
            and not known.left.is_scalar
            and context.is_new("equal ranks", *known.sides)
        ):
            context.apply("equal-rank", X=known.left, Z=known.right)
            for side in known.sides:
                _bound(context, side)
    for left, right in combinations(matrices, 2):
        if left.dims == right.dims and context.is_new("equal ranks", left, right):
            context.apply("equal-rank", _BRIEF, X=left, Z=right)
