"""No wrong verdict: the kernel agrees with exact evaluation, and rejects what is not a proof."""

import random
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction as F

import pytest
import sympy

from refpca.formulas import Dense
from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.gradients import gradient
from refpca.symbolic.kernel.numbers import Undefined
from refpca.symbolic.kernel.polynomials import CONSTANT, FREE, Atom, Index, Poly
from refpca.symbolic.kernel.rules import Kernel, Rejected, Term, Theorem, Unsupported
from refpca.symbolic.search.prover import NotFound, Prover
from refpca.symbolic.search.witness import Replay

n, p = e.size("n"), e.size("p")
x, y = e.matrix("x"), e.matrix("y")
C, v, w = e.matrix("C", p, p, symmetric=True), e.matrix("v", p), e.matrix("w", p)
DIMS = ["n", "p", "n", "p", 1, 2]


def random_expression(pick, rows, columns, depth, positions=()):
    def part(a=rows, b=columns, inner=positions):
        return random_expression(pick, a, b, depth - 1, inner)

    kind, dim = pick.randrange(10) if depth else None, pick.choice(DIMS)
    if kind in (0, 1):
        return part(rows, dim) @ part(dim, columns)
    if kind == 2:
        return part() - part()
    if kind == 3:
        return part(columns, rows).T
    if kind == 4:
        return part().multiply_elementwise(part())
    if kind == 5:
        return part(dim, dim).trace() * part()
    if kind == 6:
        return part() / random_expression(pick, 1, 1, 1, positions)
    if kind == 7:
        return e.summed(dim, lambda i: part(inner=(*positions, i)))
    if kind == 8:
        other = pick.choice(DIMS)
        at = [
            pick.choice([0, int(d != 1), *(q for q in positions * 2 if q.dim == d)])
            for d in (dim, other)
        ]
        return part(dim, other)[tuple(at)] * part()
    leaves = [e.matrix(f"{name}{rows}{columns}", rows, columns) for name in "AB"] * 2
    leaves.append(e.ones(rows, columns) * pick.choice([n, p - 1, F(-2, 3)]))
    if rows == columns:
        leaves += [e.eye(rows), e.matrix(f"S{rows}", rows, rows, symmetric=True)]
    return pick.choice(leaves)


def random_instance(pick, *roots):
    sizes, values = {"n": pick.randint(1, 3), "p": pick.randint(1, 3)}, {}
    for name, variable in e.variables(*roots).items():
        height, width = (sizes.get(dim, dim) for dim in variable.dims)
        value = Dense.of([F(pick.randint(-4, 5)) for _ in range(width)] for _ in range(height))
        values[name] = value + value.T if variable.data[1] else value
    return Instance(sizes, values)


class Numeric(Replay):
    """Evaluates index forms on numbers."""

    def __init__(self, prover, instance):
        self.prover, self.instance, self.sizes = prover, instance, instance.sizes
        self.number, self.inverse = F, lambda value: 1 / value
        self.atoms = {}
        self.domain = type("Rationals", (), {"add": lambda *terms: sum(terms)})


@pytest.mark.parametrize("seed", range(10))
def test_index_forms_have_the_value_of_their_expressions(seed):
    pick, compared = random.Random(seed), 0
    for _ in range(120):
        expr = random_expression(pick, pick.choice(DIMS), pick.choice(DIMS), pick.randint(1, 3))
        instance, prover = random_instance(pick, expr), Prover(expand=pick.random() < 0.3)
        with suppress(Undefined, Unsupported):
            true, numeric = instance.value(expr), Numeric(prover, instance)
            for i, j, poly in prover.kernel.entries(expr):
                cleared, powers = prover.kernel.cleared(poly)
                for at in numeric.places([k for k in (i, j) if k.kind == FREE]):
                    value = true[at.get(i, i.number), at.get(j, j.number)]
                    assert numeric.poly(poly, at) == value
                    for k, power in powers:
                        value *= numeric.poly(prover.kernel.divisors[k], {}) ** power
                    assert numeric.poly(cleared, at) == value
            compared += 1
    assert compared > 70


@pytest.mark.parametrize("seed", range(3))
def test_gradients_match_sympy(seed):
    pick, compared = random.Random(seed), 0
    while compared < 12:
        scalar = random_expression(pick, 1, 1, 3)
        free = [variable for variable in e.variables(scalar).values() if not variable.data[1]]
        instance = random_instance(pick, scalar)
        with suppress(Undefined, IndexError):
            name, t = free[0].data[0], sympy.Symbol("t")
            slope = instance.value(gradient(scalar, free[0]))
            values = {
                key: value.applyfunc(sympy.Rational) for key, value in instance.values.items()
            }
            values[name] = Dense(
                ((values[name][0, 0] + t, *values[name].rows[0][1:]), *values[name].rows[1:])
            )
            moved = Instance(instance.sizes, values, sympy.Rational).value(scalar)[0, 0]
            assert moved.diff(t).subs(t, 0) == slope[0, 0]
            compared += 1


def proved(statement, *assumptions, squares=()):
    prover = Prover()
    for assumption in assumptions:
        prover.assume(assumption)
    with suppress(NotFound):
        prover.prove(statement, squares)
        return prover
    return None


@pytest.mark.parametrize(
    ("statement", "assumptions"),
    [
        (v.T @ C @ v == x, [C @ v == x * v, v.T @ v == 1]),
        ((v.T @ w) ** 2 <= (v.T @ v) * (w.T @ w), []),
        (x * (v.T @ v) / p >= 0, [x >= 0]),
        (v == 0, [v.T @ v == 0]),
    ],
)
def test_tampered_certificates_are_rejected_by_both_witnesses(statement, assumptions):
    prover = proved(statement, *assumptions)
    step, kernel = prover.derivations[-1], prover.kernel
    fact = kernel.facts[step.number]
    assert Replay(prover, {"p": 2}).confirms()
    for k, term in enumerate(step.terms):
        changes = [
            [],
            [term, term],
            [replace(term, weight=-term.weight)],
            [replace(term, multiplier=term.multiplier.scaled(2))],
        ]
        changes += [[replace(term, summed=(*term.summed, Index(FREE, 77, "p")))]]
        for change in changes:
            terms = [*step.terms[:k], *change, *step.terms[k + 1 :]]
            with pytest.raises(Rejected):
                kernel.fork().derive(fact.poly, fact.relation, terms, step.by_norm)
            assert not Replay(prover, {"p": 2}).confirms_step(replace(step, terms=terms))


def test_each_rule_keeps_to_its_relation():
    kernel, one, atom = Kernel(), Poly.of(), Poly.of(Atom("x"))
    ((nonnegative, _, _),) = kernel.assume(x >= 0)
    square, given = Term(atom), Term(one, ((nonnegative, ()),))
    for poly, relation, terms in [
        (atom * atom, "==", [square]),
        (atom * atom, ">", [square]),
        (atom, ">", [given]),
        (atom, "==", [given]),
        (Poly(), ">", [Term(one, weight=F(0))]),
        (Poly(), ">", []),
        (atom.scaled(-1), ">=", [replace(given, weight=F(-1))]),
        (atom * Poly.of(Atom("y")), ">=", [replace(given, multiplier=Poly.of(Atom("y")))]),
    ]:
        with pytest.raises(Rejected):
            kernel.derive(poly, relation, terms)
    for statement in (x == 0, x > 0, x != 0, x <= 0, y >= 0):
        with pytest.raises(Rejected):
            kernel.conclude(statement)
    assert kernel.conclude(x >= 0).assumptions
    with pytest.raises(TypeError, match="only the kernel"):
        Theorem(object(), x == 0, (), ())


def test_a_certificate_cannot_add_a_condition():
    kernel = Kernel()
    ((number, _, _),) = kernel.assume(x * y == 0)
    kernel.assume(e.summed(p, lambda i: 1 / C[i, i]) == v[1, 0])
    i, j = Index(FREE, 0, "p"), Index(FREE, 1, "p")
    kernel.value(Term(Poly.of(Atom("~C", (j, j), -1), Atom("v", (Index(CONSTANT, 1, "p"),)))))
    for atom in (
        Atom("x", (), -1),
        Atom("/0"),
        Atom("~C", (i, j), -1),
        Atom("v", (Index(CONSTANT, 2, "p"),)),
        Atom("=", (i, Index(FREE, 1, "n"))),
    ):
        with pytest.raises(Rejected):
            kernel.value(Term(Poly.of(atom), ((number, ()),)))
    ((entrywise, _, _),) = kernel.assume(v >= 0)
    with pytest.raises(ValueError, match="renaming"):
        kernel.value(Term(Poly.of(), ((entrywise, (Index(FREE, 0, "n"),)),)))


A = e.matrix("A", p, p)


@pytest.mark.parametrize(
    "expr",
    [
        1 / (x - x),
        1 / ((x + 1) / (x + 1) - 1),
        e.summed(p, lambda i: 1 / (v[i, 0] + 1)),
        e.summed(p, lambda i: 1 / (A @ v)[i, 0]),
        e.summed(p, lambda i: 1 / (e.eye(p)[i, 0] * x)),
        x + e.matrix("x", p).T @ v,
    ],
)
def test_what_has_no_index_form_is_refused(expr):
    with pytest.raises(Unsupported):
        list(Kernel().entries(expr))


def test_only_what_was_stated_counts_as_nonzero():
    kernel, z = Kernel(), e.matrix("z")
    for statement in (
        x != 0,
        x + z != 0,
        y >= 0,
        v > 0,
        A[0, 1] != 0,
        C[0, 1] != 0,
        e.summed(p, lambda i: 1 / w[i, 0]) >= 0,
    ):
        kernel.assume(statement)
    for expr in (x, -x * x, x + z, -x - z, A[0, 1], C[1, 0], w[0, 0] * p):
        assert kernel.conclude(expr != 0)
    for expr in (y, x * y, x + 1, x - z, A[1, 0], A[0, 0], w.T @ e.ones(p), 0 * x):
        with pytest.raises(Rejected):
            kernel.conclude(expr != 0)
    with pytest.raises(Rejected):
        kernel.conclude(x == 0)
    assert not kernel.is_invertible(Atom("w", (Index(FREE, 0, "n"),)))


def test_a_positive_term_needs_every_factor_positive():
    kernel = Kernel()
    (positive, *_), (nonnegative, *_) = kernel.assume(v > 0) + kernel.assume(y >= 0)
    strict, weak = (positive, (Index(FREE, 7, "p"),)), (nonnegative, ())
    assert [kernel.value(Term(Poly.of(), uses))[1] for uses in ((strict,), (strict, weak))] == [
        ">",
        ">=",
    ]


def test_inverses_and_literal_entries_are_checked():
    kernel = Kernel()
    ((_, _, poly),) = kernel.entries(1 / (x + 1) ** 2 + x / (x + 1) / (x + 1) + y / (x + 1) + 1)
    ((_, _, same),) = kernel.entries(1 / (x + 1) + y / (x + 1) + 1)
    assert not kernel.cleared(poly - same)[0]
    assert kernel.cleared(poly - same + Poly.of(Atom("y")))[0]
    kernel.value(Term(Poly.of(Atom("/0"), Atom("u", (Index(CONSTANT, 1, "2"),)))))
    for atom in (Atom("/0", (), -1), Atom("u", (Index(CONSTANT, 2, "2"),))):
        with pytest.raises(Rejected):
            kernel.value(Term(Poly.of(atom)))


def test_what_holds_only_at_small_sizes_is_never_proved():
    B = e.matrix("B", p, p)
    for statement in (
        (A @ A @ B @ B @ A @ B).trace() == (A @ A @ B @ A @ B @ B).trace(),
        A @ B == B @ A,
        (v.T @ w) ** 2 == (v.T @ v) * (w.T @ w),
        (p - 1) * (p - 2) * (p - 3) * (p - 4) * (p - 5) * (p - 6) == 0,
        p <= 10**6,
    ):
        assert proved(statement) is None


def test_formulas_cannot_branch_on_symbols():
    with pytest.raises(TypeError):
        bool(x > 0)
