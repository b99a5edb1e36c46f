import decimal
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError
from decimal import Decimal
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from oracle import computed, expected, seeded_case
from tables import (
    CROSS,
    ISO,
    orthogonal,
    random_rows,
    small_tables,
    times,
    with_axes,
    with_spectrum,
)

import refpca


@pytest.mark.parametrize("batch", range(6))
def test_agrees_with_the_oracle(batch, form):
    for seed in range(60 * batch, 60 * batch + 60):
        rows, digits, options = seeded_case(seed)
        assert computed(rows, digits, **options) == expected(rows, digits, **options), seed


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(30, 14), (6, 16)])
def test_larger_tables_agree_with_the_oracle(shape, scale, back_end):
    rows = random_rows(*shape)
    assert computed(rows, 45, scale=scale) == expected(rows, 45, scale=scale)


def test_the_json_of_a_small_table():
    answer = json.loads(refpca.pca(CROSS, digits=5).to_json())
    assert (
        answer.items()
        >= {
            "format_version": 1,
            "digits": 5,
            "n_observations": 4,
            "mean": ["0", "0"],
            "scale": None,
            "rank": 2,
            "multiplicities": [1, 1],
            "eigenvalues": ["2.6667", "0.66667"],
            "explained_variance_ratio": ["0.80000", "0.20000"],
            "components": [["1.00000", "0.00000"], ["0.00000", "1.00000"]],
            "retained": {"kaiser": 1, "broken_stick": 1},
        }.items()
    )


@given(small_tables(), st.randoms())
def test_row_order_is_irrelevant(rows, shuffler):
    assert refpca.pca(shuffler.sample(rows, len(rows))) == refpca.pca(rows)


@given(small_tables())
def test_a_shift_moves_only_the_mean(rows):
    plain, moved = refpca.pca(rows), refpca.pca([[x + 10**60 for x in row] for row in rows])
    assert {**moved.to_dict(), "mean": None} == {**plain.to_dict(), "mean": None}


@given(small_tables(), st.integers(0, 9))
def test_a_rotation_keeps_the_spectrum(rows, seed):
    plain, turned = refpca.pca(rows), refpca.pca(times(rows, orthogonal(len(rows[0]), seed)))
    assert (turned.text.eigenvalues, turned.multiplicities) == (
        plain.text.eigenvalues,
        plain.multiplicities,
    )


@given(small_tables())
def test_duplicated_columns_keep_the_shares_and_rank(rows):
    plain = refpca.pca(rows)
    doubled = refpca.pca([row + row for row in rows], keep=plain.n_components)
    assert doubled.rank == plain.rank
    assert doubled.text.explained_variance_ratio == plain.text.explained_variance_ratio


@given(small_tables(), st.integers(1, 25))
def test_twice_the_digits_round_the_same_answer(rows, digits):
    coarse, fine = (refpca.pca(rows, d).decimals for d in (digits, 2 * digits))
    slack = F(1, 2 * 10**digits) + F(1, 2 * 100**digits)
    for a, b in zip(coarse.components, fine.components, strict=True):
        assert all(abs(F(x) - F(y)) <= slack for x, y in zip(a, b, strict=True))
    for x, y in zip(coarse.eigenvalues, fine.eigenvalues, strict=True):
        assert abs(F(x) - F(y)) <= 10 * slack * F(x)


@given(small_tables(), st.data())
def test_integer_weights_repeat_rows(rows, data):
    weights = data.draw(st.lists(st.integers(1, 3), min_size=len(rows), max_size=len(rows)))
    repeated = [row for row, count in zip(rows, weights, strict=True) for _ in range(count)]
    p = len(rows[0])
    a, b = refpca.pca(rows, weights=weights, ddof=1, keep=p), refpca.pca(repeated, keep=p)
    assert {**a.to_dict(), "n_observations": 0} == {**b.to_dict(), "n_observations": 0}


@given(small_tables(least_rows=3), st.data())
def test_moments_merge_in_any_split(rows, data):
    rows = [[F(x, i + 1) for x in row] for i, row in enumerate(rows)]
    cut = data.draw(st.integers(1, len(rows) - 1))
    assert refpca.pca(refpca.Moments.of(rows[cut:]) + refpca.Moments.of(rows[:cut])) == refpca.pca(
        rows
    )


@pytest.mark.parametrize("scale", [False, True])
def test_keeping_a_few_prints_the_same_digits(scale, back_end):
    rows = random_rows(50, 24)
    few, every = (refpca.pca(rows, 40, scale=scale, keep=keep) for keep in (2, None))
    assert few.text.components == every.text.components[:2]
    assert few.text.explained_variance_ratio == every.text.explained_variance_ratio[:2]
    assert few.text.transform(rows[:3]) == tuple(r[:2] for r in every.text.transform(rows[:3]))
    assert (few.rank, few.retained) == (every.rank, every.retained)
    with mp.workdps(60):
        assert abs(few.relative_error**2 - sum(every.explained_variance_ratio[2:])) < 1e-38


@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_rules_at_and_beside_a_tie(nudge):
    def fit(values, **options):
        return refpca.pca_from_covariance(with_spectrum(values), 5, **options)

    tiny = F(nudge, 10**90)
    assert fit([3, 2 + tiny, 1 - tiny]).retained["kaiser"] == 1 + (nudge > 0)
    assert fit([12, 5 + tiny, 1 - tiny]).retained["broken_stick"] == 1 + (nudge > 0)
    assert fit([5, 3 + tiny, 1, 1 - tiny], keep="80%").n_components == 2 + (nudge < 0)


def test_a_rational_sum_of_irrational_eigenvalues_reaches_its_threshold():
    assert (
        refpca.pca_from_covariance([[8, 4, 0], [4, 12, 0], [0, 0, 5]], keep="80%").n_components == 2
    )
    matrix = [[8, 4, 0, 0], [4, 12, 0, 0], [0, 0, 3, 1], [0, 0, 1, 2]]
    assert refpca.pca_from_covariance(matrix, keep="80%").n_components == 2


def test_the_five_dimensional_broken_stick_example_keeps_two():
    assert (
        refpca.pca_from_covariance(
            with_spectrum([50, 30, 10, 6, 4]), keep="broken-stick"
        ).n_components
        == 2
    )


def test_keeping_one_of_a_nearly_tied_scaled_matrix():
    matrix = [[1, "1e-20", 0], ["1e-20", 2, "3e-20"], [0, "3e-20", 3]]
    one, every = (refpca.pca_from_covariance(matrix, 50, scale=True, keep=k) for k in (1, 3))
    assert one.components == every.components[:1]


def test_degenerate_tables():
    equal = refpca.pca([[1, 2]] * 3, keep="90%")
    assert (equal.rank, equal.explained_variance_ratio, equal.eigenvalues) == (0, None, ())
    assert equal.text.inverse_transform([[]])[0][1].startswith("2.000")
    assert refpca.pca([[1, 2, 3]] * 2).text.eigenvalues == ("0", "0")
    assert refpca.pca(ISO, keep="kaiser").transform(ISO) == ((),) * 4
    assert "repeated eigenvalue" in refpca.pca(ISO, keep=1).notices[0]
    indefinite = refpca.pca_from_covariance([[1, 2], [2, 1]], 2)
    assert indefinite.text.eigenvalues == ("3.0", "-1.0")
    assert indefinite.explained_variance_ratio is None
    assert "negative eigenvalue" in repr(indefinite)


def test_scores_whitening_and_reconstruction_have_their_closed_forms():
    rows = [[x + 7 for x in row] for row in with_axes([5, 2, F(1, 10**30)])]
    fit = refpca.pca(rows, 20, keep=2)
    assert [abs(x) for x in fit.decimals.transform(rows)[0]] == [5, 0]
    assert abs(fit.decimals.transform(rows, whiten=True)[2][1]) == Decimal("1.5811388300841896660")
    for row, back, left in zip(
        rows[:4], fit.enclosures.reconstruct(rows), fit.residuals(rows), strict=False
    ):
        assert all(low <= x <= high for x, (low, high) in zip(row, back, strict=True))
        assert left == (0, 0, 0)
    assert fit.text.inverse_transform(fit.text.transform(rows)) == fit.text.reconstruct(rows)
    assert fit.text.relative_error == "1.8569533817705186315e-31"
    assert refpca.pca(rows, 5).text.transform(rows)[4][2].lstrip("-") == "1.00000e-30"


@pytest.mark.parametrize("scale", [True, [2, "0.001", 5]])
@pytest.mark.parametrize("whiten", [False, True])
def test_scaled_round_trip(scale, whiten):
    rows = random_rows(9, 3)
    fit = refpca.pca(rows, 40, scale=scale)
    back = fit.decimals.inverse_transform(fit.text.transform(rows, whiten), whiten)
    assert (
        max(
            abs(F(x) - y)
            for a, b in zip(back, rows, strict=True)
            for x, y in zip(a, b, strict=True)
        )
        < 1e-30
    )


def test_factor_pattern_and_loadings():
    fit = refpca.pca_from_covariance([[1, "0.5"], ["0.5", 1]], 6)
    assert fit.text.factor_pattern == (("0.86603", "0.500000"), ("0.86603", "-0.500000"))
    assert fit.text.loadings == (("0.707107", "0.707107"), ("0.707107", "-0.707107"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: refpca.pca([[1, 2], [1, 3]], scale=True), "x1.*constant"),
        (lambda: refpca.pca([[1, 2]]), "divisor is not positive"),
        (lambda: refpca.pca(CROSS, weights=[1, -1, 1, 1]), r"weights\[1\].*negative"),
        (lambda: refpca.pca(CROSS, weights=dict.fromkeys(range(4), 5)), "a sequence"),
        (lambda: refpca.pca(CROSS, scale={1, 2}), "scale must"),
        (lambda: refpca.pca(CROSS, center="False"), "center must"),
        (lambda: refpca.pca(CROSS, weights=[1, 1]), "one weight per row"),
        (lambda: refpca.pca(CROSS, weights=[1] * 5), "one weight per row"),
        (lambda: refpca.pca(CROSS, weights=[0] * 4, ddof=-1), "every weight is 0"),
        (lambda: refpca.pca([[1, 2], [3, float("nan")]]), "row 1, column 1.*missing"),
        (lambda: refpca.pca([[1, float("inf")], [3, 1.0]]), "row 0, column 1.*infinite"),
        (lambda: refpca.pca([[1, 2], [3]]), "row 1.*length 1"),
        (lambda: refpca.pca([1, 2, 3]), "not a sequence"),
        (lambda: refpca.pca(["12", "34"]), "not a sequence"),
        (lambda: refpca.pca("table.csv"), "refpca.read"),
        (lambda: refpca.pca([]), "no rows"),
        (lambda: refpca.pca([["1e999999999"], [1]]), "exponent"),
        (lambda: refpca.pca(CROSS, digits=10**9), "digits must"),
        (lambda: refpca.pca(CROSS, keep=3), "lower it to 2"),
        (lambda: refpca.pca(CROSS, keep=0.9), '"90%"'),
        (lambda: refpca.pca(CROSS, keep="101%"), "at most 100%"),
        (lambda: refpca.pca(CROSS, scale=[1, 0]), "x2 is not positive"),
        (lambda: refpca.pca([[1, 1], [2, 2]]).transform(CROSS, whiten=True), "component 2"),
        (lambda: refpca.pca(CROSS).transform([[1, 2, 3]]), "length 3"),
        (lambda: refpca.pca_from_covariance([[1, 2], [2, 1]], keep="90%"), "negative eigenvalue"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(refpca.InputError, match=message):
        call()


def test_results_are_frozen_and_pickle():
    rows = random_rows(4, 6)
    fit = refpca.pca(rows, scale=True)
    with pytest.raises(FrozenInstanceError):
        fit.eigenvalues = ()
    copy = pickle.loads(pickle.dumps(fit))
    assert copy == fit
    assert copy.transform([[10**40] * 6]) == fit.transform([[10**40] * 6])


@pytest.mark.parametrize(("shape", "digits"), [((40, 20), 30), ((9, 3), 900), ((3, 5), 900)])
def test_a_pickle_needs_no_extra_to_open(shape, digits):
    rows = random_rows(*shape)
    fit = refpca.pca(rows, digits, scale=True)
    assert fit.to_json() and fit.factor_pattern and fit.transform(rows, whiten=fit.rank == 20)
    stored = pickle.dumps(fit)
    assert b"flint" not in stored and b"numpy" not in stored


def test_ambient_state_is_neither_read_nor_changed():
    matrix = with_spectrum([1, F(1, 10**40), F(1, 10**80)])
    usual, state = refpca.eigh(matrix, 50), random.getstate()
    hostile = decimal.Context(
        2, decimal.ROUND_UP, capitals=0, traps=list(decimal.getcontext().traps)
    )
    with mp.workdps(5), decimal.localcontext(hostile) as context:
        result = refpca.eigh(matrix, 50)
        assert (result.eigenvectors, repr(result)) == (usual.eigenvectors, repr(usual))
        assert (mp.dps, context.prec, any(context.flags.values())) == (5, 2, False)
    assert random.getstate() == state
    with mp.workdps(70):
        assert abs(result.eigenvectors[0][0] - mp.mpf(result.text.eigenvectors[0][0])) < 1e-68


def test_threads_can_share_a_result():
    rows = random_rows(12, 6)
    queries = [[[10**k] * 6] for k in range(0, 400, 25)]
    with ThreadPoolExecutor(8) as pool:
        shared = list(pool.map(refpca.pca(rows).text.transform, queries))
    assert shared == [refpca.pca(rows).text.transform(query) for query in queries]
