"""Each guard of the proof kernel, against input that it alone refuses. Found by `mutate.py`."""

from fractions import Fraction as F
from itertools import product

import mpmath
import pytest
from test_kernel import Numeric

from refpca.formulas import Dense
from refpca.symbolic.kernel import expressions as e
from refpca.symbolic.kernel import functions as f
from refpca.symbolic.kernel import values
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.gradients import gradient
from refpca.symbolic.kernel.numbers import Inexact, Undefined, logarithm, square_root
from refpca.symbolic.kernel.polynomials import CONSTANT, FREE, Atom, Index, Poly
from refpca.symbolic.kernel.rules import Kernel, Rejected, Term, Unsupported
from refpca.symbolic.search.prover import Prover

n, k = e.size("n"), e.size("k")
A, S, X = e.matrix("A", n, n), e.matrix("S", n, n, symmetric=True), e.matrix("X", n, k)
v, x = e.matrix("v", n), e.matrix("x")
place = e.Position("i", "n")
POINT = Instance(
    {"n": 3, "k": 2},
    {
        "A": Dense.exact([[2, -1, 5], [3, 7, 1], [-4, 6, 9]]),
        "S": Dense.exact([[2, 1, 0], [1, 2, 0], [0, 0, 4]]),
        "v": Dense.exact([[9], [4], [1]]),
        "x": Dense.exact([[5]]),
    },
)


def free(number, dim="n"):
    return Index(FREE, number, dim)


def test_naming_a_function_states_nothing():
    for argument, claim in ((1 / x, x != 0), (v[4, 0], n - 5 >= 0)):
        kernel = Kernel()
        with pytest.raises(Rejected):
            kernel.name_of(f.call("log", argument))
        with pytest.raises(Rejected):
            kernel.conclude(claim)


def test_a_function_is_symmetric_or_constant_only_where_it_must_be():
    for matrix in (f.inv(S), f.call("pinv", S), f.sqrt(A)):
        assert Kernel().is_derived(matrix == matrix.T, stated=True)
    for matrix in (f.inv(A), f.call("pinv", A), f.sqrt(v) @ e.ones(1, n)):
        assert not Kernel().is_derived(matrix == matrix.T, stated=True)
    with pytest.raises(Unsupported, match="varies"):
        Kernel().entries(e.summed(n, lambda i: f.call("log", v[i, 0])))


def test_one_entry_does_not_prove_the_others():
    kernel, pair = Kernel(expand=True), e.matrix("u", 2)
    kernel.assume(pair[0, 0] >= 0)
    with pytest.raises(Rejected):
        kernel.conclude(pair >= 0)


def test_what_the_kernel_adds_to_true_assumptions_is_true():
    prover = Prover()
    for statement in (f.psd(S), f.psd(x), f.descending(v), v[2, 0] >= e.ones(1, "n-k")[0, 0]):
        assert POINT.holds(statement)
        expr, relation = statement.normalised()
        assert POINT.holds(e.Statement.of(expr, relation, 0))
    prover.kernel.entries(v[2, 0] * e.ones("n-k"))
    assert {fact.relation for fact in prover.kernel.facts} == {"==", ">=", ">"}
    for fact in prover.kernel.facts:
        value = Numeric(prover, POINT).poly(fact.poly, {})
        assert {"==": value == 0, ">=": value >= 0, ">": value > 0}[fact.relation]


def test_only_a_slice_that_exists_can_be_named():
    kernel, known = Kernel(), Atom("|0|k", (free(0), free(1, "k")))
    kernel.entries(X)
    with pytest.raises(Rejected, match="slice"):
        kernel.value(Term(Poly.of(known)))
    with pytest.raises(Rejected, match="slice"):
        kernel.entries(f.pick("n", 0, "k"))
    kernel.assume(n >= k)
    kernel.entries(f.pick("n", 0, "k"))
    assert kernel.value(Term(Poly.of(known)))[1] == ">="
    for atom in (known._replace(name="|1|k+1"), known._replace(indices=(free(0), free(1)))):
        with pytest.raises(Rejected, match="slice"):
            kernel.value(Term(Poly.of(atom)))


def test_the_conditions_of_a_slice_hold_just_where_it_exists():
    starts = (0, 2, "k", "k-2", "n-k", "n-2", "2*n-k", "3-k")
    for start, length, height, width in product(starts, ("k", "n-1"), (2, 3, 4), (1, 2, 5)):
        at = Instance({"n": height, "k": width}, {})
        exists = 0 <= at.count(start) <= height - at.count(length)
        conditions = f.slice_conditions(e.Expr("pick", ("n", length), data=start))
        assert all(map(at.holds, conditions)) == exists


def test_products_of_slices_have_their_values():
    E, tall = f.pick("n", 0, "k"), f.pick("n+1", 0, "k")
    column, row = E @ e.ones(k, k), e.ones(n, n) @ E
    for expr in (
        E.multiply_elementwise(column),
        E.multiply_elementwise(row),
        E.multiply_elementwise(A @ E),
        E.multiply_elementwise(E @ E.T @ A @ E),
        e.ones(1, n) @ E @ e.ones(k),
        e.ones(1, n) @ E.multiply_elementwise(E) @ e.ones(k),
        E.T @ A @ E,
        (E.T @ A @ E).trace(),
        (E @ E.T).trace(),
        (E.T @ e.eye(n)).multiply_elementwise(E.T) @ v,
        (E @ E.T).multiply_elementwise(e.eye(n)) @ v,
        e.ones(1, n) @ (E @ E.T),
        v.partial_sums().T @ E,
        E @ tall.T,
        e.ones(1, n) @ E @ tall.T,
        E @ tall.T @ e.ones("n+1"),
    ):
        prover = Prover()
        prover.state(expr == expr)
        true, numeric = POINT.value(expr), Numeric(prover, POINT)
        ((i, j, poly),) = prover.kernel.entries(expr)
        for at in numeric.places([index for index in (i, j) if index.kind == FREE]):
            assert numeric.poly(poly, at) == true[at.get(i, 0), at.get(j, 0)]


def test_a_slice_is_summed_with_the_indices_that_a_delta_joins():
    i, j, m = free(0), free(1, "k"), free(2)
    poly = Poly.of(Atom("|0|k", (i, j)), Atom("=", (i, m)))
    assert poly.summed([i, j, m]).terms == Poly.of(Atom("#k")).terms
    assert Poly.of(Atom("|k|n+k", (i, i))).summed([i]).terms != Poly.of().terms


def test_a_sum_is_over_distinct_free_indices_and_captures_no_other():
    i, j, m = map(free, range(3))
    poly = Poly.of(Atom("A", (i, j)), Atom("v", (m,))).summed([m])
    assert poly.summed([i, j]).terms == poly.summed([i]).summed([j]).terms
    for indices in ([i, i], [Index(CONSTANT, 0, "n")]):
        with pytest.raises(ValueError, match="distinct free"):
            poly.summed(indices)


@pytest.mark.parametrize(
    "make",
    [
        lambda: A + X,
        lambda: A + 1,
        lambda: X @ A,
        lambda: x + 0.5,
        lambda: e.ones(0),
        lambda: e.ones("2"),
        lambda: e.ones("n+#k"),
        lambda: e.basis(2, 2),
        lambda: e.basis("n", -1),
        lambda: f.call("det", X),
        lambda: f.call("sqrt", A),
        lambda: f.call("log", v),
        lambda: f.pick("n", -1, "k"),
        lambda: f.pick("n", 1, "n"),
        lambda: f.stacked(A, place),
        lambda: f.Substitution({"x": v[place, 0]}, {}),
        lambda: f.Substitution({}, {"n": 1}).expr(e.ones("n-1")),
        lambda: gradient(v, x),
        lambda: gradient(x, S.T),
    ],
)
def test_what_has_no_meaning_is_refused(make):
    with pytest.raises(e.Meaningless):
        make()


def test_constructions_have_their_values():
    square = e.matrix("B", 3, 3)
    determinant = Instance({}, {"B": POINT.values["A"]}).value(f.call("det", square))
    assert (
        determinant.entries == POINT.value(f.call("det", A)).entries == Dense.exact([[375]]).entries
    )
    for expr, rows in (
        (f.call("det", f.pick("n", 0, 2).T @ A @ f.pick("n", 0, 2)), [[17]]),
        (1 + x, [[6]]),
        (v.partial_sums(), [[9], [13], [14]]),
        (e.summed(n, lambda i: f.sqrt(v[i, 0])), [[6]]),
        (f.stacked(v[place, 0], place), [[9], [4], [1]]),
        (gradient(x, v), [[0], [0], [0]]),
        (gradient(S.trace(), S, "by entry"), [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    ):
        assert POINT.value(expr) == Dense.exact(rows)
    assert e.least_sizes(v[2, 0] + v[0, 0] + X[0, 0]) == {"n": 3, "k": 1}
    assert f.loose_positions(e.summed(n, lambda i: A[i, place])) == [place]


def test_a_counterexample_must_be_of_the_declared_kind():
    assert not Instance({"n": 3}, {"v": Dense.exact([[2], [1], [3]])}).holds(f.descending(v))
    for wrong in (POINT.values["A"], Dense.exact([[1]])):
        with pytest.raises(Undefined):
            Instance({"n": 3}, {"S": wrong}).value(S)
    for expr in (f.sqrt(-x), f.call("log", 0 * x), f.sqrt(-S), (0 * v).reciprocals()):
        with pytest.raises(Undefined) as caught:
            POINT.value(expr)
        assert not isinstance(caught.value, Inexact)


@pytest.mark.parametrize("guess", [[1, 4], [1, 3, 5]])
def test_a_root_from_wrong_eigenvalues_is_not_believed(guess, monkeypatch):
    monkeypatch.setattr(values, "_eigenvalues", lambda _: list(map(F, guess)))
    with pytest.raises(Inexact):
        POINT.value(f.sqrt(S))


def test_roots_and_logarithms_are_exact_in_close_cases():
    two = logarithm(F(2))
    assert (two + 3) + (two + 5) == logarithm(F(4)) + 8
    assert 1 / (square_root(3 + 2 * square_root(F(2))) + (1 + square_root(F(2)))) * 2 == (
        square_root(F(2)) - 1
    )
    with pytest.raises(ZeroDivisionError):
        1 / (square_root(3 + 2 * square_root(F(2))) - (1 + square_root(F(2))))
    for make in (square_root, logarithm, lambda own: own * own):
        with pytest.raises(Inexact):
            make(two)
    with mpmath.workdps(60):
        for power, places in product((F(1, 2), F(3), F(40)), (1, 2, 20)):
            near = F(str(mpmath.exp(mpmath.mpf(float(power)))))
            step = near / 10**places
            assert logarithm(near - step) < power < logarithm(near + step)
