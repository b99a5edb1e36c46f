"""Expressions and exact values as mathematics, in LaTeX."""

import re
from fractions import Fraction
from typing import Any

from refpca.formulas import Dense, exact_text
from refpca.output.document import Formula
from refpca.output.latex import latex_text
from refpca.symbolic.kernel.expressions import Expr, Position, Statement
from refpca.symbolic.kernel.numbers import Logarithm, Surd
from refpca.symbolic.kernel.sizes import Dim, plus
from refpca.symbolic.language.labels import negated
from refpca.symbolic.language.printing import (
    ATOM,
    POWER,
    PRODUCT,
    SUM,
    Printer,
    Shown,
    text_of,
)

_LETTERS = (
    "alpha beta gamma delta epsilon eta theta kappa mu nu xi pi rho sigma tau phi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Sigma Phi Psi Omega"
_GREEK = {
    **{name: name for name in f"{_LETTERS} {_CAPITALS}".split()},
    **dict(zip("αβγδεηθκμνξπρστφχψωΓΔΘΛΣΦΨΩ", f"{_LETTERS} {_CAPITALS}".split(), strict=True)),
    "lam": "lambda",
    "λ": "lambda",
    "Lam": "Lambda",
    "eps": "epsilon",
}
_RELATIONS = {"==": "=", "!=": r"\ne", ">=": r"\ge", "<=": r"\le", ">": ">", "<": "<"}
_PROPERTIES = {"psd": r"\succeq 0", "descending": r"\text{ descends}"}
_FENCES = {
    "norm": r"\left\|{}\right\|",
    "sumsq": r"\left\|{}\right\|^2",
    "squared_norm": r"\left\|{}\right\|^2",
    "abs": r"\left|{}\right|",
    "sqrt": r"\sqrt{{{}}}",
    "E": r"\operatorname{{E}}\left[{}\right]",
    "positives": r"\left[{} > 0\right]",
}
_EXPONENTS = {"inv": "-1", "pinv": "+", "reciprocals": r"\circ -1"}
_OPERATORS = {"trace": "tr", "logdet": r"log\,det", "total": "sum"}
_LINE = 95  # characters of the text form that fit across a page
_LONGEST = 6000


class _Latex(Printer):
    def name(self, name: str) -> str:
        if name in _GREEK:
            return f"\\{_GREEK[name]} "
        if name.isascii() and name.isalpha():
            return name if len(name) == 1 else f"\\mathit{{{name}}}"
        if parts := re.fullmatch(r"([^\W\d_]+)(?:_(\w+)|([0-9]+))", name):
            index = parts[2] or parts[3]
            if index == "hat":
                return f"\\hat{{{self.name(parts[1])}}}"
            below = index if index.isascii() and index.isdigit() else self.name(index)
            return f"{{{self.name(parts[1])}}}_{{{below}}}"
        return f"\\text{{{latex_text(name)}}}"

    def dim(self, dim: Dim) -> str:
        return re.sub(r"[^\W\d]\w*", lambda found: self.name(found[0]), str(dim).replace("*", " "))

    def is_too_long(self, text: str) -> bool:
        return len(text) > _LONGEST

    def bracketed(self, text: str) -> str:
        return f"\\left({text}\\right)"

    def number(self, value: Any) -> Shown:
        return number_latex(value), SUM if value < 0 else ATOM if value.denominator == 1 else POWER

    def call(self, name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Shown:
        first = arguments[0]
        if name == "sqrt" and first.dims[1] != 1:
            return self.power(first, Fraction(1, 2))
        if name in _FENCES:
            fence = _FENCES[name]
            return fence.format(self.show(first)), POWER if fence.endswith("^2") else ATOM
        if name in _EXPONENTS:
            return f"{{{self.show(first, ATOM)}}}^{{{_EXPONENTS[name]}}}", POWER
        if name == "hadamard":
            return r" \circ ".join(self.show(own, POWER) for own in arguments), SUM
        if name == "dot":
            return f"\\left\\langle {', '.join(map(self.show, arguments))}\\right\\rangle", ATOM
        if name == "grad":
            return f"\\nabla_{{{self.show(arguments[1])}}} {self.show(first, ATOM)}", PRODUCT
        words = _OPERATORS.get(name) or name.replace("_", r"\ ")
        named = [f"\\mathrm{{{key}}}={self.show(value)}" for key, value in options.items()]
        inside = ", ".join([*map(self.show, arguments), *named])
        return f"\\operatorname{{{words}}}\\left({inside}\\right)", ATOM

    def constant(self, op: str, dims: tuple[Dim, ...]) -> Shown:
        letter = {"ones": r"\mathbf{1}", "eye": "I", "lower": r"\mathsf{L}"}[op]
        return letter + "_{" + r" \times ".join(map(self.dim, dims)) + "}", ATOM

    def power(self, base: Expr, exponent: Any) -> Shown:
        return f"{{{self.show(base, ATOM)}}}^{{{self.show(exponent)}}}", POWER

    def transpose(self, value: Expr) -> Shown:
        return f"{{{self.show(value, ATOM)}}}^{{\\top}}", POWER

    def quotient(self, top: Any, bottom: Expr) -> Shown:
        if isinstance(top, Expr) and not top.is_scalar:
            return f"\\frac{{1}}{{{self.show(bottom)}}} {self.show(top, PRODUCT)}", PRODUCT
        return f"\\frac{{{self.show(top)}}}{{{self.show(bottom)}}}", POWER

    def product(self, expr: Expr) -> Shown:
        def factor(own: Expr) -> str:
            """x'y is bracketed beside another factor, or the grouping would be lost."""
            is_inner = expr.op == "times" and own.op == "matmul" and own.is_scalar
            return self.show(own, POWER if is_inner else PRODUCT)

        left, right = map(factor, expr.args)
        needs_dot = right.lstrip("{").startswith((*"0123456789", r"\frac"))
        return left + (r" \cdot " if needs_dot else r" \, ") + right, PRODUCT

    def entry(self, whole: Expr, places: list[str]) -> Shown:
        below = ",".join(f"{{{at}}}" for at in places)
        return f"{{{self.show(whole, ATOM)}}}_{{{below}}}".replace(":", "{:}"), ATOM

    def slice_of_identity(self, size: Dim, start: Dim, length: Dim) -> Shown:
        if length == 1:
            return f"e_{{{self.place(start)}}}", ATOM
        return super().slice_of_identity(size, start, length)

    def range(self, position: Position) -> str:
        start = f"{self.dim(position.start)} \\le " * bool(position.start)
        return f"{start}{self.name(position.name)} < {self.dim(plus(position.start, position.dim))}"

    def loop(self, name: str, body: Expr, position: Position) -> Shown:
        if name == "stack":
            return f"\\left({self.show(body)}\\right)_{{{self.range(position)}}}", ATOM
        return f"\\{name}_{{{self.range(position)}}} {self.show(body, PRODUCT)}", SUM

    def relation(self, left: str, relation: str, right: str) -> str:
        return f"{left} {_PROPERTIES.get(relation) or f'{_RELATIONS[relation]} {right}'}"

    def quantified(self, text: str, positions: tuple[Position, ...]) -> str:
        loops = [self.range(position) for position in positions if position.name != "ω"]
        return f"{text} \\quad \\text{{for all }} {', '.join(loops)}" if loops else text

    def lines(self, expr: Expr) -> list[str]:
        """A long sum is broken between its terms."""
        if expr.op != "add" or len(text_of(expr)) <= _LINE:
            return [self.show(expr)]
        minus = negated(expr.args[1])
        rest = [self.show(minus, PRODUCT)] if minus else self.lines(expr.args[1])
        return [*self.lines(expr.args[0]), f"{{}} {'-' if minus else '+'} {rest[0]}", *rest[1:]]


def latex_of(item: Expr | Statement | Dim) -> str:
    printer = _Latex()
    if isinstance(item, str | int):
        return printer.dim(item)
    if isinstance(item, Expr):
        return gathered(printer.lines(item))
    if len(text_of(item)) <= _LINE or item.each or item.relation not in _RELATIONS:
        return printer.statement(item)
    first, *rest = printer.lines(item.right)
    return gathered([*printer.lines(item.left), f"{_RELATIONS[item.relation]} {first}", *rest])


def gathered(lines: list[str]) -> str:
    joined = r" \\ ".join(f"{{{line}}}" if line.startswith("[") else line for line in lines)
    return f"\\begin{{gathered}} {joined} \\end{{gathered}}" if len(lines) > 1 else joined


def formula_of(item: Expr | Statement) -> Formula:
    return Formula(text_of(item), latex_of(item))


def _sum_latex(constant: Any, factor: Any, term: str) -> str:
    """constant + factor * term, without a 0 or a 1."""
    shown = number_latex(factor)
    shown = f"\\left({shown}\\right)" if isinstance(factor, Surd) else shown
    term = {"1": "", "-1": "-"}.get(shown, shown) + term
    return f"{number_latex(constant)} {'+' * (term[0] != '-')} {term}" if constant else term


def number_latex(value: Any) -> str:
    if isinstance(value, Surd):
        return _sum_latex(value.a, value.b, f"\\sqrt{{{number_latex(value.d)}}}")
    if isinstance(value, Logarithm):
        logarithm = f"\\log\\left({number_latex(value.of)}\\right)"
        return _sum_latex(value.constant, Fraction(1, value.divisor), logarithm)
    top, _, bottom = exact_text(abs(value)).partition("/")
    return ("-" if value < 0 else "") + (f"\\tfrac{{{top}}}{{{bottom}}}" if bottom else top)


def value_latex(value: Dense) -> str:
    if value.shape == (1, 1):
        return number_latex(value[0, 0])
    rows = r" \\ ".join(" & ".join(map(number_latex, row)) for row in value.rows)
    return f"\\left(\\begin{{array}}{{{'r' * value.shape[1]}}} {rows} \\end{{array}}\\right)"
