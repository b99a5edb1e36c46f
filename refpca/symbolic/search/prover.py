"""Keeps the steps of a proof, and hands their certificates to the kernel.

Untrusted: it can only fail to prove.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace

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
from refpca.symbolic.search.certificates import EFFORTS, Divisor, NotFound, Search
from refpca.symbolic.search.shapes import Reifier
from refpca.symbolic.search.squares import (
    OWN,
)

_MOST_PARTS, _PART_DEGREE_BELOW = 40, 12  # of a statement's parts that are tried as squares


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
        if using is None:
            left_out = [step for step in self.steps if step in self.hidden]
        else:
            left_out = [step for step in self.steps if not any(step.statement is u for u in using)]
        others = {k for step in left_out for k, *_ in step.facts}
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
        parts = [part for part in parts if part.degree < _PART_DEGREE_BELOW][-_MOST_PARTS:]
        hints = list(self._roots(squares)), list(self._roots(parts))
        found = []
        for i, j, goal in goals:
            search = Search(self, facts, *hints, efforts, guess)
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
        factor = Poly.of(*(atom._replace(power=k) for atom, k in lowest.items()))
        return poly * factor, [*powers, *lowest.items()]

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
                    search = Search(self, facts, [], [], EFFORTS[:1], isinstance(k, int))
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
