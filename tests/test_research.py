"""Irrational, complex and generalised problems, against closed forms, mpmath and Arb."""

import json
import pickle
import random
import re
from fractions import Fraction as F

import flint
import numpy as np
import pytest
import sympy as sp
from mpmath import iv, mp
from sympy import I, Rational, pi, sqrt

import refpca
from refpca.data.entries import Entries
from refpca.engine.bounds import derived
from refpca.engine.bounds.matrices import Pencil
from refpca.engine.bounds.rounding import Unsettled
from refpca.engine.search.cholesky import inverse_cholesky

DIGITS = 25


@pytest.fixture(autouse=True)
def far_more_digits():
    with mp.workdps(120):
        yield


def numeric(rows):
    return mp.matrix([[mp.mpmathify(sp.N(x, 130)) for x in row] for row in rows])


def turned(vector):
    """With its first largest entry real and positive."""
    top = max(map(abs, vector))
    pivot = next(x for x in vector if abs(x) > top * (1 - mp.mpf(10) ** -60))
    return [x * abs(pivot) / pivot for x in vector]


def pairs_of(S):
    values, vectors = mp.eighe(S)
    order = range(S.rows)[::-1]
    return [values[k] for k in order], [turned(list(vectors[:, k])) for k in order]


def assert_digits(found, true):
    for a, b in zip(found, true, strict=True):
        assert abs(a - mp.mpf(mp.nstr(mp.re(b), DIGITS))) <= abs(a) * mp.mpf(10) ** -(DIGITS + 10)


def assert_places(found, true, unit=1):
    errors = [a - b for x, y in zip(found, true, strict=True) for a, b in zip(x, y, strict=True)]
    assert max(max(abs(mp.re(e)), abs(mp.im(e))) for e in errors) <= 0.501 * unit * 10**-DIGITS


def random_cells(seed, n, p):
    """Irrational for an odd seed, and complex for two seeds in four."""
    chance = random.Random(seed)

    def part():
        extra = chance.choice([sqrt(2), pi, sp.log(3), sp.cos(1), 1]) if seed % 2 else 1
        return Rational(chance.randint(-30, 30), 7) * extra

    return sp.Matrix(n, p, lambda *_: part() + I * part() * int(seed % 4 > 1))


def test_the_prolate_matrix_has_its_true_smallest_eigenvalue():
    rows = sp.Matrix(
        64, 64, lambda i, j: sp.sin(pi * (i - j) / 5) / (pi * (i - j)) if i != j else Rational(1, 5)
    )
    result = refpca.eigh(rows, 50)
    assert result.text.eigenvalues[-1].startswith("6.48") and result.text.eigenvalues[-1].endswith(
        "e-101"
    )
    assert abs(sum(result.eigenvalues) - mp.mpf(64) / 5) < 1e-48
    assert result.rank == 64 and set(result.multiplicities) == {1} and not result.notices


def test_gauss_legendre_nodes_and_weights():
    n = 12
    jacobi = sp.Matrix(
        n, n, lambda i, j: max(i, j) / sqrt(4 * max(i, j) ** 2 - 1) if abs(i - j) == 1 else 0
    )
    result = refpca.eigh(jacobi, DIGITS)
    nodes = [mp.findroot(lambda x: mp.legendre(n, x), own) for own in result.eigenvalues]
    assert_digits(result.eigenvalues, nodes)
    for node, vector in zip(nodes, result.eigenvectors, strict=True):
        weight = 2 * (1 - node**2) / (n * mp.legendre(n - 1, node)) ** 2
        assert abs(2 * vector[0] ** 2 - weight) < 2 * 10**-DIGITS


@pytest.mark.parametrize("seed", range(1, 8))
def test_eigh_with_and_without_b(seed):
    X, Y = random_cells(seed, 4, 4), random_cells(seed + 4 * (seed % 3), 5, 4)
    A, B = X + X.H, (Y.H * Y).expand() + sp.eye(4)
    values, vectors = pairs_of(numeric(A.tolist()))
    result = refpca.eigh(A, DIGITS)
    assert_digits(result.eigenvalues, values)
    assert_places(result.eigenvectors, vectors)
    low = refpca.eigh(A, DIGITS, keep=2, smallest=True)
    assert low.text.eigenvalues == result.text.eigenvalues[:-3:-1]
    assert low.text.eigenvectors == result.text.eigenvectors[:-3:-1]

    W = mp.cholesky(numeric(B.tolist())) ** -1
    values, vectors = pairs_of(W * numeric(A.tolist()) * W.H)
    result = refpca.eigh(A, DIGITS, b=B)
    assert_digits(result.eigenvalues, values)
    assert_places(result.eigenvectors, [turned(list(W.H * mp.matrix(y))) for y in vectors])


@pytest.mark.parametrize(("n", "p"), [(5, 3), (2, 4)])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_svd(seed, n, p):
    X, count = random_cells(seed, n, p), min(n, p)
    U, values, V = mp.svd_c(A := numeric(X.tolist()) + 0j)
    result, rows = refpca.svd(X, DIGITS), [turned(list(V[k, :])) for k in range(count)]
    assert_digits(result.singular_values, values[:count])
    assert_places(result.vt, rows)
    assert_places(
        result.u, (A * mp.matrix(rows).H * mp.diag([1 / s for s in values[:count]])).tolist()
    )
    assert U.rows == n and result.rank == count


@pytest.mark.parametrize("scale", [False, True, [1, 3, F(1, 2)]])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_pca_and_its_scores(seed, scale):
    X, w = random_cells(seed, 6, 3), [1, 2, F(1, 2), 3, 0, 1]
    A, weights = numeric(X.tolist()), mp.matrix([mp.mpmathify(x) for x in w])
    mean = weights.T * A / sum(weights)
    centred = A - mp.ones(6, 1) * mean
    C = centred.T * mp.diag(weights) * centred.conjugate() / sum(weights)
    scales = [mp.sqrt(C[j, j].real) for j in range(3)] if scale is True else scale or [1] * 3
    D = mp.diag([1 / mp.mpmathify(s) for s in scales])
    values, vectors = pairs_of(D * C * D)
    fit = refpca.pca(X, DIGITS, scale=scale, weights=w)
    assert_digits(fit.eigenvalues, values)
    assert_digits(fit.explained_variance_ratio, [x / sum(values) for x in values])
    assert_digits([x.real for x in fit.mean], list(mean))
    assert_places(fit.components, vectors)
    whitened = centred * D * mp.matrix(vectors).H * mp.diag([x**-0.5 for x in values])
    assert_places(fit.transform(X, whiten=True), whitened.tolist(), 10)
    assert fit.retained["kaiser"] == sum(x > sum(values) / 3 for x in values)
    assert fit.count_reaching("0.9") == next(
        k for k in range(4) if sum(values[:k]) >= 0.9 * sum(values)
    )
    assert "PC3" in repr(fit) and "eigenvalues" in fit.to_json()


def test_a_covariance_matrix_and_a_wide_table():
    fit = refpca.pca_from_covariance([[4, sqrt(2)], [sqrt(2), 1]], DIGITS, scale=True, keep=1)
    assert_digits(fit.eigenvalues, [1 + mp.sqrt(2) / 2])
    assert_digits([fit.relative_error], [mp.sqrt((1 - mp.sqrt(2) / 2) / 2)])
    wide = refpca.pca([[10**60 + pi, 0, 0], [10**60, sqrt(2), 0]], DIGITS)
    assert_digits(wide.eigenvalues, [(mp.pi**2 + 2) / 2, 0])
    assert (wide.rank, wide.multiplicities, wide.notices) == (1, (1, 2), ())
    assert_places(wide.components[1:], [[0, 0, 1]])


@pytest.mark.parametrize("scale", [False, True])
def test_a_wide_complex_table(scale):
    X = np.array(random_cells(2, 3, 7).tolist(), dtype=complex)
    fit = refpca.pca(X, 14, scale=scale, keep=4)
    S = np.corrcoef(X.T) if scale else np.cov(X.T)
    V, values = fit.to_numpy("components"), fit.to_numpy("eigenvalues")
    assert (fit.rank, fit.multiplicities) == (2, (1, 1, 5, 5))
    assert np.allclose(V.T * values @ V.conj(), S) and np.allclose(V @ V.conj().T, np.eye(4))


def test_only_what_hangs_on_an_unproved_tie_or_zero_is_withheld():
    result = refpca.eigh(sp.diag(pi, pi, 1, sp.Matrix([[sqrt(2), 2], [2, 2 * sqrt(2)]])), 6)
    assert result.text.eigenvalues == ("4.24264", "3.14159", "3.14159", "1.00000", "NaN")
    assert (result.rank, result.multiplicities) == (None, (1, None, None, 1, 1))
    assert [mp.isnan(row[0]) for row in result.eigenvectors] == [False, True, True, False, False]
    assert result.text.eigenvectors[3][2] == "1.000000" and len(result.notices) == 2
    low, high = result.enclosures.eigenvalues[-1]
    assert -F(1, 10**500) < low <= 0 <= high < F(1, 10**500)
    near = refpca.eigh(sp.diag(pi, pi + Rational(1, 10**900)), 6, max_bits=4000)
    assert near.text.eigenvectors[0] == ("0.000000", "1.000000")


def test_rational_pairs_and_complex_matrices_have_exact_ties_and_zeros():
    B = sp.Matrix([[2, 1, 0], [1, 5, 1], [0, 1, 3]])
    result = refpca.eigh(2 * B - 2 * B[:, 0] * B[0, :] / B[0, 0], 6, b=B)
    assert (result.text.eigenvalues, result.rank) == (("2.00000", "2.00000", "0"), 2)
    V = np.array(result.eigenvectors, dtype=float)
    assert np.allclose(V @ np.array(B, dtype=float) @ V.T, np.eye(3), atol=1e-5)
    v = np.array([1, 1j, 2 - 1j])
    result = refpca.eigh(np.outer(v, v.conj()), 12)
    assert (result.rank, result.multiplicities) == (1, (1, 2, 2))
    V = result.to_numpy("eigenvectors")
    assert np.allclose(V @ V.conj().T, np.eye(3))
    parts = refpca.svd(A := np.outer(v, [1, 1j]), 12).to_numpy()
    assert np.allclose(parts["u"] * parts["singular_values"] @ parts["vt"], A)
    assert np.allclose(parts["u"].conj().T @ parts["u"], np.eye(2))


@pytest.mark.parametrize("bits", [30, 200, 1500])
def test_constants_are_enclosed_as_arb_encloses_them(bits):
    arb = flint.arb
    names = re.findall(
        r"\w+", "exp log sin cos tan cot sec csc atan asin acos sinh cosh tanh gamma sinc"
    )
    with flint.ctx.workprec(bits + 200):
        known = {pi: arb.pi(), sp.E: arb(1).exp(), sp.EulerGamma: arb.const_euler()}
        known |= {
            sp.cbrt(5): arb(5).root(3),
            2**pi: arb(2) ** arb.pi(),
            1 / sqrt(7): arb(7).rsqrt(),
        }
        known[sp.gamma(Rational(-22, 7))] = (arb(-22) / 7).gamma()
        for name in names:
            for k in (1, 6, 10):
                known[getattr(sp, name)(Rational(k, 11))] = getattr(arb(k) / 11, name)()
        for constant, ball in known.items():
            found = Entries([[constant]]).enclose(bits)
            scaled = ball * found.unit.denominator / found.unit.numerator
            assert abs(scaled - found.rows[0][0]) < found.radius < 8, constant


def test_a_function_may_give_any_kind_of_interval():
    def with_mpmath(bits):
        before, iv.prec = iv.prec, bits
        root, iv.prec = iv.sqrt(2), before
        return [[root, 1], [1, 0]]

    def with_arb(bits):
        with flint.ctx.workprec(bits):
            return flint.arb_mat([[flint.arb(2).sqrt(), 1], [1, 0]])

    def with_ends(bits):
        low = F(sp.integer_nthroot(2 << 2 * bits, 2)[0], 1 << bits)
        return [[(low, low + F(1, 1 << bits)), 1], [1, 0]]

    for function in (with_mpmath, with_arb, with_ends):
        assert refpca.eigh(function, 60) == refpca.eigh([[sqrt(2), 1], [1, 0]], 60)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: refpca.eigh([[1, pi], [sp.E, 1]]), r"not symmetric at entry \(0, 1\)"),
        (lambda: refpca.eigh([[pi * 10**99, 0, 0], [0, 1, 2], [0, 3, 4]]), r"entry \(1, 2\)"),
        (lambda: refpca.eigh([[1, 1j], [1j, 1]]), "not Hermitian"),
        (lambda: refpca.eigh([[1j]]), "not Hermitian"),
        (lambda: refpca.eigh([[pi, 1]]), "square"),
        (lambda: refpca.eigh([[1, 0], [0, sp.Symbol("x")]]), "row 1, column 1.*variable"),
        (lambda: refpca.eigh([[sp.zeta(3)]]), "function of the precision"),
        (lambda: refpca.eigh([[sp.Function("sin")(1)]]), "not a real constant"),
        (lambda: refpca.eigh([[1 / (sp.sin(1) ** 2 + sp.cos(1) ** 2 - 1)]]), "finite and real"),
        (lambda: refpca.eigh([[sp.exp(sp.exp(sp.exp(100)))]]), "too large"),
        (lambda: refpca.eigh(lambda bits: [[mp.sqrt(2)]]), "bounds nothing"),
        (lambda: refpca.eigh(lambda bits: [[(1, 2)]]), "too wide"),
        (lambda: refpca.eigh([[1]], b=[[0]]), "not positive definite"),
        (lambda: refpca.eigh([[1, 0], [0, 1]], b=[[1, 2], [2, pi]]), "not positive definite"),
        (lambda: refpca.eigh([[1]], b=[[1, 0], [0, 1]]), "differ in size"),
        (lambda: refpca.eigh([[1]], keep=2), "from 1 to 1"),
        (lambda: refpca.pca([[pi, 1], [pi, 2]], scale=True), "cannot scale x1"),
        (lambda: refpca.pca([[pi, 1], [1, 2]], weights=[1]), "one weight per row"),
        (lambda: refpca.pca([[pi, 1], [1, 2]]).certificate(), "rational"),
        (lambda: refpca.pca([[pi, 1], [1, 2]]).residuals([[1, 2]]), "rational"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(refpca.RefpcaError, match=message):
        call()


@pytest.mark.parametrize(
    "damage",
    [
        lambda W: [[-x for x in W[0]], W[1]],
        lambda W: [[W[1][0], W[1][1]], [W[0][0], 0]],
        lambda W: [[2 * x for x in row] for row in W],
        lambda W: W[:1],
    ],
)
def test_a_wrong_factor_is_rejected(damage):
    b = Pencil([[2, 1], [1, 5]], [F(1)] * 2)
    reduced = derived.Reduced(b, b, lambda *given: damage(inverse_cholesky(*given)))
    with pytest.raises(Unsettled):
        reduced._inverse_factor(100)


def test_a_rough_factor_gets_a_radius_that_holds_the_true_one():
    def rough(*given):
        return [[x + x // 1000 for x in row] for row in inverse_cholesky(*given)]

    b = Pencil([[4, 2], [2, 2]], [F(1)] * 2)
    found = derived.Reduced(b, b, rough)._inverse_factor(100)
    for row, true in zip(found.rows, [[F(1, 2), 0], [F(-1, 2), 1]], strict=True):
        assert all(abs(x - y / found.unit) <= found.radius for x, y in zip(row, true, strict=True))


def test_the_commands(cli, write, tmp_path):
    a, b = write("2,1\n1,3\n", "a.csv"), write("2,1\n1,5\n", "b.csv")
    lines = cli(
        "eigh", a, "--b", b, "--smallest", "--keep", "1", "--digits", "4", "--format", "csv"
    ).out
    assert lines.splitlines()[1] == "1,0.5556,-0.2357,0.4714"
    for command in (["svd"], ["eigh", "--smallest", "--keep", "1"]):
        assert cli(*command, a, "--certificate", str(tmp_path / "c.json")).status == 0
        assert cli("recheck", str(tmp_path / "c.json")).status == 0
    assert cli("eigh", a, "--b", b, "-o", b).status == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda: refpca.eigh(sp.diag(pi, pi, 1), 8),
        lambda: refpca.eigh([[2, 1], [1, 3]], 8, keep=1, smallest=True),
        lambda: refpca.svd([[1, 2j], [3, 4], [0, 1]], 8),
        lambda: refpca.pca([[1, 2j], [3, 4], [0, 1]], 8, keep=0),
        lambda: refpca.pca([[1, 2], [3, 4], [0, 1]], uncertainty="0.01", scale=True),
    ],
)
def test_each_kind_is_saved_and_pickled(make, tmp_path):
    result = make()
    result.save(tmp_path / "r.json")
    opened = refpca.load(tmp_path / "r.json")
    for own in (opened, pickle.loads(pickle.dumps(result)), pickle.loads(pickle.dumps(opened))):
        assert own == result and repr(own) == repr(result)
        assert (own.rank, own.multiplicities) == (result.rank, result.multiplicities)
        for name in result.to_numpy():
            assert getattr(own.enclosures, name) == getattr(result.enclosures, name)
            assert getattr(own.text, name) == getattr(result.text, name)


def test_a_square_on_a_rounding_boundary_keeps_its_left_vector():
    assert refpca.svd([[5, 0], [0, sqrt(2)]], 1).text.u == (("1.0", "0.0"), ("0.0", "1.0"))


@pytest.mark.parametrize("scale", [True, [10**400, 1]])
def test_columns_of_very_different_sizes_are_scaled(scale):
    fit = refpca.pca([[pi * 10**400, 1], [3 * 10**400, 2], [10**400, 4]], 5, scale=scale)
    plain = refpca.pca([[pi, 1], [3, 2], [1, 4]], 5, scale=scale is True)
    assert fit.explained_variance_ratio == plain.explained_variance_ratio


def general_results():
    X, Y, Z = random_cells(2, 3, 3), random_cells(4, 3, 3), random_cells(6, 5, 3)
    H, B, v = X + X.H, (Z.H * Z).expand(), sp.Matrix([1, I, 2 - I])
    return {
        "hermitian": lambda: refpca.eigh(H, 12, keep=1, smallest=True),
        "complex ties": lambda: refpca.eigh((v * v.H).expand(), 12),
        "b": lambda: refpca.eigh(Y + Y.T, 12, b=Y * Y.T * 100, smallest=True),
        "b with a tie": lambda: refpca.eigh([[4, 2], [2, 10]], 6, b=[[2, 1], [1, 5]]),
        "complex b": lambda: refpca.eigh(H, 12, b=B),
        "svd": lambda: refpca.svd(Z, 12),
        "svd of rank 1": lambda: refpca.svd([[1, 1j, 0], [2, 2j, 0]], 12),
        "pca": lambda: refpca.pca(Z, 12, scale=True, weights=[1, 2, 0, F(1, 2), 1], keep="90%"),
        "wide pca": lambda: refpca.pca(Z.T, 12, scale=[1, 2, 3, 4, F(1, 2)]),
        "on a threshold": lambda: refpca.pca_from_covariance(np.eye(2) + 0j, keep="50%"),
        "covariance": lambda: refpca.pca_from_covariance(B, 12, scale=True, keep="kaiser"),
    }


@pytest.mark.parametrize("name", general_results())
def test_rational_problems_are_rechecked_and_no_changed_digit_is(name):
    certificate = json.loads(json.dumps(general_results()[name]().certificate()))
    assert refpca.recheck(certificate)
    claim = certificate["result"]
    for key in {"eigenvalues", "eigenvectors", "components", "u", "vt", "mean"} & set(claim):
        text = json.dumps(claim[key])
        for place in [k for k, character in enumerate(text) if character.isdigit()][::29]:
            changed = f"{text[:place]}{(int(text[place]) + 1) % 10}{text[place + 1 :]}"
            with pytest.raises(refpca.Rejected):
                refpca.recheck(certificate | {"result": claim | {key: json.loads(changed)}})
    del certificate["witness"]["sha256"]
    for row, column in ((0, 0), (0, 1), (-1, -1)):
        data = [list(own) for own in certificate["data"]]
        data[row][column] = str(F(data[row][column]) + 1)
        with pytest.raises(refpca.Rejected):
            refpca.recheck(certificate | {"data": data})
    with pytest.raises(refpca.Rejected):
        refpca.recheck(certificate | {"data": certificate["data"][1:]})


def test_pair_weights_are_read_as_decimals_too():
    rows = [[1, 2], [3, 1], [0, 7]]

    def weights(a, b):
        return refpca.ClassWeights("xxy", a, b), [[0, a, b], [a, 0, b], [b, b, 0]]

    for floats, texts in zip(weights(0.1, 0.3), weights("0.1", "0.3"), strict=True):
        expected = refpca.pca(rows, pair_weights=texts).eigenvalues
        assert refpca.pca(rows, pair_weights=floats, floats="decimal").eigenvalues == expected
        assert refpca.pca(rows, pair_weights=floats).eigenvalues != expected
