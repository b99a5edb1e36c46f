"""Every form of integer matrix must agree with the definitions, and so must a trial's residuals."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
from tables import times

from refpca.engine.bounds.matrices import Pencil
from refpca.engine.integers import bigint, limbs
from refpca.engine.integers.bigint import ceil_sqrt, floor_sqrt
from refpca.engine.integers.limbs import Limbs
from refpca.engine.search.residuals import Held, ResidualState
from refpca.errors import RefpcaError


def drawn(pick, height, width):
    """Entries that favour the edges of digits, where carries and signs go wrong."""
    bits = pick.choice([0, 1, 15, 16, 17, 32, 47, 48, 61, 62, 63, 64, 65, 130, 400])
    edges = [0, -1, 2**bits, 2**bits - 1, -(2**bits), 1 - 2**bits, -1 - 2**bits]
    draw = pick.choice([lambda: pick.choice(edges), lambda: pick.randint(-(2**bits), 2**bits)])
    return [[draw() for _ in range(width)] for _ in range(height)]


def transposed(rows):
    return list(map(list, zip(*rows, strict=True)))


def operated(pick, held, rows):
    """One random operation, on the form and by definition."""
    height, width = len(rows), len(rows[0])
    other, side = drawn(pick, height, width), pick.randint(1, 4)
    lift = pick.choice([0, 16, 80])
    second = held.of(other).shifted(lift)
    pairs = [
        [(x, y << lift) for x, y in zip(a, b, strict=True)]
        for a, b in zip(rows, other, strict=True)
    ]
    match pick.choice("+-@*<>Tts."):
        case "+":
            return held + second, [[x + y for x, y in row] for row in pairs]
        case "-":
            return held - second, [[x - y for x, y in row] for row in pairs]
        case "@":
            right = drawn(pick, width, side)
            return held @ held.of(right), times(rows, right)
        case "*":
            (factors,) = drawn(pick, 1, height)
            return held.scaled(factors), [
                [f * x for x in row] for f, row in zip(factors, rows, strict=True)
            ]
        case "<":
            bits = pick.choice([0, 1, 15, 16, 17, 64])
            return held.shifted(bits), [[x << bits for x in row] for row in rows]
        case ">":
            bits = pick.choice([1, 15, 16, 17, 64, 100, 1000])
            return held.shifted(-bits), [[x >> bits for x in row] for row in rows]
        case "T":
            return held.T, transposed(rows)
        case "t":
            chosen = pick.choices(range(height), k=side)
            return held.take(chosen), [rows[i] for i in chosen]
        case "s":
            return held.stack([second, held]), [[y for _, y in row] for row in pairs] + rows
    assert held.dots(second) == [sum(x * y for x, y in row) for row in pairs]
    return held, rows


def test_chains_of_operations_equal_their_definitions(form):
    pick = random.Random(0)
    for _ in range(400):
        rows = drawn(pick, pick.randint(1, 4), pick.randint(1, 4))
        held = form.of(rows)
        for _ in range(pick.randint(0, 6)):
            held, rows = operated(pick, held, rows)
            assert form is not Limbs or abs(held._planes).max() <= held._largest <= 2**53
        assert (held.plain(), len(held)) == (rows, len(rows))
        assert {type(x) for row in held.plain() for x in row} == {int}
        largest = [max(map(abs, row)) for row in rows]
        assert abs(held.length - max(largest).bit_length()) <= 1
        assert all(
            top <= bound <= 2 * top for top, bound in zip(largest, held.row_bounds(), strict=True)
        )


def test_mismatched_shapes_are_refused(form):
    square, row, column = form.of([[1, 2], [3, 4]]), form.of([[1, 2]]), form.of([[1], [2]])
    for operation in (
        lambda: square + row,
        lambda: square - column,
        lambda: square @ row,
        lambda: square.scaled([5]),
        lambda: square.dots(row),
        lambda: square.dots(column),
    ):
        with pytest.raises(ValueError):
            operation()


def test_digits_stay_exact_up_to_the_last_bit_of_binary64():
    top, terms = 2**32 - 1, 2**19 - 1
    # Planes of all ones, so that each sum is as large as it can be.
    planes = numpy.array([65535.0, 65535.0, 0.0])[:, None, None] * numpy.ones((1, terms))
    total = Limbs(planes) @ Limbs(planes).T
    for _ in range(5):
        total = total + total + total
    assert total.rows == [[3**5 * terms * top**2]]
    longer = Limbs(numpy.tile(planes, 2))
    for operation in (lambda: longer @ longer.T, lambda: longer.dots(longer)):
        with pytest.raises(OverflowError):
            operation()


def test_a_faulty_blas_is_caught(monkeypatch):
    def spoil(function):
        def spoiled(*arguments, **options):
            result = function(*arguments, **options)
            result[(0,) * result.ndim] += 1
            return result

        return spoiled

    monkeypatch.setattr(limbs, "_staggered", spoil(limbs._staggered))
    monkeypatch.setattr(numpy, "matmul", spoil(numpy.matmul))
    held = Limbs.of([[2**70, -3], [5, 7]])
    for operation in (lambda: held @ held, lambda: held.dots(held), lambda: held.scaled([2, 3])):
        with pytest.raises(RefpcaError, match="REFPCA_FAST=0"):
            operation()


def test_floats_convert_both_ways():
    floats = numpy.array([[2.0**150 * 3, -(2.0**90) - 2.0**40], [-2.5, 0.75]])
    held = Limbs.nearest(floats)
    assert held.rows == [[3 << 150, -(2**90) - 2**40], [-2, 1]]
    assert (held.shifted(32).floats() == numpy.rint(floats) * 2**32).all()


@pytest.mark.parametrize("root", [1, 2, 10**9, 10**400])
def test_integer_square_roots(root, back_end):
    squares = [root**2 - 1, root**2, root**2 + 1]
    assert list(map(floor_sqrt, squares)) == [root - 1, root, root]
    assert list(map(ceil_sqrt, squares[1:])) == [root, root + 1]


def test_a_trial_keeps_exact_residuals_through_any_moves(form):
    pick, core = random.Random(1), [[9, -2, 4], [-2, 70000, 1], [4, 1, -5]]
    for _ in range(40):
        trial = ResidualState(Held.of(Pencil(core, [Fraction(1)] * 3), 99), drawn(pick, 3, 3), 20)
        for _ in range(5):
            finer = pick.choice([0, 7, 32, 90])
            X = numpy.array(trial.vectors.plain(), object) * Fraction(1, 2**trial.bits)
            mu = numpy.array(list(map(int, trial.centres)), object) * Fraction(1, 2**trial.places)
            match pick.randrange(3):
                case 0:
                    changes = drawn(pick, 3, 3)
                    trial = trial.moved(form.of(changes), finer)
                    X += numpy.array(changes, object) * Fraction(1, 2**finer)
                case 1:
                    (steps,) = drawn(pick, 1, 3)
                    trial = trial.recentred(steps, finer)
                    mu += numpy.array(steps, object) * Fraction(1, 2**finer)
                case 2:
                    other = trial.moved(form.of([[0] * 3] * 3), finer).recentred([0] * 3, finer)
                    trial = trial.take([2]).joined(other.take([0, 1]))
                    X, mu = X[[2, 0, 1]], mu[[2, 0, 1]]
            one = 2**trial.bits
            assert trial.vectors.plain() == (X * one).tolist()
            assert list(map(int, trial.centres)) == (mu * 2**trial.places).tolist()
            assert list(map(int, trial.squares)) == ((X * X).sum(axis=1) * one**2).tolist()
            residuals = X @ numpy.array(core, object) - mu[:, None] * X
            assert trial.residuals.plain() == (residuals * one * 2**trial.places).tolist()


def test_trials_of_different_matrices_do_not_join():
    one, two = (ResidualState(Held.of(Pencil([[k]], [Fraction(1)]), 9), [[1]], 0) for k in (1, 2))
    with pytest.raises(ValueError, match="different"):
        one.joined(two)


@pytest.mark.parametrize("bits", [3, 100, 5000])
def test_long_scalars_equal_the_standard_library(bits, back_end):
    pick = random.Random(bits)
    a, b, c = (pick.getrandbits(bits) + 1 for _ in range(3))
    x, y = Fraction(-a * c, b), Fraction(b << 70, c)
    for found, true in [
        (bigint.fraction(-a * c, b * c), Fraction(-a, b)),
        (bigint.fraction(0, b), Fraction(0)),
        (bigint.multiplied(x, y), x * y),
        (bigint.divided(x, y), x / y),
    ]:
        assert found.as_integer_ratio() == true.as_integer_ratio() and hash(found) == hash(true)
        assert type(found.numerator) is type(found.denominator) is int
    assert bigint.common_factor([-a * c, 0, b * c]) == math.gcd(a, b) * c
    assert bigint.to_decimal(-a) == Decimal(-a)
    for value in (Decimal(f"-{a}.75"), Decimal(f"{a}e9"), Decimal("0e999")):
        assert bigint.from_decimal(value) == int(value)
