"""Finds the gradients that have two meanings.

A gradient holds every other variable fixed. If an assumption such as A @ B == eye(p) ties B to A,
the writer may mean that B moves with A, and the kernel would judge another claim than theirs.
Lagrange's method is the exception: its constraints and conditions of stationarity tie variables
that everyone holds fixed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refpca.symbolic.kernel.expressions import Expr, Statement, nodes, variables


@dataclass(frozen=True)
class Gradient:
    value: Expr
    scalar: Expr
    variable: Expr
    fixed: frozenset[str]
    """The names that the writer says are held fixed."""


def _names(*roots: Expr) -> set[str]:
    return set(variables(*roots))


def _factors(expr: Expr) -> list[Expr]:
    """The parts of a product that hold a variable."""
    if expr.op in ("times", "matmul", "transpose") or (
        expr.op == "label" and expr.data[0] != "grad"
    ):
        return [factor for arg in expr.args for factor in _factors(arg)]
    return [expr] if _names(expr) else []


def _is_variable(factors: Sequence[Expr]) -> bool:
    return [factor.op for factor in factors] == ["symbol"]


def _multipliers(moving: str, *roots: Expr) -> Iterator[tuple[Expr, list[Expr]]]:
    """Each variable that multiplies a function of the moving one, with that function's factors."""
    for product in nodes(*roots):
        factors = _factors(product) if product.op in ("times", "matmul") else []
        for k, multiplier in enumerate(factors):
            others = factors[:k] + factors[k + 1 :]
            if multiplier.op == "symbol" and not _is_variable(others):
                if moving in _names(*others) and multiplier.data[0] not in _names(*others):
                    yield multiplier, others


def _is_part_of_lagranges_method(
    assumption: Statement,
    gradient: Gradient,
    multipliers: Sequence[tuple[Expr, list[Expr]]],
    gradients: Sequence[Gradient],
) -> bool:
    sides = assumption.left, assumption.right
    names, inside = _names(*sides), set(map(id, nodes(*sides)))
    defines = any(_is_variable(_factors(side)) for side in sides)
    if stationary := [own for own in gradients if id(own.value) in inside]:
        # It excuses the same function or variable, but not the optimum's gradient by its data.
        same = (
            own.variable.data[0] == gradient.variable.data[0]
            or _names(own.scalar) == _names(gradient.scalar)
            for own in stationary
        )
        return not defines and (bool(multipliers) or any(same))
    for multiplier, factors in multipliers:
        if names == _names(*factors) and multiplier.is_scalar == sides[0].is_scalar:
            return not defines or len(factors) == 1  # the constraint
        if multiplier.is_scalar and multiplier.data[0] in names and not sides[0].is_scalar:
            return True  # such as C @ w == lam * w
    return False


def _tied(gradient: Gradient, equalities: Sequence[set[str]]) -> set[str]:
    moving = {gradient.variable.data[0]}
    for _ in equalities:
        moving.update(*(names - gradient.fixed for names in equalities if names & moving))
    return moving & _names(gradient.scalar) - {gradient.variable.data[0]}


def ambiguity(
    claim: Statement, assumptions: Sequence[Statement], gradients: Sequence[Gradient]
) -> str | None:
    """Why the claim can have no verdict, if a gradient in it or its assumptions is ambiguous."""
    for statement in (claim, *assumptions):
        inside = set(map(id, nodes(statement.left, statement.right)))
        for gradient in (own for own in gradients if id(own.value) in inside):
            name = gradient.variable.data[0]
            multipliers = [*_multipliers(name, gradient.scalar)]
            multipliers += [  # as in grad(f, w) == lam * grad(g, w)
                (multiplier, factors)
                for multiplier, factors in _multipliers(name, statement.left, statement.right)
                if any(factor is own.value for factor in factors for own in gradients)
            ]
            equalities = [
                _names(assumption.left, assumption.right)
                for assumption in assumptions
                if assumption.relation == "=="
                and not _is_part_of_lagranges_method(assumption, gradient, multipliers, gradients)
            ]
            if tied := ", ".join(sorted(_tied(gradient, equalities))):
                return (
                    f"An assumption ties {tied} to {name}, so the gradient has two meanings. To "
                    f"hold {tied} fixed, write grad(..., {name}, fixed=[{tied}]). Otherwise write "
                    f"the function in terms of {name} alone."
                )
    return None
