"""Looks for certificates and hands them to the kernel. Untrusted: it can only fail to prove."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction

from refpca.symbolic.kernel.expressions import Expr, Statement, nodes
from refpca.symbolic.kernel.polynomials import DELTA, FREE, INVERSE, Atom, Index, Poly
from refpca.symbolic.kernel.rules import Kernel, Rejected, Term, Theorem, Unsupported
from refpca.symbolic.search.linear import add_multiple, nonnegative_combination
from refpca.symbolic.search.rewriting import Equations, weight
from refpca.symbolic.search.squares import OWN, distinct, guessed_roots, nonnegative_terms, wedges

_EFFORTS = (300, 2500)  # multiples of facts to consider, in the first round and the second
_ROUGH_FIT = Fraction(1, 1000)


class NotFound(Exception):
    pass


@dataclass(frozen=True)
class Derivation:
    """One step that the kernel accepted, kept so that another witness can replay it."""

    number: int
    terms: list[Term]
    by_norm: bool


class Prover:
    def __init__(self, expand: bool = False) -> None:
        self.kernel = Kernel(expand)
        self.derivations: list[Derivation] = []
        self.assumptions: list[Statement] = []
        self.assumed: list[tuple[Statement, int, Index, Index]] = []
        self.concluded: list[tuple[Statement, int, Index, Index]] = []
        self._diagonals: list[int] = []
        self._cleared: dict[int, int | None] = {}
        self._signs: dict[int, tuple[int, int] | None] = {}

    def fork(self) -> "Prover":
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items()})
        other.kernel = self.kernel.fork()
        return other

    def assume(self, statement: Statement) -> None:
        self.assumptions.append(statement)
        for number, i, j in self.kernel.assume(statement):
            self.assumed.append((statement, number, i, j))
            fact = self.kernel.facts[number]
            if (
                fact.relation == "=="
                and fact.poly
                and all(any(a.name == DELTA for a in m) for m in fact.poly.terms)
                and i.dim == j.dim
                and fact.free == (i, j)
            ):
                # Between diagonal matrices, the form that can be matched is the diagonal's.
                diagonal = self.derive(
                    fact.poly.renamed({j: i}), "==", [Term(Poly.of(), ((number, (i, i)),))]
                )
                self._diagonals.append(diagonal)

    def prove(
        self,
        statement: Statement,
        squares: Sequence[Expr] = (),
        using: Sequence[Statement] | None = None,
    ) -> Theorem:
        """Raises NotFound or Unsupported. `using` narrows the search to those statements."""
        expr, relation = statement.normalised()
        goals = list(self.kernel.entries(expr))
        stated = [*self.assumed, *self.concluded]
        others = {k for s, k, *_ in stated if using is not None and not any(s is u for u in using)}
        inner = (
            {d.number for d in self.derivations} - {k for _, k, *_ in stated} - set(self._diagonals)
        )
        facts = [k for k in range(len(self.kernel.facts)) if k not in others | inner]
        hints = list(self._roots(squares))
        parts = (
            []
            if squares or relation == "=="
            else [e for e in nodes(statement.left, statement.right) if e.degree < 12][-40:]
        )
        for i, j, goal in goals:
            search = _Search(self, facts, hints, list(self._roots(parts)))
            if relation != "!=":
                self.concluded.append((statement, search.prove(goal, relation), i, j))
            elif not self.kernel.is_nonzero(goal):
                try:
                    search.prove(goal, ">")
                except NotFound:
                    search.prove(goal.scaled(-1), ">")
        return self.kernel.conclude(statement)

    def _roots(self, exprs: Iterable[Expr]) -> Iterator[Poly]:
        """Read in a copy of the kernel, so that a hint cannot add a condition."""
        for expr in exprs:
            with suppress(Unsupported, KeyError, Rejected):
                for _, _, poly in self.kernel.fork().entries(expr):
                    root = poly.renamed(
                        {i: Index(FREE, OWN + i.number, i.dim) for i in poly.free()}
                    )
                    self.kernel.value(Term(root))
                    yield self.kernel.cleared(root)[0]

    def derive(self, poly: Poly, relation: str, terms: list[Term], by_norm: bool = False) -> int:
        number = self.kernel.derive(poly, relation, terms, by_norm)
        self.derivations.append(Derivation(number, terms, by_norm))
        return number

    def sign_of_divisor(self, k: int, facts: Sequence[int]) -> tuple[int, int] | None:
        """(s, the number of the fact s * divisor >= 0), if either sign can be proved."""
        if k not in self._signs:
            self._signs[k] = None
            for sign in (1, -1):
                with suppress(NotFound):
                    search = _Search(self, facts, [], [], _EFFORTS[:1])
                    self._signs[k] = sign, search.prove(self.kernel.divisors[k].scaled(sign), ">=")
                    break
        return self._signs[k]

    def cleared_fact(self, number: int, facts: Sequence[int]) -> int | None:
        """The same fact with its denominators multiplied away."""
        fact = self.kernel.facts[number]
        poly, powers = self.kernel.cleared(fact.poly)
        if not powers or not poly:
            return number if poly else None
        if number not in self._cleared:
            self._cleared[number] = None
            with suppress(NotFound):
                sign, term = self.rescaling(powers, fact.relation, facts, invert=False)
                term = replace(term, uses=((number, fact.free), *term.uses))
                relation = "==" if fact.relation == "==" else ">="
                self._cleared[number] = self.derive(poly.scaled(sign), relation, [term])
        return self._cleared[number]

    def rescaling(
        self, powers: Iterable[tuple[int, int]], relation: str, facts: Sequence[int], invert: bool
    ) -> tuple[int, Term]:
        """A sign s, and a term that multiplies (or divides) by s times these divisors."""
        sign, multiplier, uses = 1, Poly.of(), []
        for k, power in powers:
            factor = Poly.of(Atom(f"{INVERSE}{k}")) if invert else self.kernel.divisors[k]
            if relation == "==":
                multiplier *= factor**power
                continue
            multiplier *= factor ** ((power + invert) // 2)
            if power % 2:
                if (known := self.sign_of_divisor(k, facts)) is None:
                    raise NotFound
                sign *= known[0]
                uses.append((known[1], ()))
        return sign, Term(multiplier, tuple(uses))


class _Search:
    def __init__(
        self,
        prover: Prover,
        facts: Sequence[int],
        hints: list[Poly],
        parts: list[Poly],
        efforts: Sequence[int] = _EFFORTS,
    ) -> None:
        self.prover, self.kernel, self.given = prover, prover.kernel, facts
        self.hints, self.parts, self.efforts = hints, parts, efforts
        self.facts: list[int] = []

    def prove(self, goal: Poly, relation: str) -> int:
        prover = self.prover
        cleared, powers = self.kernel.cleared(goal)
        if not cleared and relation != ">":
            return prover.derive(goal, relation, [])
        self.facts = [
            k for number in self.given if (k := prover.cleared_fact(number, self.given)) is not None
        ]
        # A fact may hold the goal only after multiplication by something known to be nonzero.
        has_equations = any(self.kernel.facts[k].relation == "==" for k in self.facts)
        extras = [[], *([(k, 1)] for k in range(len(self.kernel.divisors)))]
        for effort in self.efforts:
            for extra in extras:
                poly = (
                    cleared * self.kernel.cleared(self.kernel.divisors[extra[0][0]])[0]
                    if extra
                    else cleared
                )
                with suppress(NotFound, Rejected):
                    sign, back = prover.rescaling(
                        [*powers, *extra], relation, self.given, invert=True
                    )
                    number = self.attempt(poly.scaled(sign), relation, effort)
                    use = number, self.kernel.facts[number].free
                    return (
                        prover.derive(goal, relation, [replace(back, uses=(use, *back.uses))])
                        if powers or extra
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
            if not atom.indices and atom.name[0].isalpha() and self.kernel.is_invertible(atom):
                with suppress(NotFound):
                    undo = Poly.of(atom._replace(power=-1))
                    terms = [
                        replace(t, multiplier=t.multiplier * undo)
                        for t in self.zero(goal * Poly.of(atom), effort)
                    ]
                    return self.prover.derive(goal, relation, terms)
        if len(goal.terms) > 12:
            raise NotFound
        norm = (goal * goal).summed(goal.free()).scaled(-1)
        return self.prover.derive(
            goal, relation, self.nonnegative(norm, effort, guess=False), by_norm=True
        )

    def zero(self, goal: Poly, effort: int) -> list[Term]:
        equations = Equations(self.kernel, self.facts, goal)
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
        equations = Equations(self.kernel, self.facts, goal)
        equations.rewrite([goal.terms], effort)
        rest = Poly(equations.span.reduced(goal.terms)[0].items())
        rounds: Iterable[Iterable[Poly]] = [self.hints]
        if guess:
            guesses = guessed_roots(
                self.kernel, self.facts, goal, [*rest.terms, *sorted(equations.pending)[:30]]
            )
            rounds = (
                roots
                for source in ([self.hints, self.parts], guesses, [wedges(distinct(self.parts))])
                for roots in source
            )
        pool: dict[frozenset[object], tuple[Term, Poly]] = {}
        for roots in rounds:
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
