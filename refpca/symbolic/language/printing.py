"""Expressions as the text of a claim file, and as LaTeX. The list of conditions is trusted."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from refpca.formulas import Dense, exact_text
from refpca.output.document import Formula
from refpca.output.latex import latex_text
from refpca.symbolic.kernel.expressions import (
    Expr,
    Position,
    Statement,
    least_sizes,
    nodes,
    variables,
)

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LONGEST = 600
_GREEK = {
    "lam": "lambda",
    **{name: name for name in ("alpha", "beta", "mu", "nu", "sigma", "rho", "tau")},
}
_RELATIONS = {"==": "=", "!=": r"\ne", ">=": r"\ge", "<=": r"\le", ">": ">", "<": "<"}


class _Printer:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self.known: dict[int, tuple[str, int]] = {}

    def name(self, name: str) -> str:
        if not self.latex or (len(name) == 1 and name.isascii() and name.isalpha()):
            return name
        return f"\\{_GREEK[name]} " if name in _GREEK else f"\\text{{{latex_text(name)}}}"

    def show(self, value: Any, least: int = _SUM) -> str:
        if not isinstance(value, Expr):
            return self.name(value.name) if isinstance(value, Position) else exact_text(value)
        if id(value) not in self.known:
            text, level = self.node(value)
            if len(text) >= _LONGEST:  # a digest keeps different expressions different
                text, level = f"...{sha256(text.encode()).hexdigest()[:16]}...", _ATOM
            self.known[id(value)] = text, level
        text, level = self.known[id(value)]
        return text if level >= least else f"({text})"

    def call(self, name: str, arguments: list[str]) -> tuple[str, int]:
        return f"{self.name(name)}({', '.join(arguments)})", _ATOM

    def label(
        self, name: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> tuple[str, int]:
        if name == "=":
            return self.name(arguments[0]), _ATOM
        if name == "broadcast":
            return self.show(arguments[0], _ATOM), _ATOM
        if name == "-":
            return f"-{self.show(arguments[0], _PRODUCT)}", _SUM
        if name == "**":
            base = self.show(arguments[0], _ATOM)
            return (
                f"{{{base}}}^{{{arguments[1]}}}" if self.latex else f"{base}**{arguments[1]}",
                _POWER,
            )
        if name == "[]":
            base = self.show(arguments[0], _ATOM)
            places = ", ".join(
                self.show(at)
                for at, dim in zip(arguments[1:], arguments[0].dims, strict=True)
                if dim != 1
            )
            return f"{base}[{places}]" if places else base, _ATOM
        named = [f"{self.name(key)}={self.show(value)}" for key, value in options.items()]
        return self.call(name, [*map(self.show, arguments), *named])

    def node(self, expr: Expr) -> tuple[str, int]:
        op, args = expr.op, expr.args
        if op in ("symbol", "size"):
            return self.name(expr.data[0] if op == "symbol" else expr.data), _ATOM
        if op == "number":
            is_natural = expr.data.denominator == 1 and expr.data >= 0
            return exact_text(expr.data), _ATOM if is_natural else _SUM
        if op == "label":
            return self.label(*expr.data)
        if op in ("ones", "eye"):
            dims = expr.dims[: 1 if op == "eye" or expr.dims[1] == 1 else 2]
            return self.call(op, [self.name(str(dim)) for dim in dims])
        if op == "basis":
            return self.call("unit", [self.show(expr.data)])
        if op == "transpose":
            base = self.show(args[0], _ATOM)
            return f"{{{base}}}^\\top " if self.latex else f"{base}.T", _ATOM
        if op == "sum":
            index, dim = self.show(expr.data), self.name(str(expr.data.dim))
            if self.latex:
                return f"\\sum_{{{index} < {dim}}} {self.show(args[0], _PRODUCT)}", _SUM
            return f"sum({self.show(args[0])} for {index} in range({dim}))", _ATOM
        if op == "add":
            minus = args[1].op == "label" and args[1].data[0] == "-"
            right = self.show(args[1].data[1][0], _PRODUCT) if minus else self.show(args[1])
            return f"{self.show(args[0])} {'-' if minus else '+'} {right}", _SUM
        if op == "reciprocal":
            return f"1 / {self.show(args[0], _ATOM)}", _PRODUCT
        if args[1].op == "reciprocal":
            return (
                f"{self.show(args[0], _PRODUCT)} / {self.show(args[1].args[0], _POWER)}",
                _PRODUCT,
            )
        if op == "times" and not (args[0].is_scalar or args[1].is_scalar):
            return self.call("hadamard", list(map(self.show, args)))
        sign = "\\," if self.latex else "@" if op == "matmul" else "*"
        return f"{self.show(args[0], _PRODUCT)} {sign} {self.show(args[1], _POWER)}", _PRODUCT


def text_of(item: Expr | Statement) -> str:
    printer = _Printer(latex=False)
    if isinstance(item, Expr):
        return printer.show(item)
    return f"{printer.show(item.left)} {item.relation} {printer.show(item.right)}"


def formula_of(statement: Statement) -> Formula:
    printer = _Printer(latex=True)
    left = printer.show(statement.left)
    right = printer.show(statement.right)
    sign = _RELATIONS[statement.relation]
    latex = f"{left} {sign} {right}"
    if len(text_of(statement)) > 80:
        latex = f"\\begin{{gathered}} {left} \\\\ {sign} {right} \\end{{gathered}}"
    return Formula(text_of(statement), latex)


def value_text(value: Dense) -> str:
    return exact_text(value[0, 0]) if value.shape == (1, 1) else repr(value)


def conditions(*roots: Expr) -> list[str]:
    """What must hold for these expressions to be defined."""
    return list(dict.fromkeys(_conditions(roots)))


def _quantifier(expr: Expr) -> str:
    used = {e.data for e in nodes(expr) if e.op == "basis" and isinstance(e.data, Position)}
    loose = used - {e.data for e in nodes(expr) if e.op == "sum"}
    return f" for every {', '.join(sorted(position.name for position in loose))}" if loose else ""


def _conditions(roots: tuple[Expr, ...]) -> Iterator[str]:
    for expr in nodes(*roots):
        if expr.op == "reciprocal":
            divisor = expr.args[0]
            if divisor.op != "size" and (variables(divisor) or least_sizes(divisor)):
                yield f"{text_of(divisor)} != 0{_quantifier(divisor)}"
    yield from (f"{name} >= {least}" for name, least in least_sizes(*roots).items() if least > 1)
