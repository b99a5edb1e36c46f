"""Which cases an implementation is sent, and in what form."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from refpca.checking.answer import PARTS
from refpca.checking.cases import FEATURES, Case, all_cases
from refpca.checking.grading.arithmetic import checked_bits
from refpca.data.cells import FLOAT_TYPES
from refpca.errors import InputError
from refpca.messages import listing

_HARDWARE_BITS = FLOAT_TYPES["longdouble"][0]
MOST_SOFTWARE_COLUMNS, MOST_SOFTWARE_CELLS = 24, 2000


def select(patterns: Sequence[str], problem: str = "pca") -> list[Case]:
    """The cases with these ids, in these families, or matching these globs; all if none."""

    def matches(case: Case, pattern: str) -> bool:
        return fnmatchcase(case.id, pattern) or case.id.startswith(pattern.rstrip("/") + "/")

    own = [case for case in all_cases() if case.problem == problem]
    for pattern in patterns:
        if not any(matches(case, pattern) for case in own):
            others = [case.problem for case in all_cases() if matches(case, pattern)]
            families = listing(sorted({case.family for case in own}), 40)
            remedy = f"give --problem {others[0]}" if others else f"the families are {families}"
            raise InputError(f"no case of {problem} matches {pattern!r}; {remedy}")
    return [case for case in own if not patterns or any(matches(case, p) for p in patterns)]


def dtypes_for(precision: int | None) -> tuple[str, ...]:
    """The types whose tables a solver of this precision holds exactly."""
    if precision is None:
        return ("float64",)
    held = [name for name, (bits, _, _) in FLOAT_TYPES.items() if bits <= checked_bits(precision)]
    return tuple(held[-2:] if held[-1] == "longdouble" else held[-1:])


@dataclass(frozen=True)
class Selection:
    problem: str = "pca"
    dtypes: Collection[str] = ("float64",)
    features: Collection[str] = ()
    precision: int | None = None
    max_k: str | int | None = None
    """A count, "-1" for one fewer than min(n, p), or a share of that such as "50%"."""
    any_size: bool = False
    """Whether arithmetic in software gets the large cases too."""

    def __post_init__(self) -> None:
        for name, given, known in (
            ("problem", [self.problem], PARTS),
            ("dtype", self.dtypes, FLOAT_TYPES),
            ("feature", self.features, FEATURES),
        ):
            if unknown := [own for own in given if own not in known]:
                raise InputError(
                    f"there is no {name} {unknown[0]!r}; choose from {', '.join(known)}"
                )
        if self.precision is not None:
            checked_bits(self.precision)
        if self.max_k is not None and not re.fullmatch(
            r"-?[1-9]\d{0,6}|[1-9]\d?%", str(self.max_k)
        ):
            raise InputError(
                "max_k (--max-k) must be a count, or -1 for one fewer than min(n, p), or a share "
                "of that such as 50%"
            )

    @property
    def is_in_software(self) -> bool:
        return (self.precision or 0) > _HARDWARE_BITS

    def largest_k(self, n: int, p: int) -> int:
        side, limit = min(n, p), str(self.max_k or min(n, p))
        if limit.endswith("%"):
            return side * int(limit[:-1]) // 100
        return side + int(limit) if limit.startswith("-") else min(side, int(limit))

    def why_skipped(self, case: Case) -> str | None:
        is_widened = case.dtype == "float64" and "longdouble" in self.dtypes
        if case.dtype not in self.dtypes and not is_widened:
            return f"needs --dtype {case.dtype}"
        if lacking := sorted(case.features - set(self.features)):
            return f"needs --features {','.join(lacking)}"
        n, p = case.record["n"], case.record["p"]
        if self.max_k and case.result != "invalid":
            least = case.k if case.features & {"threshold", "rule"} else 1
            if self.largest_k(n, p) < least:
                return "needs a larger --max-k"
        is_large = p > MOST_SOFTWARE_COLUMNS or case.cells > MOST_SOFTWARE_CELLS
        if self.is_in_software and is_large and not self.any_size:
            return "needs its id in --only, being large for this precision"
        return None

    def adapted(self, case: Case) -> Case:
        """The case as it is sent. It holds no key that was not asked for."""
        is_widened = case.dtype not in self.dtypes
        limit = self.largest_k(case.record["n"], case.record["p"]) if self.max_k else case.k
        return case.changed(
            dtype="longdouble" if is_widened else case.dtype,
            k=max(1, min(case.k, limit)),
            precision=self.precision,
            sparse=case.record.get("sparse") if "sparse" in self.features else None,
        )
