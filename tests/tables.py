"""Tables and matrices whose answers are known by construction."""

import os
import random
from copy import deepcopy
from fractions import Fraction

from hypothesis import settings
from hypothesis import strategies as st

CROSS = [[2, 0], [-2, 0], [0, 1], [0, -1]]
ISO = [[1, 0], [-1, 0], [0, 1], [0, -1]]
BITS = 100


def fixed(rows):
    return [[round(x * 2**BITS) for x in row] for row in rows]


def fuzzing(examples):
    """FUZZ=50 makes a long run of the fuzz tests."""
    return settings(max_examples=examples * int(os.environ.get("FUZZ", "1")))


def times(left, right):
    return [
        [sum(a * b for a, b in zip(r, c, strict=True)) for c in zip(*right, strict=True)]
        for r in left
    ]


def orthogonal(size, seed=0):
    """A product of two reflections: exactly orthogonal, with rational entries."""
    generator = random.Random(seed)

    def reflection():
        v = [generator.randint(1, 9) * generator.choice((-1, 1)) for _ in range(size)]
        square = sum(x * x for x in v)
        return [
            [(i == j) - Fraction(2 * a * b, square) for j, b in enumerate(v)]
            for i, a in enumerate(v)
        ]

    return times(reflection(), reflection())


def with_spectrum(values, seed=0):
    """A matrix with these eigenvalues, and the rows of orthogonal(...) as eigenvectors."""
    rows = orthogonal(len(values), seed)
    scaled = [[Fraction(value) * x for x in row] for value, row in zip(values, rows, strict=True)]
    return times(list(zip(*rows, strict=True)), scaled)


def with_axes(lengths, seed=0):
    """Rows ±length * axis, so the eigenvalues are 2 length^2 / (n - 1)."""
    axes = orthogonal(len(lengths), seed)
    return [
        [s * Fraction(k) * x for x in axis]
        for k, axis in zip(lengths, axes, strict=True)
        for s in (1, -1)
    ]


def random_rows(n, p, seed=0, size=1000):
    generator = random.Random(seed)
    return [[generator.randint(-size, size) for _ in range(p)] for _ in range(n)]


@st.composite
def small_tables(draw, least_rows=2, most_rows=7, most_columns=5, size=4):
    """Small integers, so that ties, zeros and rounding boundaries are common."""
    p = draw(st.integers(1, most_columns))
    row = st.lists(st.integers(-size, size), min_size=p, max_size=p)
    return draw(st.lists(row, min_size=least_rows, max_size=most_rows))


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))
    else:
        yield path, value


def changed(document, path, value):
    copy = holder = deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return copy
