"""What must hold for some expressions to be defined, as it is printed with a verdict. Trusted."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from refpca.output.document import Formula
from refpca.symbolic.kernel.expressions import (
    Expr,
    Position,
    Statement,
    amount,
    least_sizes,
    lift,
    nodes,
    sides_of,
    variables,
)
from refpca.symbolic.kernel.functions import loose_positions, side_conditions
from refpca.symbolic.kernel.rules import Theorem
from refpca.symbolic.kernel.sizes import names_in
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.language.mathematics import formula_of, latex_of
from refpca.symbolic.language.printing import text_of


def is_plain(condition: Statement) -> bool:
    """Whether it only says that a square is not negative, as under a norm."""
    left = condition.left
    is_square = left.op == "times" and left.args[0] is left.args[1]
    is_against_zero = (
        condition.relation == ">="
        and not variables(condition.right)
        and text_of(condition.right) == "0"
    )
    return is_against_zero and (is_square or (is_labelled(left, "sumsq")))


def condition_formula(condition: Statement) -> Formula:
    left = condition.left
    if condition.relation == "!=" and (left.op == "det" or (is_labelled(left, "det"))):
        matrix = left.args[0] if left.op == "det" else left.data[1][0]
        shown = Formula(
            f"{text_of(matrix)} is invertible", f"{latex_of(matrix)} \\text{{ is invertible}}"
        )
    else:
        shown = formula_of(condition)
    if positions := tuple(loose_positions(left)):
        return formula_of(replace(condition, each=(condition, positions)))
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
    # It goes without saying that a matrix has a row, but not that an index or a cut is at least 1.
    picks = [own for own in nodes(*roots) if own.op == "pick"]
    cuts = {name for own in picks for dim in (own.data, own.dims[1]) for name in names_in(dim)}
    declared = {
        dim
        for own in (*variables(*roots).values(), *picks)
        for dim in own.dims[: 1 + (own.op != "pick")]
    }
    for dim, least in least_sizes(*roots).items():
        if least > 1 or "-" in dim or dim in cuts - declared:
            yield amount(dim) >= lift(least)


def conditions(*roots: Expr) -> list[Formula]:
    stated = (own for own in side_conditions(*roots) if not is_plain(own))
    return list(dict.fromkeys(map(condition_formula, (*stated, *_implicit(roots)))))


def _structure(statement: Statement) -> Hashable:
    """Equal only for the same statement, whatever its parts are labelled."""
    numbers: dict[int, int] = {}
    shapes: dict[Hashable, int] = {}
    places: dict[Position, int] = {}
    for expr in nodes(*statement.sides):
        data = expr.data
        if isinstance(data, Position):
            data = "position", data.dim, places.setdefault(data, len(places))
        parts = [numbers[id(arg)] for arg in expr.args]
        is_label = expr.op == "label"
        numbers[id(expr)] = (
            parts[0]
            if is_label
            else shapes.setdefault((expr.op, expr.dims, data, *parts), len(shapes))
        )
    return statement.relation, *(numbers[id(side)] for side in statement.sides), *shapes


def _structures(statements: Iterable[Statement]) -> set[Hashable]:
    return set(map(_structure, statements))


def adds_no_condition(lemma: Statement, roots: Sequence[Expr]) -> bool:
    """Whether it is defined wherever these are."""
    needed = (own for own in side_conditions(*lemma.sides) if not is_plain(own))
    own = _structures((*needed, *_implicit([*roots, *lemma.sides])))
    return own <= _structures((*side_conditions(*roots), *_implicit(roots)))


def rests_on(theorem: Theorem, statement: Statement, given: Sequence[Statement]) -> bool:
    """Whether it proves the statement from these alone, and from the conditions of them all."""
    roots = sides_of((*given, statement))
    used = _structures((*theorem.assumptions, *_implicit(theorem.defined)))
    return theorem.statement is statement and used <= _structures(
        (*given, *side_conditions(*roots), *_implicit(roots))
    )
