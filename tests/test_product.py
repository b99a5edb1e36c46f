"""The integer product equals its definition, by whichever method it is made."""

import random

import numpy
import pytest
from tables import random_rows, times

from refpca.engine.integers.backends import gram, product


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 40, 2), (13, 1, 12), (14, 15, 16), (40, 40, 40)])
@pytest.mark.parametrize(
    "bits", [(0, 5), (1, 1), (60, 59), (200, 20), (20, 200), (400, 400), (400, 700)]
)
def test_product_equals_the_definition(shape, bits, back_end):
    n, k, m = shape
    pick = random.Random(0)
    for draw in (lambda b: pick.randint(1 - 2**b, 2**b - 1), lambda b: 2**b - 1):
        left = [[draw(bits[0]) * (-1) ** i for _ in range(k)] for i in range(n)]
        right = [[draw(bits[1]) for _ in range(m)] for _ in range(k)]
        assert product(left, right) == times(left, right)
        assert gram(left) == times(left, list(zip(*left, strict=True)))


@pytest.mark.parametrize("bits", range(1, 18))
def test_packing_survives_the_extreme_entries(bits, monkeypatch):
    monkeypatch.setenv("REFPCA_FAST", "0")
    top = 2**bits - 1
    left, right = [[top] * 15, [-top] * 15] * 5, [[255, -255] * 5] * 15
    assert product(left, right) == times(left, right)


def test_a_tall_product_is_made_in_slabs():
    left, right = random_rows(9000, 12), random_rows(12, 12, size=2**70)
    assert product(left, right) == (numpy.array(left, object) @ numpy.array(right, object)).tolist()


def test_product_rejects_mismatched_shapes():
    for left, right in (([[1, 2], [1, 2, 3]], [[1], [2]]), ([[1, 2]], [[1], [2, 3]])):
        with pytest.raises(ValueError, match="shapes"):
            product(left, right)
