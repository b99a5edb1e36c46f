"""Matrix expressions of symbolic size, as trees with checked shapes. A scalar is 1 x 1."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from refpca.symbolic.kernel.sizes import Dim, names_in, terms_of

MAX_DEPTH, MAX_DEGREE = 120, 2_000


class Meaningless(ValueError):
    """The shapes do not fit, or the expression is beyond a limit."""


@dataclass(frozen=True, eq=False)
class Position:
    """The variable of a sum, which runs over range(dim)."""

    name: str
    dim: Dim
    start: Dim = 0
    """Only for printing: where the writer's own count starts."""


class Expr:
    """`op` is one of: symbol, number, size, ones, eye, basis, add, matmul, times (entry by entry,
    a scalar standing for every entry), transpose, reciprocal (of a scalar), sum, label, lower (1 on
    and below the diagonal), or one of `functions`.
    """

    def __init__(self, op: str, dims: tuple[Dim, Dim], *args: "Expr", data: Any = None) -> None:
        self.op, self.dims, self.args, self.data = op, dims, args, data
        self.depth: int = 1 + max((arg.depth for arg in args), default=0)
        combine = sum if op in ("matmul", "times") else max
        own = (
            1 + max(data.numerator, data.denominator, key=abs).bit_length() // 8
            if op == "number"
            else 1
        )
        self.degree: int = combine([arg.degree for arg in args] or [own])
        if self.depth > MAX_DEPTH or self.degree > MAX_DEGREE:
            raise Meaningless("the expression is too deep or of too high a degree; split it up")

    __hash__ = object.__hash__

    @property
    def is_scalar(self) -> bool:
        return self.dims == (1, 1)

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(amount(dim) if isinstance(dim, str) else dim for dim in self.dims)

    @property
    def T(self) -> "Expr":
        return Expr("transpose", self.dims[::-1], self)

    def ones(self, height: Any, width: Any) -> "Expr":
        return ones(height, width)

    def eye(self, dim: Any) -> "Expr":
        return eye(dim)

    def trace(self) -> "Expr":
        _need(self.dims[0] == self.dims[1], f"a {shape_text(self)} matrix has no trace")
        return summed(self.dims[0], lambda i: self[i, i]).labelled("trace", [self])

    def partial_sums(self) -> "Expr":
        return Expr("lower", (self.dims[0], self.dims[0])) @ self

    def positives(self) -> "Expr":
        _need(self.dims[1] == 1, "only a column has positive entries to mark")
        return Expr("step", self.dims, self)

    def reciprocals(self) -> "Expr":
        _need(self.dims[1] == 1, "only a column has reciprocals")
        return Expr("recip", self.dims, self)

    def labelled(self, name: str, arguments: Any, options: Any = None) -> "Expr":
        """The same value, printed as a call."""
        return Expr("label", self.dims, self, data=(name, tuple(arguments), dict(options or {})))

    def applyfunc(self, function: Callable[["Expr"], "Expr"]) -> "Expr":
        rows, columns = self.dims
        return summed(
            rows,
            lambda i: summed(
                columns, lambda j: basis(rows, i) @ function(self[i, j]) @ basis(columns, j).T
            ),
        )

    def multiply_elementwise(self, other: "Expr") -> "Expr":
        _same_shape(self, other, "multiply entry by entry")
        return Expr("times", self.dims, self, other)

    def __getitem__(self, where: tuple[Any, Any]) -> "Expr":
        row, column = (basis(dim, at) for dim, at in zip(self.dims, where, strict=True))
        return (row.T @ self @ column).labelled("[]", [self, *where])

    def __add__(self, other: Any) -> "Expr":
        left, right = _spread(self, lift(other)), _spread(lift(other), self)
        _same_shape(left, right, "add or subtract")
        return Expr("add", left.dims, left, right)

    def __radd__(self, other: Any) -> "Expr":
        return lift(other) + self

    def __neg__(self) -> "Expr":
        return (lift(-1) * self).labelled("-", [self])

    def __sub__(self, other: Any) -> "Expr":
        return self + -_spread(lift(other), self)

    def __rsub__(self, other: Any) -> "Expr":
        return lift(other) - self

    def __mul__(self, other: Any) -> "Expr":
        other = lift(other)
        _need(self.is_scalar or other.is_scalar, "* needs a scalar; use @ or hadamard(A, B)")
        return Expr("times", other.dims if self.is_scalar else self.dims, self, other)

    def __rmul__(self, other: Any) -> "Expr":
        return lift(other) * self

    def __truediv__(self, other: Any) -> "Expr":
        other = lift(other)
        _need(other.is_scalar, "only a scalar can divide; for a matrix, multiply by inv(A)")
        return self * Expr("reciprocal", (1, 1), other)

    def __rtruediv__(self, other: Any) -> "Expr":
        return lift(other) / self

    def __matmul__(self, other: "Expr") -> "Expr":
        _need(
            self.dims[1] == other.dims[0],
            f"cannot multiply {shape_text(self)} by {shape_text(other)}; check the order and the "
            "transposes, and use * for a scalar",
        )
        return Expr("matmul", (self.dims[0], other.dims[1]), self, other)

    def __pow__(self, exponent: int) -> "Expr":
        _need(self.dims[0] == self.dims[1], f"a {shape_text(self)} matrix has no powers")
        if exponent < 0:
            return 1 / self**-exponent
        result = self if exponent else eye(self.dims[0])
        for _ in range(exponent - 1):
            result = result @ self
        return result.labelled("**", [self, exponent])

    def __eq__(self, other: Any) -> "Statement":  # type: ignore[override]
        return Statement.of(self, "==", other)

    def __ne__(self, other: Any) -> "Statement":  # type: ignore[override]
        return Statement.of(self, "!=", other)

    def __ge__(self, other: Any) -> "Statement":
        return Statement.of(self, ">=", other)

    def __le__(self, other: Any) -> "Statement":
        return Statement.of(self, "<=", other)

    def __gt__(self, other: Any) -> "Statement":
        return Statement.of(self, ">", other)

    def __lt__(self, other: Any) -> "Statement":
        return Statement.of(self, "<", other)


@dataclass(frozen=True, eq=False)
class Statement:
    """A relation that holds entry by entry; `!=` says that some entry differs.

    The relations psd and descending speak of the left side alone.
    """

    left: Expr
    relation: str
    right: Expr
    each: "tuple[Statement, tuple[Position, ...]] | None" = None
    """Only for printing: the statement that this one makes at each of these positions."""

    @classmethod
    def of(cls, left: Any, relation: str, right: Any) -> "Statement":
        left, right = lift(left), lift(right)
        left, right = _spread(left, right), _spread(right, left)
        _same_shape(left, right, "compare")
        return cls(left, relation, right)

    def __bool__(self) -> bool:
        raise TypeError("a formula must not branch on a symbol")

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.left, self.right

    def normalised(self) -> tuple[Expr, str]:
        """(e, r) such that the statement is `e r 0`; r is ==, >=, > or, for a scalar, !=."""
        left = self.left
        if self.relation == "psd":  # the root of any other matrix is 0
            return left - Expr("root", left.dims, left) ** 2, "=="
        if self.relation == "descending":
            return left - Expr("sorted", left.dims, left), "=="
        if self.relation in ("<=", "<"):
            return self.right - self.left, self.relation.replace("<", ">")
        difference = self.left - self.right
        if self.relation == "!=" and not difference.is_scalar:
            return (difference.T @ difference).trace(), "!="
        return difference, self.relation


def _spread(expr: Expr, other: Expr) -> Expr:
    """A scalar stands for every entry of a column; 0 does so for any matrix."""
    spreads = other.dims[1] == 1 or (expr.op == "number" and not expr.data)
    return (
        (expr * ones(*other.dims)).labelled("broadcast", [expr])
        if spreads and expr.is_scalar and not other.is_scalar
        else expr
    )


def shape_text(expr: Expr) -> str:
    return " x ".join(map(str, expr.dims))


def _need(condition: bool, problem: str) -> None:
    if not condition:
        raise Meaningless(problem)


def _same_shape(a: Expr, b: Expr, verb: str) -> None:
    _need(
        a.dims == b.dims,
        f"cannot {verb} {shape_text(a)} and {shape_text(b)}; the shapes must agree",
    )


def lift(value: Any) -> Expr:
    if isinstance(value, Expr):
        return value
    _need(isinstance(value, int | Fraction), f"{type(value).__name__} is not an exact number")
    return Expr("number", (1, 1), data=Fraction(value))


def size(name: str) -> Expr:
    _need(name.isidentifier(), f"{name!r} cannot name a size")
    return Expr("size", (1, 1), data=name)


def amount(dim: Dim) -> Expr:
    """A size, or a sum of sizes, as a scalar."""
    if isinstance(dim, int) or dim.isidentifier():
        return lift(dim) if isinstance(dim, int) else size(dim)
    terms = [count * size(name) if name else lift(count) for name, count in terms_of(dim)]
    return sum(terms[1:], terms[0]).labelled("size", [dim])


def dim_of(value: Any) -> Dim:
    if isinstance(value, Expr) and value.op == "label" and value.data[0] == "size":
        value = value.data[1][0]
    elif isinstance(value, Expr) and value.op == "size":
        value = value.data
    is_named = isinstance(value, str) and all(map(str.isidentifier, names_in(value) or [""]))
    _need(is_named or (type(value) is int and value > 0), "a size is a name or a positive integer")
    dim: Dim = value
    return dim


def matrix(name: str, height: Any = 1, width: Any = 1, symmetric: bool = False) -> Expr:
    dims = dim_of(height), dim_of(width)
    _need(name.isidentifier(), f"{name!r} cannot name a variable")
    _need(not symmetric or dims[0] == dims[1], "a symmetric matrix is square")
    return Expr("symbol", dims, data=(name, symmetric))


def ones(height: Any, width: Any = 1) -> Expr:
    return Expr("ones", (dim_of(height), dim_of(width)))


def eye(dim: Any) -> Expr:
    return Expr("eye", (dim_of(dim), dim_of(dim)))


def basis(dim: Dim, at: Position | int) -> Expr:
    """The unit column with its 1 at this place."""
    if isinstance(at, Position):
        _need(at.dim == dim, f"{at.name} runs over {at.dim}, but here the size is {dim}")
    else:
        _need(at >= 0 and (isinstance(dim, str) or at < dim), f"index {at} is out of range")
    return Expr("basis", (dim, 1), data=at)


def summed(dim: Any, term: Callable[[Position], Expr], name: str = "i") -> Expr:
    position = Position(name, dim_of(dim))
    body = term(position)
    return Expr("sum", body.dims, body, data=position)


def nodes(*roots: Expr) -> Iterator[Expr]:
    """Every subexpression once, each after its parts."""
    seen: set[int] = set()

    def visit(expr: Expr) -> Iterator[Expr]:
        if id(expr) not in seen:
            seen.add(id(expr))
            for arg in expr.args:
                yield from visit(arg)
            yield expr

    for root in roots:
        yield from visit(root)


def sides_of(statements: Iterable[Statement]) -> list[Expr]:
    return [side for statement in statements for side in statement.sides]


def variables(*roots: Expr) -> dict[str, Expr]:
    return {expr.data[0]: expr for expr in nodes(*roots) if expr.op == "symbol"}


def least_sizes(*roots: Expr) -> dict[str, int]:
    """Each size or sum of sizes, with the least value at which every entry that is named exists."""
    least: dict[str, int] = {}
    for expr in nodes(*roots):
        own = [expr.data] if expr.op == "size" else [expr.data.dim] if expr.op == "sum" else []
        needed = expr.data + 1 if expr.op == "basis" and isinstance(expr.data, int) else 1
        for dim in (*expr.dims, *own):
            if isinstance(dim, str):
                least[dim] = max(least.get(dim, 1), needed)
        for dim in (*expr.dims, *own, *[expr.data] * (expr.op == "pick")):
            least |= {name: 1 for name in names_in(dim) if name not in least}
    return least
