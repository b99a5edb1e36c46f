"""Searches for the certificate of one polynomial goal. Untrusted."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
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
_ROUGH_FIT = Fraction(1, 1000)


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
        cleared, powers = self.kernel.cleared(goal)
        if not cleared and relation != ">":
            return prover.derive(goal, relation, [])
        self.facts = [
            k for number in self.given if (k := prover.cleared_fact(number, self.given)) is not None
        ]
        # A fact may hold the goal only after multiplication by something known to be nonzero.
        has_equations = any(self.kernel.facts[k].relation == "==" for k in self.facts)
        forms: list[tuple[Poly, Sequence[tuple[Divisor, int]]]] = [(cleared, powers)]
        if len((whole := prover.without_quotients(goal))[1]) > len(powers):
            forms.insert(0, whole)
        forms += [
            (cleared * self.kernel.cleared(divisor)[0], [*powers, (k, 1)])
            for k, divisor in enumerate(self.kernel.divisors)
            if self.guess and not self.kernel.cleared(divisor)[1]
        ]
        if self.guess and relation != "==":
            atoms = {
                Atom(a.name)
                for k in self.facts
                for a in self.kernel.facts[k].poly.atoms()
                if not a.indices
            }
            forms += [
                (cleared * Poly.of(atom), [*powers, (atom, 1)])
                for atom in sorted(atoms)
                if atom.name.isidentifier()
                and self.kernel.is_invertible(atom)
                and len(cleared.terms) < 3
            ]
        for effort in self.efforts:
            for poly, multiplied in forms:
                with suppress(NotFound, Rejected):
                    sign, back = prover.rescaling(multiplied, relation, self.given, invert=True)
                    number = self.attempt(poly.scaled(sign), relation, effort)
                    use = number, self.kernel.facts[number].free
                    return (
                        prover.derive(goal, relation, [replace(back, uses=(use, *back.uses))])
                        if multiplied
                        else number
                    )
            if not has_equations:
                break
        raise NotFound

    def attempt(self, goal: Poly, relation: str, effort: int) -> int:
        if relation == ">":
            return self.prover.derive(goal, relation, self.positive(goal, effort))
        if relation == ">=":
            return self.prover.derive(goal, relation, self.nonnegative(goal, effort))
        with suppress(NotFound):
            return self.prover.derive(goal, relation, self.zero(goal, effort))
        for atom in dict.fromkeys(
            a._replace(power=1) for k in self.facts for a in self.kernel.facts[k].poly.atoms()
        ):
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
        if len(goal.terms) > 12 or not self.guess:
            raise NotFound
        norm = (goal * goal).summed(goal.free()).scaled(-1)
        return self.prover.derive(
            goal, relation, self.nonnegative(norm, effort, guess=False), by_norm=True
        )

    def zero(self, goal: Poly, effort: int) -> list[Term]:
        equations = Equations(self.kernel, self.facts, goal, self.prover.levels)
        heaviest = (
            2
            + max(
                weight(m)[0]
                for k in self.facts
                for m in (*goal.terms, *self.kernel.facts[k].poly.terms)
            )
            if self.facts
            else 0
        )
        inserted = False
        while True:
            equations.rewrite([goal.terms], effort)
            rest, combination = equations.span.reduced(goal.terms)
            if not rest:
                return equations.certificate(combination)
            if len(equations.terms) >= effort:
                raise NotFound
            if not equations.widen(heaviest + 2 * inserted, 20):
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
            value, relation = self.kernel.value(term := replace(term, weight=_ROUGH_FIT))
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
            seen = [*rest.terms, *sorted(equations.pending)[:30]]

            def reduced(poly: Poly) -> Poly:
                equations.rewrite([poly.terms], effort)
                return Poly(equations.span.reduced(poly.terms)[0].items())

            def pairs_of(roots: Sequence[Poly]) -> list[tuple[Poly, Poly]]:
                return cauchy_pairs(distinct([*roots, *self.parts]), reduced(goal), reduced)

            guesses = guessed_roots(self.kernel, self.facts, goal, seen, self.hints, pairs_of)
            last = wedges(first_pairs(distinct(self.parts or self.hints)))
            rounds = (
                roots
                for source in (
                    [[], self.hints, self.parts],
                    guesses,
                    [last],
                )
                for roots in source
            )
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
        heaviest = max(
            (weight(m)[0] for _, value in pool.values() for m in (*value.terms, *goal.terms)),
            default=0,
        )
        while len(equations.terms) < effort and equations.widen(heaviest, 50):
            pass
        return _combination(equations, goal, list(pool.values()))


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
