"""Takes expressions apart, and turns an index form back into an expression. Untrusted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import add, matmul, mul

from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel import functions as f
from refpca.symbolic.kernel.expressions import Expr, Position
from refpca.symbolic.kernel.polynomials import (
    BOUND,
    CONSTANT,
    DELTA,
    INVERSE,
    LOWER,
    PICK,
    SIZE,
    SYMMETRIC,
    Atom,
    Index,
    Monomial,
    Poly,
    indices_of,
)
from refpca.symbolic.kernel.rules import Kernel
from refpca.symbolic.kernel.sizes import Dim, plus
from refpca.symbolic.language.labels import is_labelled

Factor = tuple[Expr, tuple[Index, ...]]
"""A scalar, a column or a matrix, and the indices of its entry."""
_WHOLE = ("diag", "[]", "trace", "sumsq", "squared_norm", "sum", "total", "grad", "E", "pick")
_INDEX_NAMES = "ijlmrstuvw"


def bare(expr: Expr) -> Expr:
    """Without the labels that only name it."""
    while expr.op == "label" and (expr.data[0] not in _WHOLE or expr.args[0].op == "label"):
        expr = expr.args[0]
    return expr


def is_symmetric(expr: Expr) -> bool:
    """On its face."""
    return (
        expr.is_scalar
        or expr.op in ("eye", "root")
        or (expr.op == "symbol" and expr.data[1])
        or (is_labelled(expr, "symmetric"))
        or (is_labelled(expr, "diag") and expr.dims[0] == expr.dims[1])
    )


def flipped(expr: Expr) -> Expr:
    if expr.op == "transpose":
        return expr.args[0]
    if expr.op == "matmul":
        return flipped(expr.args[1]) @ flipped(expr.args[0])
    return expr if is_symmetric(expr) else expr.T


def factors(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """A product as its scalars, and its matrices in order."""
    inner = bare(expr)
    if inner.op == "matmul":
        (a, left), (b, right) = map(factors, inner.args)
        return a + b, left + right
    if inner.op == "times" and any(arg.is_scalar for arg in inner.args) and not inner.is_scalar:
        scalar, other = sorted(inner.args, key=lambda arg: not arg.is_scalar)
        scalars, matrices = factors(other)
        return [scalar, *scalars], matrices
    if inner.op == "transpose" and not inner.is_scalar:
        scalars, matrices = factors(inner.args[0])
        return scalars, [flipped(own) for own in reversed(matrices)]
    return ([expr], []) if expr.is_scalar else ([], [expr])


def terms(expr: Expr) -> list[Expr]:
    inner = bare(expr)
    return [term for arg in inner.args for term in terms(arg)] if inner.op == "add" else [expr]


def chained(matrices: Iterable[Expr]) -> Expr:
    return reduce(matmul, matrices)


def scaled(scalars: Sequence[Expr], value: Expr) -> Expr:
    return reduce(mul, [*scalars, value])


def _dim(index: Index) -> Dim:
    return int(index.dim) if index.dim.isdigit() else index.dim


def _turned(factor: Factor, index: Index, place: int) -> Factor:
    """With this index first (0) or last (-1)."""
    value, at = factor
    return factor if at[place] == index else (flipped(value), at[::-1])


def _joined(a: Factor, b: Factor, index: Index) -> Factor:
    (left, ours), (right, theirs) = _turned(a, index, -1), _turned(b, index, 0)
    if len(ours) == 1 < len(theirs):
        return flipped(right) @ left, theirs[1:]
    return (flipped(left) if len(ours) == 1 else left) @ right, (*ours[:-1], *theirs[1:])


def _contracted_once(parts: list[Factor]) -> list[Factor] | None:
    def others(*used: Factor) -> list[Factor]:
        return [part for part in parts if not any(part is own for own in used)]

    def holders(index: Index) -> list[Factor]:
        return [part for part in parts if index in part[1]]

    for part in parts:
        if len(part[1]) == 2 and part[1][0] == part[1][1]:
            is_trace = part[1][0].kind == BOUND and len(holders(part[1][0])) == 1
            return [
                *others(part),
                (part[0].trace(), ()) if is_trace else (f.diagonal(part[0]), part[1][:1]),
            ]
    for index in sorted(
        {i for _, at in parts for i in at if i.kind == BOUND}, key=lambda i: len(holders(i))
    ):
        a, b, *more = *holders(index), (e.ones(_dim(index)), (index,))
        if len(more) < 2:
            return [*others(a, b), _joined(a, b, index)]
    for a, b in combinations(parts, 2):
        if a[1] and set(a[1]) == set(b[1]):
            return [*others(a, b), (a[0].multiply_elementwise(_turned(b, a[1][0], 0)[0]), a[1])]
        column, grid = sorted((a, b), key=lambda part: len(part[1]))
        if (len(column[1]), len(grid[1])) == (1, 2) and column[1][0] in grid[1]:
            value, at = _turned(grid, column[1][0], 0)
            return [
                *others(a, b),
                (f.diag(column[0]) if value.op == "eye" else f.diag(column[0]) @ value, at),
            ]
    return None


class Reifier:
    """Gives an expression with the value of an index form."""

    def __init__(self, kernel: Kernel, known: Mapping[str, Expr]) -> None:
        """`known` has the variables."""
        self._kernel, self._known = kernel, known

    def _base(self, atom: Atom) -> Expr:
        kind, rest, dims = atom.name[0], atom.name[1:], list(map(_dim, atom.indices))
        if kind == SIZE:
            return e.amount(rest)
        if kind == INVERSE:
            return self.expr(self._kernel.divisors[int(rest)])
        if kind in (DELTA, LOWER):
            return e.eye(dims[0]) if kind == DELTA else Expr("lower", (dims[0], dims[0]))
        if kind == PICK:
            return f.pick(dims[0], plus(rest.partition(PICK)[0], 0), dims[1])
        value = (
            self._kernel.functions.get(atom.name) or self._known[atom.name.removeprefix(SYMMETRIC)]
        )
        if kind == SYMMETRIC and value.op != "symbol":
            return value.labelled("symmetric", [value])
        return flipped(value) if value.dims[0] == 1 else value

    def _factors(self, atom: Atom, places: Mapping[Index, Position]) -> Iterator[Factor]:
        value = self._base(atom)
        where = [i.number if i.kind == CONSTANT else places.get(i) for i in atom.indices]
        at = tuple(i for i, place in zip(atom.indices, where, strict=True) if place is None)
        if where and not at:
            value = value[where[0], where[1] if len(where) > 1 else 0]
        elif len(at) < len(where) and value.dims[1] != 1:
            value, place = (value, where[1]) if where[0] is None else (flipped(value), where[0])
            unit = e.basis(value.dims[1], place or 0)
            value = (
                unit
                if value.op == "eye"
                else (value @ unit).labelled("[]", [value, slice(None), place])
            )
        power = -atom.power if atom.name[0] == INVERSE else atom.power
        if at:
            if power < 0:
                value = value.applyfunc(lambda x: 1 / x).labelled("reciprocals", [value])
            yield from ((value, at) for _ in range(abs(power)))
            return
        if value.op == "sqrt" and abs(power) > 1:  # so that squaring removes a root
            yield from [(value if power > 0 else 1 / value, ())] * (power % 2)
            value, power = value.args[0], int(power / 2)
        value = value if abs(power) == 1 else value ** abs(power)
        yield (value if power > 0 else 1 / value), ()

    def parts(self, monomial: Monomial, places: Mapping[Index, Position]) -> list[Factor]:
        """Its factors, with as many of its sums as possible made into products."""
        parts = [part for atom in monomial for part in self._factors(atom, places)]
        while (fewer := _contracted_once(parts)) is not None:
            parts = fewer
        return parts

    def _monomial(
        self, monomial: Monomial, axes: Sequence[Index], places: Mapping[Index, Position]
    ) -> list[Expr]:
        parts = self.parts(monomial, places)
        if stuck := sorted(indices_of((Atom("", at) for _, at in parts), BOUND)):
            position = Position(_INDEX_NAMES[len(places) % len(_INDEX_NAMES)], _dim(stuck[0]))
            body = reduce(mul, self._monomial(monomial, axes, {**places, stuck[0]: position}))
            return [Expr("sum", body.dims, body, data=position)]
        scalars = sorted(
            (value for value, at in parts if not at), key=lambda own: own.op == "reciprocal"
        )
        if grids := [part for part in parts if len(part[1]) == 2]:
            shaped = [_turned(grids[0], axes[0], 0)[0]]
        else:
            columns = {at[0]: value for value, at in parts if at}
            shaped = [columns.get(i) or e.ones(_dim(i)) for i in axes]
            shaped = [shaped[0] @ flipped(shaped[1])] if len(axes) == 2 else shaped
        return [
            *(own for own in scalars if own.op != "reciprocal"),
            *shaped,
            *(own for own in scalars if own.op == "reciprocal"),
        ]

    def expr(
        self, poly: Poly, axes: Sequence[Index] = (), places: Mapping[Index, Position] | None = None
    ) -> Expr:
        """The free indices in `axes` become its rows and columns; the others are at `places`."""
        summands = []
        for monomial, coefficient in sorted(poly.terms.items(), key=lambda term: term[1] < 0):
            values = self._monomial(monomial, axes, places or {})
            is_bare = abs(coefficient) == 1 and values and values[0].op != "reciprocal"
            term = reduce(mul, values if is_bare else [e.lift(abs(coefficient)), *values])
            summands.append(term if coefficient > 0 else -term)
        return reduce(add, summands) if summands else e.lift(Fraction(0))

    def position(self, index: Index, number: int) -> Position:
        return Position(_INDEX_NAMES[number % len(_INDEX_NAMES)], _dim(index))
