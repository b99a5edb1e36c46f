"""Proposes nonnegative terms that an inequality might be a sum of. Untrusted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product

from refpca.symbolic.deadline import check_time
from refpca.symbolic.kernel.polynomials import (
    BOUND,
    DELTA,
    FREE,
    SIZE,
    Atom,
    Index,
    Monomial,
    Poly,
    indices_of,
    renamed_atoms,
)
from refpca.symbolic.kernel.rules import Kernel, Term
from refpca.symbolic.search.rewriting import core, inverted, opened, sizes_in

OWN = 50  # free indices numbered from here belong to a square, and are summed
# Ranges beyond those, so that new indices never meet a root's own.
_SECOND_ROOT, _PROJECTED, _WEIGHT = 10, OWN + 20, OWN + 30
_MOST_FACTORS, _MOST_ROOTS = 10, 16
_MOST_PAIRS, _MOST_PAIRED_ROOTS = 4, 6  # for Cauchy's inequality
_MOST_PAIRED_HINTS, _ROOTS_BESIDE_HINTS = 10, 4  # for completing a square
_FEW_FACTS = 4  # so many of the first or the latest inequalities are multiplied together


def own_indices(root: Poly) -> list[Index]:
    return [index for index in root.free() if index.number >= OWN]


def squared_length(root: Poly) -> Poly:
    return root.square.summed(own_indices(root))


def halves(monomial: Monomial, weights: set[str]) -> Iterator[Poly]:
    """Each h whose summed square is the monomial, perhaps but for one entry of a weight."""
    factors = [
        a._replace(power=1 if a.power > 0 else -1)
        for a in core(monomial)
        for _ in range(abs(a.power))
    ]
    if not 0 < len(factors) <= _MOST_FACTORS:
        return
    for left_out in [None, *(k for k, atom in enumerate(factors) if atom.name in weights)]:
        rest = [k for k in range(len(factors)) if k != left_out]
        for chosen in combinations(rest, len(rest) // 2) if len(rest) % 2 == 0 else ():
            half = [factors[k] for k in chosen]
            others = [atom for k, atom in enumerate(factors) if k not in chosen]
            atoms, names = opened(half, indices_of(half, BOUND) & indices_of(others, BOUND), OWN)
            root = Poly.of(*atoms)
            weighted = root * root
            if left_out is not None:
                weighted *= Poly.of(*renamed_atoms([factors[left_out]], names))
            if core(monomial) in map(core, weighted.summed(names.values()).terms):
                yield root


def _aligned(root: Poly, other: Poly) -> Iterator[Poly]:
    """The other root, with its indices matched to some of this one's in every way."""
    theirs = own_indices(other)
    for ours in permutations(own_indices(root), len(theirs)):
        if all(a.dim == b.dim for a, b in zip(ours, theirs, strict=True)):
            yield other.renamed(dict(zip(theirs, ours, strict=True)))
    pair = tuple(own_indices(root))
    if not theirs and len(pair) == 2 and pair[0].dim == pair[1].dim:
        yield other * Poly.of(Atom(DELTA, pair))  # a multiple of the identity


def wedges(pairs: Iterable[tuple[Poly, Poly]]) -> Iterator[Poly]:
    """u_i v_j - u_j v_i for two vectors or matrices: its square proves Cauchy's inequality."""
    for u, other in pairs:
        v = other.renamed(
            {i: i._replace(number=i.number + _SECOND_ROOT) for i in own_indices(other)}
        )
        ours, theirs = own_indices(u), own_indices(v)
        swaps = [[pair] for pair in product(ours, theirs)]
        if len(ours) == len(theirs) == 2:
            swaps += [list(zip(ours, order, strict=True)) for order in (theirs, theirs[::-1])]
        for swap in swaps:
            if all(i.dim == j.dim for i, j in swap):
                yield u * v - u.renamed(dict(swap)) * v.renamed({j: i for i, j in swap})


def cauchy_pairs(
    roots: Sequence[Poly], goal: Poly, reduced: Callable[[Poly], Poly]
) -> list[tuple[Poly, Poly]]:
    """Those whose squared lengths multiply to terms of the reduced goal; the fullest fit first."""
    wanted, vectors = set(map(core, goal.terms)), [root for root in roots if own_indices(root)]
    lengths = {
        frozenset(own.terms): (root, own)
        for root in reversed(vectors)
        if (own := reduced(squared_length(root)))
    }
    fits = [
        (len(terms), u, v)
        for (u, ours), (v, theirs) in combinations(lengths.values(), 2)
        if len(ours.terms) * len(theirs.terms) <= 2 * len(wanted)
        and (terms := set(map(core, (ours * theirs).terms))) <= wanted
    ]
    return [(u, v) for _, u, v in sorted(fits, key=lambda fit: -fit[0])[:_MOST_PAIRS]]


def first_pairs(roots: Sequence[Poly]) -> list[tuple[Poly, Poly]]:
    return list(combinations([root for root in roots if own_indices(root)][:_MOST_PAIRED_ROOTS], 2))


def _ratios(goal: Poly, part: Poly) -> Iterator[tuple[list[Atom], Fraction]]:
    """Powers of the sizes, and a number, that turn a term of `part` into one of the goal."""
    for (ours, x), (theirs, y) in product(part.terms.items(), goal.terms.items()):
        if core(ours) == core(theirs):
            yield [*sizes_in(theirs), *inverted(sizes_in(ours))], y / x


def _binomials(goal: Poly, roots: Sequence[Poly]) -> Iterator[Poly]:
    """Complete the square for each pair of roots."""
    for root, other in product(roots, repeat=2):
        for second in _aligned(root, other):
            yield from (root + second, root - second)
            cross = (root * second).summed(own_indices(root))
            for (sizes, x), (own_sizes, y) in product(
                _ratios(goal, cross), _ratios(goal, squared_length(root))
            ):
                for share in (1, 2):
                    yield root + second * Poly.of(
                        *sizes, *inverted(own_sizes), coefficient=x / y / share
                    )


def _rejections(roots: Sequence[Poly], frames: Iterable[Atom]) -> Iterator[Poly]:
    """Each root less its projection on a variable that is known to be orthonormal."""
    for root, frame in product(roots, frames):
        for index in own_indices(root):
            if frame.indices[0].dim == index.dim:
                inner = Index(FREE, _PROJECTED, index.dim)
                column = [Index(FREE, _PROJECTED + 1, i.dim) for i in frame.indices[1:]]
                projector = Poly.of(
                    Atom(frame.name, (index, *column)), Atom(frame.name, (inner, *column))
                )
                yield root - (projector * root.renamed({index: inner})).summed([inner, *column])


def guessed_roots(
    kernel: Kernel,
    facts: Sequence[int],
    goal: Poly,
    seen: Iterable[Monomial],
    hints: Sequence[Poly],
    pairs_of: Callable[[Sequence[Poly]], list[tuple[Poly, Poly]]],
) -> Iterator[list[Poly]]:
    """Lists of things to square, the likelier first."""
    known = [kernel.facts[k] for k in facts]
    weights = {atom.name for fact in known if fact.relation != "==" for atom in fact.poly.atoms()}
    roots = distinct(
        half
        for monomial in dict.fromkeys([*goal.terms, *seen])
        for half in halves(monomial, weights)
    )[:_MOST_ROOTS]
    yield roots
    frames = {
        monomial[0]._replace(power=1)
        for fact in known
        if fact.relation == "==" and any(all(a.name == DELTA for a in m) for m in fact.poly.terms)
        for monomial in fact.poly.terms
        if monomial and monomial[0].name[0] not in (DELTA, SIZE) and monomial[0].indices
    }
    roots += [Poly.of()] if any(not core(monomial) for monomial in goal.terms) else []
    yield list(wedges(pairs_of(distinct([*hints, *roots]))))
    yield [*_rejections(roots, sorted(frames)), *_binomials(goal, roots)]
    if hints:
        yield list(
            _binomials(goal, distinct([*hints[:_MOST_PAIRED_HINTS], *roots[:_ROOTS_BESIDE_HINTS]]))
        )


def distinct(polys: Iterable[Poly]) -> list[Poly]:
    """Those that differ by more than a factor."""
    found = {}
    for poly in filter(None, polys):
        lead = poly.terms[min(poly.terms)]
        found[frozenset((m, c / lead) for m, c in poly.terms.items())] = poly
    return list(found.values())


def _size_fact(kernel: Kernel, name: str, minus: int) -> int:
    wanted = (Poly.of(Atom(name)) - Poly.of(coefficient=minus)).terms
    return next(k for k, fact in enumerate(kernel.facts) if fact.poly.terms == wanted)


def _weighted(kernel: Kernel, term: Term, goals: Sequence[Poly]) -> Iterator[Term]:
    """The term times such powers of n, and n - 1, as would make it resemble a goal."""
    value = kernel.value(term)[0]
    shifts = {
        next(iter(Poly.of(*sizes).terms)) for goal in goals for sizes, _ in _ratios(goal, value)
    }
    for shift in sorted({(), *shifts}):
        halved = [a._replace(power=a.power // 2) for a in shift if a.power // 2]
        multiplier = term.multiplier * Poly.of(*halved) if halved else term.multiplier
        odd = tuple((_size_fact(kernel, a.name, 0), ()) for a in shift if a.power % 2)
        shifted = replace(term, multiplier=multiplier, uses=term.uses + odd)
        yield shifted
        for name in sorted({a.name for other in shifts for a in other} if len(shifts) > 1 else ()):
            yield replace(shifted, uses=(*shifted.uses, (_size_fact(kernel, name, 1), ())))


def _at_goal_entry(roots: Sequence[Poly], outer: Sequence[Index]) -> Iterator[Poly]:
    """Where the goal is an entry of a column or a matrix, a square may be of that row alone."""
    for root in roots:
        own = own_indices(root)
        for count in range(1, len(outer) + 1):
            for ours, theirs in product(permutations(own, count), combinations(outer, count)):
                if all(i.dim == j.dim for i, j in zip(ours, theirs, strict=True)):
                    yield root.renamed(dict(zip(ours, theirs, strict=True)))


def nonnegative_terms(
    kernel: Kernel, facts: Sequence[int], roots: Sequence[Poly], goals: Sequence[Poly]
) -> Iterator[Term]:
    """Each root's square, alone and times each known inequality; and products of those."""
    signed = [k for k in facts if kernel.facts[k].relation != "=="]
    sizeless = [k for k in signed if any(map(core, kernel.facts[k].poly.terms))]
    scalars = [k for k in sizeless if not kernel.facts[k].free]
    outer = goals[0].free()
    named = sorted({i for goal in goals for a in goal.atoms() for i in a.indices if i.kind < FREE})
    first, others = scalars[:_FEW_FACTS], scalars[_FEW_FACTS:]
    for pair in combinations_with_replacement([*first, *others[-_FEW_FACTS:]], 2):
        yield from _weighted(kernel, Term(Poly.of(), tuple((k, ()) for k in pair)), goals)
    columns = [k for k in sizeless if len(kernel.facts[k].free) == 1][-2 * _FEW_FACTS :]
    for k, other in product(columns, [*columns, *scalars[-_FEW_FACTS:]]):
        dim, *rest = (index.dim for number in (k, other) for index in kernel.facts[number].free)
        if rest in ([], [dim]) and (k <= other or not rest):
            for index in (
                Index(FREE, _WEIGHT, dim),
                *(i for i in (*outer, *named) if i.dim == dim),
            ):
                uses = (k, (index,)), (other, (index,) * len(rest))
                yield Term(Poly.of(), uses, (index,) * (index.number >= OWN))
    for root in [Poly.of(), *roots, *_at_goal_entry(roots, outer)]:
        own = own_indices(root)
        yield from _weighted(kernel, Term(root, (), tuple(own)), goals)
        for number in columns if len(own) == 2 and own[0].dim == own[1].dim else ():
            if kernel.facts[number].free[0].dim == own[0].dim:  # a weight on each of two rows
                yield Term(root, tuple((number, (index,)) for index in own), tuple(own))
        for number in sizeless if root.atoms() else signed:
            check_time()
            free = kernel.facts[number].free
            choices = [
                [i for i in (*own, *outer, *named) if i.dim == index.dim]
                + [Index(FREE, _WEIGHT + k, index.dim)]
                for k, index in enumerate(free)
            ]
            for indices in product(*choices):
                summed = tuple(
                    sorted({*own, *(i for i in indices if i.kind == FREE and i.number >= OWN)})
                )
                yield from _weighted(kernel, Term(root, ((number, indices),), summed), goals)
