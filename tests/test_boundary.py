"""However the search is corrupted, the engine gives right digits or `Undecided`."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from functools import cache

import pytest
from tables import random_rows, with_axes, with_spectrum

import refpca
from refpca.engine import eigensystem, solver
from refpca.engine.bounds.certify import Proposal
from refpca.engine.integers.lists import Lists
from refpca.engine.search import refine, residuals

CYCLE = [[1, 0, 2, 5, 3][k:] + [1, 0, 2, 5, 3][:k] for k in range(5)]
PROBLEMS = [
    lambda: refpca.pca(random_rows(9, 4), 12, max_bits=700),
    lambda: refpca.pca(random_rows(3, 5), 12, scale=True, max_bits=700),
    lambda: refpca.pca(with_axes([3, 3, 1, 0]), 12, max_bits=700),
    lambda: refpca.pca(CYCLE, 12, max_bits=700),
    lambda: refpca.eigh(with_spectrum([2, 2 - F(1, 10**40), F(1, 10**45)]), 12, max_bits=700),
]


@cache
def true_answers():
    fits = [solve() for solve in PROBLEMS]
    assert all(refpca.recheck(fit.certificate()) for fit in fits)
    return [fit.to_json() for fit in fits]


def nudge(rows, pick):
    row = pick.choice(rows)
    at = pick.randrange(len(row))
    row[at] += (int(abs(row[at])) >> pick.choice((1, 18, 35))) + 1


def after(home, name, spoil):
    """Calls `spoil` on each result of a function, with its arguments. It may replace the result."""

    def install(monkeypatch, pick):
        original = getattr(home, name)

        def corrupted(*arguments):
            result = original(*arguments)
            spoilt = spoil(result, pick, *arguments)
            return result if spoilt is None else spoilt

        monkeypatch.setattr(home, name, corrupted)

    return install


def pairs_changed(change):
    def spoil(result, pick, *_):
        proposal, accuracy = result
        first, *others = proposal.parts
        return Proposal([change(first, pick), *others], proposal.precision), accuracy

    return after(solver, "refine", spoil)


def with_rows(change):
    return pairs_changed(
        lambda pairs, _: replace(pairs, vectors=Lists(change(pairs.vectors.plain())))
    )


def no_residuals(state, *_):
    state.residuals = state.residuals - state.residuals


def meddle_later(result, pick, *_, held=[]):  # noqa: B006
    """Changes what an earlier call handed over."""
    for pairs in held[-3:]:
        nudge(pairs.vectors.rows, pick)
        nudge([pairs.centres], pick)
    held += result[0].parts


State = residuals.ResidualState
CORRUPTIONS = {
    "a centre in the state": after(
        State, "recentred", lambda state, pick, *_: nudge([state.centres], pick)
    ),
    "a square in the state": after(
        State, "moved", lambda state, pick, *_: nudge([state.squares], pick)
    ),
    "residuals of 0": after(State, "recentred", no_residuals),
    "its copy of the matrix": after(
        refine, "approximate_eigenvectors", lambda _, pick, rows, *__: nudge(rows, pick)
    ),
    "the matrix in the state": after(
        State, "centred", lambda state, pick, *_: nudge(state.matrix.entries.rows, pick)
    ),
    "the certified vectors": after(
        solver, "refine", lambda _, pick, __, basis, ___: nudge(basis.vectors, pick)
    ),
    "earlier proposals": after(solver, "refine", meddle_later),
    "a proposed centre": pairs_changed(lambda pairs, pick: nudge([pairs.centres], pick) or pairs),
    "a proposed scale": pairs_changed(lambda pairs, _: replace(pairs, bits=pairs.bits + 1)),
    "a negative scale": pairs_changed(lambda pairs, _: replace(pairs, places=-5)),
    "a vector twice": with_rows(lambda rows: [rows[0], *rows[:-1]]),
    "a vector less": with_rows(lambda rows: rows[1:]),
    "ragged vectors": with_rows(lambda rows: [rows[0][1:], *rows[1:]]),
    "reversed vectors": with_rows(lambda rows: rows[::-1]),
    "a boast of accuracy": after(solver, "refine", lambda result, *_: (result[0], 10**6)),
    "no progress": after(solver, "refine", lambda result, *_: (result[0], 0)),
    "a coarse matrix": after(solver, "refine", lambda r, *_: (replace(r[0], precision=9), r[1])),
    "a wrong null vector": after(
        solver, "null_vectors", lambda rows, pick, *_: rows and nudge(rows, pick)
    ),
    "invented null vectors": after(
        solver,
        "null_vectors",
        lambda _, __, rows, n: [[int(i == j) for j in range(len(rows))] for i in range(n)],
    ),
    "an emptied matrix": after(
        solver, "null_vectors", lambda _, __, rows, n: [row.clear() for row in rows] and None
    ),
    "a wrong polynomial": after(solver, "recognise", lambda _, __, own, unit: (-own[0].low,)),
    "other pivots": after(eigensystem, "propose_pivots", lambda r, *_: (r[0][::-1], r[1])),
    "too few pivots": after(eigensystem, "propose_pivots", lambda r, *_: (r[0][:1], r[1][:1])),
    "a wrong mixing": after(eigensystem, "propose_pivots", lambda r, pick, *_: nudge(r[1], pick)),
}


@pytest.mark.parametrize("name", CORRUPTIONS)
def test_a_corrupted_search_cannot_change_a_digit(name, form, monkeypatch):
    answers, outcomes = true_answers(), Counter()
    CORRUPTIONS[name](monkeypatch, random.Random(name))
    for solve, true in zip(PROBLEMS, answers, strict=True):
        try:
            outcomes[solve().to_json() == true] += 1
        except refpca.Undecided:
            outcomes["undecided"] += 1
    assert outcomes[True] + outcomes["undecided"] == len(PROBLEMS)
