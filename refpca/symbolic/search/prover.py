"""Looks for certificates and hands them to the kernel. Untrusted: it can only fail to prove."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction

from refpca.symbolic.kernel.expressions import Expr, Statement, nodes, variables
from refpca.symbolic.kernel.functions import (
    Substitution,
    loose_positions,
    side_conditions,
    slice_conditions,
)
from refpca.symbolic.kernel.laws import Law
from refpca.symbolic.kernel.polynomials import DELTA, FREE, INVERSE, SIZE, Atom, Index, Poly
from refpca.symbolic.kernel.rules import Kernel, Rejected, Term, Theorem, Unsupported, instance_of
from refpca.symbolic.search.linear import add_multiple, nonnegative_combination
from refpca.symbolic.search.rewriting import Equations, weight
from refpca.symbolic.search.shapes import Reifier
from refpca.symbolic.search.squares import (
    OWN,
    cauchy_pairs,
    distinct,
    first_pairs,
    guessed_roots,
    nonnegative_terms,
    wedges,
)

EFFORTS = (300, 2500)  # multiples of facts to consider, in the first round and the second
_ROUGH_FIT = Fraction(1, 1000)


class NotFound(Exception):
    pass


@dataclass(frozen=True)
class Derivation:
    """One step that the kernel accepted, kept so that another witness can replay it."""

    number: int
    terms: list[Term]
    by_norm: bool


@dataclass(frozen=True)
class Lemma:
    name: str
    """The id of a shipped theorem, if it is part of one."""
    sentence: str
    theorem: Theorem


@dataclass(frozen=True, eq=False)
class Step:
    """A statement that the kernel holds, and why."""

    statement: Statement
    reason: "str | Law | Lemma"
    """assumed, defined (a side condition), algebra, or the rule that gave it."""
    facts: Sequence[tuple[int, Index, Index]]
    """The number of each, with the entry that it speaks of."""
    premises: Sequence["Step"] = ()


Divisor = int | Atom
"""One of the kernel's by its number, or a scalar that is not 0."""


class Prover:
    def __init__(self, expand: bool = False) -> None:
        self.kernel = Kernel(expand)
        self.derivations: list[Derivation] = []
        self.steps: list[Step] = []
        self.levels: dict[str, int] = {}
        """Which atoms the search rewrites into which; see `Equations`."""
        self.hidden: set[Step] = set()
        """Those that the search uses only if it is told to."""
        self._by_form: dict[object, Step] = {}
        self._variables: dict[str, Expr] = {}
        self._tried: set[tuple[Divisor, int]] = set()
        self._diagonals: list[int] = []
        self._cleared: dict[int, int | None] = {}
        self._signs: dict[Divisor, tuple[int, int] | None] = {}

    @property
    def assumptions(self) -> list[Statement]:
        return [step.statement for step in self.steps if step.reason in ("assumed", "defined")]

    @property
    def reifier(self) -> Reifier:
        return Reifier(self.kernel, self._variables)

    def fork(self) -> "Prover":
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items()})
        other.kernel = self.kernel.fork()
        return other

    def form(self, statement: Statement) -> object:
        """The same for statements that differ only in how they are written."""
        expr, relation = statement.normalised()
        forms = (poly.terms.items() for *_, poly in self.kernel.entries(expr, stated=False))
        return relation, expr.dims, *map(frozenset, forms)

    def step_of(self, statement: Statement) -> Step | None:
        return self._by_form.get(self.form(statement))

    def _record(self, step: Step) -> None:
        self.steps.append(step)
        self._variables |= variables(*step.statement.sides)
        self._by_form.setdefault(self.form(step.statement), step)
        if step.statement.relation == "descending":
            self.hidden.add(step)

    def state(self, statement: Statement) -> None:
        """Take its side conditions as given."""
        for condition in side_conditions(*statement.sides):
            if loose_positions(condition.left):
                raise Unsupported("a function is taken of what varies within a sum")
            self.kernel.entries(condition.normalised()[0])
            if not self.step_of(condition):
                self._accept(Step(condition, "defined", self.kernel.assume(condition)))
        self.kernel.entries(statement.normalised()[0])
        self._variables |= variables(*statement.sides)

    def assume(self, statement: Statement) -> None:
        self.state(statement)
        self._accept(Step(statement, "assumed", self.kernel.assume(statement)))

    def allow_slices(self, *roots: Expr) -> None:
        """Prove that the slices in what was not stated exist."""
        for expr in nodes(*roots):
            for condition in slice_conditions(expr) if expr.op == "pick" else ():
                if not self.kernel.is_derived(condition):
                    self.prove(condition, using=self.without_indices(), stated=False)

    def without_indices(self) -> list[Statement]:
        """What is known of scalars and sizes alone."""
        facts = self.kernel.facts
        return [
            step.statement
            for step in self.steps
            if not any(atom.indices for k, *_ in step.facts for atom in facts[k].poly.atoms())
        ]

    def apply(self, rule: Law | Lemma, substitution: Substitution) -> list[Step]:
        """The premises must have been proved."""
        own = rule if isinstance(rule, Law) else rule.theorem
        needed = [self.step_of(premise) for premise in instance_of(own, substitution)[0]]
        added = []
        for statement, facts in self.kernel.apply(own, substitution):
            known = self.step_of(statement)
            self._accept(step := Step(statement, rule, facts, list(filter(None, needed))))
            if known:
                self.hidden.add(step)
            added.append(known or step)
        return added

    def _accept(self, step: Step) -> None:
        self._record(step)
        for number, i, j in step.facts:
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

    def visible(self, using: Sequence[Statement] | None = None) -> list[int]:
        """The facts that a search may use: those of these statements, or of all."""
        others = {
            k
            for step in self.steps
            if (
                step in self.hidden
                if using is None
                else not any(step.statement is u for u in using)
            )
            for k, *_ in step.facts
        }
        stated = {k for step in self.steps for k, *_ in step.facts}
        inner = {d.number for d in self.derivations} - stated - set(self._diagonals)
        return [k for k in range(len(self.kernel.facts)) if k not in others and k not in inner]

    def prove(
        self,
        statement: Statement,
        squares: Sequence[Expr] = (),
        using: Sequence[Statement] | None = None,
        stated: bool = True,
        efforts: Sequence[int] = EFFORTS,
        guess: bool = True,
    ) -> Theorem:
        """Raises NotFound or Unsupported. Without `guess`, only `squares` are tried as squares."""
        if stated:
            self.state(statement)
        expr, relation = statement.normalised()
        goals, facts = self.kernel.entries(expr, stated=False), self.visible(using)
        parts = [] if squares or relation == "==" or not guess else list(nodes(*statement.sides))
        hints = (
            list(self._roots(squares)),
            list(self._roots([e for e in parts if e.degree < 12][-40:])),
        )
        found = []
        for i, j, goal in goals:
            search = _Search(self, facts, *hints, efforts, guess)
            if relation != "!=":
                found.append((search.prove(goal, relation), i, j))
            elif not self.kernel.is_nonzero(goal):
                try:
                    search.prove(goal, ">")
                except NotFound:
                    search.prove(goal.scaled(-1), ">")
        theorem = self.kernel.conclude(statement, stated=False)
        self._record(Step(statement, "algebra", found))
        return theorem

    def _roots(self, exprs: Iterable[Expr]) -> Iterator[Poly]:
        for expr in exprs:
            with suppress(Unsupported, KeyError, Rejected):
                for _, _, poly in self.kernel.entries(expr, stated=False):
                    root = poly.renamed(
                        {i: Index(FREE, OWN + i.number, i.dim) for i in poly.free()}
                    )
                    yield self.kernel.cleared(root)[0]

    def factor(self, divisor: Divisor, invert: bool = False) -> Poly:
        if isinstance(divisor, Atom):
            return Poly.of(divisor._replace(power=-1 if invert else 1))
        return Poly.of(Atom(f"{INVERSE}{divisor}")) if invert else self.kernel.divisors[divisor]

    def without_quotients(self, poly: Poly) -> tuple[Poly, list[tuple[Divisor, int]]]:
        """As `Kernel.cleared`, but also of the scalar variables and functions that divide it."""
        poly, powers = self.kernel.cleared(poly)
        lowest: dict[Atom, int] = {}
        for name, indices, power in poly.atoms():
            if power < 0 and not indices and name[0] != SIZE:
                lowest[Atom(name)] = max(lowest.get(Atom(name), 0), -power)
        return poly * Poly.of(*(a._replace(power=k) for a, k in lowest.items())), [
            *powers,
            *lowest.items(),
        ]

    def derive(self, poly: Poly, relation: str, terms: list[Term], by_norm: bool = False) -> int:
        number = self.kernel.derive(poly, relation, terms, by_norm)
        self.derivations.append(Derivation(number, terms, by_norm))
        return number

    def sign_of_divisor(self, k: Divisor, facts: Sequence[int]) -> tuple[int, int] | None:
        """(s, the number of the fact s * divisor >= 0), if either sign can be proved."""
        if not self._signs.get(k) and (k, len(facts)) not in self._tried:
            self._tried.add((k, len(facts)))
            self._signs[k] = None
            for sign in (1, -1):
                with suppress(NotFound):
                    search = _Search(self, facts, [], [], EFFORTS[:1], isinstance(k, int))
                    self._signs[k] = sign, search.prove(self.factor(k).scaled(sign), ">=")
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
        self,
        powers: Iterable[tuple[Divisor, int]],
        relation: str,
        facts: Sequence[int],
        invert: bool,
    ) -> tuple[int, Term]:
        """A sign s, and a term that multiplies (or divides) by s times these divisors."""
        sign, multiplier, uses = 1, Poly.of(), []
        for k, power in powers:
            factor = self.factor(k, invert)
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
