"""Lets a textbook algorithm supply the guess. The certificate, and so the digits, are the same."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from refpca.engine.integers.product import largest_row_sum
from refpca.engine.search.planning import Basis
from refpca.engine.search.residuals import Approximable
from refpca.errors import InputError

METHODS = ("auto", "lagrange", "deflation", "als")
MAX_SIZE = 200
_DIGITS, _BITS = 8, 60
_WORK = 1_500_000  # matrix entries visited by all the sweeps together


@dataclass
class TextbookGuesser:
    """The algorithms that take a table are given the matrix itself, which has the same axes."""

    method: str
    shifted: bool
    stalled: int = 0

    def __call__(self, matrix: Approximable) -> Basis:
        from refpca import textbook

        size = matrix.size
        if size > MAX_SIZE:
            raise InputError(
                f"method {self.method} is limited to {MAX_SIZE} variables or rows; use auto"
            )
        rows = matrix.enclose(2 * _BITS).rows
        steps = max(2, min(2000, _WORK // size**3))
        rows = [[rows[min(i, j)][max(i, j)] for j in range(size)] for i in range(size)]
        # A shift keeps the axes, and makes a matrix with negative eigenvalues definite.
        shift = largest_row_sum(rows) if self.shifted else 0
        rows = [[x + shift * (i == j) for j, x in enumerate(row)] for i, row in enumerate(rows)]
        if self.method == "lagrange":
            found = textbook.lagrange_components(rows, _DIGITS, max_steps=steps)
        elif self.method == "als":
            found = textbook.alternating_svd(rows, _DIGITS, max_steps=steps)
        else:
            # With each row's negative beside it, centring changes nothing.
            mirrored = rows + [[-x for x in row] for row in rows]
            found = textbook.best_fit_manifolds(mirrored, _DIGITS, max_steps=steps)
        self.stalled = sum(not component.converged for component in found)
        vectors = [[floor(Fraction(x) * 2**_BITS) for x in c.axis.entries] for c in found]
        return Basis(vectors, _BITS, 48)

    def notices(self) -> list[str]:
        if not self.stalled:
            return []
        return [
            f"method {self.method} had not converged on {self.stalled} of the axes at its step "
            "limit, so the default engine finished them; the digits are the same"
        ]


def guesser_for(method: str, may_be_indefinite: bool = False) -> TextbookGuesser | None:
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}")
    return None if method == "auto" else TextbookGuesser(method, may_be_indefinite)
