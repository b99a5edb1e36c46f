"""Enclosures contain the truth, and a digit is given only where they settle it."""

import itertools
import operator
from decimal import Context
from fractions import Fraction as F
from math import ceil, floor

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tables import times

from refpca.engine.bounds import rounding
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval, floor_scaled
from refpca.errors import Undecided


def corners(enclosure):
    """Every matrix whose entries lie at an end of their ranges."""
    width = len(enclosure.rows[0])
    for signs in itertools.product((-1, 1), repeat=width * len(enclosure.rows)):
        yield [
            [
                (x + signs[i * width + j] * enclosure.radius) * enclosure.unit
                for j, x in enumerate(row)
            ]
            for i, row in enumerate(enclosure.rows)
        ]


def contains(enclosure, rows):
    return all(
        abs(true / enclosure.unit - x) <= enclosure.radius
        for a, b in zip(enclosure.rows, rows, strict=True)
        for x, true in zip(a, b, strict=True)
    )


units = st.fractions(F(1, 9), 9, max_denominator=9)
pairs = st.lists(st.integers(-50, 50), min_size=2, max_size=2)
enclosures = st.builds(Enclosure, st.lists(pairs, min_size=2, max_size=2), st.integers(0, 9), units)


@given(enclosures, enclosures, units, units)
def test_enclosure_arithmetic_contains_the_truth(a, b, unit, width):
    factors = [Interval.between(unit, unit + width), Interval.between(width, width)]
    for x in corners(a):
        assert contains(a.in_units(unit), x)
        assert contains(a.trimmed(2), x)
        for end in (unit, unit + width):
            assert contains(a.scale_columns(factors, 3), times(x, [[end, 0], [0, width]]))
        for y in list(corners(b))[::3]:
            assert contains(a @ b, times(x, y))
            assert contains(
                a - b, [[u - v for u, v in zip(*r, strict=True)] for r in zip(x, y, strict=True)]
            )


ends = st.fractions(-50, 50, max_denominator=30)
intervals = st.builds(lambda a, b: Interval.between(min(a, b), max(a, b)), ends, ends)


@example(Interval(1, 2**40 - 1, F(1)), Interval.point(0), F(1, 3), 0)
@example(Interval(2**40 - 2, 2**40 - 1, F(1)), Interval.point(0), F(-7, 3), -1)
@given(intervals, intervals, ends, st.integers(-8, 40))
def test_interval_arithmetic_is_exact_or_rounds_outwards(a, b, value, bits):
    assert ((a + b).low, (a + b).high) == (a.low + b.low, a.high + b.high)
    assert [a.times(value).low, a.times(value).high] == sorted([a.low * value, a.high * value])
    assert (Interval.point(value).low, Interval.point(value).high) == (value, value)
    assert a.outer(bits) == (floor(a.low * F(2) ** bits), ceil(a.high * F(2) ** bits))
    assert floor_scaled(value, bits) == floor(value * F(2) ** bits)
    assert a.is_narrow(abs(bits)) == (a.width * 2 ** abs(bits) <= min(abs(a.low), abs(a.high)))
    for t in (value, a.low, a.high):
        sides = {(end > t) - (end < t) for end in (a.low, a.high)}
        assert a.compare(t) == (sides.pop() if len(sides) == 1 else None)
    if a.low <= 0 <= a.high:
        with pytest.raises(ZeroDivisionError):
            a.reciprocal()
    else:
        inverse, width = a.reciprocal(), 1 / a.low - 1 / a.high
        assert inverse.low <= 1 / a.high <= 1 / a.low <= inverse.high
        assert inverse.width <= width * F(5, 4)


@given(st.fractions(0, 10**9), st.integers(1, 80))
def test_square_roots_are_enclosed(value, bits):
    root = Interval.point(value).sqrt(bits)
    assert root.low**2 <= value <= root.high**2
    assert root.is_narrow(bits)


@pytest.mark.parametrize(
    ("offset", "expected"),
    [(0, 2), (F(1, 2**65), 2), (F(1, 2**63), 3), (1 - F(1, 2**65), 4), (1 - F(1, 2**63), 3)],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_midpoint_zone(offset, expected, sign):
    value = sign * (F(5, 2) + offset) / 100
    assert rounding.round_places(Interval.point(value), 2).mantissa == sign * expected
    (row,) = rounding.round_rows(Enclosure([[value.numerator]], 0, F(1, value.denominator)), [2])
    assert row.mantissas == [sign * expected]


@pytest.mark.parametrize("centre", [2496, 2504, -2496, -2504])
def test_a_straddled_boundary_gives_no_digit(centre):
    with pytest.raises(rounding.Unsettled):
        rounding.round_rows(Enclosure([[centre]], 5, F(1, 1000)), [0])
    assert rounding.round_rows(Enclosure([[centre]], 3, F(1, 1000)), [0])[0].mantissas == [
        round(centre / 1000)
    ]


@pytest.mark.parametrize("boundary", ["1.25e-7", "-1.35e9", "9.95", "-0.995", "1.05"])
@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_correct_rounding_agrees_with_the_decimal_module(boundary, nudge):
    value = F(boundary) * (1 + F(nudge, 10**20))
    interval = Interval.between(value - abs(value) / 10**9, value + abs(value) / 10**8)
    proved = rounding.round_correctly(interval, 2, lambda t: (value > t) - (value < t))
    expected = Context(2).divide(value.numerator, value.denominator)
    assert (proved.decimal(), len(str(abs(proved.mantissa)))) == (expected, 2)
    assert proved.bounds() == ((interval.low, interval.high) if nudge else (value, value))


def test_a_radius_just_past_the_midpoint_zone_gives_no_digit():
    for radius in (1000, 2**20 + 1):
        with pytest.raises(rounding.Unsettled):
            rounding.round_rows(Enclosure([[0]], radius, (F(1, 2) + F(1, 2**63)) / radius), [0])


def test_an_interval_over_two_boundaries_is_refused():
    with pytest.raises(ValueError, match="several"):
        rounding.round_correctly(Interval.between(F("9.84"), F("9.96")), 2, lambda _: 1)


def test_precision_rises_to_the_cap_and_no_further():
    tried = []

    def attempt(bits):
        tried.append(bits)
        assert len(tried) < 50
        raise rounding.Unsettled

    with pytest.raises(Undecided, match="the question"):
        rounding.settle(attempt, 50, 1000, "the question")
    assert (tried[0], tried[-1]) == (50, 1000)


def test_wide_intervals_are_not_rounded():
    with pytest.raises(rounding.Unsettled):
        rounding.round_significant(Interval.between(F("1.24"), F("1.26")), 2)
    with pytest.raises(ValueError, match="several"):
        rounding.round_correctly(Interval.between(F(1), F(2)), 2, lambda _: 1)


@given(st.integers(-400, 400), st.sampled_from([-1, 0, 1]))
def test_decades_are_exact(exponent, nudge):
    assert rounding.decade(F(10) ** exponent * (1 + F(nudge, 10**30))) == exponent - (nudge < 0)


def test_differences_products_and_squares_hold_their_extremes():
    for a, b, c, d in itertools.product((-7, -2, 3), (3, 5), (-4, 1), (1, 6)):
        x, y = Interval(a, b, F(2, 3)), Interval(c, d, F(5, 7))
        for found, operation in ((x - y, operator.sub), (x * y, operator.mul)):
            corners = [operation(s, t) for s in (x.low, x.high) for t in (y.low, y.high)]
            assert (found.low, found.high) == (min(corners), max(corners))
        left, right = Enclosure([[a]], b, x.unit), Enclosure([[c]], d, y.unit)
        x, y, square = left.entry(0, 0), right.entry(0, 0), left.squared().entry(0, 0)
        gap = left.minus_exactly(right).entry(0, 0)
        assert (gap.low, gap.high) == (x.low - y.high, x.high - y.low)
        assert all(square.low <= end**2 <= square.high for end in (x.low, a * x.unit, x.high))
