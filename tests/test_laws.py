"""The functions beyond polynomials: their values, their laws, and the kernel's use of them."""

import random
from contextlib import nullcontext, suppress
from fractions import Fraction as F

import mpmath
import pytest
import sympy
from test_kernel import Numeric

from refpca.formulas import Dense
from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel import functions as f
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.gradients import gradient
from refpca.symbolic.kernel.laws import LAWS, Law
from refpca.symbolic.kernel.numbers import Inexact, Undefined, logarithm, square_root
from refpca.symbolic.kernel.polynomials import FREE
from refpca.symbolic.kernel.rules import Kernel, Rejected
from refpca.symbolic.kernel.values import VALUES, is_semidefinite
from refpca.symbolic.language.conditions import rests_on
from refpca.symbolic.search.prover import Prover
from refpca.symbolic.search.refuter import instances

n, p, k = e.size("n"), e.size("p"), e.size("k")
A, S = e.matrix("A", n, n), e.matrix("S", n, n, symmetric=True)
v, x = e.matrix("v", n), e.matrix("x")


def drawn(pick, height, width):
    rank = pick.randint(1, 4)
    left, right = (
        [[F(pick.randint(-2, 2)) for _ in range(b)] for _ in range(a)]
        for a, b in ((height, rank), (rank, width))
    )
    return Dense.of(left) @ Dense.of(right)


def test_values_agree_with_sympy():
    pick = random.Random(0)
    for _ in range(60):
        M = drawn(pick, size := pick.randint(1, 4), pick.choice((size, size, 2)))
        theirs = sympy.Matrix(M.rows)
        assert VALUES["rank"](M)[0, 0] == theirs.rank()
        assert sympy.Matrix(VALUES["pinv"](M).rows) == theirs.pinv()
        assert any(VALUES["null"](M).entries) == bool(theirs.nullspace())
        if theirs.is_square:
            assert VALUES["det"](M)[0, 0] == theirs.det()
            assert is_semidefinite(M + M.T) == (theirs + theirs.T).is_positive_semidefinite
            with pytest.raises(Undefined) if not theirs.det() else nullcontext():
                assert sympy.Matrix(VALUES["inverse"](M).rows) == theirs.inv()


def test_signs_of_roots_and_logarithms_agree_with_mpmath():
    pick = random.Random(1)
    with mpmath.workdps(80):
        for _ in range(150):
            pairs = [(F(j), mpmath.mpf(j)) for j in (1, 2, 3, 6)]
            for _ in range(5):
                (a, y), (b, z) = pick.choices(pairs, k=2)
                made = [(a + b, y + z), (a - b, y - z), (a * b, y * z)]
                made += [(square_root(a), mpmath.sqrt(y))] * 3 if a > 0 else []
                pairs.append(pick.choice([*made, (a / b, y / z)] if b else made))
            (a, y), (b, z) = pairs[-2:]
            assert (a > b, a == b) == (y - z > 1e-30, abs(y - z) < 1e-30)
            if a > 0 and -20 < b < 20:
                assert (logarithm(a) > b) == (mpmath.log(y) - z > 1e-30)
    assert square_root(3 + 2 * square_root(F(2))) == 1 + square_root(F(2))
    assert 2 * logarithm(F(2)) + logarithm(F(3)) == logarithm(F(12))


@pytest.mark.parametrize("name", LAWS)
def test_each_law_holds_on_exact_instances(name):
    law, held = LAWS[name], 0
    for instance in instances(law.premises, e.sides_of(law.conclusions), range(6, 66, 2)):
        # Only equal arguments are spoken of outside a function's domain.
        with suppress(Undefined if name.startswith("equal-") else Inexact):
            assert all(map(instance.holds, law.conclusions))
            held += 1
    assert held > 3


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if law.premises])
def test_no_law_applies_without_its_premises(name):
    law, kernel = LAWS[name], Kernel()
    roots = e.sides_of((*law.premises, *law.conclusions))
    sizes = {size: size for size in e.least_sizes(*roots) if size.isidentifier()}
    for size in sizes:
        kernel.entries(e.ones(size))
    with pytest.raises(Rejected):
        kernel.apply(law, f.Substitution(e.variables(*roots), sizes))


def test_a_rule_can_add_nothing_of_its_own():
    kernel, same = Kernel(), f.Substitution({"A": A, "x": x}, {"n": "n"})
    kernel.entries(A * x)
    with pytest.raises(Rejected, match="unknown law"):
        kernel.apply(Law("det-identity", "", (), (x == 0,)), same)
    with pytest.raises(Rejected, match="size"):
        kernel.apply(LAWS["det-identity"], f.Substitution({}, {"n": "n-1"}))
    for expr in (1 / x, v[3, 0], e.ones(p), f.part(v, "k")):
        with pytest.raises(Rejected):
            kernel.entries(expr, stated=False)
    prover = Prover()
    symmetric = prover.prove(S == S.T)
    with pytest.raises(Rejected, match="premise"):
        kernel.apply(symmetric, f.Substitution({"S": A}, {"n": "n"}))
    with pytest.raises(Rejected, match="divisor"):
        kernel.apply(prover.prove(x / x == 1), f.Substitution({"x": x, "S": A + A.T}, {"n": "n"}))


def test_a_verdict_rests_only_on_what_was_stated():
    claim, given = x >= 0, x >= 1
    for extra in (given, 1 / (x - 7) == 1 / (x - 7), f.inv(A) == f.inv(A)):
        prover = Prover()
        prover.assume(given)
        prover.state(extra)
        theorem = prover.prove(claim)
        assert rests_on(theorem, claim, [given]) == (extra is given)
        assert not rests_on(theorem, claim, [])


def test_a_label_cannot_pass_for_a_side_condition():
    kernel, claim = Kernel(), f.call("log", x) > 0
    kernel.assume(claim.left.labelled("=", ["x"]) > 0)
    assert not rests_on(kernel.conclude(claim), claim, [])


def test_index_forms_of_slices_have_their_values():
    pick, compared = random.Random(2), 0
    runs = [(0, "k"), ("k", "n-k"), (1, "n-1"), (0, "n-1"), ("k", 1), ("k-1", 1), (0, 2)]
    for _ in range(150):
        E, G = (f.pick("n", *pick.choice(runs)) for _ in range(2))
        middle = pick.choice((A, f.diag(v), e.eye(n), G @ G.T, e.ones(n, n)))
        expr = pick.choice(
            (
                E.T @ middle @ G,
                E @ E.T @ middle,
                (E @ E.T).multiply_elementwise(middle),
                (E.T @ middle @ E).trace(),
            )
        )
        size = pick.randint(3, 4)
        instance = Instance(
            {"n": size, "k": pick.randint(1, size - 1)},
            {"A": drawn(pick, size, size), "v": drawn(pick, size, 1)},
        )
        prover = Prover()
        prover.state(expr == expr)
        true, numeric = instance.value(expr), Numeric(prover, instance)
        for i, j, poly in prover.kernel.entries(expr):
            for at in numeric.places([index for index in (i, j) if index.kind == FREE]):
                assert numeric.poly(poly, at) == true[at.get(i, i.number), at.get(j, j.number)]
                compared += 1
    assert compared > 500


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda M: (f.inv(M) @ M.T).trace(), lambda M: (M.inv() * M.T).trace()),
        (lambda M: f.call("log", f.call("det", M)), lambda M: sympy.log(M.det())),
        (f.norm, lambda M: sympy.sqrt((M.T * M).trace())),
    ],
)
def test_gradients_through_functions_match_sympy(ours, theirs):
    t, point = sympy.Symbol("t"), [[2, 1], [1, 4]]
    unit = sympy.Matrix([[0, t], [0, 0]])
    for variable, reading, step in (
        (A, "symmetric", unit),
        (S, "symmetric", (unit + unit.T) / 2),
        (S, "by entry", unit + unit.T),
    ):
        instance = Instance({"n": 2}, {variable.data[0]: Dense.exact(point)})
        slope = instance.value(gradient(ours(variable), variable, reading))[0, 1]
        assert sympy.sympify(str(slope)) == theirs(sympy.Matrix(point) + step).diff(t).subs(t, 0)
