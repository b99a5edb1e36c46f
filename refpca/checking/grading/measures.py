"""An error over its tolerance, and the measures that every problem shares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext
from fractions import Fraction
from typing import TypeVar

from refpca.checking.answer import Malformed, Vector
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.rounded import decimal_context
from refpca.formulas import to_decimal

Rows = Sequence[Sequence[Decimal]]
Cell = TypeVar("Cell")
PERCENT = Decimal("0.01")
INFINITE = Decimal("Infinity")
_ROUGH = decimal_context(8)


@dataclass(frozen=True)
class Measure:
    """One kind of error over its tolerance, at its worst. Up to 1 passes."""

    name: str
    ratio: Decimal
    place: str = ""


def over(error: Decimal, tolerance: Decimal) -> Decimal:
    return abs(error) / tolerance if tolerance else INFINITE if error else Decimal(0)


def worst(name: str, ratios: Iterable[Decimal], noun: str = "component") -> Measure:
    ratio, index = max(((r, -i) for i, r in enumerate(ratios)), default=(Decimal(0), 0))
    return Measure(name, ratio, f"{noun} {1 - index}")


def all_within(measure: Callable[[], Iterable[Measure]]) -> bool:
    try:
        return all(own.ratio <= 1 for own in measure())
    except Malformed:
        return False


def norm(vector: Iterable[Decimal]) -> Decimal:
    return sum((x * x for x in vector), Decimal(0)).sqrt()


def residual(image: Vector, value: Decimal, vector: Vector) -> Decimal:
    return norm(y - value * x for x, y in zip(vector, image, strict=True))


def columns_of(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    return list(map(list, zip(*rows, strict=True)))


def decimals(matrix: Enclosure) -> list[Vector]:
    unit = to_decimal(matrix.unit)
    return [[entry * unit for entry in row] for row in matrix.rows]


def fixed_point(rows: Rows) -> Enclosure:
    """Integers that hold the largest entry to the working digits."""
    places = getcontext().prec - max(max(map(abs, row)) for row in rows).adjusted()
    integers = [[int(entry.scaleb(places)) for entry in row] for row in rows]
    return Enclosure(integers, 0, Fraction(10) ** -places)


def dots(left: Rows, right: Rows) -> list[Vector]:
    """Each row of `left` times each row of `right`."""
    return decimals(fixed_point(left) @ fixed_point(right).T)


def check_unit_size(vectors: Rows, length: int, name: str) -> None:
    if any(len(vector) != length for vector in vectors):
        raise Malformed(f"each of the {name} must have {length} entries")
    if any(abs(entry) > 2 for vector in vectors for entry in vector):
        raise Malformed(f"the {name} are not orthonormal")


def orthonormality(name: str, vectors: Rows, tolerance: Decimal) -> Measure:
    products = enumerate(dots(vectors, vectors))
    defects = (max(abs(x - (i == j)) for j, x in enumerate(row)) for i, row in products)
    return worst(name, (over(defect, tolerance) for defect in defects))


def follows_sign_rule(axis: Vector, rule: str, tolerance: Decimal) -> bool:
    """Where rounding could decide the sign, either sign follows the rule."""
    lead = {"largest": max(axis) + min(axis), "first": axis[0], "sum": sum(axis)}[rule]
    return lead >= -tolerance


def sign_measures(axes: list[Vector], rule: str | None, tolerance: Decimal) -> Iterator[Measure]:
    if rule:
        right = (follows_sign_rule(axis, rule, tolerance) for axis in axes)
        yield worst("signs", (Decimal(0) if flag else INFINITE for flag in right))


def correct_digits(
    values: Vector, true: Callable[[int], Decimal], most: int
) -> tuple[float | None, ...]:
    """Per value; None for one that is exactly 0, which has no digits to get right."""

    def count(value: Decimal, right: Decimal) -> float:
        return round(min(max(0.0, -float(_ROUGH.log10(abs(value / right - 1)))), float(most)), 1)

    return tuple(count(x, true(i)) if true(i) else None for i, x in enumerate(values))


def digits_measure(
    values: Vector, true: Callable[[int], Decimal], owed: int, digits: int
) -> Measure:
    """Relative errors over 10^-digits. A value that is owed and left out counts as 0."""
    given = [*values, *[Decimal(0)] * (owed - len(values))]
    ratios = (
        over(x - true(i), abs(true(i)).scaleb(-digits)) if true(i) else Decimal(0)
        for i, x in enumerate(given)
    )
    return worst("correct digits", ratios)
