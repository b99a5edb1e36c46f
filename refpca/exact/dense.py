"""A plain matrix over any kind of number, for code that is written to be read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from operator import add, mul, sub
from typing import Any

from refpca.exact.numbers import exact
from refpca.exact.table import Data, whole_table

Scalar = Any


@dataclass(frozen=True, repr=False)
class Dense:
    """Its methods have SymPy's names, so that a formula runs on either kind of matrix."""

    rows: tuple[tuple[Scalar, ...], ...]

    @classmethod
    def of(cls, rows: Iterable[Iterable[Scalar]]) -> "Dense":
        return cls(tuple(map(tuple, rows)))

    @classmethod
    def column(cls, entries: Iterable[Scalar]) -> "Dense":
        return cls(tuple((entry,) for entry in entries))

    @classmethod
    def exact(cls, data: Data) -> "Dense":
        """Read rows exactly, as Fractions. A flat sequence is a column."""
        if isinstance(data, Dense):
            data = data.rows
        flat = isinstance(data, list | tuple) and not any(_is_sequence(x) for x in data)
        if flat or getattr(data, "ndim", 2) == 1:
            data = [[entry] for entry in data]
        return cls.of(whole_table(data).fractions())

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def T(self) -> "Dense":
        return Dense(tuple(zip(*self.rows, strict=True)))

    @property
    def entries(self) -> list[Scalar]:
        return [entry for row in self.rows for entry in row]

    def __getitem__(self, position: tuple[int, int]) -> Scalar:
        return self.rows[position[0]][position[1]]

    def ones(self, height: int, width: int) -> "Dense":
        """Ones of this matrix's kind of number."""
        return Dense(((self.rows[0][0] * 0 + 1,) * width,) * height)

    def eye(self, size: int) -> "Dense":
        one = self.ones(1, 1)[0, 0]
        return Dense.of([one * int(i == j) for j in range(size)] for i in range(size))

    def trace(self) -> Scalar:
        if self.shape[0] != self.shape[1]:
            raise ValueError(f"a matrix of shape {self.shape} has no trace")
        return sum(row[i] for i, row in enumerate(self.rows))

    def applyfunc(self, function: Callable[[Scalar], Scalar]) -> "Dense":
        return Dense.of(map(function, row) for row in self.rows)

    def _paired(self, other: "Dense", operation: Callable[[Any, Any], Any]) -> "Dense":
        if self.shape != other.shape:
            raise ValueError(f"shapes {self.shape} and {other.shape} differ")
        return Dense.of(map(operation, a, b) for a, b in zip(self.rows, other.rows, strict=True))

    def multiply_elementwise(self, other: "Dense") -> "Dense":
        return self._paired(other, mul)

    def __add__(self, other: "Dense") -> "Dense":
        return self._paired(other, add)

    def __sub__(self, other: "Dense") -> "Dense":
        return self._paired(other, sub)

    def __neg__(self) -> "Dense":
        return self * -1

    def __mul__(self, factor: Scalar) -> "Dense":
        if isinstance(factor, Dense):
            raise TypeError("use @ or multiply_elementwise to multiply two matrices")
        return self.applyfunc(lambda entry: entry * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Scalar) -> "Dense":
        return self.applyfunc(lambda entry: entry / divisor)

    def __matmul__(self, other: "Dense") -> "Dense":
        if self.shape[1] != other.shape[0]:
            raise ValueError(f"cannot multiply shapes {self.shape} and {other.shape}")
        columns = other.T.rows
        return Dense.of([sum(map(mul, row, column)) for column in columns] for row in self.rows)

    def __repr__(self) -> str:
        rows = (f"[{', '.join(map(exact_text, row))}]" for row in self.rows)
        return f"[{', '.join(rows)}]"


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def exact_text(value: Scalar) -> str:
    """Like str, but for a rational of any length."""
    if not isinstance(value, Fraction | int):
        return str(value)
    top, bottom = (format(Decimal(part), "f") for part in value.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


def to_decimal(value: Fraction) -> Decimal:
    """Round to the current decimal context."""
    return Decimal(value.numerator) / Decimal(value.denominator)


def formula(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a formula take lists, arrays and plain numbers, read exactly, as well as matrices.

    A symbolic result is labelled with the formula's name, which is how proofs print it.
    """

    def prepared(value: Any) -> Any:
        if isinstance(value, list | tuple) or getattr(value, "ndim", None):
            return Dense.exact(value)
        return exact(value, "an argument") if isinstance(value, int | float | str) else value

    @wraps(function)
    def run(*arguments: Any, **options: Any) -> Any:
        named = {key: value if key == "ddof" else prepared(value) for key, value in options.items()}
        result = function(*map(prepared, arguments), **named)
        if hasattr(result, "labelled"):
            return result.labelled(function.__name__, arguments, options)
        return result

    return run
