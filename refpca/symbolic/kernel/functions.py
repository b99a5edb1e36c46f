"""The functions beyond polynomials, slices, their side conditions, and substitution. Trusted.

To the kernel each function is total, with the value 0 outside its domain, and all that it knows of
one is in `laws`. A claim is judged only where its `side_conditions` hold.

    inverse, det, rank, pinv   as usual; pinv is Moore and Penrose's
    root                       the semi-definite square root of a semi-definite matrix
    sqrt, recip, step          of each entry of a column: the root, 1 / x, and 1 if x > 0 or else 0
    log                        of a positive scalar
    sorted                     a column in descending order
    null                       a column x with Ax = 0, which is not 0 if there is such a one
    worst                      a column x with x'Sx < 0, if S is symmetric and there is one
"""

from collections.abc import Iterator, Mapping
from itertools import permutations
from math import prod

from refpca.symbolic.kernel.expressions import (
    Expr,
    Meaningless,
    Position,
    Statement,
    amount,
    basis,
    eye,
    lift,
    nodes,
    ones,
    shape_text,
)
from refpca.symbolic.kernel.sizes import Dim, is_negative, plus, terms_of

_OF_SQUARES = ("inverse", "det", "root", "worst")
_ENTRYWISE = ("sqrt", "recip", "step")
FUNCTIONS = (*_OF_SQUARES, *_ENTRYWISE, "rank", "pinv", "log", "sorted", "null")
_LARGEST_EXPANDED_DETERMINANT = 3


def loose_positions(expr: Expr) -> list[Position]:
    """The variables of sums that are used in it and bound outside it."""
    loose: dict[int, dict[Position, None]] = {}
    for node in nodes(expr):
        own = {position: None for arg in node.args for position in loose[id(arg)]}
        if isinstance(node.data, Position):
            own = {p: None for p in (*own, node.data) if p is not node.data or node.op != "sum"}
        loose[id(node)] = own
    return list(loose[id(expr)])


def stacked(expr: Expr, position: Position) -> Expr:
    """Its values at each place: down a column if it has one row, or else side by side."""
    unit = basis(position.dim, position)
    if 1 not in expr.dims:
        raise Meaningless(
            f"a {shape_text(expr)} matrix for every {position.name} is too much; name an entry or "
            "a column"
        )
    body = unit @ expr if expr.dims[0] == 1 else expr @ unit.T
    return Expr("sum", body.dims, body, data=position).labelled("stack", [expr, position])


def _leibniz(matrix: Expr, size: int) -> Expr:
    def term(order: tuple[int, ...]) -> Expr:
        swaps = sum(a > b for k, a in enumerate(order) for b in order[k:])
        return lift(prod((matrix[pair] for pair in enumerate(order)), start=(-1) ** swaps))

    terms = list(map(term, permutations(range(size))))
    return sum(terms[1:], terms[0]).labelled("det", [matrix])


def call(op: str, argument: Expr) -> Expr:
    height, width = argument.dims
    if op in _OF_SQUARES and height != width:
        raise Meaningless(f"this needs a square matrix, not one of {shape_text(argument)}")
    if (op in (*_ENTRYWISE, "sorted") and width != 1) or (op == "log" and not argument.is_scalar):
        raise Meaningless(f"{op} does not take a matrix of {shape_text(argument)}")
    if op == "det" and isinstance(height, int) and height <= _LARGEST_EXPANDED_DETERMINANT:
        return _leibniz(argument, height)
    if op in _ENTRYWISE and argument.is_scalar and len(loose := loose_positions(argument)) == 1:
        whole = call(op, stacked(argument, loose[0]))  # so that one law covers every place
        return whole[loose[0], 0].labelled(op, [argument])
    shapes: dict[str, tuple[Dim, Dim]] = dict.fromkeys(("det", "rank"), (1, 1))
    shapes |= {"pinv": (width, height), "null": (width, 1), "worst": (width, 1)}
    return Expr(op, shapes.get(op, argument.dims), argument)


def inv(matrix: Expr) -> Expr:
    return 1 / matrix if matrix.is_scalar else call("inverse", matrix)


def sqrt(value: Expr) -> Expr:
    return call("sqrt" if value.dims[1] == 1 else "root", value)


def sumsq(value: Expr) -> Expr:
    return (value.T @ value).trace().labelled("sumsq", [value])


def norm(value: Expr) -> Expr:
    return sqrt(sumsq(value)).labelled("norm", [value])


def diag(column: Expr) -> Expr:
    size = column.dims[0]
    return (column @ ones(1, size)).multiply_elementwise(eye(size)).labelled("diag", [column])


def diagonal(matrix: Expr) -> Expr:
    size = matrix.dims[0]
    return (matrix.multiply_elementwise(eye(size)) @ ones(size)).labelled("diag", [matrix])


def psd(matrix: Expr) -> Statement:
    """Symmetric, with x'Sx >= 0 for every x."""
    call("root", matrix)
    return matrix >= 0 if matrix.is_scalar else Statement(matrix, "psd", lift(0))


def descending(column: Expr) -> Statement:
    call("sorted", column)
    return Statement(column, "descending", lift(0))


def pick(size: Dim, start: Dim, length: Dim) -> Expr:
    """So many columns of the identity, from column `start` on."""
    if any(map(is_negative, (start, plus(length, 1, -1), room(size, start, length)))):
        raise Meaningless(f"the slice is empty, or reaches outside the size {size}")
    if (start, length) == (0, size):
        return eye(size)
    if isinstance(start, int) and isinstance(length, int):
        units = [basis(size, start + j) @ basis(length, j).T for j in range(length)]
        return sum(units[1:], units[0]).labelled("pick", [size, start, length])
    return Expr("pick", (size, length), data=start)


def part(value: Expr, start: Dim, stop: Dim | None = None) -> Expr:
    """Entry `start` of a column. With `stop`, a run of its entries, or of a matrix's columns."""
    length = 1 if stop is None else plus(stop, start, -1)
    size = value.dims[value.dims[1] != 1]
    shown = start if stop is None else slice(start or None, None if stop == size else stop)
    if value.dims[1] == 1:
        return (pick(size, start, length).T @ value).labelled("[]", [value, shown, 0])
    return (value @ pick(size, start, length)).labelled("[]", [value, slice(None), shown])


def room(size: Dim, start: Dim, length: Dim) -> Dim:
    """What is left after a slice."""
    return plus(plus(size, start, -1), length, -1)


def slice_conditions(expr: Expr) -> Iterator[Statement]:
    """But for those that hold at all sizes."""
    size, length = expr.dims
    for margin in (expr.data, room(size, expr.data, length)):
        factors = [count for name, count in terms_of(margin) if name]
        if min(factors, default=0) < 0 or sum(count for _, count in terms_of(margin)) < 0:
            below = _negative_part(margin)
            yield amount(plus(margin, below)) >= amount(below)


def _negative_part(dim: Dim) -> Dim:
    total: Dim = 0
    for name, count in terms_of(dim):
        total = plus(total, name or 1, max(0, -count))
    return total


def side_conditions(*roots: Expr) -> Iterator[Statement]:
    """Where the functions and slices in these are defined, inner ones first."""
    for expr in nodes(*roots):
        argument = expr.args[0] if expr.args else expr
        if expr.op == "inverse":
            yield call("det", argument) != 0
        elif expr.op == "root":
            yield psd(argument)
        elif expr.op == "sqrt":
            yield argument >= 0
        elif expr.op == "log":
            yield argument > 0
        elif expr.op == "recip":
            yield argument.multiply_elementwise(argument) > 0
        elif expr.op == "pick":
            yield from slice_conditions(expr)


class Substitution:
    """Puts expressions for variables, and sizes for the names of sizes, all at once."""

    def __init__(self, values: Mapping[str, Expr], sizes: Mapping[str, Dim]) -> None:
        if any(map(loose_positions, values.values())):
            raise Meaningless("a value depends on the variable of a sum")
        self.values, self.sizes = values, sizes
        self._made: dict[int, tuple[Expr, Expr]] = {}
        self._positions: dict[Position, Position] = {}

    def dim(self, dim: Dim) -> Dim:
        total: Dim = 0
        for name, count in terms_of(dim):
            total = plus(total, self.sizes[name] if name else 1, count)
        return total

    def statement(self, statement: Statement) -> Statement:
        return Statement(self.expr(statement.left), statement.relation, self.expr(statement.right))

    def expr(self, expr: Expr) -> Expr:
        if id(expr) not in self._made:
            self._made[id(expr)] = expr, self._made_from(expr)
        return self._made[id(expr)][1]

    def _shown(self, value: object) -> object:
        if isinstance(value, Position):
            return self._positions.setdefault(value, Position(value.name, self.dim(value.dim)))
        if isinstance(value, slice):
            return slice(*(end and self.dim(end) for end in (value.start, value.stop)))
        return self.expr(value) if isinstance(value, Expr) else value

    def _made_from(self, expr: Expr) -> Expr:
        dims = self.dim(expr.dims[0]), self.dim(expr.dims[1])
        if any(isinstance(dim, int) and dim < 1 for dim in dims):
            raise Meaningless("a size would be below 1")
        if expr.op == "symbol":
            if (value := self.values[expr.data[0]]).dims != dims:
                raise Meaningless(f"{expr.data[0]} has another shape")
            return value
        if expr.op == "size":
            return amount(self.dim(expr.data))
        if expr.op == "pick":
            return pick(dims[0], self.dim(expr.data), dims[1])
        if expr.op == "basis":
            return basis(dims[0], self._shown(expr.data))  # type: ignore[arg-type]
        args = list(map(self.expr, expr.args))
        if expr.op in FUNCTIONS:
            return call(expr.op, args[0])
        if expr.op == "label":
            name, shown, options = expr.data
            if name == "[]":
                shown = [self.dim(own) if isinstance(own, str) else own for own in shown]
            return (
                args[0]
                if name in ("=", "pick", "size")
                else args[0].labelled(name, map(self._shown, shown), options)
            )
        return Expr(expr.op, dims, *args, data=self._shown(expr.data))
