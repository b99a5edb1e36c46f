"""Finds the multiples of known equalities that bear on a goal. Untrusted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product

from refpca.symbolic.kernel.polynomials import (
    BOUND,
    CONSTANT,
    DELTA,
    FREE,
    PICK,
    SIZE,
    SYMMETRIC,
    Atom,
    Index,
    Monomial,
    Poly,
    indices_of,
    renamed_atoms,
)
from refpca.symbolic.kernel.rules import Kernel, Rejected, Term
from refpca.symbolic.search.linear import Combination, Span

Names = dict[Index, Index]
SPECTRAL, ROOT, USUAL, SPELLED_OUT = range(4)
_OPENED = 100  # free indices numbered from here stand for a monomial's bound ones
_ADDED = 200  # and from here, for those that the monomial lacks


def core(monomial: Iterable[Atom]) -> Monomial:
    """Without its powers of the sizes."""
    return tuple(atom for atom in monomial if atom.name[0] != SIZE)


def inverted(atoms: Iterable[Atom]) -> list[Atom]:
    return [atom._replace(power=-atom.power) for atom in atoms]


def sizes_in(monomial: Monomial) -> list[Atom]:
    return [atom for atom in monomial if atom.name[0] == SIZE]


@lru_cache(maxsize=1 << 16)
def weight(monomial: Monomial) -> tuple[int, int, Monomial]:
    """Heavier monomials are rewritten into lighter ones."""
    degree = sum(abs(atom.power) for atom in core(monomial) if atom.name != DELTA)
    return degree, len(indices_of(monomial, BOUND)), monomial


def opened(
    atoms: Iterable[Atom], indices: Iterable[Index], start: int = _OPENED
) -> tuple[list[Atom], Names]:
    """Make bound indices free, to be summed again later."""
    names = {index: Index(FREE, start + k, index.dim) for k, index in enumerate(sorted(indices))}
    return renamed_atoms(atoms, names), names


def _is_compound_size(monomial: Monomial) -> bool:
    return (
        len(monomial) == 1
        and monomial[0].name[0] == SIZE
        and not monomial[0].name[1:].isidentifier()
    )


def _matches(
    pattern: Sequence[Atom], target: Sequence[Atom], names: Names
) -> Iterator[tuple[Names, list[Atom]]]:
    """Ways to find the pattern's atoms among the target's, with what is left of the target."""
    if not pattern:
        yield names, [atom for atom in target if atom.power]
        return
    first = pattern[0]
    for k, atom in enumerate(target):
        if (
            atom.name != first.name
            or atom.power * first.power <= 0
            or abs(atom.power) < abs(first.power)
        ):
            continue
        orders = (
            {atom.indices, atom.indices[::-1]} if first.name[0] == SYMMETRIC else {atom.indices}
        )
        for order in sorted(orders):
            extended = dict(names)
            if all(
                own == index if own.kind == CONSTANT else extended.setdefault(own, index) == index
                for own, index in zip(first.indices, order, strict=True)
            ):
                rest = [
                    *target[:k],
                    atom._replace(power=atom.power - first.power),
                    *target[k + 1 :],
                ]
                yield from _matches(pattern[1:], rest, extended)


class Equations:
    """A growing set of multiples of the zero facts, and their span."""

    def __init__(
        self, kernel: Kernel, facts: Iterable[int], goal: Poly, levels: Mapping[str, int]
    ) -> None:
        """An atom of a higher level is rewritten into those of lower ones."""

        @cache
        def order(monomial: Monomial) -> tuple[list[int], tuple[int, int, Monomial]]:
            own = [
                (levels.get(a.name, USUAL), abs(a.power)) for a in core(monomial) if a.name != DELTA
            ]
            counts = [sum(n for level, n in own if level == k) for k in (SPELLED_OUT, USUAL, ROOT)]
            return counts, weight(monomial)

        self.kernel, self.goal_indices = kernel, goal.free()
        self.facts = [(k, kernel.facts[k]) for k in facts if kernel.facts[k].relation == "=="]
        self.terms: list[Term] = []
        self.span: Span[Monomial] = Span(order if levels else weight)
        self.pending: set[Monomial] = set()
        self._visited: set[Monomial] = set()
        self._rows: set[frozenset[tuple[Monomial, Fraction]]] = set()
        self._size_power = 2 + max(
            (abs(a.power) for a in goal.atoms() if a.name[0] == SIZE), default=0
        )

    def _add(self, term: Term) -> None:
        try:
            row = self.kernel.value(term)[0].terms
        except Rejected:
            return
        if (key := frozenset(row.items())) not in self._rows:
            self._rows.add(key)
            self.span.add(len(self.terms), row)
            self.terms.append(term)
            self.pending.update(m for m in row if m not in self._visited and self._is_moderate(m))

    def _is_moderate(self, monomial: Monomial) -> bool:
        """A fact with n - 1 in it leads on to every power of n."""
        return all(abs(atom.power) <= self._size_power for atom in sizes_in(monomial))

    def visit(self, monomials: Iterable[Monomial]) -> bool:
        """Add each multiple of a fact with one of these as a term; False if none is new."""
        fresh = sorted(set(monomials) - self._visited, key=weight)
        self._visited.update(fresh)
        self.pending.difference_update(fresh)
        for monomial, (number, fact) in product(fresh, self.facts):
            for pattern in fact.poly.terms:
                if _is_compound_size(pattern) and pattern[0].name in (a.name for a in monomial):
                    self._add(Term(Poly.of(*monomial, *inverted(pattern)), ((number, ()),)))
                if core(pattern) and all(atom.name != DELTA for atom in pattern):
                    for term in self._multiples(monomial, pattern, number, fact.free):
                        self._add(term)
        return bool(fresh)

    def _multiples(
        self, monomial: Monomial, pattern: Monomial, number: int, free: Sequence[Index]
    ) -> Iterator[Term]:
        for names, rest in _matches(core(pattern), monomial, {}):
            # A slice ties its first index to its second, so the multiplier may share that index.
            ties = [a for a in pattern if a.name[0] == PICK and a.indices[1].kind != BOUND]
            tied = {atom.indices[0] for atom in ties}
            rest += renamed_atoms(ties, names)
            inner = [index for own, index in names.items() if own.kind == BOUND and own not in tied]
            outer = {index for own, index in names.items() if own.kind == FREE}
            outside = outer | indices_of(rest, BOUND)
            if len(set(inner)) < len(inner) or any(i.kind != BOUND or i in outside for i in inner):
                continue
            atoms, freed = opened(rest, (index for index in outer if index.kind == BOUND))
            multiplier = Poly.of(*atoms, *inverted(sizes_in(pattern)))
            # An index of the fact that this term lacks may be the goal's, or summed over.
            choices = [
                [freed.get(names[own], names[own])]
                if own in names
                else [
                    Index(FREE, _ADDED + own.number, own.dim),
                    *(i for i in self.goal_indices if i.dim == own.dim),
                ]
                for own in free
            ]
            for indices in product(*choices):
                summed = {
                    *freed.values(),
                    *(i for i in indices if i.kind == FREE and i.number >= _ADDED),
                }
                yield Term(multiplier, ((number, indices),), tuple(sorted(summed)))

    def insert_identities(self, monomials: Iterable[Monomial]) -> None:
        """Use facts such as v'v = 1 and V'V = I from right to left."""
        for monomial, (number, fact) in product(list(monomials), self.facts):
            if not fact.free and any(not core(pattern) for pattern in fact.poly.terms):
                self._add(Term(Poly.of(*monomial), ((number, ()),)))
            if not any(
                len(m := core(pattern)) == 1 and m[0].name == DELTA for pattern in fact.poly.terms
            ):
                continue
            atoms, freed = opened(monomial, indices_of(monomial, BOUND))
            link = Index(FREE, _ADDED, fact.free[0].dim)
            for k, atom in enumerate(atoms):
                for place, index in enumerate(atom.indices):
                    if index.dim == link.dim and len(fact.free) == 2 and atom.power > 0:
                        moved = Atom(
                            atom.name, (*atom.indices[:place], link, *atom.indices[place + 1 :])
                        )
                        left = [atom._replace(power=atom.power - 1)] * (atom.power > 1)
                        multiplier = Poly.of(*atoms[:k], *left, moved, *atoms[k + 1 :])
                        for pair in ((index, link), (link, index)):
                            self._add(Term(multiplier, ((number, pair),), (*freed.values(), link)))

    def rewrite(self, polys: Sequence[Mapping[Monomial, Fraction]], most_terms: int) -> None:
        """Follow what is left of each polynomial until nothing new applies."""
        monomials = {monomial for poly in polys for monomial in poly}
        while len(self.terms) < most_terms and self.visit(monomials):
            left = {monomial for poly in polys for monomial in self.span.reduced(poly)[0]}
            monomials = set(filter(self._is_moderate, left))

    def widen(self, heaviest: int, count: int) -> bool:
        """Visit the lightest monomials met so far."""
        return self.visit(
            sorted((m for m in self.pending if weight(m)[0] <= heaviest), key=weight)[:count]
        )

    def certificate(self, combination: Combination) -> list[Term]:
        return [replace(self.terms[k], weight=factor) for k, factor in combination.items()]
