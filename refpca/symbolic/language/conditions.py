"""What must hold for some expressions to be defined, as it is printed with a verdict. Trusted."""

from collections.abc import Iterator, Sequence

from refpca.output.document import Formula
from refpca.symbolic.kernel.expressions import (
    Expr,
    Statement,
    amount,
    least_sizes,
    lift,
    nodes,
    sides_of,
)
from refpca.symbolic.kernel.functions import loose_positions, side_conditions
from refpca.symbolic.kernel.rules import Theorem
from refpca.symbolic.language.mathematics import formula_of, latex_of
from refpca.symbolic.language.printing import text_of


def _is_plain(condition: Statement) -> bool:
    """Whether it only says that a square is not negative, as under a norm."""
    left = condition.left
    is_square = left.op == "times" and left.args[0] is left.args[1]
    return condition.relation == ">=" and (
        is_square or (left.op == "label" and left.data[0] == "sumsq")
    )


def condition_formula(condition: Statement) -> Formula:
    left = condition.left
    if condition.relation == "!=" and (
        left.op == "det" or (left.op == "label" and left.data[0] == "det")
    ):
        matrix = left.args[0] if left.op == "det" else left.data[1][0]
        shown = Formula(
            f"{text_of(matrix)} is invertible", f"{latex_of(matrix)} \\text{{ is invertible}}"
        )
    else:
        shown = formula_of(condition)
    if names := ", ".join(sorted(position.name for position in loose_positions(left))):
        return Formula(
            f"{shown.text} for every {names}",
            f"{shown.latex} \\text{{ for every }} {latex_of(names)}",
        )
    return shown


def _implicit(roots: Sequence[Expr]) -> Iterator[Statement]:
    """What the kernel takes as given when it reads these: divisors, sizes and entries."""
    for expr in nodes(*roots):
        if expr.op == "reciprocal":
            divisor = expr.args[0]
            is_number = all(
                own.op in ("number", "add", "times", "label", "reciprocal")
                for own in nodes(divisor)
            )
            if divisor.op != "size" and not is_number:
                yield divisor != 0
    for dim, least in least_sizes(*roots).items():
        if least > 1 or "-" in dim:
            yield amount(dim) >= lift(least)


def conditions(*roots: Expr) -> list[Formula]:
    stated = (own for own in side_conditions(*roots) if not _is_plain(own))
    return list(dict.fromkeys(map(condition_formula, (*stated, *_implicit(roots)))))


def rests_on(theorem: Theorem, statement: Statement, given: Sequence[Statement]) -> bool:
    """Whether it proves the statement from these alone, and from the conditions of them all."""
    roots = sides_of((*given, statement))
    allowed = {text_of(own) for own in (*side_conditions(*roots), *_implicit(roots))}
    others = [own for own in theorem.assumptions if not any(own is known for known in given)]
    used = {text_of(own) for own in (*others, *_implicit(theorem.defined))}
    return theorem.statement is statement and used <= allowed
