"""The second witness: SymPy replays a proof at one size, on explicit symbolic entries.

Assumptions and conclusions are evaluated from their expression trees, so nothing here relies
on the index form or on the kernel's arithmetic. The certificate only says what to add up.
The value of a function is a matrix of further symbols, and what a law says of it is taken as given.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from sympy import QQ

from refpca.formulas import Dense
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import Expr, Statement, nodes, variables
from refpca.symbolic.kernel.functions import FUNCTIONS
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
    Poly,
    indices_of,
)
from refpca.symbolic.search.prover import Derivation, Prover

_MOST_DIVISORS = 12

Places = Mapping[Index, int]


def _place(index: Index, at: Places) -> int:
    """A free index that the conclusion lacks may have any value."""
    return index.number if index.kind == CONSTANT else at.get(index, 0)


def _rational(value: Fraction) -> Any:
    return QQ(value.numerator, value.denominator)


def _entry_names(name: str, height: int, width: int, is_symmetric: bool) -> list[list[str]]:
    def entry(i: int, j: int) -> str:
        return f"{name}_{j}_{i}" if is_symmetric and j < i else f"{name}_{i}_{j}"

    return [[entry(i, j) for j in range(width)] for i in range(height)]


class Replay:
    """Raises Undefined if a divisor vanishes at these sizes."""

    def __init__(self, prover: Prover, sizes: Mapping[str, int]) -> None:
        self.prover, self.sizes, self.facts = prover, sizes, prover.kernel.facts
        sides = [
            side
            for step in prover.steps
            for side in (*step.statement.sides, step.statement.normalised()[0])
        ]
        layout = Instance(sizes, {})
        unknowns = {name: (v.dims, v.data[1]) for name, v in variables(*sides).items()}
        for expr in (own for own in nodes(*sides) if own.op in FUNCTIONS):
            name = prover.kernel.name_of(expr)
            unknowns[name.removeprefix(SYMMETRIC)] = expr.dims, name[0] == SYMMETRIC
        names = {
            name: _entry_names(name, layout.size(height), layout.size(width), is_symmetric)
            for name, ((height, width), is_symmetric) in unknowns.items()
        }
        entries = {entry for rows in names.values() for row in rows for entry in row}
        flat = sorted(entries) or ["unused"]
        # Rational functions are slow, so each divisor's inverse is one more symbol until the end.
        spare = [f"inverse{k}" for k in range(_MOST_DIVISORS)]
        self.domain = QQ.poly_ring(*spare, *flat).ring
        self.divisors: list[Any] = []
        symbols = dict(zip(flat, self.domain.gens[_MOST_DIVISORS:], strict=True))
        values = {
            name: Dense.of([symbols[e] for e in row] for row in rows)
            for name, rows in names.items()
        }
        self.instance = Instance(sizes, values, self.number, self.inverse, self.function)
        self.known: dict[tuple[int, tuple[int, ...]], Any] = {}
        self.atoms: dict[tuple[str, int, tuple[int, ...]], Any] = {}
        self.trees: dict[int, Dense] = {}
        self.assumed = {
            number: (step.statement, i, j)
            for step in prover.steps
            if step.reason != "algebra"
            for number, i, j in step.facts
        }

    def number(self, value: Fraction) -> Any:
        return self.domain.ground_new(_rational(value))

    def function(self, expr: Expr, _: Dense) -> Dense:
        return self.instance.values[self.prover.kernel.name_of(expr).removeprefix(SYMMETRIC)]

    def inverse(self, value: Any) -> Any:
        if value.is_ground:
            return self.domain(1 / value.LC)
        if value.monic() not in self.divisors:
            self.divisors.append(value.monic())
        return self.domain.gens[:_MOST_DIVISORS][self.divisors.index(value.monic())] / value.LC

    def is_zero(self, value: Any) -> bool:
        for k, divisor in reversed(list(enumerate(self.divisors))):
            top = value.degree(k) if value else 0
            value = sum(
                (value.coeff_wrt(k, j) * divisor ** (top - j) for j in range(top + 1)),
                self.domain.zero,
            )
        return not value

    def places(self, indices: Sequence[Index]) -> list[dict[Index, int]]:
        ranges = [range(self.instance.size(i.dim)) for i in indices]
        return [dict(zip(indices, chosen, strict=True)) for chosen in product(*ranges)]

    def atom(self, atom: Atom, at: Places) -> Any:
        key = atom.name, atom.power, tuple(_place(index, at) for index in atom.indices)
        if key not in self.atoms:
            self.atoms[key] = self._atom(atom, key[2])
        return self.atoms[key]

    def _atom(self, atom: Atom, where: Sequence[int]) -> Any:
        kind, rest = atom.name[0], atom.name[1:]
        if kind == DELTA:
            return self.number(Fraction(where[0] == where[1]))
        if kind == LOWER:
            return self.number(Fraction(where[0] >= where[1]))
        if kind == PICK:
            start = self.instance.count(rest.partition(PICK)[0])
            return self.number(Fraction(where[0] == start + where[1]))
        if kind == SIZE:
            return self.number(Fraction(self.instance.size(rest)) ** atom.power)
        if kind == INVERSE:
            return self.inverse(self.poly(self.prover.kernel.divisors[int(rest)], {})) ** atom.power
        value = self.instance.values[rest if kind == SYMMETRIC else atom.name]
        entry = value[where[0], where[1]] if len(where) == 2 else value.entries[sum(where)]
        return (entry if atom.power > 0 else self.inverse(entry)) ** abs(atom.power)

    def poly(self, poly: Poly, at: Places) -> Any:
        terms = []
        for monomial, coefficient in poly.terms.items():
            for inner in self.places(sorted(indices_of(monomial, BOUND))):
                here = {**at, **inner}
                factors = [self.atom(atom, here) for atom in monomial]
                if all(factors):
                    terms.append(prod(factors, start=self.number(coefficient)))
        return self.domain.add(*terms)

    def entry(self, statement: Statement, i: Index, j: Index, at: Places) -> Any:
        if id(statement) not in self.trees:
            self.trees[id(statement)] = self.instance.value(statement.normalised()[0])
        return self.trees[id(statement)][at.get(i, i.number), at.get(j, j.number)]

    def fact(self, number: int, where: tuple[int, ...]) -> Any:
        if (number, where) not in self.known:
            at = dict(zip(self.facts[number].free, where, strict=True))
            stated = self.assumed.get(number)
            self.known[number, where] = (
                self.entry(*stated, at) if stated else self.poly(self.facts[number].poly, at)
            )
        return self.known[number, where]

    def total(self, step: Derivation, at: Places) -> Any:
        total = self.domain.zero
        for term in step.terms:
            is_zero = any(self.facts[number].relation == "==" for number, _ in term.uses)
            for inner in self.places(term.summed):
                here = {**at, **inner}
                factors = [
                    self.fact(k, tuple(_place(i, here) for i in indices))
                    for k, indices in term.uses
                ]
                multiplier = self.poly(term.multiplier, here)
                total += prod(factors, start=multiplier if is_zero else multiplier**2) * _rational(
                    term.weight
                )
        return total

    def confirms_step(self, step: Derivation) -> bool:
        fact = self.facts[step.number]
        signed = [t for t in step.terms if all(self.facts[k].relation != "==" for k, _ in t.uses)]
        if any(t.weight < 0 for t in signed) or (
            signed and fact.relation == "==" and not step.by_norm
        ):
            return False
        values = [(at, self.fact(step.number, tuple(at.values()))) for at in self.places(fact.free)]
        if step.by_norm:
            return self.is_zero(self.total(step, {}) + sum(value**2 for _, value in values))
        return all(self.is_zero(value - self.total(step, at)) for at, value in values)

    def confirms(self, first_derivation: int = 0, first_step: int = 0) -> bool:
        steps = (step for step in self.prover.steps[first_step:] if step.reason == "algebra")
        for statement, number, i, j in ((s.statement, *fact) for s in steps for fact in s.facts):
            for at in self.places([index for index in (i, j) if index.kind != CONSTANT]):
                fact = self.fact(number, tuple(at[k] for k in self.facts[number].free))
                if not self.is_zero(self.entry(statement, i, j, at) - fact):
                    return False
        return all(map(self.confirms_step, self.prover.derivations[first_derivation:]))
