"""Reads a claim file. It has Python's syntax, but is only parsed, never run."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from refpca import formulas
from refpca.data.cells import exact
from refpca.errors import InputError
from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel.expressions import Expr, Meaningless, Position, Statement
from refpca.symbolic.language.ties import Gradient

MAX_CHARACTERS, MAX_EXPONENT, MAX_LITERAL_SIZE = 200_000, 32, 100

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.MatMult: operator.matmul,
}
_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.GtE: ">=", ast.LtE: "<=", ast.Gt: ">", ast.Lt: "<"}
_DECLARATIONS = {"scalar": 0, "vector": 1, "symmetric": 1, "matrix": 2}
_ROOT_REMEDY = "declare s = scalar(), then assume(s**2 == ...) and assume(s >= 0)"
_REMEDIES = {
    "inv": "declare B = matrix(p, p), then assume(A @ B == eye(p))",
    "sqrt": _ROOT_REMEDY,
    "norm": "use sumsq(x), the squared norm",
    "abs": "compare squares",
    "tr": "write trace",
}


def _diag(value: Expr) -> Expr:
    if value.dims[1] == 1:
        return e.lift(formulas.diag(value))
    if value.dims[0] != value.dims[1]:
        raise Meaningless("diag takes a column, or a square matrix for its diagonal as a column")
    diagonal = value.multiply_elementwise(e.eye(value.dims[0])) @ e.ones(value.dims[0])
    return diagonal.labelled("diag", [value])


def _dot(a: Expr, b: Expr) -> Expr:
    if a.dims != b.dims or a.dims[1] != 1:
        raise Meaningless("dot takes two columns of one size; for matrices, use @")
    return a.T @ b


_FUNCTIONS: dict[str, tuple[int, Callable[..., Expr]]] = {
    "trace": (1, Expr.trace),
    "sumsq": (1, formulas.squared_norm),
    "center": (1, formulas.center),
    "cov": (1, formulas.covariance),
    "mean": (1, formulas.mean),
    "diag": (1, _diag),
    "dot": (2, _dot),
    "hadamard": (2, Expr.multiply_elementwise),
}
_RESERVED = {*_FUNCTIONS, *_DECLARATIONS, "grad", "eye", "ones", "sum", "range", "assume", "claim"}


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


class _Reader:
    def __init__(self, source: str) -> None:
        self.lines = source.encode().split(b"\n")
        self.names: dict[str, Expr] = {}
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
                self.names[name] = made.labelled("=", [name]) if made.args else made
            case ast.Expr(
                value=ast.Call(func=ast.Name(id="assume"), args=[_, *_] as args, keywords=[])
            ):
                self.assumptions += [link for arg in args for link in self.chain(arg)]
            case ast.Expr(value=ast.Call(func=ast.Name(id="claim"), args=[arg], keywords=keywords)):
                links = self.chain(arg)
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
        return e.matrix(name, height, width, kind == "symmetric")

    def dim(self, node: ast.expr, positions: Mapping[str, Position]) -> e.Dim:
        match node:
            case ast.Constant(value=int(value)) if (
                type(value) is int and 0 < value <= MAX_LITERAL_SIZE
            ):
                return value
            case ast.Name(id=name) if name not in _RESERVED and name not in positions:
                if (known := self.names.setdefault(name, e.size(name))).op == "size":
                    return e.dim_of(known)
        raise _Fault(
            node, f"a size is a name not used otherwise, or an integer from 1 to {MAX_LITERAL_SIZE}"
        )

    def chain(self, node: ast.expr) -> tuple[Statement, ...]:
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            return tuple(link for part in node.values for link in self.chain(part))
        if not isinstance(node, ast.Compare) or any(type(op) not in _RELATIONS for op in node.ops):
            raise _Fault(node, "expected a comparison with ==, <=, >=, <, > or !=")
        sides = [self.expression(side, {}) for side in (node.left, *node.comparators)]
        links = []
        for left, op, right, place in zip(
            sides, node.ops, sides[1:], node.comparators, strict=False
        ):
            try:
                link = Statement.of(left, _RELATIONS[type(op)], right)
                link.normalised()
            except Meaningless as error:
                raise _Fault(place, str(error)) from None
            if link.relation not in ("==", "!=") and link.left.dims[0] == link.left.dims[1] != 1:
                raise _Fault(
                    place, "an order between square matrices is ambiguous; compare a.T @ M @ a"
                )
            links.append(link)
        return tuple(links)

    def expression(self, node: ast.expr, positions: Mapping[str, Position]) -> Expr:
        try:
            return self.node(node, positions)
        except (Meaningless, InputError) as error:
            raise _Fault(node, str(error)) from None

    def node(self, node: ast.expr, positions: Mapping[str, Position]) -> Expr:
        def read(part: ast.expr) -> Expr:
            return self.expression(part, positions)

        match node:
            case ast.Constant(value=value) if type(value) in (int, float):
                # From the text, since Python would round a decimal to binary.
                text = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
                return e.lift(
                    value if type(value) is int else exact(text.replace("_", ""), "the number")
                )
            case ast.Name(id=name):
                if name in positions:
                    raise _Fault(node, f"{name} is an index; use it only inside [ ]")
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
                return read(left) ** self.exponent(right)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return e.lift(_OPERATORS[type(op)](read(left), read(right)))
            case ast.Subscript(value=value, slice=where):
                return self.part(read(value), where, positions)
            case ast.Call(func=ast.Name(id=name)):
                return self.call(name, node, positions)
        raise _Fault(node, "this is not part of the claim language; use + - * / @ ** .T and [ ]")

    def exponent(self, node: ast.expr) -> int:
        match node:
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
                return -self.exponent(operand)
            case ast.Constant(value=int(value)) if type(value) is int and value <= MAX_EXPONENT:
                return value
        raise _Fault(
            node, f"an exponent is an integer up to {MAX_EXPONENT}; for a root, {_ROOT_REMEDY}"
        )

    def part(self, value: Expr, where: ast.expr, positions: Mapping[str, Position]) -> Expr:
        """X[i, j]; a column X[:, j]; a row X[i, :], which is 1 x p; an entry v[i] of a column."""
        places: list[Any] = []
        for item in where.elts if isinstance(where, ast.Tuple) else [where]:
            match item:
                case ast.Slice(lower=None, upper=None, step=None):
                    places.append(None)
                case ast.Name(id=name) if name in positions:
                    places.append(positions[name])
                case ast.Constant(value=int(at)) if type(at) is int and at < MAX_LITERAL_SIZE:
                    places.append(at)
                case _:
                    raise _Fault(
                        item, "an index is a small integer from 0, the variable of a sum, or :"
                    )
        if len(places) == 1 and value.dims[1] == 1:
            places.append(0)
        if len(places) != 2:
            raise Meaningless("a matrix takes two indices: X[i, j], X[:, j] or X[i, :]")
        left, right = (
            e.eye(dim) if at is None else e.basis(dim, at)
            for dim, at in zip(value.dims, places, strict=True)
        )
        return (left.T @ value @ right).labelled(
            "[]", [value, *(":" if at is None else at for at in places)]
        )

    def call(self, name: str, node: Any, positions: Mapping[str, Position]) -> Expr:
        if name in ("eye", "ones"):
            dims = [
                self.dim(arg, positions)
                for arg in self.arguments(node, *((1,) if name == "eye" else (1, 2)))
            ]
            return e.eye(*dims) if name == "eye" else e.ones(*dims)
        if name == "sum":
            (inside,) = self.arguments(node, 1)
            if isinstance(inside, ast.GeneratorExp | ast.ListComp):
                return self.sum(inside.elt, inside.generators, positions)
            value = self.expression(inside, positions)
            if 1 not in value.dims:
                raise Meaningless("the sum of a matrix is ambiguous; sum over indices instead")
            return e.lift(formulas.total(value)).labelled("sum", [value])
        if name == "grad":
            return self.gradient(node, positions)
        if name in _DECLARATIONS:
            raise Meaningless(f"a declaration stands on its own line, as in X = {name}(...)")
        if name not in _FUNCTIONS:
            remedy = (
                _REMEDIES.get(name) or f"there are {', '.join(_FUNCTIONS)}, grad, eye, ones, sum"
            )
            raise Meaningless(f"there is no function {name}; {remedy}")
        count, function = _FUNCTIONS[name]
        arguments = [self.expression(arg, positions) for arg in self.arguments(node, count)]
        return function(*arguments).labelled(name, arguments)

    def gradient(self, node: ast.Call, positions: Mapping[str, Position]) -> Expr:
        match node.keywords:
            case [ast.keyword(arg="fixed", value=ast.List(elts=items) | ast.Tuple(elts=items))]:
                held = [self.expression(item, positions) for item in items]
            case _:
                held = []
        if len(node.args) != 2 or (node.keywords and not held):
            raise Meaningless(
                "write grad(scalar, variable) or grad(scalar, variable, fixed=[A, B])"
            )
        scalar, variable = (self.expression(arg, positions) for arg in node.args)
        value = e.gradient(scalar, variable)
        self.gradients.append(Gradient(value, scalar, variable, frozenset(e.variables(*held))))
        return value

    def sum(
        self, body: ast.expr, loops: list[ast.comprehension], positions: Mapping[str, Position]
    ) -> Expr:
        if not loops:
            return self.expression(body, positions)
        match loops[0]:
            case ast.comprehension(
                target=ast.Name(id=name),
                iter=ast.Call(func=ast.Name(id="range"), args=[size], keywords=[]),
                ifs=[],
                is_async=0,
            ):
                return e.summed(
                    self.dim(size, positions),
                    lambda i: self.sum(body, loops[1:], {**positions, name: i}),
                    name,
                )
        raise _Fault(loops[0].target, "write a sum as sum(... for i in range(n)), with no 'if'")


def read_claims(source: str, name: str = "claims") -> list[Claim]:
    if len(source) > MAX_CHARACTERS:
        raise InputError(
            f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters; split it"
        )
    source = re.sub(r"\r\n?", "\n", source)
    if "\0" in source:
        raise InputError(f"{name}: is not UTF-8 text; save it as UTF-8")
    reader = _Reader(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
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
