"""A case in the making, which the generator builds and the shrinker changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from refpca.checking.cases import Case, stored
from refpca.checking.conventions import Conventions
from refpca.checking.grading.truth import Problem, Tolerance, Truth
from refpca.checking.selection import Selection
from refpca.errors import InputError

Rows = list[list[Any]]
_WHITENING_MARGIN = 1000
"""An eigenvalue must be this many tolerances before 1% can be asked of its whitened variance."""
_MOST_SCALING_ERROR = Fraction(1, 4)


def sparse_hint(rows: Rows) -> dict[str, bool]:
    """The option for a table that is mostly zeros."""
    zeros = sum(not x for row in rows for x in row)
    return {"sparse": True} if 2 * zeros > len(rows) * len(rows[0]) else {}


@dataclass(frozen=True)
class Draft:
    problem: str
    dtype: str
    rows: Rows
    """For eigh, only the upper triangle counts."""
    k: int
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, case: Case) -> "Draft":
        options = {k: v for k, v in case.options.items() if k not in ("problem", "precision")}
        rows = [list(map(Fraction, row)) for row in case.block] * case.repeat
        return cls(case.problem, case.dtype, rows, case.k, options)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0]) if self.rows else 0

    def taking(self, rows: Sequence[int], columns: Sequence[int]) -> "Draft":
        options = dict(self.options)
        if "weights" in options:
            options["weights"] = [options["weights"][i] for i in rows]
        if "new_rows" in options:
            options["new_rows"] = [[row[j] for j in columns] for row in options["new_rows"]]
        taken = [[self.rows[i][j] for j in columns] for i in rows]
        return replace(self, rows=taken, options=options)

    def without(self, option: str) -> "Draft":
        return replace(self, options={k: v for k, v in self.options.items() if k != option})

    def case(self, name: str, selection: Selection) -> Case | None:
        """None if it has no answer, or if rounding may excuse a refusal of it."""
        (n, p), rows, options = self.shape, self.rows, dict(self.options)
        if self.problem == "eigh":
            rows = [[rows[min(i, j)][max(i, j)] for j in range(p)] for i in range(p)]
        if not p or (self.problem == "pca" and sum(options.get("weights", [1] * n)) < 2):
            return None
        try:
            data = [[stored(x, self.dtype) for x in row] for row in rows]
            if "new_rows" in options:
                new = options["new_rows"]
                options["new_rows"] = [[stored(x, self.dtype) for x in row] for row in new]
        except InputError:  # an overflow
            return None
        has_rule = "threshold" in options or "rule" in options
        k = min(n, p) if has_rule else min(self.k, n, p)
        head = {"id": name, "hunts": "", "result": "valid", "dtype": self.dtype, "n": n, "p": p}
        kind = {} if self.problem == "pca" else {"problem": self.problem}
        case = Case({**head, "k": k, **kind, **options, "data": data})
        if selection.why_skipped(case):
            return None
        case = selection.adapted(case)
        return case if _is_well_posed(case) else None


def _is_well_posed(case: Case) -> bool:
    if not case.features & {"scale", "whiten", "threshold", "rule"}:
        return True
    problem = case.posed()
    assert isinstance(problem, Problem)
    with problem.arithmetic.working():
        truth = Truth(problem, Conventions())
        tolerance = Tolerance.of(truth)
        if problem.scale and not all(truth.covariance.variances):
            return False
        if problem.scale and tolerance.relative > _MOST_SCALING_ERROR:
            return False
        if problem.whiten:
            return truth.eigenvalue(case.k - 1) > _WHITENING_MARGIN * tolerance.value
        return truth.eigenvalue(0) > tolerance.value
