"""Exact sparse elimination and the simplex method, for the searches. Untrusted."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Generic, TypeVar

from refpca.symbolic.deadline import check_time

Key = TypeVar("Key", bound=Hashable)
Combination = dict[int, Fraction]


def add_multiple(
    target: dict[Key, Fraction], factor: Fraction, other: Mapping[Key, Fraction]
) -> None:
    for key, value in other.items():
        if total := target.get(key, 0) + factor * value:
            target[key] = total
        else:
            target.pop(key, None)


class Span(Generic[Key]):
    """The span of numbered vectors. Reduction removes the keys that come last in `order` first."""

    def __init__(self, order: Callable[[Key], Any]) -> None:
        self.order = order
        self.pivots: dict[Key, tuple[dict[Key, Fraction], Combination]] = {}

    def reduced(self, vector: Mapping[Key, Fraction]) -> tuple[dict[Key, Fraction], Combination]:
        """(rest, combination), such that the vector is the rest plus that combination."""
        rest, combination = dict(vector), Combination()
        while reducible := [key for key in rest if key in self.pivots]:
            check_time()
            key = max(reducible, key=self.order)
            (row, origin), factor = self.pivots[key], rest[key]
            add_multiple(rest, -factor, row)
            add_multiple(combination, factor, origin)
        return rest, combination

    def add(self, number: int, vector: Mapping[Key, Fraction]) -> None:
        rest, combination = self.reduced(vector)
        if rest:
            key = max(rest, key=self.order)
            origin = {number: 1 / rest[key], **{k: -x / rest[key] for k, x in combination.items()}}
            self.pivots[key] = {k: x / rest[key] for k, x in rest.items()}, origin


def nonnegative_combination(
    columns: Sequence[Mapping[Key, Fraction]], target: Mapping[Key, Fraction]
) -> Combination | None:
    """Weights of at least 0 under which the columns add up to the target, if there are any."""
    usable = set(range(len(columns)))
    while True:  # drop a column with an entry that neither the target nor another column can absorb
        signs = {(key, x > 0) for j in usable for key, x in columns[j].items()}
        signs |= {(key, x < 0) for key, x in target.items()}
        kept = {j for j in usable if all((key, x < 0) in signs for key, x in columns[j].items())}
        if kept == usable:
            break
        usable = kept
    right = -1  # the column of right-hand sides
    table: dict[Key, Combination] = {key: {right: abs(x)} for key, x in target.items()}
    for j in sorted(usable):
        for key, x in columns[j].items():
            table.setdefault(key, {})[j] = -x if target.get(key, 0) < 0 else x
    rows = list(table.values())
    basic = [-2 - i for i in range(len(rows))]  # artificial variables, which leave first
    cost: Combination = {}
    for row in rows:
        add_multiple(cost, Fraction(1), row)
    while cost.get(right):
        check_time()
        entering = min((j for j, x in cost.items() if j != right and x > 0), default=None)
        if entering is None:
            return None
        ratios = [
            (row.get(right, 0) / row[entering], basic[i], i)
            for i, row in enumerate(rows)
            if row.get(entering, 0) > 0
        ]
        leaving = min(ratios)[2]
        pivot = rows[leaving] = {j: x / rows[leaving][entering] for j, x in rows[leaving].items()}
        for row in (*rows, cost):
            if row is not pivot and entering in row:
                add_multiple(row, -row[entering], pivot)
        basic[leaving] = entering
    return {j: row[right] for j, row in zip(basic, rows, strict=True) if j >= 0 and right in row}
