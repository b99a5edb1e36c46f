"""Tactics for square roots and logarithms of scalars. Untrusted."""

from collections.abc import Iterator
from itertools import combinations
from math import lcm

from refpca.symbolic.kernel.expressions import Expr, Statement, eye, lift
from refpca.symbolic.kernel.functions import call
from refpca.symbolic.kernel.polynomials import Poly
from refpca.symbolic.search.context import Context
from refpca.symbolic.search.rewriting import core, sizes_in

_MOST_LOGARITHMS = 12


def _splits(context: Context, goal: Poly) -> Iterator[tuple[Poly, Poly]]:
    """goal = u - v, with one root on one side only. Squaring then removes that root."""
    functions = context.kernel.functions
    odd = {atom.name for atom in goal.atoms() if atom.power % 2 and atom.name in functions}
    for name in sorted(
        (own for own in odd if functions[own].op == "sqrt"),
        key=lambda own: (-len(context.poly(functions[own].args[0]).terms), own),
    ):
        part = Poly(
            (m, c) for m, c in goal.terms.items() if any(a.name == name and a.power % 2 for a in m)
        )
        if part and (rest := goal - part):
            yield from ((part, rest.scaled(-1)), (rest, part.scaled(-1)))


def compare_squares(context: Context, statement: Statement) -> bool:
    """Adds what proves an inequality with roots in it."""
    difference, relation = statement.normalised()
    if relation != ">=" or not difference.is_scalar:
        return False
    ((*_, poly),) = context.kernel.entries(difference, stated=False)
    goal, powers = context.prover.without_quotients(poly)
    sign = context.prover.rescaling(powers, relation, context.prover.visible(), invert=True)[0]
    reifier = context.prover.reifier
    for ours, theirs in _splits(context, goal.scaled(sign)):
        u, v = reifier.expr(ours), reifier.expr(theirs)
        squares = reifier.expr(ours * ours) >= reifier.expr(theirs * theirs)
        if (
            context.is_plausible(squares)
            and context.establish(u >= 0)
            and context.establish(squares, 0.8)
        ):
            return bool(context.apply("squares", u=u, v=v))
    return False


def equate_arguments(context: Context, statement: Statement) -> None:
    for op, names in (("sqrt", "uv"), ("root", "AB"), ("log", "xy")):
        for pair in combinations(context.calls(op, *statement.sides), 2):
            if pair[0].dims == pair[1].dims and context.is_new(f"equal {op}", *pair):
                context.apply(f"equal-{op}", 0.2, **dict(zip(names, pair, strict=True)))


def _product_of(context: Context, values: list[Expr]) -> Expr:
    """With its logarithm known as the sum of theirs."""
    total, *rest = values or [lift(1), lift(1)]
    for value in rest:
        context.apply("log-product", x=total, y=value)
        total = total * value
    return total


def combine_logarithms(context: Context, statement: Statement) -> bool:
    """Adds that two products have one logarithm, for an equation that is linear in logarithms."""
    functions, sides = context.kernel.functions, (list[Expr](), list[Expr]())
    ((*_, poly), *more) = context.kernel.entries(statement.normalised()[0], stated=False)
    logs = {
        m: c
        for m, c in poly.terms.items()
        if any(functions.get(a.name, lift(0)).op == "log" for a in m)
    }
    common = lcm(*(c.denominator for c in logs.values()))
    for monomial, coefficient in logs.items():
        (atom, *others), sizes = core(monomial), sizes_in(monomial)
        if more or others or atom.power != 1 or [own.power for own in sizes] not in ([], [1]):
            return False
        value = functions[atom.name].args[0]
        if sizes:
            context.apply("log-power", x=value, n=sizes[0].name[1:])
            value = call("det", value * eye(sizes[0].name[1:]))
        sides[coefficient < 0].extend(
            [value] * min(abs(int(coefficient * common)), _MOST_LOGARITHMS)
        )
    x, y = (_product_of(context, side) for side in sides)
    return bool(logs and context.apply("equal-log", 0.9, x=x, y=y))
