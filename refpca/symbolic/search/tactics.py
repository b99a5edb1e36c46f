"""Chooses which laws to bring in for a statement, and which steps to try. Untrusted."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product

from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import Expr, Statement, nodes
from refpca.symbolic.kernel.functions import FUNCTIONS
from refpca.symbolic.kernel.rules import Theorem, factors_of
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.search import inverses, lemmas, scalars, spectra
from refpca.symbolic.search.certificates import EFFORTS, NotFound
from refpca.symbolic.search.context import Context
from refpca.symbolic.search.hints import hints_for, likeliest_hints
from refpca.symbolic.search.prover import Prover
from refpca.symbolic.search.ranks import relate_ranks
from refpca.symbolic.search.rewriting import SPELLED_OUT
from refpca.symbolic.search.shapes import bare

_QUICK = (120,)  # multiples of facts
_DEFINITIONS = {
    "sqrt": "sqrt",
    "recip": "reciprocals",
    "step": "positives",
    "pinv": "pseudo-inverse",
}
Try = tuple[Callable[[], object], float]
"""A way to prove a statement, and the share of the remaining time that it gets."""


def _ops(*roots: Expr) -> set[str]:
    return {own.op for own in nodes(*roots)}


def _define(context: Context, *roots: Expr) -> None:
    """Bring in the definition of each function's value."""
    for expr in context.distinct([own for own in nodes(*roots) if own.op in FUNCTIONS]):
        (argument,) = expr.args
        if expr.op == "inverse":
            inverses.invert(context, argument)
        elif expr.op == "root":
            inverses.take_root(context, argument)
        elif expr.op in _DEFINITIONS and context.is_new("defined", expr):
            law = _DEFINITIONS[expr.op]
            context.apply(law, 0.5, **{"X" if expr.op == "pinv" else "v": argument})
            if expr.op == "sqrt" and expr.is_scalar:
                context.prover.levels[context.kernel.name_of(expr)] = SPELLED_OUT


class _Tactics:
    def __init__(self, library: spectra.Library) -> None:
        self.library = library

    def __call__(
        self, context: Context, statement: Statement, squares: Sequence[Expr] = ()
    ) -> bool:
        if statement.relation == "psd":
            return self.semidefinite(context, statement.left)
        left = bare(statement.left)
        if statement.relation == "!=" and left.op == "det" and not context.poly(statement.right):
            if context.attempt(partial(inverses.show_invertible, context, left.args[0])):
                return True
        ways = self.equality if statement.relation == "==" else self.inequality
        tries = islice(
            ways(context, statement, squares),
            1 if context.is_hasty and statement.relation == "==" else None,
        )
        return any(
            context.attempt(way, share) and context.is_known(statement) for way, share in tries
        )

    def semidefinite(self, context: Context, matrix: Expr) -> bool:
        if (inner := bare(matrix)).op == "root" and context.apply("root", A=inner.args[0]):
            return True
        if not context.apply("semi-definite", 1, A=matrix):
            return False
        context.prover.hidden.add(context.prover.steps[-1])
        return True

    def equality(
        self, context: Context, statement: Statement, squares: Sequence[Expr]
    ) -> Iterator[Try]:
        prove = partial(context.prover.prove, statement, squares, stated=False)
        quick = partial(prove, efforts=_QUICK, guess=False)
        ops = _ops(*statement.sides)
        yield quick, 0.25
        for side, other in (statement.sides, statement.sides[::-1]):
            if (inner := bare(side)).op == "root":
                context.apply("root-unique", 0.4, A=inner.args[0], B=other)
                yield quick, 0.25
        if ops & {"sqrt", "root", "log", "det", "rank"}:
            if "det" in ops:
                inverses.relate_dets(context, statement)
            if "rank" in ops:
                relate_ranks(context, statement)
                yield partial(quick, using=_scalar_facts(context)), 0.3
            scalars.equate_arguments(context, statement)
            yield partial(prove, efforts=EFFORTS[:1], guess=False), 0.3
        if "log" in ops:
            yield lambda: scalars.combine_logarithms(context, statement) and quick(), 0.8
        if context.inverses:
            yield from ((way, 0.2) for way in _cancellations(context, statement))
            inverses.relate_inverses(context, *statement.sides)
            yield quick, 0.3
        if statement.left.is_scalar and ops & {"sqrt", "rank"}:
            bounds = [statement.left >= statement.right, statement.left <= statement.right]
            yield (
                lambda: (
                    all(map(context.establish, bounds)) and _between(context, statement, bounds)
                ),
                0.8,
            )
        yield prove, 1

    def inequality(
        self, context: Context, statement: Statement, squares: Sequence[Expr]
    ) -> Iterator[Try]:
        prove = partial(context.prover.prove, statement, stated=False)
        ops = _ops(*statement.sides)
        if "det" in ops:
            inverses.relate_dets(context, statement)
        if "rank" in ops:
            relate_ranks(context, statement)
        for argument in context.calls("log", *statement.sides) if "log" in ops else ():
            if context.is_new("tangent", argument):
                context.apply("log-tangent", x=argument)
        for divisor in (
            own
            for e in nodes(*statement.sides)
            if e.op == "reciprocal"
            for own in factors_of(e.args[0])
        ):
            if context.distinct([divisor]) and context.is_new("sign", divisor):
                context.establish(divisor >= 0, 0.2)
        quick = partial(prove, squares, efforts=_QUICK, guess=False)
        if not any(atom.indices for atom in context.poly(statement.normalised()[0]).atoms()):
            yield partial(quick, using=context.prover.without_indices()), 0.3
        if "rank" in ops:
            yield partial(quick, using=_scalar_facts(context)), 0.3
        yield quick, 0.2
        if context.is_hasty:
            yield partial(prove, squares, efforts=_QUICK), 1
            return
        if "sqrt" in ops:
            yield lambda: scalars.compare_squares(context, statement) and quick(), 0.8
        if context.is_new("optimal", *statement.sides):
            for _ in spectra.optimality_facts(context, self.library):
                yield quick, 0.2
        if context.inverses:
            inverses.relate_inverses(context, *statement.sides)
        is_random = any(is_labelled(own, "E") for own in nodes(*statement.sides))
        if context.prover.levels or context.inverses or spectra.frames(context) or is_random:
            if first := likeliest_hints(context, statement):
                yield partial(prove, [*squares, *first], efforts=EFFORTS[:1], guess=False), 0.3
            hints = [*squares, *hints_for(context, statement)]
            yield partial(prove, hints, efforts=EFFORTS[:1]), 0.6
        yield partial(prove, squares), 1


def _scalar_facts(context: Context) -> list[Statement]:
    """All that is known of scalars, hidden or not, and the equations in view."""
    prover = context.prover
    return [
        step.statement
        for step in prover.steps
        if step.statement.left.is_scalar
        or (step not in prover.hidden and step.statement.relation == "==")
    ]


def _between(context: Context, statement: Statement, bounds: list[Statement]) -> Theorem:
    steps = (context.prover.step_of(bound) for bound in bounds)
    return context.prover.prove(
        statement, using=[step.statement for step in steps if step], stated=False
    )


def _cancellations(context: Context, statement: Statement) -> Iterator[Callable[[], object]]:
    """Multiply an equation by matrices whose inverses are in it, or by an orthogonal one."""
    D, T = statement.sides
    names = {atom.name for atom in context.poly(D - T).atoms()}
    pairs = [
        (M, G)
        for M, G in context.inverses
        if bare(M).op != "inverse" and {atom.name for atom in context.poly(G).atoms()} <= names
    ]
    lefts, rights = ([pair for pair in pairs if pair[0].dims[0] == size] for size in D.dims)

    def cancel(left: tuple[Expr, Expr] | None, right: tuple[Expr, Expr] | None) -> object:
        ours, theirs = (left[0] @ side if left else side for side in (D, T))
        multiplied = ours @ right[0] == theirs @ right[0] if right else ours == theirs
        context.prover.prove(multiplied, stated=False, efforts=_QUICK, guess=False)
        if right:
            context.apply(lemmas.cancel_right(), N=right[0], H=right[1], D=ours, T=theirs)
        return not left or context.apply(lemmas.cancel_left(), M=left[0], G=left[1], D=D, T=T)

    for left, right in (*product(lefts, [None]), *product([None], rights), *product(lefts, rights)):
        yield partial(cancel, left, right)


def context_of(prover: Prover, witnesses: Sequence[Instance], library: spectra.Library) -> Context:
    return Context(prover, witnesses, _Tactics(library))


def prove(
    prover: Prover,
    statement: Statement,
    witnesses: Sequence[Instance],
    library: spectra.Library,
    squares: Sequence[Expr] = (),
) -> Theorem:
    """Raises NotFound, Unsupported or OutOfTime. `witnesses` meet the prover's assumptions."""
    prover.state(statement)
    tactics = _Tactics(library)
    context = Context(prover, witnesses, tactics)
    context.roots += statement.sides
    definite = [step.statement.left for step in prover.steps if step.statement.relation == "psd"]
    for matrix in definite:
        inverses.take_root(context, matrix)
    for known in (own for own in context.stated if own.relation == "=="):
        for side, other in (known.sides, known.sides[::-1]):
            if bare(side).op == "sqrt" and side.is_scalar:  # as in norm(a) == 1
                _define(context, side)
                context.establish(bare(side).args[0] == other * other, 0.1)
    spectra.prepare_frames(context)
    _define(context, *context.roots)
    for matrix in definite:
        inverses.spread_root(context, matrix)
    if not (context.is_known(statement) or tactics(context, statement, squares)):
        raise NotFound
    return prover.kernel.conclude(statement, stated=False)
