"""Grades the eigenpairs of a symmetric matrix, and a singular value decomposition."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from refpca.analysis.covariance import covariance_of, rational_matrix, symmetric_entries
from refpca.analysis.options import DEFAULT_MAX_BITS
from refpca.checking.answer import Decomposition, Malformed, Vector
from refpca.checking.conventions import Conventions
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.measures import (
    Measure,
    check_unit_size,
    decimals,
    digits_measure,
    fixed_point,
    orthonormality,
    over,
    residual,
    sign_measures,
    worst,
)
from refpca.checking.grading.truth import orthogonality_error, relative_error
from refpca.data.moments import Moments
from refpca.data.table import Table
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.eigensystem import Eigensystem
from refpca.formulas import to_decimal


@dataclass(frozen=True)
class MatrixProblem:
    kind: str
    """eigh or svd."""
    table: Table
    arithmetic: Arithmetic
    k: int | None = None
    """How many values are owed; None takes as many as the answer gives."""


class MatrixTruth:
    """Use it inside the working context of the problem's arithmetic."""

    def __init__(self, problem: MatrixProblem, conventions: Conventions) -> None:
        self.problem, self.conventions, table = problem, conventions, problem.table
        self.is_svd, self.size = problem.kind == "svd", min(table.height, table.width)
        self.noun = "singular values" if self.is_svd else "eigenvalues"
        self.matrix, self._bits = table.enclosure(), problem.arithmetic.true_bits
        symmetric: SymmetricMatrix
        if self.is_svd:
            symmetric = covariance_of(Moments.of_table(table), False, False, Fraction(1)).matrix
        else:
            symmetric = rational_matrix(*symmetric_entries(table, None))
        self._system = Eigensystem(symmetric, self._bits, DEFAULT_MAX_BITS, None, problem.k)
        self._values: dict[int, Decimal] = {}
        self.norm = max(self.value(0), Decimal(0) if self.is_svd else -self.value(self.size - 1))

    def value(self, index: int) -> Decimal:
        if index not in self._values:
            value = to_decimal(self._system.value(index, self._bits).low)
            self._values[index] = value.sqrt() if self.is_svd else value
        return self._values[index]

    def tolerances(self, arithmetic: Arithmetic | None = None) -> tuple[Decimal, Decimal]:
        """For a value or a residual, and for orthonormality."""
        arithmetic, table = arithmetic or self.problem.arithmetic, self.problem.table
        rtol, longest = self.conventions.rtol, max(table.height, table.width)
        relative = relative_error(arithmetic, longest, self.size) + rtol
        relative += 2 * arithmetic.input_u * Decimal(self.size).sqrt()
        value = relative * self.norm + arithmetic.underflow
        return value, orthogonality_error(arithmetic, longest) + rtol


def _check_counts(answer: Decomposition, truth: MatrixTruth) -> None:
    counts = {len(part) for part in (answer.values, answer.left, answer.right) if part is not None}
    if not counts:
        raise Malformed(f"the answer has neither {truth.noun} nor vectors")
    if len(counts) > 1:
        raise Malformed(
            f"one part of the answer has {min(counts)} vectors or values and another {max(counts)}"
        )
    count, owed = counts.pop(), truth.problem.k or 1
    if not owed <= count <= truth.size:
        raise Malformed(f"{count} {truth.noun}, where {max(owed, min(count, truth.size))} are owed")


def _vector_measures(
    answer: Decomposition, truth: MatrixTruth, allowed: Decimal, orthogonality: Decimal
) -> Iterator[Measure]:
    """Av = σu and A'u = σv, where for eigh u is v. One side alone must fit A'A or AA'."""
    right = "vt" if truth.is_svd else "eigenvectors"
    left = answer.left if truth.is_svd else answer.right
    sides = [
        (right, answer.right, left, truth.matrix.T),
        ("u", answer.left, answer.right, truth.matrix),
    ]
    for name, vectors, _, matrix in sides:
        check_unit_size(vectors or [], len(matrix.rows), f"vectors in {name}")
    for name, vectors, partners, matrix in sides:
        if not vectors:
            continue
        images = fixed_point(vectors) @ matrix
        values: Vector = list(map(truth.value, range(len(vectors))))
        limit = allowed
        if partners is None:
            images, partners, limit = images @ matrix.T, vectors, 2 * truth.norm * allowed
            values = [x * x for x in values]
        errors = map(residual, decimals(images), values, partners)
        yield worst(f"residuals of {name}", (over(error, limit) for error in errors), "vector")
        yield orthonormality(f"orthonormality of {name}", vectors, orthogonality)
    yield from sign_measures(answer.right or [], truth.conventions.sign, orthogonality)


def matrix_measures(
    answer: Decomposition, truth: MatrixTruth, arithmetic: Arithmetic | None = None
) -> list[Measure]:
    """Every error that the answer lets us measure. Raises Malformed if it is incomplete."""
    _check_counts(answer, truth)
    allowed, orthogonality = truth.tolerances(arithmetic)
    found = list(_vector_measures(answer, truth, allowed, orthogonality))
    if answer.values is not None:
        if truth.is_svd and min(answer.values) < 0:
            raise Malformed("a singular value is negative")
        errors = (x - truth.value(i) for i, x in enumerate(answer.values))
        found.insert(0, worst(truth.noun, (over(error, allowed) for error in errors), "value"))
    if digits := truth.conventions.min_digits:
        found.append(digits_measure(answer.values or [], truth.value, truth.problem.k or 1, digits))
    return found
