"""Looks for the layout or fault behind a failed eigh or SVD. One is named only if it then fits."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial

from refpca.checking.answer import Decomposition
from refpca.checking.diagnosis import LEAKS, Findings, layouts
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.decompositions import MatrixTruth, matrix_measures
from refpca.checking.grading.measures import all_within, columns_of


def _readings(
    answer: Decomposition, truth: MatrixTruth
) -> Iterator[tuple[Findings, Decomposition]]:
    yield from layouts(answer)
    if answer.left:
        yield (
            {"transposed": "the vectors of u are rows"},
            replace(answer, left=columns_of(answer.left)),
        )
        thin = Decomposition(
            answer.values, answer.right and answer.right[: truth.size], answer.left[: truth.size]
        )
        yield {"not-thin": "u or vt is square; give the thin decomposition"}, thin
    values = answer.values or []
    for found, laid_out in layouts(answer):
        if values and laid_out.values and "ascending" not in found:
            order = sorted(range(len(values)), key=values.__getitem__, reverse=True)
            parts = [laid_out.right, laid_out.left]
            if all(part is None or len(part) == len(values) for part in parts):
                vectors = [part and [part[i] for i in order] for part in parts]
                unsorted = {"unsorted": "the values are not in descending order"}
                yield {**found, **unsorted}, Decomposition(sorted(values)[::-1], *vectors)


def _values_fit(given: list[Decimal], true: list[Decimal], allowed: Decimal) -> bool:
    return bool(given) and all(abs(x - y) <= allowed for x, y in zip(given, true, strict=False))


def diagnose_matrix(answer: Decomposition, truth: MatrixTruth) -> Findings:
    for found, reading in _readings(answer, truth):
        if found and all_within(partial(matrix_measures, reading, truth)):
            return found
    allowed, values = truth.tolerances()[0], answer.values or []
    true = list(map(truth.value, range(truth.size)))
    if _values_fit(values, true, allowed):
        if not (answer.right or answer.left):
            return {}
    else:
        squares = [x * x for x in values], [x * x for x in true]
        if truth.is_svd and _values_fit(*squares, truth.norm * allowed):
            return {"squared": "only the squares are accurate, as when A'A is formed"}
        if not truth.is_svd and _values_fit(values, sorted(map(abs, true))[::-1], allowed):
            return {"absolute-values": "the eigenvalues have lost their signs, as in an SVD"}
    for coarser, found in LEAKS:
        if coarser.bits < truth.problem.arithmetic.bits:
            if all_within(partial(matrix_measures, answer, truth, Arithmetic(None, coarser.bits))):
                return found
    return {}
