"""Reduces a failing case to a few small numbers that still fail.

Hypothesis shrinks the choices behind a table. This works on the table itself, so it can also drop
one row or clear one cell, and it serves for a case that no generator made.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import count, product
from typing import Any

from refpca.checking.cases import Case
from refpca.checking.families.tables import diagonal
from refpca.checking.fuzzing.drafts import Draft
from refpca.checking.runner import Outcome, Runner
from refpca.checking.selection import Selection
from refpca.checking.verdict import Verdict
from refpca.data.floats import shortest
from refpca.engine.bounds.interval import magnitude, power_of_two
from refpca.engine.bounds.rounding import round_exact

Column = list[Fraction]
Kind = Callable[[Verdict], str]
_SEVERITY_KEPT = 0.5
"""A failure of R tolerances must stay above R to this power, so that it stays beyond doubt."""
_MOST_AXES_TRIED = 4


def _cost(case: Case) -> tuple[int, int, int, int]:
    """Cells count most, then options, then k, and last how hard the numbers are to read."""

    def length(cell: Any) -> int:
        if isinstance(cell, int):
            significant = str(abs(cell)).rstrip("0")
            return 2 * len(str(cell)) + len(significant) + (abs(cell) > 1) if cell else 0
        return 3 * len(shortest(float(cell), case.dtype) if isinstance(cell, Decimal) else cell)

    cells = [x for row in (*case.block, *case.options.get("new_rows", ())) for x in row]
    return len(cells), len(case.options), case.k, sum(map(length, cells))


def _rounded(value: Fraction, digits: int) -> Fraction:
    return Fraction(round_exact(Fraction(value), digits).decimal())


def _coarsened(values: Column, levels: int, keep_offset: bool, keep_unit: bool) -> Column:
    """The same pattern in a few whole steps."""
    start = min(values, key=abs)
    reach = max(abs(x - start) for x in values)
    if not reach:
        return [_rounded(start, 1) * keep_offset] * len(values)
    step = power_of_two(magnitude(Fraction(reach / levels)))
    offset = _rounded(start, 1) * keep_offset / (1 if keep_unit else step)
    unit = _rounded(step, 1) if keep_unit else 1
    return [_rounded(offset, 1) + round((x - start) / step) * unit for x in values]


_SIMPLER_VALUES: list[Callable[[Column], Column]] = [
    *(
        partial(_coarsened, levels=levels, keep_offset=offset, keep_unit=unit)
        for levels, offset, unit in product((1, 4, 32), (False, True), (False, True))
    ),
    lambda values: [_rounded(x, 1) for x in values],
    lambda values: [_rounded(x, 3) for x in values],
    lambda values: [x / 10 for x in values],
    lambda values: [x * 1024 for x in values],
]


_SIMPLER_CELLS: list[Callable[[Column], Column]] = [
    lambda values: [Fraction(0)] * len(values),
    lambda values: [Fraction(1)] * len(values),
    lambda values: [_rounded(x, 1) for x in values],
    lambda values: [_rounded(x, 1) + 1 for x in values],
]
"""Only the first is tried on several cells at once."""


def _is_flat(draft: Draft) -> bool:
    return draft.problem == "pca" and all(row == draft.rows[0] for row in draft.rows)


def _spans(size: int) -> Iterator[range]:
    """Halves, then quarters and so on, each from the end."""
    width = size
    while width > 1:
        width = (width + 1) // 2
        yield from (range(max(0, end - width), end) for end in range(size, 0, -width))


class _Shrinker:
    def __init__(
        self,
        failure: Outcome,
        runner: Runner,
        selection: Selection,
        seconds: float,
        kind: Kind | None,
    ) -> None:
        self._kind = kind
        self.best, self.draft = failure, Draft.of(failure.case)
        self._cost, self._runner, self._selection = _cost(failure.case), runner, selection
        self._names = (f"{failure.case.id}.{step}" for step in count(1))
        self._deadline = time.monotonic() + seconds
        self._least_ratio = (failure.verdict.error_over_tolerance or 0) ** _SEVERITY_KEPT
        self._tried: set[str] = set()

    def _attempt(self, draft: Draft) -> bool:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if _is_flat(draft) and not _is_flat(self.draft):  # that would be a fault of another kind
            return False
        case = draft.case("", self._selection)
        if not case or _cost(case) >= self._cost or (request := case.request()) in self._tried:
            return False
        self._tried.add(request)
        outcome = self._runner.run(case.changed(id=next(self._names)), explain=bool(self._kind))
        ratio = outcome.verdict.error_over_tolerance
        if outcome.verdict.verdict != self.best.verdict.verdict:
            return False
        if self._kind and self._kind(outcome.verdict) != self._kind(self.best.verdict):
            return False
        if self._least_ratio > 1 and (ratio or 0) < self._least_ratio:
            return False
        self.best, self.draft, self._cost = outcome, Draft.of(case), _cost(case)
        return True

    def _drop_options(self) -> None:
        for option in list(self.draft.options):
            self._attempt(self.draft.without(option))
        if new := self.draft.options.get("new_rows"):
            for rows in ([[1] * len(new[0])], new[:1], [[round(Fraction(x)) for x in new[0]]]):
                self._attempt(replace(self.draft, options={**self.draft.options, "new_rows": rows}))

    def _lower_k(self) -> None:
        if self.draft.problem == "pca":
            any(self._attempt(replace(self.draft, k=k)) for k in range(1, min(self.draft.k, 4)))
            while self.draft.k > 1 and self._attempt(replace(self.draft, k=self.draft.k - 1)):
                pass

    def _try_plain_tables(self) -> None:
        """Dropping a row or a column breaks a tie, so start again from the simplest ones."""
        p = self.draft.shape[1]
        if self.draft.problem != "eigh" and p > 1:  # an axis that is orthogonal to the ones vector
            contrast = [[1, -1, *[0] * (p - 2)], [0] * p]
            self._attempt(replace(self.draft.without("weights"), rows=contrast))
        for size in range(1, min(p, _MOST_AXES_TRIED) + 1):
            axes = diagonal([1] * size + [0] * (p - size))
            if self.draft.problem != "eigh":
                axes = [[sign * x for x in axis] for axis in axes[:size] for sign in (1, -1)]
            padded = axes + [[0] * p] * (self.draft.shape[0] - len(axes))
            for rows in (axes, padded):
                if self._attempt(replace(self.draft.without("weights"), rows=rows)):
                    return

    def _drop_lines(self) -> None:
        is_symmetric = self.draft.problem == "eigh"
        for axis in (1,) if is_symmetric else (0, 1):
            for span in _spans(self.draft.shape[axis]):
                kept: list[Any] = [range(size) for size in self.draft.shape]
                if span.start < len(kept[axis]):
                    kept[axis] = [i for i in kept[axis] if i not in span]
                    rows, columns = kept
                    self._attempt(self.draft.taking(columns if is_symmetric else rows, columns))

    def _change(self, places: list[tuple[int, int]], change: Callable[[Column], Column]) -> bool:
        rows = [list(row) for row in self.draft.rows]
        for (i, j), value in zip(places, change([rows[i][j] for i, j in places]), strict=True):
            rows[i][j] = value
        return rows != self.draft.rows and self._attempt(replace(self.draft, rows=rows))

    def _simplify_columns(self) -> None:
        n, p = self.draft.shape
        for columns in (range(p), *([j] for j in range(p))):
            any(self._change(list(product(range(n), columns)), own) for own in _SIMPLER_VALUES)

    def _simplify_cells(self) -> None:
        n, p = self.draft.shape
        filled = [(i, j) for j in range(p) for i in range(n) if self.draft.rows[i][j]]
        for span in (range(len(filled)), *_spans(len(filled))):
            places = [(i, j) for i, j in filled[span.start : span.stop] if self.draft.rows[i][j]]
            for change in _SIMPLER_CELLS if len(span) == 1 else _SIMPLER_CELLS[:1]:
                if places and self._change(places, change):
                    break

    def run(self) -> None:
        before = None
        while before != self._cost:
            before = self._cost
            self._drop_options()
            self._try_plain_tables()
            self._drop_lines()
            self._lower_k()
            if self._cost[0] == before[0]:  # values are worth the time once the shape has settled
                self._simplify_columns()
                self._simplify_cells()


def shrink(
    failure: Outcome, runner: Runner, selection: Selection, seconds: float, kind: Kind | None = None
) -> Outcome:
    """The simplest case with the same verdict that is found in the time, with its diagnosis.

    With `kind`, a failure must also stay of the same kind.
    """
    shrinker = _Shrinker(failure, runner, selection, seconds, kind)
    with suppress(TimeoutError):
        shrinker.run()
    return runner.explained(shrinker.best)
