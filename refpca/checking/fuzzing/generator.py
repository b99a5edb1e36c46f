"""Seeded tables with structure. Each choice comes from a `Random`, which Hypothesis may supply."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from operator import add, mul
from random import Random
from typing import Any, NamedTuple

from refpca.checking.cases import Case
from refpca.checking.families.tables import TWO, along, diagonal, hadamard, reflection, times
from refpca.checking.fuzzing.drafts import Draft, Rows, sparse_hint
from refpca.checking.selection import Selection
from refpca.data.cells import FLOAT_TYPES

_MOST_CELLS_DRAWN = 60
"""A larger table takes its cells from a seed, as Hypothesis bounds the number of draws."""
_TWIST_CHANCE, _OPTION_CHANCE = 0.14, 0.25


class Reach(NamedTuple):
    """How many bits a table may span, so that no square overflows or underflows its type."""

    precision: int
    columns: int
    whole: int


_REACHES = {
    "bfloat16": Reach(8, 6, 12),
    "float16": Reach(11, 2, 0),
    "float32": Reach(24, 8, 16),
    "float64": Reach(53, 30, 200),
    "longdouble": Reach(64, 30, 200),
}
_FLOAT16_LARGEST = 24
# The ranges of the rows and the columns, with their chances. Most tables are tiny, and some reach
# the sizes at which libraries change their method.
_SHAPES = {
    ((2, 8), (1, 5)): 8,
    ((2, 24), (2, 10)): 4,
    ((30, 130), (1, 4)): 3,
    ((2, 8), (9, 24)): 2,
    ((21, 48), (20, 24)): 1,
}
_LARGE_SHAPES = {((25, 64), (25, 44)): 1, ((200, 1200), (1, 3)): 1}


def _shape(rng: Random, is_small: bool) -> tuple[int, int]:
    shapes = _SHAPES if is_small else _SHAPES | _LARGE_SHAPES
    rows, columns = rng.choice([own for own, chances in shapes.items() for _ in range(chances)])
    return rng.randint(*rows), rng.randint(*columns)


def _integers(rng: Random, n: int, p: int, reach: Reach) -> Rows:
    size = rng.choice((1, 3, 10, 1000))
    return [[rng.randint(-size, size) for _ in range(p)] for _ in range(n)]


def _reals(rng: Random, n: int, p: int, reach: Reach) -> Rows:
    one = 1 << reach.precision
    return [[Fraction(rng.randint(-one, one), one) for _ in range(p)] for _ in range(n)]


def _low_rank(rng: Random, n: int, p: int, reach: Reach) -> Rows:
    rank = rng.randint(1, max(1, min(n, p) - 1))
    return times(_integers(rng, n, rank, reach), _integers(rng, rank, p, reach))


def _sparse(rng: Random, n: int, p: int, reach: Reach) -> Rows:
    one_in = rng.choice((3, 8, 20))
    return [[rng.randint(1, 9) * (rng.randint(1, one_in) == 1) for _ in range(p)] for _ in range(n)]


def _axes(rng: Random, p: int) -> Rows:
    """Orthogonal and equally long. Hadamard's, but for one, are orthogonal to the ones vector."""
    kind = rng.randint(0, 2)
    if kind == 0:
        axes = diagonal([1] * p)
    elif kind == 1:
        axes = reflection([1, *(rng.randint(-2, 2) for _ in range(p - 1))])
    else:
        size = 1 << p.bit_length() - 1
        axes = [row + [0] * (p - size) for row in hadamard(size)]
    return rng.sample(axes, len(axes))


def _lengths(rng: Random, count: int, reach: Reach) -> list[Any]:
    """Tied, nearly tied or graded."""
    kind, bits = rng.randint(0, 3), rng.randint(1, reach.precision)
    if kind == 2:
        return [1 + rng.randint(0, 3) * TWO**-bits for _ in range(count)]
    if kind == 3:
        return [TWO ** -(bits * j // count) for j in range(count)]
    copies = rng.randint(2, 4)
    if kind == 1:
        return [rng.randint(1, 4) for _ in range(count)]
    return [count + 1 if j < copies else count + 1 - j for j in range(count)]


def _spectrum(rng: Random, n: int, p: int, reach: Reach) -> Rows:
    axes = _axes(rng, p)
    return along(axes, _lengths(rng, max(1, min(n - 1, len(axes))), reach))


def _signed_spectrum(rng: Random, p: int, reach: Reach) -> Rows:
    axes = _axes(rng, p)
    values = [x * rng.choice((1, 1, -1, 0)) for x in _lengths(rng, len(axes), reach)]
    return times(list(zip(*axes, strict=True)), times(diagonal(values), axes))


def _with_column(rows: Rows, j: int, column: list[Any]) -> Rows:
    return [[*row[:j], x, *row[j + 1 :]] for row, x in zip(rows, column, strict=True)]


def _copy_column(rng: Random, rows: Rows, reach: Reach) -> Rows:
    source, factor = rng.randrange(len(rows[0])), rng.choice((1, -1, 2))
    return _with_column(rows, rng.randrange(len(rows[0])), [factor * row[source] for row in rows])


def _constant_column(rng: Random, rows: Rows, reach: Reach) -> Rows:
    value = rng.choice((0, 1, Fraction(1, 10), Fraction(1462, 100)))
    return _with_column(rows, rng.randrange(len(rows[0])), [value] * len(rows))


def _copy_rows(rng: Random, rows: Rows, reach: Reach) -> Rows:
    return [rng.choice(rows[: len(rows) // 2 + 1]) for _ in rows]


def _balance(rng: Random, rows: Rows, reach: Reach) -> Rows:
    return [[*row[:-1], -sum(row[:-1])] for row in rows]


def _drift(rng: Random, rows: Rows, reach: Reach) -> Rows:
    step, batch = rng.randint(1, 20), rng.randint(1, len(rows))
    if step == 1:
        return sorted(rows)
    return [[x + step * (i // batch) for x in row] for i, row in enumerate(rows)]


def _offset(rng: Random, rows: Rows, reach: Reach) -> Rows:
    size, p = 10 ** rng.randint(1, reach.precision // 4), len(rows[0])
    only = rng.choice((None, rng.randrange(p)))
    offsets = [size * (only in (None, j)) for j in range(p)]
    return [list(map(add, row, offsets)) for row in rows]


def _units(rng: Random, rows: Rows, reach: Reach) -> Rows:
    units = [TWO ** rng.randint(-reach.columns, reach.columns) for _ in rows[0]]
    return [list(map(mul, row, units)) for row in rows]


def _magnitude(rng: Random, rows: Rows, reach: Reach) -> Rows:
    unit = TWO ** rng.randint(-reach.whole, reach.whole)
    return [[x * unit for x in row] for row in rows]


_BASES: tuple[Callable[[Random, int, int, Reach], Rows], ...] = (
    *(_integers, _reals, _low_rank, _sparse, _sparse, _spectrum, _spectrum),
)
_TWISTS: tuple[Callable[[Random, Rows, Reach], Rows], ...] = (
    *(_copy_column, _constant_column, _copy_rows, _balance, _drift),
    *(_offset, _offset, _units, _magnitude),
)


def _within_float16(rows: Rows) -> Rows:
    largest, unit = max(abs(x) for row in rows for x in row), Fraction(1)
    while largest * unit > _FLOAT16_LARGEST:
        unit /= 2
    return [[x * unit for x in row] for row in rows]


def _options(rng: Random, rows: Rows, selection: Selection) -> dict[str, Any]:
    def is_chosen(feature: str) -> bool:
        return feature in selection.features and rng.random() > 1 - _OPTION_CHANCE

    options: dict[str, Any] = {name: True for name in ("scale", "whiten") if is_chosen(name)}
    if is_chosen("weights"):
        options["weights"] = [1, 1, *(rng.randint(0, 4) for _ in rows[2:])]
    if is_chosen("new-rows"):
        pairs = [(rng.choice(rows), rng.choice(rows)) for _ in range(rng.randint(1, 3))]
        options["new_rows"] = [
            [2 * x - y for x, y in zip(a, b[::-1], strict=True)] for a, b in pairs
        ]
    if not options.keys() & {"whiten", "new_rows"}:
        if is_chosen("threshold"):
            options["threshold"] = Decimal(rng.randint(1, 15)) / 16
        elif is_chosen("rule"):
            options["rule"] = rng.choice(("kaiser", "broken-stick"))
    return options | sparse_hint(rows)


def _draft(rng: Random, selection: Selection) -> Draft:
    dtype = rng.choice([name for name in FLOAT_TYPES if name in selection.dtypes])
    reach, (n, p) = _REACHES[dtype], _shape(rng, selection.is_in_software)
    is_symmetric = selection.problem == "eigh"
    n = p if is_symmetric else n
    cells = rng if n * p <= _MOST_CELLS_DRAWN else Random(rng.getrandbits(32))
    base = rng.choice(_BASES)
    if is_symmetric and base in (_spectrum, _low_rank):
        rows = _signed_spectrum(cells, p, reach)
    else:
        rows = base(cells, n, p, reach)
    for twist in (_offset, _units, _magnitude) if is_symmetric else _TWISTS:
        if rng.random() > 1 - _TWIST_CHANCE:
            rows = twist(cells, rows, reach)
    rows = _within_float16(rows) if dtype == "float16" else rows
    side = min(len(rows), p)
    if selection.problem != "pca":
        return Draft(selection.problem, dtype, rows, side)
    k = rng.choice((side, side, rng.randint(1, side), rng.randint(1, 4)))
    return Draft("pca", dtype, rows, k, _options(cells, rows, selection))


def generate(rng: Random, name: str, selection: Selection) -> Case | None:
    """None if the draw does not suit the selection."""
    draft = _draft(rng, selection)
    if case := draft.case(name, selection):
        return case
    for option in ("scale", "whiten", "threshold", "rule"):
        draft = draft.without(option)
    return draft.case(name, selection)
