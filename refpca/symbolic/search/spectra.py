"""Tactics for frames and ordered spectra, with the shipped theorems as lemmas. Untrusted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from refpca.symbolic.kernel.expressions import (
    Expr,
    Meaningless,
    eye,
    least_sizes,
    nodes,
    sides_of,
    variables,
)
from refpca.symbolic.kernel.functions import diag, loose_positions
from refpca.symbolic.kernel.polynomials import PICK, SYMMETRIC
from refpca.symbolic.kernel.sizes import Dim, plus
from refpca.symbolic.language.labels import is_labelled, negated
from refpca.symbolic.search import lemmas
from refpca.symbolic.search.context import Context, statements_of, substitution_for
from refpca.symbolic.search.prover import Lemma
from refpca.symbolic.search.rewriting import SPECTRAL
from refpca.symbolic.search.shapes import bare, flipped

Library = Callable[[str], Sequence[Lemma]]
"""The lemmas of a shipped theorem, by its id."""
Given = dict[str, Expr | Dim]
_BRIEF = 0.15
_MOST_INSTANCES = 3


def frames(context: Context) -> list[Expr]:
    """The variables with orthonormal columns."""
    letters = (own for own in variables(*context.roots).values() if own.dims[0] != 1)
    return [own for own in letters if context.is_known(own.T @ own == eye(own.dims[1]))]


def spectra(context: Context) -> list[Expr]:
    """The variables that stand on a diagonal."""
    labels = (own for own in nodes(*context.roots) if is_labelled(own, "diag"))
    columns = (own for label in labels for own in variables(label.data[1][0]).values())
    return list({own.data[0]: own for own in columns if own.dims[0] != 1 == own.dims[1]}.values())


def cuts(context: Context) -> list[tuple[Dim, Dim]]:
    """Each size that is sliced, with a place at which it is cut."""
    found = []
    for own in nodes(*context.roots):
        is_literal = is_labelled(own, "pick")
        if own.op == "pick" or is_literal or (own.op == "basis" and isinstance(own.data, int)):
            start = own.data[1][1] if is_literal else own.data
            found += [(own.dims[0], end) for end in (start, plus(start, own.dims[1]))]
    return [(size, at) for size, at in dict.fromkeys(found) if at not in (0, size)]


def prepare_frames(context: Context) -> None:
    """Complete each square frame, and let the search write a matrix by its spectrum."""
    for own in variables(*context.roots).values():
        if own.dims[0] == own.dims[1] != 1:
            identity = eye(own.dims[0])
            for side in (own, own.T):
                if context.is_known(flipped(side) @ side == identity) and context.is_new(
                    "frame", own
                ):
                    context.apply(lemmas.left_inverse(), M=side)
                    context.inverses += [(own, own.T), (own.T, own)]
    for size, at in cuts(context):
        if plus(size, at, -1) in least_sizes(*context.roots) or isinstance(at, str):
            context.apply("slices", _BRIEF, n=size, k=at)
    for step in list(context.prover.steps):
        if step.statement.relation == "descending":
            context.apply("ends", v=(column := step.statement.left))
            if len(frames(context)) > 1 and context.is_known(column >= 0):
                context.apply("ordered-squares", v=column)
                context.apply("ends", v=column.multiply_elementwise(column))
    if not (axes := frames(context)) or not (values := spectra(context)):
        return
    for own in (*axes, *values):
        context.prover.levels.setdefault(SYMMETRIC * own.data[1] + own.data[0], SPECTRAL)
    context.prover.levels |= {
        a.name: SPECTRAL
        for root in context.roots
        if not loose_positions(root)
        for a in context.poly(root).atoms()
        if a.name[0] == PICK
    }
    subjects = [
        own for own in nodes(*sides_of(context.stated)) if own.op == "symbol" or own.op == "label"
    ]
    subjects = context.distinct([own for own in subjects if own.dims[0] == own.dims[1] != 1])
    for V, lam, subject in product(axes, values, subjects):
        if (subject.dims[0], lam.dims[0]) == V.dims and V.data[0] not in variables(subject):
            spelled = subject == V @ diag(lam) @ V.T
            is_plain = context.is_known(spelled) or context.is_known(spelled.right == subject)
            if (
                lam.data[0] not in variables(subject)
                and not is_plain
                and context.establish(spelled, _BRIEF)
            ):
                context.stated.append(spelled)


def _approximants(context: Context) -> list[Expr]:
    """Each Y in the norm of a difference X - Y, or Y - X."""
    labels = (own for own in nodes(*context.roots) if own.op == "label")
    inside = (own.data[1][0] for own in labels if own.data[0] in ("sumsq", "squared_norm"))
    parts = [
        term
        for own in inside
        if bare(own).op == "add" and 1 not in own.dims
        for term in reversed(bare(own).args)
    ]
    return context.distinct([negated(own) or own for own in parts])


def _candidates(context: Context, name: str, variable: Expr, given: Given) -> list[Expr]:
    """Values for a lemma's variable, by its role: the shipped theorems keep to these letters."""
    axes, letters = frames(context), list(variables(*context.roots).values())
    if name in ("Q", "V", "B", "U", "R"):
        return axes
    if name == "P":
        spans = [
            own @ own.T
            for own in axes
            if own.dims[0] != own.dims[1] and not any(own is used for used in given.values())
        ]
        spans += [
            own
            for own in letters
            if own.dims[0] == own.dims[1] and context.is_known(own @ own == own)
        ]
        return [*spans, *(eye(own.dims[0]) - own for own in spans)]
    if variable.is_scalar:
        scalars = [own for own in letters if own.is_scalar]
        return [*scalars, *(own * own for own in scalars)]
    if variable.dims[1] == 1 and name != "a":
        return [*spectra(context), *(own.multiply_elementwise(own) for own in spectra(context))]
    if name == "a":
        return [own for own in letters if own.dims[1] == 1]
    return _approximants(context)


def _instances(context: Context, lemma: Lemma, given: Given) -> Iterator[Given]:
    """Fill in one variable at a time, and drop a choice as soon as a premise fails at a witness."""
    *premises, conclusion = statements_of(lemma)
    unknowns = variables(*sides_of([*premises, conclusion]))
    substitution = substitution_for(lemma, given)
    if name := next((own for own in unknowns if own not in given), None):
        choices: Sequence[Expr | Dim] = _candidates(context, name, unknowns[name], given)
    elif "k" in least_sizes(*conclusion.sides) and "k" not in substitution.sizes:
        name, choices = "k", list(dict.fromkeys([*(at for _, at in cuts(context)), 1]))
    else:
        yield given
        return
    for choice in choices:
        wider = {**given, name: choice}
        trial = substitution_for(lemma, wider)
        with suppress(Meaningless):
            for own in unknowns.keys() & wider.keys():
                trial.expr(unknowns[own])
            due = []
            for premise in premises:
                with suppress(KeyError):
                    if name in {*variables(*premise.sides), *least_sizes(*premise.sides)}:
                        due.append(trial.statement(premise))
            if all(map(context.is_plausible, due)):
                yield from _instances(context, lemma, wider)


def optimality_facts(context: Context, library: Library) -> Iterator[None]:
    """Adds the instances of the shipped theorems, and pauses after each."""
    if not (frames(context) and spectra(context)):
        return
    is_ordered = any(step.statement.relation == "descending" for step in context.prover.steps)
    names = ["rayleigh-ordered", "ky-fan-ordered"] if is_ordered else ["ky-fan-blocks"]
    if len(frames(context)) > 1 and _approximants(context):
        names.insert(0, "eckart-young" if is_ordered else "eckart-young-blocks")
    for lemma in (own for name in names for own in library(name)):
        for _, given in zip(range(_MOST_INSTANCES), _instances(context, lemma, {}), strict=False):
            values = [own for own in given.values() if isinstance(own, Expr)]
            if context.is_new(f"{id(lemma)} {given.get('k')}", *values) and context.apply(
                lemma, 0.4, **given
            ):
                yield
