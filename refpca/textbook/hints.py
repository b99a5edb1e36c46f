"""Hints for `refpca.reference`, which proves them or rejects them."""

from collections.abc import Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from math import lcm

from refpca.engine.bounds.rounded import decimal_context
from refpca.formulas import Dense, whole_numbers
from refpca.reference.eigenpairs import Guesser
from refpca.reference.spectrum import Hint, Matrix, Pencil
from refpca.textbook.lagrange import lagrange_components

_TIED_WITHIN = Fraction(1, 2**65)  # for entries; their squares tie within twice as much


def as_hint(
    pencil: Pencil,
    unit: Fraction,
    eigenvalues: Sequence[Fraction],
    eigenvectors: Sequence[Sequence[Fraction]],
    roots: Sequence[tuple[Sequence[Fraction], Matrix]] = (),
) -> Hint:
    """In integers, with a unit at least this fine.

    `roots` has monic polynomials in the eigenvalue, each with its null vectors.
    """
    one = whole_numbers([unit, *eigenvalues, *(x for row in eigenvectors for x in row)])[1]
    common = lcm(*pencil.divisors, *range(1, len(eigenvalues) + 1))
    return Hint(
        one,
        [int(x * one) for x in eigenvalues],
        [[max(-one, min(int(x * one), one)) for x in row] for row in eigenvectors],
        common,
        [[int(c * (one * common) ** k) for k, c in enumerate(own, 1)] for own, _ in roots],
        [null_vectors for _, null_vectors in roots],
    )


def _signed(axis: list[Fraction]) -> list[Fraction]:
    """The first of the largest entries must be positive."""
    largest = max(map(abs, axis))
    lead = next(x for x in axis if abs(x) * (1 + _TIED_WITHIN) > largest)
    return axis if lead > 0 else [-x for x in axis]


def lagrange_hints(digits: int) -> Guesser:
    """Hints of so many digits by `lagrange_components`, for distinct positive eigenvalues.

    >>> from refpca import formulas, reference
    >>> X = formulas.matrix([[1, 2], [3, 3], [4, 7]])
    >>> reference.pca(X, lagrange_hints(30), 10)["eigenvalues"]
    ['8.873143155', '0.4601901786']
    """

    def guess(pencil: Pencil) -> Hint:
        with localcontext(decimal_context(2 * digits)):
            roots = [Decimal(divisor).sqrt() for divisor in pencil.divisors]
            S = Dense.of(
                [entry / (a * b) for entry, b in zip(row, roots, strict=True)]
                for row, a in zip(pencil.core, roots, strict=True)
            )
        found = lagrange_components(S, digits)
        axes = [_signed(list(map(Fraction, component.axis.entries))) for component in found]
        values = [Fraction(component.value) for component in found]
        return as_hint(pencil, Fraction(1, 100**digits), values, axes)

    return guess
