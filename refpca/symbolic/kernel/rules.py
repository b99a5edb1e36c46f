"""The proof kernel: the only source of a `Theorem`. Trusted.

A fact is a polynomial in index form that is zero, nonnegative or positive for every value of
its free indices, at every size, wherever the assumptions hold and no divisor is zero. There
is one way to get a new fact: write it as a sum of terms, each of which is

    a multiple of a zero fact,  or  weight * square * (a product of nonnegative facts),

summed over some indices, and let the kernel check the identity. A polynomial is also zero if
minus its square is nonnegative. The other source of facts is an instance of one of the `laws`, or
of an earlier theorem, whose premises are facts. A certificate can add no condition: it may divide
only by what the statements divide by, and may name only the entries that they name.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import InitVar, dataclass
from fractions import Fraction
from itertools import product, starmap
from math import prod

from refpca.symbolic.kernel.expressions import (
    Expr,
    Position,
    Statement,
    amount,
    least_sizes,
    ones,
    sides_of,
    variables,
)
from refpca.symbolic.kernel.functions import (
    FUNCTIONS,
    Substitution,
    loose_positions,
    slice_conditions,
)
from refpca.symbolic.kernel.laws import LAWS, Law
from refpca.symbolic.kernel.polynomials import (
    BOUND,
    CONSTANT,
    DELTA,
    FREE,
    FUNCTION,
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
from refpca.symbolic.kernel.sizes import Dim, plus

_SEAL = object()
_SCALAR = Index(CONSTANT, 0, "1")


class Rejected(Exception):
    """The certificate does not prove the claim."""


class Unsupported(Exception):
    """The statement has no index form."""


@dataclass(frozen=True)
class Fact:
    poly: Poly
    relation: str
    """==, >= or >, against 0."""
    free: tuple[Index, ...]


@dataclass(frozen=True)
class Term:
    """`uses` lists facts by number, each with indices to put in place of its free ones."""

    multiplier: Poly
    uses: tuple[tuple[int, tuple[Index, ...]], ...] = ()
    summed: tuple[Index, ...] = ()
    weight: Fraction = Fraction(1)


@dataclass(frozen=True)
class Theorem:
    """The statement holds at every size, given the assumptions, wherever `defined` all are."""

    seal: InitVar[object]
    statement: Statement
    assumptions: tuple[Statement, ...]
    defined: tuple[Expr, ...]
    """All that was stated: their divisors are nonzero, their entries exist."""

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes a Theorem")


def instance_of(
    rule: Law | Theorem, substitution: Substitution
) -> tuple[list[Statement], list[Statement]]:
    """What is needed, and what follows. A symmetric variable needs a symmetric value."""
    if isinstance(rule, Theorem):
        premises, conclusions = rule.assumptions, [rule.statement]
    else:
        premises, conclusions = rule.premises, list(rule.conclusions)
    used = variables(*sides_of((*premises, *conclusions)), *getattr(rule, "defined", ()))
    values = (substitution.expr(variable) for variable in used.values() if variable.data[1])
    needed = [*(value == value.T for value in values), *map(substitution.statement, premises)]
    return needed, list(map(substitution.statement, conclusions))


def factors_of(scalar: Expr) -> list[Expr]:
    """A product is nonzero just where its factors are, and their signs are easier to find."""
    if scalar.op in ("label", "times", "matmul") and all(arg.is_scalar for arg in scalar.args):
        return [factor for arg in scalar.args for factor in factors_of(arg)]
    return [scalar]


def _slice_name(dims: tuple[Dim, Dim], start: Dim) -> str:
    return f"{PICK}{start}{PICK}{plus(start, dims[1])}"


def _is_entry_of(atom: Atom, dims: tuple[Dim, Dim], start: Dim) -> bool:
    return (atom.name, *(i.dim for i in atom.indices)) == (
        _slice_name(dims, start),
        *map(str, dims),
    )


class Kernel:
    """With `expand`, a literal size is written out entry by entry; size 1 always is."""

    def __init__(self, expand: bool = False) -> None:
        self.expand = expand
        self._facts: list[Fact] = []
        self._assumptions: list[Statement] = []
        self._read: list[Expr] = []
        self._divisors: list[Poly] = []
        self._nonzero: set[Atom] = set()  # entries that are divided by; free indices mean all
        self._constants: set[Index] = set()
        self._shapes: dict[str, object] = {}
        self._sizes: set[str] = set()
        self._functions: dict[object, str] = {}  # by the index form of the argument
        self._named: dict[int, tuple[Expr, str]] = {}
        self._slices: set[tuple[tuple[Dim, Dim], Dim]] = set()
        self._is_stating = False  # only `entries` may state, since it records what was read

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(self._facts)

    @property
    def divisors(self) -> tuple[Poly, ...]:
        """The atom /k stands for 1 / divisors[k]."""
        return tuple(self._divisors)

    @property
    def functions(self) -> dict[str, Expr]:
        """An expression for each atom that stands for a function's value."""
        return {name: expr for expr, name in reversed(self._named.values())}

    def fork(self) -> "Kernel":
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items()})
        return other

    # From expressions to index form

    def _range(self, dim: Dim, number: int) -> list[Index]:
        if isinstance(dim, int) and (self.expand or dim == 1):
            return [Index(CONSTANT, k, str(dim)) for k in range(dim)]
        return [Index(FREE, number, str(dim))]

    def _entry(
        self, expr: Expr, i: Index, j: Index, at: Mapping[Position, Index], fresh: int
    ) -> Poly:
        """Entry (i, j). Free indices numbered from `fresh` are not yet in use."""
        op, args = expr.op, expr.args

        def part(
            k: int, row: Index = i, column: Index = j, inner: Mapping[Position, Index] = at
        ) -> Poly:
            if args[k].is_scalar:
                row = column = _SCALAR
            return self._entry(args[k], row, column, inner, fresh + 1)

        if op == "symbol":
            name, symmetric = expr.data
            if self._shapes.setdefault(name, (expr.dims, symmetric)) != (expr.dims, symmetric):
                raise Unsupported(f"two different variables are named {name}")
            return Poly.of(
                Atom(SYMMETRIC * symmetric + name, tuple(x for x in (i, j) if x.dim != "1"))
            )
        if op in FUNCTIONS:
            return Poly.of(Atom(self.name_of(expr), tuple(x for x in (i, j) if x.dim != "1")))
        if op == "lower":
            return Poly.of(Atom(LOWER + i.dim, (i, j)))
        if op == "pick":
            self._need_slice(expr)
            return Poly.of(Atom(_slice_name(expr.dims, expr.data), (i, j)))
        if op in ("number", "ones"):
            return Poly.of(coefficient=expr.data if op == "number" else 1)
        if op == "size":
            return Poly.of(Atom(SIZE + expr.data))
        if op == "eye":
            return Poly.of(Atom(DELTA, (i, j)))
        if op == "basis":
            place = (
                at[expr.data]
                if isinstance(expr.data, Position)
                else Index(CONSTANT, expr.data, i.dim)
            )
            is_new = place.kind == CONSTANT and place not in self._constants
            if is_new and (self._is_stating or not place.number):
                self._constants.add(place)
                if place.number and not i.dim.isdigit():
                    room = Poly.of(Atom(SIZE + i.dim)) - Poly.of(coefficient=place.number + 1)
                    self._facts.append(Fact(room, ">=", ()))
            self._admit(Poly(), (place,))
            return Poly.of(Atom(DELTA, (i, place)))
        if op in ("add", "times"):
            return part(0) + part(1) if op == "add" else part(0) * part(1)
        if op in ("label", "transpose"):
            return part(0) if op == "label" else part(0, j, i)
        if op == "reciprocal":
            factors = (self._entry(own, i, j, at, fresh) for own in factors_of(args[0]))
            return prod(map(self._inverse, factors), start=Poly.of())
        total = Poly()
        for k in self._range(expr.data.dim if op == "sum" else args[0].dims[1], fresh):
            term = (
                part(0, i, j, {**at, expr.data: k})
                if op == "sum"
                else part(0, i, k) * part(1, k, j)
            )
            total += term.summed([k] if k.kind == FREE else [])
        return total

    def name_of(self, expr: Expr) -> str:
        """The atom for a function's value. Arguments with one index form share it."""
        if id(expr) not in self._named:
            (argument,) = expr.args
            if loose_positions(argument):
                raise Unsupported(f"{expr.op} is taken of what varies within a sum")
            places = list(product(*map(self._range, argument.dims, (0, 1))))
            forms = [self._entry(argument, i, j, {}, 2).terms for i, j in places]
            is_symmetric = expr.op == "root" or (
                expr.op in ("inverse", "pinv")
                and argument.dims[0] == argument.dims[1]
                and forms == [self._entry(argument, j, i, {}, 2).terms for i, j in places]
            )
            key = expr.op, argument.dims, *(frozenset(form.items()) for form in forms)
            name = f"{SYMMETRIC * is_symmetric}{FUNCTION}{expr.op}{len(self._functions)}"
            self._named[id(expr)] = expr, self._functions.setdefault(key, name)
        return self._named[id(expr)][1]

    def _need_slice(self, expr: Expr) -> None:
        if (key := (expr.dims, expr.data)) not in self._slices:
            if not all(map(self.is_derived, slice_conditions(expr))):
                raise Rejected("a slice that may not exist")
            self._slices.add(key)

    def _inverse(self, poly: Poly, is_known: bool = False) -> Poly:
        if not self.cleared(poly)[0]:
            raise Unsupported("a divisor is always 0")
        if not (is_known or self._is_stating or self.is_nonzero(poly)):
            raise Rejected("a divisor that may be 0")
        (atoms, coefficient), *others = poly.terms.items()
        plain = all(
            a.name[0] not in (DELTA, INVERSE, PICK) and all(i.kind != BOUND for i in a.indices)
            for a in atoms
        )
        if plain and not others:
            self._nonzero.update(atom._replace(power=1) for atom in atoms)
            return Poly.of(
                *(a._replace(power=-a.power) for a in atoms), coefficient=1 / coefficient
            )
        if poly.free():
            raise Unsupported("inside a sum, only a product of single entries can be a divisor")
        for k, known in enumerate(self._divisors):
            factor = known.terms.get(atoms, Fraction(0)) / coefficient
            if not known - poly.scaled(factor):
                return Poly.of(Atom(f"{INVERSE}{k}"), coefficient=factor)
        self._divisors.append(poly)
        return self._inverse(poly, is_known)

    def entries(self, expr: Expr, stated: bool = True) -> list[tuple[Index, Index, Poly]]:
        """Its index form.

        If it is `stated`, from now on its divisors count as nonzero, and its sizes and entries
        exist. If not, all that must be known already.
        """
        new_sizes = sorted(least_sizes(expr).keys() - self._sizes)
        if new_sizes and not stated:
            raise Rejected("a size that may be below 1")
        self._read += [expr] * stated
        for dim in new_sizes:
            self._sizes.add(dim)
            size = Poly.of(Atom(SIZE + dim))
            self._facts += [Fact(size, ">", ()), Fact(size - Poly.of(), ">=", ())]
            if spelled_out := size - self._entry(amount(dim), _SCALAR, _SCALAR, {}, 2):
                self._facts.append(Fact(spelled_out, "==", ()))
        before, self._is_stating = self._is_stating, stated
        try:
            places = product(self._range(expr.dims[0], 0), self._range(expr.dims[1], 1))
            return [(i, j, self._entry(expr, i, j, {}, 2)) for i, j in places]
        finally:
            self._is_stating = before

    def cleared(self, poly: Poly) -> tuple[Poly, list[tuple[int, int]]]:
        """The polynomial times enough divisors to cancel their inverses; and each (k, power)."""
        powers = []
        for k, divisor in reversed(list(enumerate(self._divisors))):
            name = f"{INVERSE}{k}"
            if top := max((atom.power for atom in poly.atoms() if atom.name == name), default=0):
                total = Poly()
                for monomial, coefficient in poly.terms.items():
                    power = sum(atom.power for atom in monomial if atom.name == name)
                    rest = Poly.of(
                        *(a for a in monomial if a.name != name), coefficient=coefficient
                    )
                    total += rest * divisor ** (top - power)
                poly = total
                powers.append((k, top))
        return poly, powers

    # The rules

    def assume(self, statement: Statement) -> list[tuple[int, Index, Index]]:
        """Returns the number of each new fact, with the entry that it speaks of."""
        self._assumptions.append(statement)
        return self._accept(statement, stated=True)

    def apply(
        self, rule: Law | Theorem, substitution: Substitution
    ) -> list[tuple[Statement, list[tuple[int, Index, Index]]]]:
        """Each conclusion of an instance, with its new facts as for `assume`."""
        if not isinstance(rule, Theorem) and LAWS.get(rule.name) is not rule:
            raise Rejected("an unknown law")
        premises, conclusions = instance_of(rule, substitution)
        if not all(map(self.is_derived, premises)):
            raise Rejected("a premise has not been derived")
        for dim in substitution.sizes.values():
            self.entries(ones(dim), stated=False)
        for expr in getattr(rule, "defined", ()):
            self.entries(substitution.expr(expr), stated=False)
        return [(own, self._accept(own, stated=False)) for own in conclusions]

    def _accept(self, statement: Statement, stated: bool) -> list[tuple[int, Index, Index]]:
        expr, relation = statement.normalised()
        added = []
        for i, j, poly in self.entries(expr, stated):
            if relation == "!=" or (relation == ">" and not poly.free() and poly):
                self._inverse(poly, is_known=True)
            if relation != "!=":
                added.append((len(self._facts), i, j))
                self._facts.append(Fact(poly, relation, tuple(x for x in (i, j) if x.kind == FREE)))
        return added

    def is_invertible(self, atom: Atom) -> bool:
        """Whether the atom is known to be nonzero."""

        def covers(known: Atom, at: tuple[Index, ...]) -> bool:
            pairs = zip(known.indices, at, strict=False)
            names = {k: i for k, i in pairs if k.kind == FREE and k.dim == i.dim}
            return known.name == atom.name and tuple(names.get(k, k) for k in known.indices) == at

        orders = [atom.indices, atom.indices[::-1]][: 1 + (atom.name[0] == SYMMETRIC)]
        return atom.name[0] in (SIZE, INVERSE) or any(
            starmap(covers, product(self._nonzero, orders))
        )

    def _admit(self, poly: Poly, indices: tuple[Index, ...] = ()) -> None:
        """Refuse what would bring in a condition that no statement has."""
        inverses = {f"{INVERSE}{k}" for k in range(len(self._divisors))}
        for atom in poly.atoms():
            if atom.name[0] == INVERSE and (
                atom.name not in inverses or atom.power < 0 or atom.indices
            ):
                raise Rejected("an unknown divisor")
            if atom.power < 0 and (atom.name[0] in (DELTA, PICK) or not self.is_invertible(atom)):
                raise Rejected(f"a division by {atom.name}, which may be 0")
            if atom.name == DELTA and len({index.dim for index in atom.indices}) != 1:
                raise Rejected("indices of different sizes are compared")
            if atom.name[0] == PICK and not any(_is_entry_of(atom, *own) for own in self._slices):
                raise Rejected("an unknown slice")
            indices += atom.indices
        for index in indices:
            literal = index.dim.isdigit() and index.number < int(index.dim)
            exists = literal or any(
                c.dim == index.dim and c.number >= index.number for c in self._constants
            )
            if index.dim.strip("0") == "" or (
                index.kind == CONSTANT and (index.number < 0 or not exists)
            ):
                raise Rejected("an entry that may not exist")

    def value(self, term: Term) -> tuple[Poly, str]:
        """What a term equals, and how it relates to 0."""
        used = [(self._facts[number], indices) for number, indices in term.uses]
        self._admit(term.multiplier, (*term.summed, *(i for _, indices in used for i in indices)))
        is_zero = any(fact.relation == "==" for fact, _ in used)
        if term.weight < 0 and not is_zero:
            raise Rejected("a negative weight")
        total = (term.multiplier if is_zero else term.multiplier.square).scaled(term.weight)
        for fact, indices in used:
            total *= fact.poly.renamed(dict(zip(fact.free, indices, strict=True)))
        positive = term.weight > 0 and self.is_nonzero(term.multiplier)
        positive &= all(fact.relation == ">" or self.is_nonzero(fact.poly) for fact, _ in used)
        return total.summed(term.summed), "==" if is_zero else ">" if positive else ">="

    def is_nonzero(self, poly: Poly) -> bool:
        """Whether it is plainly so: a divisor, a positive fact, or a product of nonzero entries."""
        known = [*self._divisors, *(fact.poly for fact in self._facts if fact.relation == ">")]
        single = len(poly.terms) == 1 and not indices_of(poly.atoms(), BOUND)
        if single and all(map(self.is_invertible, poly.atoms())):
            return True
        return any(not poly - other or not poly + other for other in known)

    def derive(self, poly: Poly, relation: str, terms: list[Term], by_norm: bool = False) -> int:
        """Check that the polynomial is the sum of the terms; returns the new fact's number.

        With `by_norm`, the terms add up to minus the sum of its squares, which makes it zero.
        """
        self._admit(poly)
        values = [self.value(term) for term in terms]
        signs = {sign for _, sign in values}
        valid = {"==": by_norm or signs <= {"=="}, ">=": True, ">": ">" in signs and not by_norm}
        target = (poly * poly).summed(poly.free()).scaled(-1) if by_norm else poly
        total = Poly(item for value, _ in values for item in value.terms.items())
        if not valid[relation] or self.cleared(target - total)[0]:
            raise Rejected("the terms do not prove the relation")
        self._facts.append(Fact(poly, relation, tuple(poly.free())))
        return len(self._facts) - 1

    def is_derived(self, statement: Statement, stated: bool = False) -> bool:
        expr, relation = statement.normalised()
        implying = {"==": ("==",), ">=": ("==", ">=", ">"), ">": (">",), "!=": ()}[relation]
        return all(
            any(f.relation in implying and f.poly.terms == poly.terms for f in self._facts)
            or (self.is_nonzero(poly) if relation == "!=" else "==" in implying and not poly)
            for _, _, poly in self.entries(expr, stated)
        )

    def conclude(self, statement: Statement, stated: bool = True) -> Theorem:
        """Every entry of the statement must already be a fact."""
        if not self.is_derived(statement, stated):
            raise Rejected("the statement has not been derived")
        return Theorem(_SEAL, statement, tuple(self._assumptions), tuple(self._read))
