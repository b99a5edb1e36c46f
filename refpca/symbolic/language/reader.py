"""Reads a claim file. It has Python's syntax, but is only parsed, never run."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from refpca import formulas
from refpca.data.cells import exact
from refpca.errors import InputError
from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel import functions as f
from refpca.symbolic.kernel.expressions import Expr, Meaningless, Statement
from refpca.symbolic.kernel.gradients import gradient
from refpca.symbolic.kernel.sizes import Dim
from refpca.symbolic.language import builtins, indexing
from refpca.symbolic.language.builtins import FUNCTIONS
from refpca.symbolic.language.indexing import Loops
from refpca.symbolic.language.ties import Gradient

MAX_CHARACTERS, MAX_EXPONENT = 200_000, 32

_OPERATORS: dict[type, Callable[[Expr, Expr], Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: builtins.divided,
    ast.MatMult: operator.matmul,
}
_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.GtE: ">=", ast.LtE: "<=", ast.Gt: ">", ast.Lt: "<"}
_DECLARATIONS = {
    "scalar": 0,
    "vector": 1,
    "symmetric": 1,
    "matrix": 2,
    "random_scalar": 0,
    "random_vector": 1,
}
_REMEDIES = {"tr": "write trace", "transpose": "write .T", "inverse": "write inv"}
_STATEMENTS = ("psd", "pd", "all")
# A file may give any other function's name to a variable or a size of its own.
_RESERVED = {
    *("trace", "sumsq", "center", "cov", "mean", "diag", "dot", "hadamard", "grad", "eye", "ones"),
    *("scalar", "vector", "symmetric", "matrix", "sum", "range", "assume", "claim"),
}


@dataclass(frozen=True)
class Claim:
    line: int
    links: tuple[Statement, ...]
    assumptions: tuple[Statement, ...]
    squares: tuple[Expr, ...]
    gradients: tuple[Gradient, ...]


class _Fault(Exception):
    def __init__(self, node: Any, problem: str) -> None:
        self.node, self.problem = node, problem


def _called(node: ast.AST) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def _slice_names(tree: ast.AST) -> set[str]:
    """Those that a slice or a range makes sizes, as k in rank(B) <= k before d[k:]."""
    cuts = (own for own in ast.walk(tree) if isinstance(own, ast.Slice) or _called(own) == "range")
    names = [own for own in ast.walk(tree) if isinstance(own, ast.Name)]
    assigned = {own.id for own in names if isinstance(own.ctx, ast.Store)}
    return (
        {own.id for cut in cuts for own in ast.walk(cut) if isinstance(own, ast.Name)}
        - assigned
        - _RESERVED
    )


def _compared(
    left: Expr, relation: str, right: Expr, loops: Loops, is_assumed: bool
) -> Iterator[Statement]:
    link = Statement.of(left, relation, right)
    difference = link.normalised()[0]
    if relation not in ("==", "!="):
        if link.left.dims[0] == link.left.dims[1] != 1:
            raise Meaningless("an order between square matrices is ambiguous; write psd(A - B)")
        is_strict = "=" not in relation
        found = indexing.neighbours(left, right)
        if found and not f.loose_positions(found[0]) and (is_assumed or not is_strict):
            column, direction = found
            yield f.descending(column if (direction > 0) == (">" in relation) else -column)
            if not is_strict:
                return
    # A range that may be empty is a condition, even if its variable is not used.
    doubtful = (own for own in loops.values() if "-" in str(own.dim))
    positions = tuple(dict.fromkeys((*f.loose_positions(difference), *doubtful)))
    if not positions:
        yield link
        return
    sides, made = list(link.sides), relation
    if relation == "!=":
        sides, made = [f.sumsq(link.left - link.right), e.lift(0)], ">"
    for position in reversed(positions):
        sides = [f.stacked(side, position) for side in sides]
    yield Statement(sides[0], made, sides[1], (link, positions))


class _Reader:
    def __init__(self, source: str, reading: str) -> None:
        self.reading, self.has_distribution = reading, False
        self.lines = source.encode().split(b"\n")
        self.names: dict[str, Expr] = {}
        self.later_sizes: set[str] = set()
        self.assumptions: list[Statement] = []
        self.gradients: list[Gradient] = []
        self.claims: list[Claim] = []

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                if name in self.names or name in _RESERVED:
                    raise _Fault(node, f"{name} already has a meaning; choose another name")
                declares = _called(value) in _DECLARATIONS
                made = self.declaration(name, value) if declares else self.expression(value, {})
                if name in self.names:
                    raise _Fault(node, f"{name} is also a size; choose another name")
                self.names[name] = (
                    made.labelled("=", [name]) if made.args and not declares else made
                )
            case ast.Expr(
                value=ast.Call(func=ast.Name(id="assume"), args=[_, *_] as args, keywords=[])
            ):
                self.assumptions += [link for arg in args for link in self.chain(arg, {}, True)]
            case ast.Expr(value=ast.Call(func=ast.Name(id="claim"), args=[arg], keywords=keywords)):
                links = tuple(self.chain(arg, {}))
                squares = [square for keyword in keywords for square in self.hints(keyword)]
                self.claims.append(
                    Claim(
                        node.lineno,
                        links,
                        tuple(self.assumptions),
                        tuple(squares),
                        tuple(self.gradients),
                    )
                )
            case ast.Expr(value=ast.Constant(value=str())):
                pass
            case _:
                raise _Fault(node, "expected 'name = ...', 'assume(a == b)' or 'claim(a == b)'")

    def hints(self, keyword: ast.keyword) -> list[Expr]:
        if keyword.arg != "squares" or not isinstance(keyword.value, ast.List | ast.Tuple):
            raise _Fault(keyword, "the only hint is squares=[...]; to claim equality, write ==")
        return [self.expression(item, {}) for item in keyword.value.elts]

    def arguments(self, node: Any, *counts: int) -> list[ast.expr]:
        if node.keywords or len(node.args) not in counts:
            raise _Fault(
                node, f"{_called(node)} takes {' or '.join(map(str, counts))} plain argument(s)"
            )
        return list(node.args)

    def declaration(self, name: str, node: Any) -> Expr:
        kind = node.func.id
        dims = [self.dim(arg, {}) for arg in self.arguments(node, _DECLARATIONS[kind])]
        height, width, *_ = [*dims, *dims] if kind == "symmetric" else [*dims, 1, 1]
        if not kind.startswith("random"):
            return e.matrix(name, height, width, kind == "symmetric")
        if not self.has_distribution:
            if taken := self.names.keys() & builtins.HIDDEN_NAMES:
                raise _Fault(node, f"random variables need the name {min(taken)}; rename yours")
            self.names |= builtins.HIDDEN_NAMES
            self.assumptions += builtins.DISTRIBUTION
            self.has_distribution = True
        return builtins.random_variable(name, height)

    def size_of(self, name: str) -> Dim:
        if (
            name not in _RESERVED
            and (known := self.names.setdefault(name, e.size(name))).op == "size"
        ):
            return e.dim_of(known)
        raise Meaningless(f"{name} is not a size; a size is a name that is not used otherwise")

    def dim(self, node: ast.expr, loops: Loops) -> Dim:
        try:
            return indexing.checked_size(indexing.offset(node, self.size_of, loops))
        except Meaningless as error:
            raise _Fault(node, str(error)) from None

    def inside(
        self, generators: list[ast.comprehension], loops: Loops
    ) -> tuple[Loops, list[e.Position]]:
        """The loops in force within a comprehension, and its own positions."""
        own = []
        for generator in generators:
            try:
                position = indexing.loop_of(generator, self.size_of, loops)
            except Meaningless as error:
                raise _Fault(generator.target, str(error)) from None
            loops = {**loops, position.name: position}
            own.append(position)
        return loops, own

    def chain(self, node: ast.expr, loops: Loops, is_assumed: bool = False) -> Iterator[Statement]:
        """A statement within `all`, or about a random variable, is made for every place at once."""
        try:
            match node:
                case ast.BoolOp(op=ast.And(), values=parts):
                    for part in parts:
                        yield from self.chain(part, loops, is_assumed)
                case ast.Call(func=ast.Name(id="all"), args=[inner], keywords=[]):
                    if isinstance(inner, ast.GeneratorExp | ast.ListComp):
                        loops, inner = self.inside(inner.generators, loops)[0], inner.elt
                    elif any(isinstance(op, ast.NotEq) for op in getattr(inner, "ops", ())):
                        raise Meaningless("write all(v[i] != 0 for i in range(p))")
                    yield from self.chain(inner, loops, is_assumed)
                case ast.Call(func=ast.Name(id="psd" | "pd" as name)):
                    matrix = self.expression(self.arguments(node, 1)[0], loops)
                    if f.loose_positions(matrix):
                        raise Meaningless(f"{name} takes one fixed matrix")
                    yield f.psd(matrix)
                    yield from [f.call("det", matrix) != 0] * (name == "pd")
                case ast.Compare(ops=ops) if all(type(op) in _RELATIONS for op in ops):
                    yield from self.comparisons(node, loops, is_assumed)
                case _:
                    raise Meaningless(
                        "expected a comparison with ==, <=, >=, <, > or !=; or psd, pd or all"
                    )
        except Meaningless as error:
            raise _Fault(node, str(error)) from None

    def comparisons(self, node: ast.Compare, loops: Loops, is_assumed: bool) -> Iterator[Statement]:
        sides = [self.expression(side, loops) for side in (node.left, *node.comparators)]
        for left, op, right, place in zip(
            sides, node.ops, sides[1:], node.comparators, strict=False
        ):
            try:
                yield from _compared(left, _RELATIONS[type(op)], right, loops, is_assumed)
            except Meaningless as error:
                raise _Fault(place, str(error)) from None

    def expression(self, node: ast.expr, loops: Loops) -> Expr:
        try:
            return self.node(node, loops)
        except (Meaningless, InputError) as error:
            raise _Fault(node, str(error)) from None

    def node(self, node: ast.expr, loops: Loops) -> Expr:
        def read(part: ast.expr) -> Expr:
            return self.expression(part, loops)

        match node:
            case ast.Constant(value=value) if type(value) in (int, float):
                # From the text, since Python would round a decimal to binary.
                text = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
                return e.lift(
                    value if type(value) is int else exact(text.replace("_", ""), "the number")
                )
            case ast.Name(id=name):
                if name in loops:
                    raise _Fault(node, f"{name} is an index; use it only inside [ ]")
                if name not in self.names and name in self.later_sizes:
                    return e.amount(self.size_of(name))
                if name not in self.names:
                    raise _Fault(
                        node, f"{name} is not declared; write, say, {name} = scalar() above"
                    )
                return self.names[name]
            case ast.Attribute(value=value, attr="T"):
                return read(value).T
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as op, operand=operand):
                return -read(operand) if isinstance(op, ast.USub) else read(operand)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return builtins.power(read(left), self.exponent(right, loops))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return e.lift(_OPERATORS[type(op)](read(left), read(right)))
            case ast.Subscript(value=value, slice=where):
                return indexing.indexed(read(value), where, self.size_of, loops)
            case ast.Call(func=ast.Name(id=name)):
                return self.call(name, node, loops)
        raise _Fault(node, "this is not part of the claim language; use + - * / @ ** .T and [ ]")

    def exponent(self, node: ast.expr, loops: Loops) -> Fraction | Dim:
        def number(part: ast.expr) -> Fraction | None:
            match part:
                case ast.UnaryOp(op=ast.USub(), operand=operand):
                    return (own := number(operand)) and -own
                case ast.BinOp(left=left, op=ast.Div(), right=ast.Constant(value=2)):
                    return (own := number(left)) and own / 2
                case ast.Constant(value=int(value) | float(value)) if abs(value) <= MAX_EXPONENT:
                    return (
                        None
                        if isinstance(value, bool)
                        else Fraction(self.expression(part, {}).data)
                    )
            return None

        if (value := number(node)) is not None and value.denominator <= 2:
            return value
        if isinstance(node, ast.Name) and node.id not in loops:
            if self.names.get(node.id, e.lift(0)).op == "size":
                return self.size_of(node.id)
        raise _Fault(node, f"an exponent is a multiple of 1/2 up to {MAX_EXPONENT}, or a size")

    def call(self, name: str, node: Any, loops: Loops) -> Expr:
        if name in ("eye", "ones"):
            dims = [
                self.dim(arg, loops)
                for arg in self.arguments(node, *((1,) if name == "eye" else (1, 2)))
            ]
            return e.eye(*dims) if name == "eye" else e.ones(*dims)
        if name in ("sum", "prod"):
            return self.total(name, self.arguments(node, 1)[0], loops)
        if name == "grad":
            return self.gradient(node, loops)
        if name in _DECLARATIONS:
            raise Meaningless(f"a declaration stands on its own line, as in X = {name}(...)")
        if name in _STATEMENTS:
            raise Meaningless(f"{name} is a statement; write it alone, as in assume({name}(...))")
        if name not in FUNCTIONS:
            known = f"there are {', '.join(FUNCTIONS)}, grad, eye, ones, sum, prod"
            raise Meaningless(f"there is no function {name}; {_REMEDIES.get(name, known)}")
        counts, function = FUNCTIONS[name]
        arguments = [self.expression(arg, loops) for arg in self.arguments(node, *counts)]
        is_fixed_column = arguments[0].dims[1] == 1 and not any(map(builtins.is_random, arguments))
        if name in ("mean", "center", "var", "cov") and self.has_distribution and is_fixed_column:
            raise Meaningless(
                f"beside random variables, {name} of a column that is not random is ambiguous; "
                "write it with E, or with sum"
            )
        return function(*arguments).labelled(name, arguments)

    def gradient(self, node: ast.Call, loops: Loops) -> Expr:
        match node.keywords:
            case [ast.keyword(arg="fixed", value=ast.List(elts=items) | ast.Tuple(elts=items))]:
                held = [self.expression(item, loops) for item in items]
            case _:
                held = []
        if len(node.args) != 2 or (node.keywords and not held):
            raise Meaningless(
                "write grad(scalar, variable) or grad(scalar, variable, fixed=[A, B])"
            )
        scalar, variable = (self.expression(arg, loops) for arg in node.args)
        value = gradient(scalar, variable, self.reading)
        self.gradients.append(Gradient(value, scalar, variable, frozenset(e.variables(*held))))
        return value

    def total(self, name: str, node: ast.expr, loops: Loops) -> Expr:
        if not isinstance(node, ast.GeneratorExp | ast.ListComp):
            value = self.expression(node, loops)
            if 1 not in value.dims:
                raise Meaningless(f"the {name} of a matrix is ambiguous; loop over indices instead")
            whole = formulas.total(value) if name == "sum" else builtins.product(value)
            return e.lift(whole).labelled(name, [value])
        loops, positions = self.inside(node.generators, loops)
        value = self.expression(node.elt, loops)
        for position in reversed(positions):
            if name == "sum":
                value = Expr("sum", value.dims, value, data=position)
            else:
                value = builtins.product(column := f.stacked(value, position)).labelled(
                    name, [column]
                )
        return value


def read_claims(source: str, name: str = "claims", reading: str = "symmetric") -> list[Claim]:
    """`reading` is that of a gradient by a symmetric matrix."""
    if len(source) > MAX_CHARACTERS:
        raise InputError(
            f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters; split it"
        )
    source = re.sub(r"\r\n?", "\n", source)
    if "\0" in source:
        raise InputError(f"{name}: is not UTF-8 text; save it as UTF-8")
    reader = _Reader(source, reading)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        reader.later_sizes = _slice_names(tree)
        for node in tree.body:
            reader.statement(node)
    except SyntaxError as error:
        raise InputError(
            f"{name}, line {error.lineno or 1}, column {error.offset or 1}: {error.msg}"
        ) from None
    except (RecursionError, MemoryError):
        raise InputError(f"{name}: an expression is nested too deeply; name its parts") from None
    except _Fault as fault:
        line = fault.node.lineno
        column = len(reader.lines[line - 1][: fault.node.col_offset].decode(errors="replace")) + 1
        raise InputError(f"{name}, line {line}, column {column}: {fault.problem}") from None
    if not reader.claims:
        raise InputError(f"{name}: there is nothing to audit; add a line claim(a == b)")
    return reader.claims
