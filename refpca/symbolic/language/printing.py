"""Expressions as the text of a claim file."""

from hashlib import sha256
from typing import Any

from refpca.formulas import Dense, exact_text
from refpca.symbolic.kernel.expressions import Expr, Position, Statement
from refpca.symbolic.kernel.functions import FUNCTIONS
from refpca.symbolic.kernel.sizes import Dim, plus
from refpca.symbolic.language.labels import is_labelled, negated

SUM, PRODUCT, POWER, ATOM = range(4)
Shown = tuple[str, int]
"""A text, and how tightly it binds."""
_LONGEST = 600
_WORDS = {"inverse": "inv", "root": "sqrt", "step": "positives", "recip": "reciprocals"}


class Printer:
    """Its small methods are those that LaTeX does otherwise."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Expr, Shown]] = {}

    def name(self, name: str) -> str:
        return name

    def dim(self, dim: Dim) -> str:
        return str(dim).replace("+", " + ").replace("-", " - ").strip()

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def number(self, value: Any) -> Shown:
        return exact_text(value), SUM if value < 0 else ATOM if value.denominator == 1 else PRODUCT

    def call(self, name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Shown:
        named = [f"{key}={self.show(value)}" for key, value in options.items()]
        return f"{name}({', '.join([*map(self.show, arguments), *named])})", ATOM

    def constant(self, op: str, dims: tuple[Dim, ...]) -> Shown:
        return f"{op}({', '.join(map(self.dim, dims))})", ATOM

    def power(self, base: Expr, exponent: Any) -> Shown:
        shown = self.show(exponent)
        return f"{self.show(base, ATOM)}**{f'({shown})' if '/' in shown else shown}", POWER

    def transpose(self, value: Expr) -> Shown:
        return f"{self.show(value, ATOM)}.T", ATOM

    def quotient(self, top: Any, bottom: Expr) -> Shown:
        return f"{self.show(top, PRODUCT)} / {self.show(bottom, POWER)}", PRODUCT

    def product(self, expr: Expr) -> Shown:
        left, right = expr.args
        sign = "@" if expr.op == "matmul" else "*"
        is_alike = right.op == expr.op == "matmul"  # the grouping makes no difference
        return (
            f"{self.show(left, PRODUCT)} {sign} {self.show(right, PRODUCT if is_alike else POWER)}",
            PRODUCT,
        )

    def entry(self, whole: Expr, places: list[str]) -> Shown:
        return f"{self.show(whole, ATOM)}[{', '.join(places)}]", ATOM

    def range(self, position: Position) -> str:
        ends = [position.start] * bool(position.start) + [plus(position.start, position.dim)]
        return f"for {position.name} in range({', '.join(map(self.dim, ends))})"

    def loop(self, name: str, body: Expr, position: Position) -> Shown:
        inside = f"{self.show(body)} {self.range(position)}"
        return f"[{inside}]" if name == "stack" else f"{name}({inside})", ATOM

    def relation(self, left: str, relation: str, right: str) -> str:
        return f"{relation}({left})" if relation.isalpha() else f"{left} {relation} {right}"

    def quantified(self, text: str, positions: tuple[Position, ...]) -> str:
        loops = [self.range(position) for position in positions if position.name != "ω"]
        return f"all({text} {' '.join(loops)})" if loops else text

    def statement(self, statement: Statement) -> str:
        if statement.each:
            return self.quantified(self.statement(statement.each[0]), statement.each[1])
        return self.relation(
            self.show(statement.left), statement.relation, self.show(statement.right)
        )

    def place(self, at: Any) -> str:
        if isinstance(at, slice):
            return ":".join("" if end is None else self.dim(end) for end in (at.start, at.stop))
        if isinstance(at, Position):
            return self.name(at.name)
        return self.dim(
            plus(at[0].name, plus(at[1], at[0].start, -1)) if isinstance(at, tuple) else at
        )

    def show(self, value: Any, least: int = SUM) -> str:
        if not isinstance(value, Expr):
            return self.place(value) if isinstance(value, Position | str) else exact_text(value)
        text, level = self.shown(value)
        return text if level >= least else self.bracketed(text)

    def shown(self, expr: Expr) -> Shown:
        if id(expr) not in self._known:
            text, level = self.label(*expr.data) if expr.op == "label" else self.node(expr)
            if len(text) >= _LONGEST and self.is_too_long(text):  # a digest keeps them different
                text, level = f"...{sha256(text.encode()).hexdigest()[:16]}...", ATOM
            self._known[id(expr)] = expr, (text, level)
        return self._known[id(expr)][1]

    def is_too_long(self, text: str) -> bool:
        return True

    def label(self, name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Shown:
        first = arguments[0]
        if name in ("=", "random"):
            return self.name(first), ATOM
        if name == "size":
            return self.dim(first), SUM
        if name in ("broadcast", "symmetric"):
            return self.shown(first)
        if name == "-":
            return f"-{self.show(first, PRODUCT)}", SUM
        if name in ("**", "/"):
            return (self.power if name == "**" else self.quotient)(*arguments)
        if name == "stack":
            return self.loop(name, *arguments)
        if name == "prod" and is_labelled(first, "stack"):
            return self.loop(name, *first.data[1])
        if name == "pick":
            return self.slice_of_identity(*arguments)
        if name == "[]":
            places = [
                self.place(at)
                for at, dim in zip(arguments[1:], first.dims, strict=True)
                if dim != 1
            ]
            places = ["0", *places] if first.dims[0] == 1 and places else places
            return self.entry(first, places) if places else self.shown(first)
        return self.call(name, arguments, options)

    def slice_of_identity(self, size: Dim, start: Dim, length: Dim) -> Shown:
        columns = start if length == 1 else slice(start or None, plus(start, length))
        return self.entry(Expr("eye", (size, size)), [":", self.place(columns)])

    def node(self, expr: Expr) -> Shown:
        op, args = expr.op, expr.args
        if op in ("symbol", "size"):
            return self.name(expr.data[0] if op == "symbol" else expr.data), ATOM
        if op == "number":
            return self.number(expr.data)
        if op in ("ones", "eye", "lower"):
            return self.constant(op, expr.dims[: 2 if op == "ones" and expr.dims[1] != 1 else 1])
        if op in ("basis", "pick"):
            return self.slice_of_identity(expr.dims[0], expr.data, expr.dims[1])
        if op == "sqrt" and is_labelled(args[0], "sumsq"):
            return self.call("norm", args[0].data[1], {})
        if op == "times" and args[0] is args[1] and expr.is_scalar:
            return self.power(args[0], 2)
        if op in FUNCTIONS:
            return self.call(_WORDS.get(op, op), args, {})
        if op == "transpose":
            return self.shown(args[0]) if expr.is_scalar else self.transpose(args[0])
        if op == "sum":
            return self.loop(op, args[0], expr.data)
        if op == "add":
            minus = negated(args[1])
            right = self.show(minus, PRODUCT) if minus else self.show(args[1])
            return f"{self.show(args[0])} {'-' if minus else '+'} {right}", SUM
        if op == "reciprocal":
            return self.quotient(1, args[0])
        if args[1].op == "reciprocal":
            return self.quotient(args[0], args[1].args[0])
        if op == "times" and not (args[0].is_scalar or args[1].is_scalar):
            return self.call("hadamard", args, {})
        return self.product(expr)


def text_of(item: Expr | Statement) -> str:
    return Printer().show(item) if isinstance(item, Expr) else Printer().statement(item)


def value_text(value: Dense) -> str:
    return exact_text(value[0, 0]) if value.shape == (1, 1) else repr(value)
