"""The precision at which an answer is graded, and the digits that grading it takes."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext

from refpca.analysis.options import whole_number
from refpca.data.cells import FLOAT_TYPES
from refpca.engine.bounds.rounded import decimal_context
from refpca.engine.bounds.rounding import bits_for

LEAST_BITS, MOST_BITS = 8, 20_000
_LEAST_TRUE_DIGITS, _SPARE_TRUE_DIGITS, _SPARE_WORKING_DIGITS = 40, 20, 10
_SINGLE_BITS = FLOAT_TYPES["float32"][0]


def checked_bits(precision: object) -> int:
    return whole_number(precision, "precision, in bits,", LEAST_BITS, MOST_BITS)


def bits_of(digits: int) -> int:
    """The precision of a solver that works with so many decimal digits."""
    return digits * 3322 // 1000


@dataclass(frozen=True)
class Arithmetic:
    dtype: str | None = "float64"
    """The type that holds the table, or None if the table is exact as written."""
    bits: int = 53

    @classmethod
    def of(cls, dtype: str | None, precision: int | None = None) -> "Arithmetic":
        if precision is None:
            return cls(dtype, FLOAT_TYPES[dtype or "float64"][0])
        return cls(dtype, checked_bits(precision))

    def __str__(self) -> str:
        table = f"as {self.dtype} holds it" if self.dtype else "exactly as written"
        return f"{self.bits} bits (about {self.digits} digits), against the table {table}"

    @property
    def digits(self) -> int:
        return round(self.bits / 3.322)

    @property
    def u(self) -> Decimal:
        return Decimal(2) ** -self.bits

    @property
    def sum_u(self) -> Decimal:
        """Half-precision hardware and libraries form their sums in float32."""
        return Decimal(2) ** -max(self.bits, _SINGLE_BITS)

    @property
    def storage_u(self) -> Decimal:
        """The rounding of each stored intermediate, where that is coarser than the sums."""
        return self.u if self.bits < _SINGLE_BITS else Decimal(0)

    @property
    def input_u(self) -> Decimal:
        """The rounding of the table itself, if the solver cannot hold it."""
        holds_table = self.dtype and FLOAT_TYPES[self.dtype][0] <= self.bits
        return Decimal(0) if holds_table else self.u

    @property
    def underflow(self) -> Decimal:
        """float16's least number, which ordinary variances can reach."""
        bits, lowest, _ = FLOAT_TYPES["float16"]
        is_half = self.dtype == "float16" and self.bits == bits
        return Decimal(2) ** (lowest - bits + 1) if is_half else Decimal(0)

    @property
    def true_digits(self) -> int:
        return max(_LEAST_TRUE_DIGITS, self.digits + _SPARE_TRUE_DIGITS)

    @property
    def true_bits(self) -> int:
        return bits_for(self.true_digits + 3)

    def working(self) -> AbstractContextManager[Context]:
        """The decimal context that all grading runs in."""
        return localcontext(decimal_context(self.true_digits + _SPARE_WORKING_DIGITS))
