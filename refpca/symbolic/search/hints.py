"""Guesses what is squared in an inequality, from the products that it holds. Untrusted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations

from refpca.symbolic.kernel.expressions import Expr, Statement, eye, nodes
from refpca.symbolic.kernel.functions import inv, loose_positions, psd, sqrt, stacked
from refpca.symbolic.kernel.polynomials import Poly
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.search.context import Context
from refpca.symbolic.search.inverses import is_square
from refpca.symbolic.search.shapes import bare, chained, factors, flipped, terms
from refpca.symbolic.search.spectra import frames

_MOST_HINTS = 60
_FEW = 6  # of each kind of candidate, since the kinds are combined with each other
_MOST_ENDS = 16


def _words(context: Context, poly: Poly) -> Iterator[list[Expr]]:
    """Each scalar product of matrices in it, read from both ends; a trace, from every place."""
    reifier = context.prover.reifier
    places = {index: reifier.position(index, k) for k, index in enumerate(poly.free())}
    for monomial in poly.terms:
        for value, _ in reifier.parts(monomial, places):
            is_trace = is_labelled(value, "trace")
            word = factors(value.data[1][0] if is_trace else value)[1]
            for own in (word, list(map(flipped, reversed(word)))):
                yield from (own[k:] + own[:k] for k in range(len(own) if is_trace else 1))


def _halves(context: Context) -> list[Expr]:
    """Each F for which F'F is a term of something inverted, or a semi-definite matrix."""
    found = [own.T for own in frames(context) if own.dims[1] != 1]
    for matrix in context.calls("inverse"):
        for word in (factors(term)[1] for term in terms(matrix)):
            found += [chained(word[-(len(word) // 2) :])] if len(word) > 1 else []
    found += [
        sqrt(step.statement.left)
        for step in context.prover.steps
        if step.statement.relation == "psd" and step not in context.prover.hidden
    ]
    return context.distinct(found)


def _closed(exprs: Iterable[Expr]) -> Iterator[Expr]:
    """What varies with one index is taken at all its places."""
    for expr in exprs:
        if not (loose := loose_positions(expr)):
            yield expr
        elif len(loose) == 1 and 1 in expr.dims:
            yield stacked(expr, loose[0])


def _applied(matrices: Sequence[Expr], values: Sequence[Expr]) -> list[Expr]:
    return [
        matrix @ value for value in values for matrix in matrices if matrix.dims[1] == value.dims[0]
    ]


def _roots(context: Context, form: Expr) -> list[Expr]:
    """For each term of a form or a matrix, an F such that it may be a multiple of F'F."""
    found: list[Expr] = []
    for term in terms(form):
        inner = bare(term)
        if is_labelled(inner, "sumsq", "trace"):
            found += (
                [inner.data[1][0]]
                if inner.data[0] == "sumsq"
                else _roots(context, inner.data[1][0])
            )
            continue
        scalars, word = factors(term)
        found += [
            own for scalar in scalars if scalar is not term for own in _roots(context, scalar)
        ]
        centre, tail = len(word) // 2, word[(len(word) + 1) // 2 :]
        if len(word) % 2:
            halves = _middle_roots(context, word[centre], len(word) > 1 or bool(scalars))
            found += [chained([half, *tail]) for half in halves]
        elif tail:
            found.append(chained(tail))
    return found


def _middle_roots(context: Context, matrix: Expr, may_open: bool) -> list[Expr]:
    inner = bare(matrix)
    if not is_square(matrix) or inner.op == "eye":
        return [matrix] * is_square(matrix)
    if inner.op == "inverse":
        return [
            root @ matrix
            for root in _roots(context, inner.args[0])
            if root.dims[1] == matrix.dims[0]
        ]
    if context.is_known(psd(matrix)):
        return [sqrt(matrix)]
    return _roots(context, matrix) if may_open and inner.op == "add" else []


def likeliest_hints(context: Context, statement: Statement) -> list[Expr]:
    """What each side is the squared length of, the differences of those, and what goes between."""
    measured = context.distinct([own for side in statement.sides for own in _roots(context, side)])
    differences = [a - b for a, b in combinations(measured, 2) if a.dims == b.dims]
    solved = _applied(list(map(inv, context.calls("inverse"))), [*measured, *_vectors(statement)])
    differences += [a - b for a, b in combinations(solved[-3:], 2) if a.dims == b.dims]
    turned = [
        U - Q @ V
        for U, Q, V in permutations(frames(context)[:3], 3)
        if U.dims == Q.dims == V.dims and is_square(Q)
    ]
    return differences and [
        *differences,
        *turned,
        *_applied(_halves(context), [*differences, *solved]),
    ]


def _vectors(statement: Statement) -> list[Expr]:
    return [own for own in nodes(*statement.sides) if own.op == "worst"][:1]


def hints_for(context: Context, statement: Statement) -> list[Expr]:
    ((*_, poly), *_) = context.kernel.entries(statement.normalised()[0], stated=False)
    words = list(_words(context, context.kernel.cleared(poly)[0]))
    tails = sorted(
        (chained(word[k:]) for word in words for k in range(len(word))), key=lambda own: own.degree
    )
    units = (own for own in nodes(*statement.sides) if own.op == "basis" and own.dims[0] != 1)
    ends = context.distinct([own for own in _closed([*units, *tails]) if not own.is_scalar])
    written = (
        own
        for own in nodes(*statement.sides)
        if own.op == "add" or (own.op == "label" and bare(own).op == "matmul")
    )
    named = context.distinct([own for own in _closed(written) if not own.is_scalar])
    vectors = [own for own in (*named, *ends) if own.dims[1] == 1]
    differences = [
        a - b for k, a in enumerate(vectors[:_FEW]) for b in vectors[:k] if a.dims == b.dims
    ]
    inverted = context.calls("inverse")
    smoothers = [
        own
        for own in (*named, *(V @ V.T for V in frames(context)))
        if is_square(own)
        and context.is_plausible(own == own.T)
        and not any(bare(M) is own for M in inverted)
    ]
    halves = _halves(context)
    solved = _applied(list(map(inv, inverted)), ends[-_FEW:]) if len(inverted) > 1 else []
    found = [*named[-_FEW:], *ends[:_MOST_ENDS], *_applied(halves, ends[: 2 * _FEW])]
    found += _applied([eye(own.dims[0]) - own for own in smoothers], ends[:_FEW])
    found += [
        *differences[:_FEW],
        *_applied(halves, [*differences[:_FEW], *solved, *frames(context)]),
        *solved,
        *halves,
    ]
    found += [own for own in context.kernel.functions.values() if own.op == "det"]
    return context.distinct(found)[:_MOST_HINTS]
