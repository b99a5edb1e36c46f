"""Reads sizes, ranges, indices and slices."""

import ast
from collections.abc import Callable, Mapping

from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel.expressions import Expr, Meaningless, Position
from refpca.symbolic.kernel.functions import pick
from refpca.symbolic.kernel.sizes import Dim, plus, terms_of

MAX_LITERAL_SIZE = 100
SizeOf = Callable[[str], Dim]
"""The size that a name stands for. Raises Meaningless if it is no size."""


Loops = Mapping[str, Position]


def linear(node: ast.expr, size_of: SizeOf, loops: Loops) -> tuple[Dim, Position | None]:
    """A sum of sizes and integers, with at most one loop's position added."""
    match node:
        case ast.Constant(value=int(value)) if type(value) is int and value <= MAX_LITERAL_SIZE:
            return value, None
        case ast.Name(id=name):
            return (loops[name].start, loops[name]) if name in loops else (size_of(name), None)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
            return plus(0, linear(operand, size_of, loops)[0], -1), None
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
            (a, first), (b, second) = linear(left, size_of, loops), linear(right, size_of, loops)
            if not (second and (first or isinstance(op, ast.Sub))):
                return plus(a, b, -1 if isinstance(op, ast.Sub) else 1), first or second
    raise Meaningless(
        f"a size or an index is a name, an integer up to {MAX_LITERAL_SIZE}, or a sum such as "
        "p - k or i + 1"
    )


def offset(node: ast.expr, size_of: SizeOf, loops: Loops) -> Dim:
    value, position = linear(node, size_of, loops)
    if position:
        raise Meaningless(f"a size, a range or a slice cannot depend on {position.name}")
    return value


def checked_size(dim: Dim) -> Dim:
    if max(count for _, count in terms_of(dim)) < 1 or (
        isinstance(dim, int) and dim > MAX_LITERAL_SIZE
    ):
        raise Meaningless(f"a size or a range must be from 1 to {MAX_LITERAL_SIZE}, or hold a name")
    return dim


def loop_of(node: ast.comprehension, size_of: SizeOf, loops: Loops) -> Position:
    match node:
        case ast.comprehension(
            target=ast.Name(id=name),
            iter=ast.Call(func=ast.Name(id="range"), args=[_] | [_, _] as ends, keywords=[]),
            ifs=[],
            is_async=0,
        ):
            *_, start, stop = 0, *(offset(end, size_of, loops) for end in ends)
            return Position(name, checked_size(plus(stop, start, -1)), start)
    raise Meaningless("write a loop as 'for i in range(n)' or 'for i in range(k, n)', with no 'if'")


def _from_end(value: Dim, size: Dim) -> Dim:
    is_negative = all(count < 0 for _, count in terms_of(value))
    return plus(size, value) if is_negative else value


def _selector(item: ast.expr, size: Dim, size_of: SizeOf, loops: Loops) -> tuple[Expr, object]:
    """The columns of the identity that an index or a slice takes, and how it is shown."""
    if isinstance(item, ast.Slice):
        if item.step:
            raise Meaningless("a slice takes no step")
        start, stop = (
            _from_end(offset(end, size_of, loops), size) if end else default
            for end, default in ((item.lower, 0), (item.upper, size))
        )
        shown = slice(start or None, None if stop == size else stop)
        return pick(size, start, checked_size(plus(stop, start, -1))), shown
    start, position = linear(item, size_of, loops)
    if position:
        return pick(size, start, position.dim) @ e.basis(position.dim, position), (position, start)
    start = _from_end(start, size)
    return e.basis(size, start) if isinstance(start, int) else pick(size, start, 1), start


def indexed(value: Expr, where: ast.expr, size_of: SizeOf, loops: Loops) -> Expr:
    """X[i, j]; a column X[:, j]; a row X[i, :], which is 1 x p; v[i]; and parts such as v[:k]."""
    items = list(where.elts) if isinstance(where, ast.Tuple) else [where]
    if len(items) == 1 and value.dims[1] == 1:
        items.append(ast.Constant(0))
    if len(items) != 2:
        raise Meaningless("a matrix takes two indices: X[i, j], X[:, j] or X[i, :]")
    (left, row), (right, column) = (
        _selector(item, size, size_of, loops) for item, size in zip(items, value.dims, strict=True)
    )
    return (left.T @ value @ right).labelled("[]", [value, row, column])


def neighbours(left: Expr, right: Expr) -> tuple[Expr, int] | None:
    """(v, 1) if these are each entry of a column v and the next; (v, -1) the other way round."""

    def run(side: Expr) -> tuple[Expr, Dim, Dim] | None:
        if side.op != "label" or side.data[0] != "[]" or side.data[1][0].dims[1] != 1:
            return None
        whole, at, _ = side.data[1]
        if isinstance(at, tuple):
            return whole, at[1], at[0].dim
        return (whole, at.start or 0, side.dims[0]) if isinstance(at, slice) else None

    first, second = run(left), run(right)
    if not (first and second and first[0] is second[0] and {first[1], second[1]} == {0, 1}):
        return None
    places = [side.data[1][1] for side in (left, right)]
    is_one_loop = len({at[0] if isinstance(at, tuple) else None for at in places}) == 1
    is_whole = first[2] == second[2] == plus(first[0].dims[0], 1, -1)
    return (first[0], -1 if first[1] else 1) if is_one_loop and is_whole else None
