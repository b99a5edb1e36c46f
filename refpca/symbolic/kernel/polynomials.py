"""Index form: rational combinations of products of entries, summed over indices. Trusted.

A monomial means the sum, over every bound index that occurs in it, of the product of its atoms.
Each operation keeps that meaning for all sizes. Renaming bound indices canonically only makes
equal monomials look equal: any one-to-one renaming would be sound.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

from refpca.symbolic.deadline import check_time

CONSTANT, FREE, BOUND = range(3)
DELTA, SIZE, INVERSE, SYMMETRIC, FUNCTION, PICK, LOWER = "=#/~@|<"


class Index(NamedTuple):
    kind: int
    number: int
    dim: str
    """A size's name, or the digits of a literal size."""


class Atom(NamedTuple):
    """An entry of a variable or a function, [i = j], a size or a divisor's inverse, to a power.

    "|a|b" at (i, j) is [i = a + j], for the slice from a to b, which lies within the size of i.
    """

    name: str
    indices: tuple[Index, ...] = ()
    power: int = 1


Monomial = tuple[Atom, ...]


def indices_of(atoms: Iterable[Atom], kind: int) -> set[Index]:
    return {index for atom in atoms for index in atom.indices if index.kind == kind}


def renamed_atoms(atoms: Iterable[Atom], names: Mapping[Index, Index]) -> list[Atom]:
    return [
        Atom(name, _ordered(name, [names.get(i, i) for i in at]), power)
        for name, at, power in atoms
    ]


def _ordered(name: str, indices: list[Index]) -> tuple[Index, ...]:
    return tuple(sorted(indices) if name[0] in (DELTA, SYMMETRIC) else indices)


@lru_cache(maxsize=1 << 17)
def _simplified(atoms: Monomial, bound: frozenset[Index]) -> tuple[Monomial, int]:
    """The sum over `bound` of the product of the atoms, as a monomial and a whole factor."""
    equal: dict[Index, Index] = {}  # each index that a delta joins, and the least that it equals
    for a, b in (atom.indices for atom in atoms if atom.name == DELTA):
        low, high = sorted((equal.get(a, a), equal.get(b, b)))
        if low != high and high.kind == CONSTANT:
            return (), 0
        equal = {i: low if to == high else to for i, to in {**equal, high: high}.items()}
    powers: dict[tuple[str, tuple[Index, ...]], int] = defaultdict(int)
    for name, at, power in renamed_atoms((a for a in atoms if a.name != DELTA), equal):
        powers[name, at] += power
    for index, to in equal.items():
        if index != to and index.kind != BOUND:
            powers[DELTA, (to, index)] = 1
    if any(name[0] == PICK for name, _ in powers):
        present = [Atom(*key, power) for key, power in powers.items() if power]
        still_bound = frozenset(index for index in bound if equal.get(index, index) == index)
        if simpler := _sliced(present, still_bound):
            return simpler
    used = {index for (_, at), power in powers.items() if power for index in at}
    factor = 1
    for index in bound - used:
        if equal.get(index, index) == index:  # a sum of equal terms
            if index.dim.isdigit():
                factor *= int(index.dim)
            else:
                powers[SIZE + index.dim, ()] += 1
    return _canonical([Atom(*key, power) for key, power in powers.items() if power]), factor


def _sliced(atoms: list[Atom], bound: frozenset[Index]) -> tuple[Monomial, int] | None:
    """Use that a slice takes each j to exactly one i, and no two to the same. None if it cannot."""
    picks = [atom for atom in atoms if atom.name[0] == PICK]
    for atom in picks:
        (i, j), others = atom.indices, tuple(other for other in atoms if other is not atom)
        if atom.power > 1:
            return _simplified((*others, atom._replace(power=1)), bound)
        if i in bound and i != j and not any(i in other.indices for other in others):
            return _simplified(others, bound - {i})
        for other in picks:
            k, m = other.indices
            if (
                other is not atom
                and other.name == atom.name
                and i.dim == k.dim
                and (i == k or j == m)
            ):
                return _simplified((*others, Atom(DELTA, (i, k)), Atom(DELTA, (j, m))), bound)
            if i == k and atom.name.split(PICK)[2] == other.name.split(PICK)[1]:
                return (), 0  # one slice ends where the other starts
    return None


def _canonical(atoms: list[Atom]) -> Monomial:
    """Number the bound indices, one connected group of atoms after another."""
    groups: list[list[Atom]] = []
    for atom in atoms:
        own = indices_of([atom], BOUND)
        linked = [group for group in groups if own and own & indices_of(group, BOUND)]
        groups = [group for group in groups if group not in linked]
        groups.append([atom, *(other for group in linked for other in group)])
    result: list[Atom] = []
    for group in sorted(_numbered(g, dict.fromkeys(indices_of(g, BOUND), 0)) for g in groups):
        result += _apart(group, len(indices_of(result, BOUND)))
    return tuple(sorted(result))


def _numbered(atoms: list[Atom], colours: dict[Index, int]) -> list[Atom]:
    """Tell indices apart by their surroundings; where that fails, try each and take the least."""
    check_time()
    while True:
        painted = {i: Index(BOUND, colour, i.dim) for i, colour in colours.items()}
        views = {
            i: (
                colours[i],
                i.dim,
                *sorted(
                    renamed_atoms(
                        (a for a in atoms if i in a.indices), {**painted, i: Index(BOUND, -1, "")}
                    )
                ),
            )
            for i in colours
        }
        ranks = sorted(set(views.values()))
        stable = len(ranks) in (len(set(colours.values())), len(colours))
        colours = {i: ranks.index(view) for i, view in views.items()}
        if stable:
            break
    if len(ranks) == len(colours):
        return sorted(renamed_atoms(atoms, {i: Index(BOUND, c, i.dim) for i, c in colours.items()}))
    shared = min(c for c in colours.values() if list(colours.values()).count(c) > 1)
    return min(
        _numbered(atoms, {**colours, i: len(ranks)}) for i in colours if colours[i] == shared
    )


def _apart(atoms: Iterable[Atom], start: int) -> list[Atom]:
    """Move the bound indices up by `start`."""
    atoms = list(atoms)
    return renamed_atoms(
        atoms, {i: i._replace(number=i.number + start) for i in indices_of(atoms, BOUND)}
    )


def _next_bound(monomial: Monomial) -> int:
    return 1 + max((index.number for index in indices_of(monomial, BOUND)), default=-1)


class Poly:
    """Never changed once made."""

    def __init__(self, terms: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        """From monomials that are already simplified."""
        totals: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            totals[monomial] = totals[monomial] + coefficient if monomial in totals else coefficient
        self.terms = {monomial: total for monomial, total in totals.items() if total}

    @classmethod
    def of(cls, *atoms: Atom, coefficient: Fraction | int = 1) -> "Poly":
        return cls([_term(atoms, Fraction(coefficient))])

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Poly") -> "Poly":
        return Poly([*self.terms.items(), *other.terms.items()])

    def scaled(self, factor: Fraction | int) -> "Poly":
        return Poly((monomial, c * factor) for monomial, c in self.terms.items())

    def __sub__(self, other: "Poly") -> "Poly":
        return self + other.scaled(-1)

    def __mul__(self, other: "Poly") -> "Poly":
        return Poly(
            _term((*a, *_apart(b, _next_bound(a))), x * y)
            for a, x in self.terms.items()
            for b, y in other.terms.items()
        )

    @cached_property
    def square(self) -> "Poly":
        return self * self

    def __pow__(self, exponent: int) -> "Poly":
        return prod([self] * exponent, start=Poly.of())

    def renamed(self, names: Mapping[Index, Index]) -> "Poly":
        """Put other free or constant indices, of the same sizes, in place of free ones."""
        if any(a.kind != FREE or b.kind == BOUND or a.dim != b.dim for a, b in names.items()):
            raise ValueError("not a renaming of free indices")
        return Poly(_term(renamed_atoms(m, names), c) for m, c in self.terms.items())

    def summed(self, indices: Iterable[Index]) -> "Poly":
        """Sum over free indices."""
        indices = list(indices)
        if len(set(indices)) < len(indices) or any(index.kind != FREE for index in indices):
            raise ValueError("only distinct free indices can be summed")

        def term(monomial: Monomial, coefficient: Fraction) -> tuple[Monomial, Fraction]:
            start = _next_bound(monomial)
            names = {i: Index(BOUND, start + k, i.dim) for k, i in enumerate(indices)}
            return _term(renamed_atoms(monomial, names), coefficient, names.values())

        return Poly(term(m, c) for m, c in self.terms.items()) if indices else self

    def atoms(self) -> list[Atom]:
        return [atom for monomial in self.terms for atom in monomial]

    def free(self) -> list[Index]:
        return sorted(indices_of(self.atoms(), FREE))


def _term(
    atoms: Iterable[Atom], coefficient: Fraction, bound: Iterable[Index] = ()
) -> tuple[Monomial, Fraction]:
    check_time()
    atoms = tuple(atoms)
    monomial, factor = _simplified(atoms, frozenset({*indices_of(atoms, BOUND), *bound}))
    return monomial, coefficient if factor == 1 else coefficient * factor
