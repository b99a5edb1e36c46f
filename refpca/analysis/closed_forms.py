"""Exact eigenvalues and components of small problems, through SymPy.

S is similar to a rational matrix B. Each eigenvalue is a root of one irreducible factor of B's
characteristic polynomial, and its certified enclosure says which. The projector onto its
eigenspace is a polynomial in B, so each squared entry of a component is a polynomial in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from refpca.analysis.eigenpairs import Eigenpairs
from refpca.engine.bounds.canonical import longest, square_radius
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram, SymmetricMatrix
from refpca.engine.bounds.rounding import Unsettled
from refpca.engine.integers.product import largest
from refpca.errors import InputError
from refpca.output.document import Block, Formula, Heading, Paragraph
from refpca.output.printable import Printable

Expression = Any

MAX_VARIABLES = 8
_MAX_BITS = 2_000  # of all the entries in a row together
_SHORT, _LONGEST_RADICAL = 70, 100  # characters
_PRINTABLE_BITS = 2_100  # Python prints 640 digits under any setting
_COMPARED_DIGITS = 700  # of a root and the radicals that it may be
_TOO_LONG = "the numbers are too long for closed forms; round the data first"
x = sympy.Symbol("x")


def check_size(variables: int) -> None:
    if variables > MAX_VARIABLES:
        raise InputError(
            f"closed forms are limited to {MAX_VARIABLES} variables; choose some with --columns"
        )


def similar_rational(matrix: SymmetricMatrix) -> Any:
    """A SymPy matrix with the same eigenvalues."""
    similar = (matrix.twin() if isinstance(matrix, Gram) else matrix).similar()
    if similar is None:
        raise InputError("this matrix is irrational, so it has no closed forms")
    weights, core = similar
    check_size(len(core))
    heights = [max(w.numerator, w.denominator) for w in weights]
    if len(core) * largest([*core, heights]).bit_length() > _MAX_BITS:
        raise InputError(_TOO_LONG)
    return sympy.diag(*map(sympy.Rational, weights)) * sympy.Matrix(core)


@dataclass(frozen=True)
class Root:
    """An eigenvalue: root number `index`, from 0 and ascending, of its minimal polynomial."""

    polynomial: Expression
    index: int
    radical: Expression | None

    @property
    def value(self) -> Expression:
        return sympy.CRootOf(self.polynomial, self.index) if self.radical is None else self.radical


@dataclass(frozen=True, repr=False, eq=False)
class ClosedForms(Printable):
    """Where an eigenvalue has no short radical, its component uses the symbol lambda_k."""

    roots: tuple[Root, ...]
    components: tuple[tuple[Expression, ...], ...]

    @property
    def eigenvalues(self) -> tuple[Expression, ...]:
        return tuple(root.value for root in self.roots)

    def to_dict(self) -> dict[str, Any]:
        return {
            "eigenvalues": [
                {
                    "closed_form": None if root.radical is None else str(root.radical),
                    "minimal_polynomial": str(root.polynomial),
                    "root_index": root.index,
                }
                for root in self.roots
            ],
            "components": [
                [str(entry) if _fits(entry) else None for entry in row] for row in self.components
            ],
        }

    def blocks(self) -> Iterator[Block]:
        yield Heading("Closed forms")
        for k, (root, component) in enumerate(zip(self.roots, self.components, strict=True), 1):
            if root.radical is None:
                yield Paragraph(f"Eigenvalue {k} is root {root.index}, from 0 and ascending, of")
                yield polynomial_formula(root.polynomial)
            else:
                latex = f"\\lambda_{{{k}}} = {sympy.latex(root.radical)}"
                yield Formula(f"lambda_{k} = {root.radical}", latex)
            if all(_fits(entry) and len(str(entry)) <= 2 * _SHORT for entry in component):
                text = "\n".join(f"v_{k}[{j}] = {entry}" for j, entry in enumerate(component, 1))
                column = sympy.latex(sympy.Matrix(component), mat_str="matrix")
                yield Formula(text, f"v_{{{k}}} = {column}")
            else:
                yield Paragraph(f"The entries of component {k} are too long to show.")


def _fits(expression: Expression) -> bool:
    numbers = expression.atoms(sympy.Rational)
    return all(max(abs(n.p), n.q).bit_length() < _PRINTABLE_BITS for n in numbers)


def polynomial_formula(polynomial: Expression) -> Formula:
    """A term to a line, if one line would be long."""
    if not _fits(polynomial):
        raise InputError(_TOO_LONG)
    if len(str(polynomial)) <= _SHORT:
        return Formula(str(polynomial), sympy.latex(polynomial))
    terms = (term.as_coeff_Mul() for term in polynomial.as_ordered_terms())
    signed = [("-" if factor < 0 else "+", abs(factor) * power) for factor, power in terms]
    text = "\n".join(f"{sign} {term}" for sign, term in signed)
    latex = " \\\\ ".join(f"&{sign} {sympy.latex(term)}" for sign, term in signed)
    return Formula(text, f"\\begin{{aligned}} {latex} \\end{{aligned}}")


def _holds_root(factor: Any, interval: Interval) -> bool:
    low, high = (factor.eval(sympy.Rational(end)) for end in (interval.low, interval.high))
    return bool(low * high <= 0)


def _radical(factor: Any, index: int) -> Expression | None:
    if factor.degree() > 2:
        # Deeper radicals are short only if a shift leaves a polynomial in x^2.
        centred = factor.shift(-factor.nth(3) / (4 * factor.LC())) if factor.degree() == 4 else None
        if centred is None or centred.nth(1) or len(str(factor.as_expr())) > _SHORT:
            return None
    target = sympy.CRootOf(factor, index, radicals=False).evalf(_COMPARED_DIGITS)
    found = min(sympy.roots(factor), key=lambda root: abs(root.evalf(_COMPARED_DIGITS) - target))
    return found if factor.degree() == 1 or len(str(found)) <= _LONGEST_RADICAL else None


def closed_forms(source: Eigenpairs) -> ClosedForms:
    B, system = similar_rational(source.system.matrix), source.system
    size = B.rows
    factors = [f.clear_denoms()[1].primitive()[1] for f, _ in B.charpoly(x).factor_list()[1]]
    factors = [sympy.Poly(factor.as_expr(), x, domain="QQ") for factor in factors]
    # Once every eigenvalue is known to be single, its interval holds no other root.
    starts = sorted({system.equal_range(i).start for i in range(size)}, reverse=True)
    seen: list[Any] = []
    roots: dict[int, tuple[Any, Root]] = {}
    for start in starts:
        (factor,) = (f for f in factors if _holds_root(f, system.value(start, 8)))
        index = seen.count(factor)
        seen.append(factor)
        roots[start] = factor, Root(factor.as_expr(), index, _radical(factor, index))
    minimal = sympy.prod(factors)
    kept, components = [], []
    for k in range(source.count):
        start = system.equal_range(k).start
        factor, root = roots[start]
        if k == start:
            projector = _projector(B, minimal, factor)
        squares, projector, signs = source.settle(
            "the closed forms",
            lambda bits: _next_axis(projector, factor, source.axes(bits), k),  # noqa: B023
        )
        short = root.radical is not None and factor.degree() <= 2
        value = root.radical if short else sympy.Symbol(f"lambda_{k + 1}")
        entries = (sympy.expand(square.as_expr().subs(x, value)) for square in squares)
        components.append(tuple(s * sympy.sqrt(e) for s, e in zip(signs, entries, strict=True)))
        kept.append(root)
    return ClosedForms(tuple(kept), tuple(components))


def _projector(B: Any, minimal: Any, factor: Any) -> list[list[Any]]:
    """g(B) / g(x) for g(t) = minimal(t) / (t - x), with entries reduced modulo `factor`."""
    size, variable = B.rows, sympy.Poly(x, x, domain="QQ")
    entries = [[variable * 0] * size for _ in range(size)]
    coefficient = variable * 0
    for power, leading in zip(
        reversed(range(minimal.degree())), minimal.all_coeffs(), strict=False
    ):
        coefficient = (coefficient * variable + leading).rem(factor)
        term = B**power
        entries = [
            [entries[i][j] + coefficient * term[i, j] for j in range(size)] for i in range(size)
        ]
    scale = minimal.diff().invert(factor)
    return [[(entry * scale).rem(factor) for entry in row] for row in entries]


def _next_axis(
    projector: list[list[Any]], factor: Any, axes: Enclosure, k: int
) -> tuple[list[Any], list[list[Any]], list[int]]:
    """Component k's squared entries, the projector without it, and the entries' signs."""
    vector, radius = axes.rows[k], axes.radius
    pivot = longest([entry * entry for entry in vector], square_radius(vector, radius))
    scale = projector[pivot][pivot].invert(factor)
    outer = [[(row[pivot] * y * scale).rem(factor) for y in projector[pivot]] for row in projector]
    squares = [outer[i][i] for i in range(len(outer))]
    if any(abs(entry) <= radius and not squares[j].is_zero for j, entry in enumerate(vector)):
        raise Unsettled
    rest = [
        [a - b for a, b in zip(*rows, strict=True)] for rows in zip(projector, outer, strict=True)
    ]
    return squares, rest, [1 if entry > 0 else -1 for entry in vector]
