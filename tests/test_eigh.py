from decimal import Context, Decimal
from fractions import Fraction as F

import pytest
import sympy
from mpmath import mp
from mpmath.libmp import to_rational
from tables import orthogonal, random_rows, times, with_spectrum

import refpca

TEN = F(10)
SPECTRA = {
    "simple": [4, 3, 2, 1],
    "triple": [4, 1, 1, 1],
    "two pairs": [2, 2, 1, 1],
    "zeros": [2, 1, 0, 0],
    "graded": [1, TEN**-20, TEN**-40, TEN**-60],
    "graded far": [TEN**300, TEN**100, 1, TEN**-200, TEN**-350, 0],
    "near tie": [2, 1 + TEN**-120, 1, F(1, 2)],
    "tie beside a near tie": [1 + TEN**-90, 1, 1, TEN**-90, TEN**-90, 0, 0],
    "signs": [3, TEN**-50, 0, -(TEN**-50), -3, -3],
    "beyond doubles": [3 * TEN**5000, 2 * TEN**5000, TEN**5000],
    "beneath doubles": [3 * TEN**-5000, TEN**-5000, TEN**-5000],
    "all equal": [7, 7, 7],
    "all zero": [0, 0],
    "single": [F(-2, 3)],
    "thirty decades": [TEN**-k for k in range(30)],
    "large with ties": [*range(40, 10, -1), 10, 10, 5 + TEN**-70, 5, 0, 0, 0],
}


def rounded(value, digits):
    value = F(value)
    return Context(digits).divide(Decimal(value.numerator), Decimal(value.denominator))


@pytest.mark.parametrize("name", SPECTRA)
def test_known_spectra(name, back_end):
    check_spectrum(SPECTRA[name])


@pytest.mark.parametrize("name", SPECTRA)
def test_known_spectra_in_every_form(name, form):
    check_spectrum(SPECTRA[name])


@pytest.mark.parametrize("digits", [1, 15, 50, 700])
def test_each_mpf_holds_its_digits_and_64_bits_more(digits, back_end):
    result = refpca.eigh(with_spectrum([TEN**30, 7, F(5, 8), F(1, 3), -(TEN**-40), 0]), digits)
    tiny = refpca.eigh([[1, TEN**-12], [TEN**-12, 2]], digits)
    for held, printed in [
        *zip(result.eigenvalues, result.decimals.eigenvalues, strict=True),
        *zip(sum(result.eigenvectors, ()), sum(result.decimals.eigenvectors, ()), strict=True),
        *zip(sum(tiny.eigenvectors, ()), sum(tiny.decimals.eigenvectors, ()), strict=True),
    ]:
        value, true = F(*map(int, to_rational(held._mpf_))), F(printed)
        is_binary = true.denominator.bit_count() == 1
        assert abs(value - true) <= (0 if is_binary else abs(true) / 10**digits / 2**64)


def check_spectrum(values):
    result = refpca.eigh(with_spectrum(values), digits=50)
    assert result.decimals.eigenvalues == tuple(rounded(value, 50) for value in values)
    assert result.multiplicities == tuple(map(values.count, values))
    assert result.rank == len(values) - values.count(0)
    for value, (low, high) in zip(values, result.enclosures.eigenvalues, strict=True):
        assert low <= value <= high
    vectors = zip(orthogonal(len(values)), result.enclosures.eigenvectors, strict=True)
    for k, (true, bounds) in enumerate(vectors):
        if result.multiplicities[k] == 1:
            true = [x if max(true, key=abs) > 0 else -x for x in true]
            assert all(low <= x <= high for x, (low, high) in zip(true, bounds, strict=True))
            assert list(map(F, result.decimals.eigenvectors[k])) == [round(x, 50) for x in true]


def test_irrational_ties_match_sympy():
    block = [[2, 1, 0], [1, 3, 1], [0, 1, 5]]
    doubled = [r + [0] * 3 for r in block] + [[0] * 3 + r for r in block]
    q = orthogonal(6)
    result = refpca.eigh(times(times(list(zip(*q, strict=True)), doubled), q), digits=60)
    roots = sympy.Matrix(block).charpoly().all_roots()[::-1]
    assert result.multiplicities == (2,) * 6
    assert result.decimals.eigenvalues[::2] == tuple(
        Context(60).plus(Decimal(str(r.n(90)))) for r in roots
    )


def test_ring_has_its_closed_form():
    n = 22
    ring = [[2 * (i == j) - ((i - j) % n in (1, n - 1)) for j in range(n)] for i in range(n)]
    result = refpca.eigh(ring, digits=40)
    with mp.workdps(80):
        true = sorted((2 - 2 * mp.cospi(mp.mpf(2 * k) / n) for k in range(n)), reverse=True)
        assert result.decimals.eigenvalues == tuple(Decimal(mp.nstr(x, 40)) for x in true)
    assert result.multiplicities == (1, *[2] * (n - 2), 1)


def test_wilkinson_pairs_are_not_ties():
    n = 41
    matrix = [[abs(i - 20) if i == j else int(abs(i - j) == 1) for j in range(n)] for i in range(n)]
    result = refpca.eigh(matrix, digits=10)
    assert result.text.eigenvalues[0] == result.text.eigenvalues[1]
    assert result.multiplicities == (1,) * n


def test_more_digits_than_int_will_print():
    result = refpca.eigh([[0, 1], [1, 1]], digits=5000)
    context = Context(5100)
    golden = context.divide(context.add(1, context.sqrt(5)), 2)
    assert result.text.eigenvalues[0] == str(Context(5000).plus(golden))
    assert result.text.eigenvalues[0] in repr(result)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("1.25", "1.2"),
        ("1.35", "1.4"),
        ("9.95", "10"),
        (F("1.25") + TEN**-200, "1.3"),
        (F("1.35") - TEN**-200, "1.3"),
    ],
)
def test_rounding_boundaries(value, expected):
    assert (
        refpca.eigh(with_spectrum([value, F(1, 3), -2]), digits=2).text.eigenvalues[0] == expected
    )


def test_back_ends_print_the_same(monkeypatch):
    rows = random_rows(60, 40)
    matrix = times(list(zip(*rows, strict=True)), rows)
    fast = refpca.eigh(matrix, digits=60).to_json()
    monkeypatch.setenv("REFPCA_FAST", "0")
    assert refpca.eigh(matrix, digits=60).to_json() == fast


def test_the_cap_names_what_stayed_open():
    with pytest.raises(refpca.Undecided, match=r"eigenvalues 1 to 2 are equal.* 200 bits"):
        refpca.eigh(with_spectrum([1 + TEN**-200, 1, 0]), digits=10, max_bits=200)


def test_a_solver_that_cannot_converge_ends_undecided(monkeypatch):
    useless = [[1 << 60, 0], [0, 1 << 60]], 60
    monkeypatch.setattr("refpca.engine.search.refine.approximate_eigenvectors", lambda *_: useless)
    with pytest.raises(refpca.Undecided, match="the spectrum"):
        refpca.eigh([[1, 2], [2, 5]], max_bits=2000)


def test_many_close_pairs_are_told_apart(back_end):
    size = 20
    rows = [
        [10**12 * abs(2 * i - size + 1) if i == j else int(abs(i - j) == 1) for j in range(size)]
        for i in range(size)
    ]
    result = refpca.eigh(rows, digits=20)
    assert set(result.multiplicities) == {1}
    # The matrix is unchanged by reversal, so a simple eigenvector is even or odd.
    for k, vector in enumerate(result.decimals.eigenvectors):
        assert vector[::-1] == tuple((-1) ** k * x for x in vector)


def test_asymmetry_is_refused_or_averaged():
    with pytest.raises(refpca.InputError, match=r"differ by 0.5.*symmetrize=True"):
        refpca.eigh([[1, 1], ["1.5", 1]])
    assert refpca.eigh([[1, 1], [3, 1]], 2, symmetrize=True).text.eigenvalues == ("3.0", "-1.0")


@pytest.mark.parametrize("shape", [(5, 3), (3, 5), (4, 4), (1, 3), (3, 1)])
@pytest.mark.parametrize("rank", [0, 1, 3])
def test_svd_rebuilds_the_matrix(shape, rank):
    n, p = shape
    matrix = times(
        random_rows(n, 3, 1, 5),
        [r if k < rank else [0] * p for k, r in enumerate(random_rows(3, p, 2, 5))],
    )
    result = refpca.svd(matrix, digits=40)
    assert result.rank == sympy.Matrix(matrix).rank()
    with mp.workdps(60):
        u, vt, identity = mp.matrix(result.u), mp.matrix(result.vt), mp.eye(min(shape))
        assert mp.norm(u * mp.diag(result.singular_values) * vt - mp.matrix(matrix)) < 1e-36
        assert mp.norm(u.T * u - identity) + mp.norm(vt * vt.T - identity) < 1e-38
