"""Tactics for inverses, determinants and roots of matrices. Untrusted."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, product
from operator import add

from refpca.symbolic.kernel.expressions import Expr, Statement, eye, lift, nodes, variables
from refpca.symbolic.kernel.functions import call, diag, diagonal, inv, psd, sqrt, sumsq
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.search import lemmas
from refpca.symbolic.search.context import Context
from refpca.symbolic.search.rewriting import ROOT, SPELLED_OUT
from refpca.symbolic.search.shapes import bare, chained, factors, flipped, scaled, terms

_BRIEF = 0.15  # the share of the time for a guess that may not be needed


def det(matrix: Expr) -> Expr:
    return call("det", matrix)


def is_square(expr: Expr) -> bool:
    return expr.dims[0] == expr.dims[1] != 1


def square_factors(matrix: Expr) -> list[Expr]:
    """As many as it has on its face. A scalar becomes a multiple of the identity."""
    scalars, matrices = factors(matrix)
    found, run = [scalar * eye(matrix.dims[0]) for scalar in scalars], []
    for own in matrices:
        run.append(own)
        if own.dims[1] == matrix.dims[0]:
            found, run = found + [chained(run)] * (bare(run[0]).op != "eye" or len(run) > 1), []
    return found


def equal_forms(context: Context, matrix: Expr) -> Iterator[Expr]:
    """What an assumption, or what followed from it, says that it equals."""
    form = context.form(matrix)
    for statement in context.stated:
        if statement.relation == "==" and statement.left.dims == matrix.dims:
            for side, other in (statement.sides, statement.sides[::-1]):
                if context.form(side) == form:
                    yield other
    letters = [own for own in variables(*context.roots).values() if own.dims == matrix.dims]
    for link, middle in product(
        [*letters, *map(flipped, letters)], context.calls("inverse") if letters else ()
    ):
        if middle.dims == matrix.dims and context.form(flipped(link) @ middle @ link) == form:
            yield flipped(link) @ middle @ link  # as the covariance of X @ A is


def links(context: Context, left: Expr, right: Expr) -> Iterator[Expr]:
    """Each T among the variables for which left @ T == T @ right seems to hold."""
    letters = [own for own in variables(*context.roots).values() if not own.is_scalar]
    for link in context.distinct([*letters, *map(flipped, letters)]):
        if link.dims == (left.dims[0], right.dims[0]) and context.is_plausible(
            left @ link == link @ right
        ):
            yield link


def _as_diagonal(context: Context, matrix: Expr) -> Expr | None:
    inner = bare(matrix)
    if is_labelled(inner, "diag"):
        column: Expr = inner.data[1][0]
        return column
    is_diagonal = context.form(matrix) == context.form(diag(diagonal(matrix)))
    return diagonal(matrix) if is_diagonal else None


def _simpler_inverse(context: Context, matrix: Expr) -> Expr | None:
    """The inverse in terms of simpler ones, which are made ready for use."""
    size, (scalars, matrices) = matrix.dims[0], factors(matrix)
    if all(bare(own).op == "eye" for own in matrices):
        return (
            eye(size) / scaled(scalars, lift(1))
            if context.establish(scaled(scalars, lift(1)) != 0)
            else None
        )
    for own, undoing in context.inverses:
        if context.form(own) == context.form(matrix):
            return undoing
    parts = square_factors(matrix)
    if len(parts) > 1:
        if not all(invert(context, part, matrix) for part in parts):
            return None
        return chained(inv(part) for part in reversed(parts))
    if (inner := bare(matrices[0])).op == "transpose" and len(matrices) == 1:
        return inv(inner.args[0]).T if invert(context, inner.args[0], matrix) else None
    if (column := _as_diagonal(context, matrix)) and context.apply("diagonal", v=column):
        return diag(call("recip", column)) if context.apply("reciprocals", v=column) else None
    for other in equal_forms(context, matrix):
        is_simpler = len(square_factors(other)) > 1 or _as_diagonal(context, other)
        if is_simpler and context.is_new("inverse of a product", other):
            return (
                inv(other)
                if equal_dets(context, matrix, other) and invert(context, other, matrix)
                else None
            )
    diagonals = filter(None, (_as_diagonal(context, own) for own in context.calls("inverse")))
    for column, (V, undoing) in product(
        [*context.calls("recip"), *diagonals], list(context.inverses)
    ):
        if V.op == "symbol" and undoing.op == "transpose" and V.dims == (size, column.dims[0]):
            if context.is_plausible(matrix == V @ diag(column) @ V.T):
                context.apply("diagonal", _BRIEF, v=column)
                if context.apply("reciprocals", v=column):
                    return V @ diag(call("recip", column)) @ V.T
    return None


def invert(context: Context, matrix: Expr, whole: Expr | None = None) -> bool:
    """Show that it is invertible, perhaps as a factor of `whole`, and bring in its inverse."""
    if not context.is_new("inverse", matrix):
        return context.is_known(det(matrix) != 0)
    if whole is not None and not context.is_known(det(matrix) != 0):
        expand_det(context, whole)
        parts = [
            part for part in square_factors(whole) if context.form(part) != context.form(matrix)
        ]
        copies = max(1, len(square_factors(whole)) - len(parts))
        is_transpose = len(square_factors(whole)) == 1
        others = [] if is_transpose else [*parts, *[matrix] * (copies - 1)]
        context.apply(
            "factor", x=det(whole), y=det(matrix), z=scaled(list(map(det, others)), lift(1))
        )
    if not (steps := context.apply("inverse", A=matrix)):
        return False
    inverse = inv(matrix)
    if (simpler := _simpler_inverse(context, matrix)) and context.form(simpler) != context.form(
        inverse
    ):
        if context.apply(lemmas.unique_inverse(), G=inverse, M=matrix, K=simpler):
            context.prover.levels[context.kernel.name_of(inverse)] = SPELLED_OUT
            context.prover.hidden.update(steps)
    context.inverses += [(matrix, inverse), (inverse, matrix)]
    return True


def relate_inverses(context: Context, *roots: Expr) -> None:
    """Symmetry, and what passes through one inverse to become another."""
    matrices = [own for own in context.calls("inverse", *roots) if context.is_known(det(own) != 0)]
    for matrix in matrices:
        if context.is_new("symmetric", matrix) and not context.is_known(
            inv(matrix) == inv(matrix).T
        ):
            if context.establish(matrix == matrix.T, _BRIEF):
                context.apply(
                    lemmas.unique_inverse(), _BRIEF, G=inv(matrix), M=matrix, K=inv(matrix).T
                )
    for left, right in product(matrices, repeat=2):
        if context.is_new("linked", left, right):
            candidates = list(links(context, left, right))
            if left is not right and left.dims == right.dims:
                candidates += [eye(left.dims[0])] if context.is_plausible(left == right) else []
            if left is right:
                candidates += [
                    inv(own) for own in matrices if own is not left and own.dims == left.dims
                ]
            for link in candidates:
                context.apply(
                    lemmas.intertwining(),
                    _BRIEF,
                    G=inv(left),
                    M=left,
                    N=right,
                    H=inv(right),
                    T=link,
                )
    for left, right in combinations(matrices, 2):
        shares_terms = (
            left.dims == right.dims
            and context.poly(left).terms.keys() & context.poly(right).terms.keys()
        )
        if shares_terms and context.is_new("resolvent", left, right):
            context.establish(
                inv(left) - inv(right) == inv(left) @ (right - left) @ inv(right), _BRIEF
            )


def equal_dets(context: Context, left: Expr, right: Expr) -> bool:
    if not context.apply("equal-det", A=left, B=right):
        return False
    for one, other in ((left, right), (right, left)):
        expand_det(context, one)
        if context.is_known(det(one) != 0):
            context.apply("factor", x=det(one), y=det(other), z=lift(1))
    return True


def _expand_sum(context: Context, matrix: Expr) -> None:
    """det(A + XU), by Sylvester's identity."""
    size = matrix.dims[0]
    for base, update in _bases_and_updates(terms(matrix)):
        scalars, matrices = factors(update)
        weights, letters = factors(base)
        for cut in range(1, len(matrices)):
            X, U = scaled(scalars, chained(matrices[:cut])), chained(matrices[cut:])
            if all(bare(own).op == "eye" for own in letters):
                x = scaled(weights, lift(1))
                context.apply("det-sylvester", x=x, X=X, U=U)
                for dim in (size, X.dims[1]):
                    expand_det(context, x * eye(dim))
                    context.establish(det(x * eye(dim)) != 0, _BRIEF)
            elif X.dims[1] != size and context.is_known(det(base) != 0) and invert(context, base):
                equal_dets(context, base @ (eye(size) + inv(base) @ X @ U), matrix)


def _bases_and_updates(parts: list[Expr]) -> list[tuple[Expr, Expr]]:
    """The last term against the others, and the first against the others."""
    if len(parts) < 2:
        return []
    return [(reduce(add, parts[:-1]), parts[-1]), (reduce(add, parts[1:]), parts[0])]


def expand_det(context: Context, matrix: Expr) -> None:
    """Relate its determinant to those of its parts."""
    if not is_square(matrix) or not context.is_new("det", matrix):
        return
    inner, parts, identity = bare(matrix), square_factors(matrix), eye(matrix.dims[0])
    scalars, matrices = factors(matrix)
    if context.form(matrix) == context.form(identity):
        context.apply("det-identity", n=matrix.dims[0])
    elif len(parts) > 1:
        context.apply("det-product", A=chained(parts[:-1]), B=parts[-1])
        expand_det(context, chained(parts[:-1]))
        expand_det(context, parts[-1])
    elif scalars and (scalar := bare(scalars[0])).op in ("times", "matmul", "reciprocal"):
        if all(arg.is_scalar for arg in scalar.args):
            a, b = scalar.args if len(scalar.args) == 2 else (scalar, scalar.args[0])
            context.apply("det-product", A=a * identity, B=b * identity)
            for own in (a, b, a * b):
                expand_det(context, own * identity)
    elif len(matrices) == 1 and (own := bare(matrices[0])).op == "transpose":
        context.apply("det-transpose", A=own.args[0])
        expand_det(context, own.args[0])
    elif inner.op == "inverse" and invert(context, inner.args[0]):
        equal_dets(context, inner.args[0] @ matrix, identity)
    elif inner.op == "root":
        equal_dets(context, matrix @ matrix, inner.args[0])
    elif inner.op == "add":
        _expand_sum(context, matrix)


def relate_dets(context: Context, statement: Statement) -> None:
    for known in context.stated:
        if (
            known.relation == "=="
            and is_square(known.left)
            and context.is_new("equal dets", *known.sides)
        ):
            equal_dets(context, *known.sides)
    own = context.distinct([node.args[0] for node in nodes(*statement.sides) if node.op == "det"])
    for matrix in own:
        expand_det(context, matrix)
        if statement.relation != "==" and context.establish(psd(matrix), _BRIEF):
            take_root(context, matrix)
            expand_det(context, sqrt(matrix))
    for left, right in combinations(own, 2):
        if left.dims == right.dims and context.is_new("similar", left, right):
            if context.is_plausible(left == right):
                equal_dets(context, left, right)
            for link in links(context, left, right):
                if context.establish(det(link) != 0, _BRIEF):
                    equal_dets(context, left @ link, link @ right)


def show_invertible(context: Context, matrix: Expr) -> bool:
    identity, parts = eye(matrix.dims[0]), square_factors(matrix)
    scalars = factors(matrix)[0]
    undoings = [other for own, other in context.inverses if own.dims == matrix.dims] + [
        flipped(matrix)
    ]
    if len(parts) == 1 and scalars and context.establish(scalars[0] != 0):
        undoings = [identity / scalars[0]]
    for other in undoings:
        if context.is_plausible(matrix @ other == identity) and equal_dets(
            context, matrix @ other, identity
        ):
            context.apply("det-product", A=matrix, B=other)
            expand_det(context, identity)
            if context.apply("factor", x=lift(1), y=det(matrix), z=det(other)):
                return True
    if len(parts) > 1 and all(context.establish(det(part) != 0) for part in parts):
        expand_det(context, matrix)
        return bool(
            context.apply(
                "factor", x=scaled(list(map(det, parts)), lift(1)), y=det(matrix), z=lift(1)
            )
        )
    for known in context.calls("det"):
        if (
            known.dims == matrix.dims
            and context.is_known(det(known) != 0)
            and invert_factors(context, known, matrix)
        ):
            return True
    if context.is_plausible(psd(matrix)) and _has_no_null_vector(context, matrix):
        return bool(
            context.apply("null-trivial", X=matrix) and context.apply("rank-full", A=matrix)
        )
    return bool(context.calls("rank") and context.apply("rank-full", A=matrix))


def invert_factors(context: Context, whole: Expr, wanted: Expr) -> bool:
    """Whether `wanted` is invertible because it is part of an invertible `whole`."""
    inner = bare(whole)
    parts = [*square_factors(whole), *(own.args[0] for own in [inner] if own.op == "transpose")]
    if inner.op == "root" and context.form(inner.args[0]) == context.form(wanted):
        expand_det(context, whole)
        return bool(context.apply("factor", x=det(whole) * det(whole), y=det(wanted), z=lift(1)))
    if context.form(wanted) == context.form(sqrt(whole)) and context.is_known(psd(whole)):
        expand_det(context, wanted)
        return bool(context.apply("factor", x=det(whole), y=det(wanted), z=det(wanted)))
    return any(context.form(own) == context.form(wanted) for own in parts) and invert(
        context, wanted, whole
    )


def _has_no_null_vector(context: Context, matrix: Expr) -> bool:
    """z'Mz = 0 forces z = 0 if M is a sum of semi-definite terms, one of them invertible."""
    z = call("null", matrix)
    context.apply("null", X=matrix)
    for term in terms(matrix):
        scalars, matrices = factors(term)
        core, weight = chained(matrices), scaled(scalars, lift(1))
        if core is matrix or len(terms(matrix)) == 1 or not context.is_plausible(det(term) != 0):
            continue
        root = core if bare(core).op == "eye" else sqrt(core)
        if bare(core).op != "eye" and not (context.establish(psd(core)) and invert(context, core)):
            continue
        take_root(context, core)
        if context.establish(weight * sumsq(root @ z) <= 0) and context.apply(
            lemmas.no_length(), D=root @ z
        ):
            return context.establish(core @ z == 0) and context.establish(z == 0)
    return False


def take_root(context: Context, matrix: Expr) -> None:
    """Once it is known to be semi-definite, let the search write it as the square of its root."""
    if is_square(matrix) and context.is_known(psd(matrix)) and context.is_new("root", matrix):
        context.prover.levels[context.kernel.name_of(sqrt(matrix))] = ROOT
        context.prover.hidden -= {context.prover.step_of(psd(matrix))}
        if column := _as_diagonal(context, matrix):
            if context.apply("sqrt", v=column) and context.apply(
                "root-unique", A=matrix, B=diag(sqrt(column))
            ):
                context.prover.levels[context.kernel.name_of(sqrt(matrix))] = SPELLED_OUT
                context.stated.append(sqrt(matrix) == diag(sqrt(column)))


def spread_root(context: Context, matrix: Expr) -> None:
    """What is known of a matrix is restated of its root's square, which replaces it."""
    if context.prover.levels.get(context.kernel.name_of(sqrt(matrix))) != ROOT:
        return
    square, identity = sqrt(matrix) @ sqrt(matrix), eye(matrix.dims[0])
    guesses = [square == other for other in equal_forms(context, matrix)]
    for own, inverse in context.inverses:
        if context.form(own) == context.form(matrix):
            guesses += [square @ inverse == identity, inverse @ square == identity]
    for guess in guesses:
        context.establish(guess, _BRIEF)
