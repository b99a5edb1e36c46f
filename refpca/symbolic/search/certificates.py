"""Searches for the certificate of one polynomial goal. Untrusted."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING

from refpca.symbolic.kernel.polynomials import INVERSE, SIZE, Atom, Poly
from refpca.symbolic.kernel.rules import Rejected, Term
from refpca.symbolic.search.linear import add_multiple, nonnegative_combination
from refpca.symbolic.search.rewriting import Equations, weight
from refpca.symbolic.search.squares import (
    cauchy_pairs,
    distinct,
    first_pairs,
    guessed_roots,
    nonnegative_terms,
    wedges,
)

if TYPE_CHECKING:
    from refpca.symbolic.search.prover import Prover

Divisor = int | Atom
"""One of the kernel's by its number, or a scalar that is not 0."""
EFFORTS = (300, 2500)  # multiples of facts to consider, in the first round and the second
_SET_ASIDE = Fraction(1, 1000)  # of something positive, to show that a goal is strictly so
_MOST_TERMS_MULTIPLIED, _MOST_TERMS_SQUARED = 2, 12  # of a goal
_MOST_PENDING_SEEN = 30  # monomials that the equations lead to, in which to look for squares
# How many more monomials to visit at a time, and how much heavier than any fact they may be.
_WIDENING_FOR_ZERO, _WIDENING_FOR_SIGN, _EXTRA_DEGREE = 20, 50, 2


class NotFound(Exception):
    pass


class Search:
    def __init__(
        self,
        prover: "Prover",
        facts: Sequence[int],
        hints: list[Poly],
        parts: list[Poly],
        efforts: Sequence[int] = EFFORTS,
        guess: bool = True,
    ) -> None:
        """`hints` are given as what may be squared, and `parts` are found in the statement."""
        self.guess = guess
        self.prover, self.kernel, self.given = prover, prover.kernel, facts
        self.hints, self.parts, self.efforts = hints, parts, efforts
        self.facts: list[int] = []

    def prove(self, goal: Poly, relation: str) -> int:
        prover = self.prover
        for number in self.given:
            fact = self.kernel.facts[number]
            if (
                fact.poly.terms == goal.terms
                and fact.relation == relation
                and list(fact.free) == goal.free()
            ):
                return prover.derive(goal, relation, [Term(Poly.of(), ((number, fact.free),))])
        if not self.kernel.cleared(goal)[0] and relation != ">":
            return prover.derive(goal, relation, [])
        self.facts = [
            k for number in self.given if (k := prover.cleared_fact(number, self.given)) is not None
        ]
        has_equations = any(self.kernel.facts[k].relation == "==" for k in self.facts)
        forms = list(self._multiples(goal, relation))
        for effort in self.efforts:
            for poly, multiplied in forms:
                with suppress(NotFound, Rejected):
                    sign, back = prover.rescaling(multiplied, relation, self.given, invert=True)
                    number = self.attempt(poly.scaled(sign), relation, effort)
                    if not multiplied:
                        return number
                    use = number, self.kernel.facts[number].free
                    return prover.derive(goal, relation, [replace(back, uses=(use, *back.uses))])
            if not has_equations:
                break
        raise NotFound

    def _atoms(self) -> Iterator[Atom]:
        return (atom for k in self.facts for atom in self.kernel.facts[k].poly.atoms())

    def _multiples(
        self, goal: Poly, relation: str
    ) -> Iterator[tuple[Poly, Sequence[tuple[Divisor, int]]]]:
        """A fact may hold the goal only after multiplication by something known to be nonzero."""
        cleared, powers = self.kernel.cleared(goal)
        whole, all_powers = self.prover.without_quotients(goal)
        if len(all_powers) > len(powers):
            yield whole, all_powers
        yield cleared, powers
        if not self.guess:
            return
        for k, divisor in enumerate(self.kernel.divisors):
            factor, own_powers = self.kernel.cleared(divisor)
            if not own_powers:
                yield cleared * factor, [*powers, (k, 1)]
        if relation != "==" and len(cleared.terms) <= _MOST_TERMS_MULTIPLIED:
            for atom in sorted({Atom(own.name) for own in self._atoms() if not own.indices}):
                if atom.name.isidentifier() and self.kernel.is_invertible(atom):
                    yield cleared * Poly.of(atom), [*powers, (atom, 1)]

    def attempt(self, goal: Poly, relation: str, effort: int) -> int:
        if relation == ">":
            return self.prover.derive(goal, relation, self.positive(goal, effort))
        if relation == ">=":
            return self.prover.derive(goal, relation, self.nonnegative(goal, effort))
        with suppress(NotFound):
            return self.prover.derive(goal, relation, self.zero(goal, effort))
        for atom in dict.fromkeys(own._replace(power=1) for own in self._atoms()):
            if (
                not atom.indices
                and atom.name[0] not in (SIZE, INVERSE)
                and self.kernel.is_invertible(atom)
            ):
                with suppress(NotFound):
                    undo = Poly.of(atom._replace(power=-1))
                    terms = [
                        replace(t, multiplier=t.multiplier * undo)
                        for t in self.zero(goal * Poly.of(atom), effort)
                    ]
                    return self.prover.derive(goal, relation, terms)
        if len(goal.terms) > _MOST_TERMS_SQUARED or not self.guess:
            raise NotFound
        norm = (goal * goal).summed(goal.free()).scaled(-1)
        return self.prover.derive(
            goal, relation, self.nonnegative(norm, effort, guess=False), by_norm=True
        )

    def zero(self, goal: Poly, effort: int) -> list[Term]:
        equations = Equations(self.kernel, self.facts, goal, self.prover.levels)
        polys = [goal, *(self.kernel.facts[k].poly for k in self.facts)]
        heaviest = _highest_degree(polys) + _EXTRA_DEGREE if self.facts else 0
        inserted = False
        while True:
            equations.rewrite([goal.terms], effort)
            rest, combination = equations.span.reduced(goal.terms)
            if not rest:
                return equations.certificate(combination)
            if len(equations.terms) >= effort:
                raise NotFound
            if not equations.widen(heaviest + _EXTRA_DEGREE * inserted, _WIDENING_FOR_ZERO):
                if inserted:
                    raise NotFound
                equations.insert_identities(goal.terms)
                inserted = True

    def positive(self, goal: Poly, effort: int) -> list[Term]:
        """Set aside a little of something positive, and show that the rest is nonnegative."""
        if self.kernel.is_nonzero(goal) and not goal.free():
            return [Term(Poly.of(), ((self.attempt(goal, ">=", effort), ()),))]
        roots = [Poly.of(Atom(a.name)) for a in goal.atoms() if not a.indices]
        for term in nonnegative_terms(self.kernel, self.facts, distinct(roots), [goal]):
            value, relation = self.kernel.value(term := replace(term, weight=_SET_ASIDE))
            if relation == ">":
                with suppress(NotFound):
                    return [term, *self.nonnegative(goal - value, effort)]
        raise NotFound

    def nonnegative(self, goal: Poly, effort: int, guess: bool = True) -> list[Term]:
        equations = Equations(self.kernel, self.facts, goal, self.prover.levels)
        equations.rewrite([goal.terms], effort)
        rest = Poly(equations.span.reduced(goal.terms)[0].items())
        rounds: Iterable[Iterable[Poly]] = [self.hints]
        if guess and self.guess:
            seen = [*rest.terms, *sorted(equations.pending)[:_MOST_PENDING_SEEN]]

            def reduced(poly: Poly) -> Poly:
                equations.rewrite([poly.terms], effort)
                return Poly(equations.span.reduced(poly.terms)[0].items())

            def pairs_of(roots: Sequence[Poly]) -> list[tuple[Poly, Poly]]:
                return cauchy_pairs(distinct([*roots, *self.parts]), reduced(goal), reduced)

            guesses = guessed_roots(self.kernel, self.facts, goal, seen, self.hints, pairs_of)
            last = wedges(first_pairs(distinct(self.parts or self.hints)))
            rounds = chain([[], self.hints, self.parts], guesses, [last])
        elif not self.guess:
            rounds = [[], self.hints]
        pool: dict[frozenset[object], tuple[Term, Poly]] = {}
        for roots in rounds:
            if pool and isinstance(roots, list) and not roots:
                continue
            for term in nonnegative_terms(self.kernel, self.facts, distinct(roots), [goal, rest]):
                value = self.kernel.value(term)[0]
                pool.setdefault(frozenset(value.terms.items()), (term, value))
            equations.rewrite([goal.terms, *(value.terms for _, value in pool.values())], effort)
            with suppress(NotFound):
                return _combination(equations, goal, list(pool.values()))
        heaviest = _highest_degree([goal, *(value for _, value in pool.values())]) if pool else 0
        while len(equations.terms) < effort and equations.widen(heaviest, _WIDENING_FOR_SIGN):
            pass
        return _combination(equations, goal, list(pool.values()))


def _highest_degree(polys: Iterable[Poly]) -> int:
    return max((weight(monomial)[0] for poly in polys for monomial in poly.terms), default=0)


def _combination(equations: Equations, goal: Poly, pool: list[tuple[Term, Poly]]) -> list[Term]:
    rest, combination = equations.span.reduced(goal.terms)
    reduced = [equations.span.reduced(value.terms) for _, value in pool]
    weights = nonnegative_combination([own for own, _ in reduced], rest)
    if weights is None:
        raise NotFound
    for j, factor in weights.items():
        add_multiple(combination, -factor, reduced[j][1])
    return [
        replace(pool[j][0], weight=factor) for j, factor in weights.items()
    ] + equations.certificate(combination)
