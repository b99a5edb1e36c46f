"""The value of an expression at given sizes and entries. Trusted: it judges counterexamples.

It shares no code with the index form, so each checks the other.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

from refpca.formulas import Dense
from refpca.symbolic.deadline import check_time
from refpca.symbolic.kernel.expressions import Expr, Position, Statement
from refpca.symbolic.kernel.numbers import Undefined
from refpca.symbolic.kernel.sizes import Dim, terms_of
from refpca.symbolic.kernel.values import VALUES, is_semidefinite

_RELATIONS = {
    "==": operator.eq,
    "!=": operator.eq,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


@dataclass(frozen=True)
class Instance:
    sizes: Mapping[str, int]
    values: Mapping[str, Dense]
    number: Callable[[Fraction], Any] = Fraction
    """Makes the kind of number that the values hold."""
    invert: Callable[[Any], Any] = lambda value: 1 / value
    function: Callable[[Expr, Dense], Dense] = lambda expr, argument: VALUES[expr.op](argument)

    def count(self, dim: Dim) -> int:
        return sum(factor * (self.sizes[name] if name else 1) for name, factor in terms_of(dim))

    def size(self, dim: Dim) -> int:
        if (count := self.count(dim)) < 1:
            raise Undefined
        return count

    def value(self, expr: Expr) -> Dense:
        return _Evaluation(self).value(expr, {})[0]

    def holds(self, statement: Statement) -> bool:
        evaluation = _Evaluation(self)
        left, right = (
            evaluation.value(side, {})[0].entries for side in (statement.left, statement.right)
        )
        if statement.relation == "psd":
            return is_semidefinite(evaluation.value(statement.left, {})[0])
        if statement.relation == "descending":
            return all(a >= b for a, b in pairwise(left))
        return all(map(_RELATIONS[statement.relation], left, right)) != (statement.relation == "!=")


class _Evaluation:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.known: dict[int, tuple[Dense, dict[Position, int]]] = {}

    def value(self, expr: Expr, at: Mapping[Position, int]) -> tuple[Dense, dict[Position, int]]:
        """The value, and the positions that it depends on; it is reused while they stay put."""
        known = self.known.get(id(expr))
        if known is None or not known[1].items() <= at.items():
            check_time()
            known = self.known[id(expr)] = self.compute(expr, at)
        return known

    def compute(self, expr: Expr, at: Mapping[Position, int]) -> tuple[Dense, dict[Position, int]]:
        if expr.op == "sum":
            steps = range(self.instance.size(expr.data.dim))
            parts = [self.value(expr.args[0], {**at, expr.data: k}) for k in steps]
            depends = {
                position: k for position, k in parts[0][1].items() if position is not expr.data
            }
            return reduce(operator.add, (part for part, _ in parts)), depends
        if not expr.args:
            if expr.op == "basis" and isinstance(expr.data, Position):
                return self.leaf(expr, at[expr.data]), {expr.data: at[expr.data]}
            return self.leaf(expr, expr.data), {}
        parts = [self.value(arg, at) for arg in expr.args]
        depends = {position: k for _, own in parts for position, k in own.items()}
        if expr.op == "reciprocal":
            if not (divisor := parts[0][0][0, 0]):
                raise Undefined
            return Dense.column([self.instance.invert(divisor)]), depends
        if expr.op in VALUES:
            return self.instance.function(expr, parts[0][0]), depends
        return _combined(expr, parts[0][0], parts[-1][0]), depends

    def leaf(self, expr: Expr, data: Any) -> Dense:
        instance = self.instance
        height, width = map(instance.size, expr.dims)
        if expr.op == "symbol":
            value: Dense = instance.values[data[0]]
            if value.shape != (height, width) or (data[1] and value != value.T):
                raise Undefined
            return value
        if expr.op in ("number", "size"):
            return Dense.column(
                [instance.number(Fraction(instance.size(data) if expr.op == "size" else data))]
            )
        start = instance.count(data) if expr.op in ("basis", "pick") else 0
        if expr.op in ("basis", "pick") and not 0 <= start <= height - width:
            raise Undefined
        bit = [instance.number(Fraction(0)), instance.number(Fraction(1))]
        return Dense.of(
            [
                bit[expr.op == "ones" or i == start + j or (expr.op == "lower" and i > j)]
                for j in range(width)
            ]
            for i in range(height)
        )


def _combined(expr: Expr, a: Dense, b: Dense) -> Dense:
    if expr.op == "times":
        if expr.args[0].is_scalar or expr.args[1].is_scalar:
            scalar, other = (a, b) if expr.args[0].is_scalar else (b, a)
            return other.__mul__(scalar[0, 0])
        return a.multiply_elementwise(b)
    if expr.op == "add":
        return a + b
    if expr.op == "matmul":
        rows: list[tuple[Any, ...]] = []
        for start in range(0, a.shape[0], 8):
            check_time()
            rows += (Dense(a.rows[start : start + 8]) @ b).rows
        return Dense(tuple(rows))
    return a.T if expr.op == "transpose" else a
