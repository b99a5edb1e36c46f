"""Writes a Coq file that says what Python's checker returns, on good and on tampered input.

    python compare.py > Comparison.v

Coq accepts the file only if the translated checker computes the same verdicts and radii.
"""

import random
import sys
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import refpca
from refpca.reference import spectrum

TAMPERINGS = 24  # of each certificate
_COUNTS = {"digits", "multiplicities", "rank", "retained"}  # natural numbers in Coq
_ROWS = [["5.1", "3.5", "1.4"], ["4.9", "3", "1.5"], ["7", "3.2", "4.7"], ["6.3", "3.3", "6"]]
_IRRATIONAL_TIES = [[1, 1, 0, 0], [1, 2, 0, 0], [0, 0, 1, 1], [0, 0, 1, 2]]


def results() -> Iterator[Any]:
    yield refpca.pca(_ROWS, 20)
    yield refpca.pca(_ROWS, 8, scale=True, weights=[1, "0.5", 2, 3])
    yield refpca.pca(_ROWS[:2], 6, center=False, scale=[1, 2, "0.3"], ddof=0)
    yield refpca.pca_from_covariance(_IRRATIONAL_TIES, 10)
    yield refpca.pca_from_covariance([[2, 1, 1], [1, 2, 1], [1, 1, 2]], 5, keep="kaiser")
    yield refpca.eigh([["-0.125", 0], [0, "2.5e7"]], 2)
    yield refpca.svd([[1, 2], [2, 4], [3, 6]], 7)


def checked(result: Any) -> list[Any]:
    """The problem, the hint and the claim that a recheck of this result puts to the checker."""
    certificate = result.certificate()
    name = "accepts_table" if certificate["options"]["problem"] == "pca" else "accepts"
    with patch.object(spectrum, name, wraps=getattr(spectrum, name)) as checker:
        refpca.recheck(certificate)
    return list(checker.call_args.args)


def tampered(value: Any, chance: random.Random, is_count: bool = False) -> Any:
    """A copy with one number changed, or with one list a place shorter or longer."""
    if isinstance(value, tuple):
        record: Any = value
        field = chance.choice(record._fields)
        changed = tampered(getattr(record, field), chance, field in _COUNTS)
        return record._replace(**{field: changed})
    if isinstance(value, list):
        if not value or chance.random() < 0.1:
            return chance.choice([value[:-1], value + value[-1:]])
        k = chance.randrange(len(value))
        return [*value[:k], tampered(value[k], chance, is_count), *value[k + 1 :]]
    if isinstance(value, bool):
        return not value
    number = chance.choice([value + 1, value - 1, -value, 0, 2 * value])
    return abs(number) if is_count else number


def gallina(value: Any, is_count: bool = False) -> str:
    if isinstance(value, tuple):
        record: Any = value
        fields = (gallina(own, key in _COUNTS) for key, own in record._asdict().items())
        return f"(make_{type(value).__name__} {' '.join(fields)})"
    if isinstance(value, list):
        return f"[:: {'; '.join(gallina(own, is_count) for own in value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value}%nat" if is_count else f"({value:#x})%Z"


def equation(problem: Any, hint: spectrum.Hint, claim: spectrum.Claim) -> tuple[str, bool]:
    is_table = isinstance(problem, spectrum.Table)
    name = "accepts_table" if is_table else "accepts"
    verdict: bool = getattr(spectrum, name)(problem, hint, claim)
    pencil = spectrum.covariance(problem) if is_table else problem
    radius = spectrum.radius_of(pencil, hint, spectrum.skew_of(hint))
    return (
        f"let m := {gallina(problem)} in let h := {gallina(hint)} in\n"
        f"({name} m h {gallina(claim)}, radius_of {'(covariance m)' if is_table else 'm'} h "
        f"(skew_of h)) = ({gallina(verdict)}, {gallina(radius)})"
    ), verdict


def main() -> None:
    chance, verdicts = random.Random(0), []
    print("From Coq Require Import ZArith.\nFrom mathcomp Require Import all_ssreflect.")
    print("From Refpca Require Import Records Checker.")
    # Each goal is closed and then dropped, as keeping it would compute it a second time.
    for good in map(checked, results()):
        cases = [list(good) for _ in range(1 + TAMPERINGS)]
        for number, case in enumerate(cases[1:]):
            case[number % len(case)] = tampered(case[number % len(case)], chance)
        for case in cases:
            try:
                text, verdict = equation(*case)
            except (ArithmeticError, LookupError, ValueError):
                continue  # Python gives no value, so there is nothing to agree with
            print(f"Goal {text}.\nProof. vm_compute. reflexivity. Abort.")
            verdicts.append(verdict)
    print(f"{sum(verdicts)} accepted, {verdicts.count(False)} rejected", file=sys.stderr)


if __name__ == "__main__":
    main()
