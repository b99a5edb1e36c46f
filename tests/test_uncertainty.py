"""Enclosures hold at the corners of a range, and rounded input says that it is."""

import json
import pickle
from fractions import Fraction as F

import flint
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from mpmath import iv, mp

import refpca

ROUNDING = 1e-11  # of NumPy's own answers


def analysed(X, w, scale, center):
    mean = w @ X / w.sum() * center
    Z = (X - mean) * np.sqrt(w / w.sum())[:, None]
    scales = np.linalg.norm(Z, axis=0)
    values, vectors = np.linalg.eigh((Z.T @ Z) / (np.outer(scales, scales) if scale else 1))
    return values[::-1], vectors.T[::-1], mean, scales


def climbed(objective, X, radii, steps=3):
    """The corner that the gradient points to, found again from each corner."""
    table = X
    for _ in range(steps):
        bumps = np.eye(X.size).reshape(-1, *X.shape) * 1e-6
        slopes = [objective(table + bump) - objective(table - bump) for bump in bumps]
        table = X + radii * np.sign(slopes).reshape(X.shape)
    return table


def assert_inside(values, enclosures):
    for value, (low, high) in zip(values, enclosures, strict=False):
        assert float(low) - ROUNDING <= value <= float(high) + ROUNDING


@pytest.mark.parametrize("seed", range(16))
def test_enclosures_hold_at_the_worst_corners_and_are_narrow(seed):
    chance = np.random.default_rng(seed)
    n, p, scale, center = (3, 7, 9, 12)[seed % 4], 4 - seed % 3, bool(seed // 4 % 2), seed % 5 > 0
    X = np.outer(chance.normal(size=n), chance.normal(size=p) + 2) + chance.normal(size=(n, p)) / 2
    radii, w = chance.uniform(size=(n, p)) * (0.02 if seed < 12 else 0.2), chance.uniform(1, 3, n)
    fit = refpca.pca(X, uncertainty=radii, weights=w, scale=scale, center=center, keep=p)
    bounds, (_, central, *_) = fit.enclosures, analysed(X, w, scale, center)
    goals = [
        lambda T, k=k, s=s: s * analysed(T, w, scale, center)[0][k]
        for k in range(p)
        for s in (1, -1)
    ]
    goals.append(lambda T: abs(analysed(T, w, scale, center)[1][0] @ (central[0] + central[1])))
    tables = [climbed(goal, X, radii) for goal in goals]
    tables += [X + radii * chance.choice([-1, 1], X.shape) for _ in range(20)]
    largest = []
    for table in tables:
        values, vectors, mean, scales = analysed(table, w, scale, center)
        largest.append(values[0])
        assert_inside(values, bounds.eigenvalues)
        assert_inside(values / values.sum(), bounds.explained_variance_ratio)
        assert_inside(values.cumsum() / values.sum(), bounds.cumulative_variance_ratio)
        assert_inside(mean, bounds.mean)
        assert_inside(scales, bounds.scale or ())
        for vector, own, entries, angle in zip(
            vectors, central, bounds.components, fit.angles, strict=True
        ):
            assert np.degrees(np.arccos(min(1, abs(vector @ own)))) <= angle + 1e-5
            middles = np.array([float(sum(ends)) for ends in entries])
            assert_inside(vector * np.sign(vector @ middles), entries)
        for (least, most), count in [
            (fit.retained["kaiser"], sum(values > values.mean())),
            (fit.count_reaching("0.95"), 1 + sum(values.cumsum() < 0.95 * values.sum())),
        ]:
            assert least <= count <= most
    low, high = bounds.eigenvalues[0]
    assert seed >= 12 or high - low <= 2 * np.ptp(largest)


@pytest.mark.parametrize("scale", [False, True])
def test_iris_to_half_a_millimetre(examples, scale):
    iris = refpca.read(examples / "iris.csv")
    fit = refpca.pca(iris, uncertainty="0.05", scale=scale, ddof=0)
    X, w = np.array(iris.cells(), dtype=float), np.ones(150)
    corners = [
        climbed(lambda T, s=s: s * analysed(T, w, scale, True)[0][0], X, 0.05, 1) for s in (1, -1)
    ]
    reached = [analysed(table, w, scale, True)[0][0] for table in corners]
    low, high = fit.enclosures.eigenvalues[0]
    assert low <= reached[1] < reached[0] <= high <= low + 2 * (reached[0] - reached[1])
    assert max(high for _, high in fit.enclosures.cumulative_variance_ratio) == 1
    # Unscaled, the corners themselves round to 4 and to 5.
    assert fit.text.eigenvalues[0] == ("3" if scale else "NaN")
    assert (round(reached[0]) == round(reached[1])) == scale


@pytest.mark.parametrize("scale", [None, False, True])
def test_a_matrix_at_all_of_its_corners(scale):
    C, radius = np.array([[4, 1.5, 0.5], [1.5, 2, -0.25], [0.5, -0.25, 1]]), 2**-6
    solve = refpca.eigh if scale is None else refpca.pca_from_covariance
    result = solve(C, uncertainty=radius, **({} if scale is None else {"scale": scale}))
    largest = []
    for corner in range(64):
        E = np.zeros((3, 3))
        E[np.triu_indices(3)] = [radius * (-1) ** (corner >> k) for k in range(6)]
        S = C + E + np.triu(E, 1).T
        values = np.linalg.eigvalsh(
            S / np.sqrt(np.outer(S.diagonal(), S.diagonal())) if scale else S
        )
        assert_inside(values[::-1], result.enclosures.eigenvalues)
        largest.append(values[-1])
    low, high = result.enclosures.eigenvalues[0]
    assert high - low <= 2 * np.ptp(largest) and "from" in repr(result)


def test_each_way_to_give_a_range_gives_the_same(cli, write):
    rows = [["\N{MINUS SIGN}1.0", "25"], ["3.5", "31"], ["2.0", "70"]]
    fit = refpca.pca(rows, uncertainty="last-digit")
    assert fit == refpca.pca(rows, uncertainty=["0.05", "0.5"])
    path = write("".join(",".join(row) + "\n" for row in rows), "t.csv")
    for given in ("last-digit", "0.05,0.5"):
        printed = cli("fit", path, "--header-rows", "0", "--uncertainty", given, "--format", "json")
        assert json.loads(printed.out) == json.loads(fit.to_json())
    assert cli("fit", path, "--uncertainty", "1", "--scores").status == 2
    whole = [[10, 25], [35, 31], [20, 70]]
    by_number = refpca.pca(whole, uncertainty="0.25")
    assert by_number == refpca.pca([[iv.mpf([x - 0.25, x + 0.25]) for x in row] for row in whole])
    balls = refpca.pca([[flint.arb(x, 0.25) for x in row] for row in whole])
    assert balls.text.eigenvalues == by_number.text.eigenvalues


def test_the_digits_that_survive_are_those_of_the_exact_table():
    rows = [[1, 2], [3, 3], [2, 7]]
    assert (
        refpca.pca(rows, 20, uncertainty=0).text.eigenvalues
        == refpca.pca(rows, 20).text.eigenvalues
    )
    (first, _) = refpca.pca(rows, 50, uncertainty="1e-30").text.eigenvalues
    assert 26 < len(first) < 32 and first == refpca.pca(rows, len(first) - 1).text.eigenvalues[0]
    tied = refpca.pca([[1, 0], [-1, 0], [0, 1], [0, -1]], uncertainty="0.001")
    assert (
        tied.retained["kaiser"] == (0, 1)
        and tied.angles == (90, 90)
        and mp.isnan(tied.components[0][0])
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"uncertainty": -1}, "negative"),
        ({"uncertainty": [1, 2, 3]}, "each of the 2 columns"),
        ({"uncertainty": "half"}, "uncertainty"),
        ({"uncertainty": 2, "scale": True}, "cannot scale x1"),
        ({"uncertainty": "last-digit"}, "no last digit"),
        ({"floats": "round"}, "exact"),
    ],
)
def test_a_bad_range_is_named(options, message):
    with pytest.raises(refpca.InputError, match=message):
        refpca.pca([[1, 2], [F(1, 3), 3], [2, 9]], **options)


def test_rounded_input_shows_itself():
    with mp.workprec(53):
        result = refpca.eigh(mp.hilbert(20))
    true = refpca.eigh([[F(1, i + j + 1) for j in range(20)] for i in range(20)])
    assert "stored binary values" in " ".join(repr(result).split()) and "signs" in result.notices[0]
    assert result.stable_digits[0] >= 13 and result.stable_digits[-1] == 0
    for own, exact, count in zip(
        result.eigenvalues, true.eigenvalues, result.stable_digits, strict=True
    ):
        assert not count or abs(own / exact - 1) < 10**-count
    assert pickle.loads(pickle.dumps(result)).stable_digits == result.stable_digits
    assert true.stable_digits is None and not true.notices

    X = np.random.default_rng(0).normal(size=(6, 2))
    summed = np.c_[X, X.sum(1)]
    assert not refpca.pca(X).notices and min(refpca.pca(X).stable_digits) >= 13
    assert max(refpca.pca(X.astype("float32")).stable_digits) < 8
    for found in (
        refpca.pca(summed, scale=True),
        refpca.svd(summed),
        refpca.svd(summed * (1 + 0.1j)),
    ):
        assert "the rank" in found.notices[0]
    assert "is_euclidean" in refpca.classical_mds(np.linalg.norm(X[:, None] - X, axis=2)).notices[0]
    assert refpca.eigh(np.eye(2), b=X.T @ X, symmetrize=True).stable_digits
    assert refpca.pca([[2.0, 1.5], [1e6, 0.25], [3.0, 1.0]]).stable_digits is None


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_frame_read_as_decimals_gives_the_answer_of_its_file(examples, dtype):
    frame = pd.read_csv(examples / "iris.csv").select_dtypes("float").astype(dtype)
    expected = refpca.pca(refpca.read(examples / "iris.csv"))
    assert refpca.pca(frame, floats="decimal") == expected != refpca.pca(frame)
    assert refpca.pca(frame.to_numpy(), floats="decimal").eigenvalues == expected.eigenvalues
    assert refpca.eigh([[0.1, 0.2j], [-0.2j, 0.4]], floats="decimal").rank == 1


def test_a_float_among_constants_shows_itself():
    hilbert = sp.Matrix(14, 14, lambda i, j: 1.0 / (i + j + 1))
    for found in (refpca.eigh(hilbert * sp.pi), refpca.eigh(hilbert, b=sp.eye(14) * sp.sqrt(2))):
        assert found.stable_digits[0] > 10 and "signs" in found.notices[0]
    fit = refpca.pca([[sp.sin(0.3 * sp.pi), 1], [2, sp.pi], [0, 0]], scale=True)
    assert 10 < min(fit.stable_digits) < 17


def test_decimals_are_read_from_any_float_and_in_later_rows():
    tenth = refpca.eigh([["0.1"]])
    with mp.workdps(60):
        assert refpca.eigh(mp.matrix([["0.1"]]), floats="decimal") == tenth
    assert refpca.eigh(sp.Matrix([[0.1]]), floats="decimal") == tenth
    assert refpca.eigh([[0.1 * sp.pi]], floats="decimal") == refpca.eigh([[sp.pi / 10]])
    X = [[0.1, 0.2], [0.2, 0.5], [0.3, 0.8]]
    fit = pickle.loads(pickle.dumps(refpca.pca(X, floats="decimal")))
    scores = refpca.recheck(fit.certificate(X, scores=True))["scores"]
    assert scores == list(map(list, fit.text.transform(X)))


def test_b_must_be_labelled_in_the_order_of_the_matrix():
    A = pd.DataFrame([[2, 1], [1, 5]], list("xy"), list("xy"))
    with pytest.raises(refpca.InputError, match="another order"):
        refpca.eigh(A, b=A.iloc[::-1, ::-1])


def test_the_command_gives_bounds_in_csv(cli, write):
    path = write("a,b\n2,1\n1,5\n", "m.csv")
    header, first, _ = cli(
        "eigh", path, "--uncertainty", "0.01", "--format", "csv"
    ).out.splitlines()
    assert header == ",eigenvalue,from,to,degrees,a,b"
    assert float(first.split(",")[2]) < (7 + 13**0.5) / 2 < float(first.split(",")[3])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_float_has_the_last_digit_of_its_decimal(dtype):
    result = refpca.eigh(np.array([[5.1]], dtype), uncertainty="last-digit")
    ((low, high),) = result.enclosures.eigenvalues
    assert F("5.0499") < low <= F("5.05") and F("5.15") <= high < F("5.1501")
    assert (
        refpca.pca([[1, 2], [3, 5], [4, 4]], uncertainty=0.1, center=np.True_).text.mean[0] == "3"
    )
