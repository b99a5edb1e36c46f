"""Integer matrices that stay in one form through many operations. Trusted.

Every form gives exactly the same integers, so the choice among them can change only the time.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import repeat
from operator import add, index, mul, sub
from typing import Self

from refpca.engine.integers.product import Matrix, dot, length, plain_product, shifted, transpose


def check_shapes(one: object, other: object) -> None:
    if one != other:
        raise ValueError("the shapes do not match")


class Integers(ABC):
    """An integer matrix with at least one entry. Never changed once made."""

    grain = 1
    """Shifts by a multiple of this are the cheapest."""

    @classmethod
    @abstractmethod
    def of(cls, rows: Matrix) -> Self: ...

    @classmethod
    def copy_of(cls, other: "Integers") -> Self:
        """A sound matrix that shares nothing with the other, whatever state that is in."""
        rows = [list(map(index, row)) for row in other.rows]
        check_shapes(len(set(map(len, rows))), 1)
        return cls.of(rows)

    @classmethod
    @abstractmethod
    def stack(cls, parts: Sequence[Self]) -> Self: ...

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    def __len__(self) -> int:
        return self.shape[0]

    @property
    @abstractmethod
    def rows(self) -> Matrix:
        """The entries, which may be FLINT's integers."""

    @property
    @abstractmethod
    def length(self) -> int:
        """The number of bits in the longest entry, to within one."""

    @property
    @abstractmethod
    def T(self) -> Self: ...

    @abstractmethod
    def take(self, indices: Sequence[int]) -> Self:
        """The chosen rows."""

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self) -> Self: ...

    @abstractmethod
    def __matmul__(self, other: Self) -> Self: ...

    @abstractmethod
    def shifted(self, bits: int) -> Self:
        """Multiply by 2^bits, rounding down."""

    @abstractmethod
    def scaled(self, factors: Sequence[int]) -> Self:
        """Multiply row i by factors[i]."""

    @abstractmethod
    def dots(self, other: Self) -> list[int]:
        """The inner product of each row with the same row of the other."""

    @abstractmethod
    def row_bounds(self) -> list[int]:
        """For each row, a bound on its absolute values, at most twice the largest."""

    def plain(self) -> Matrix:
        """The entries as Python's own integers."""
        return self.rows


class Lists(Integers):
    """A list of Python's integers for each row."""

    def __init__(self, rows: Matrix) -> None:
        self._rows = rows

    @classmethod
    def of(cls, rows: Matrix) -> Self:
        return cls(rows)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls([row for part in parts for row in part.rows])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self._rows[0])

    @property
    def rows(self) -> Matrix:
        return self._rows

    @cached_property
    def length(self) -> int:
        return length(self.rows)

    @property
    def T(self) -> Self:
        return type(self)(transpose(self.rows))

    def take(self, indices: Sequence[int]) -> Self:
        return type(self)([self.rows[i] for i in indices])

    def _paired(self, other: Self, operation: Callable[[int, int], int]) -> Self:
        check_shapes(self.shape, other.shape)
        pairs = zip(self.rows, other.rows, strict=True)
        return type(self)([list(map(operation, a, b)) for a, b in pairs])

    def __add__(self, other: Self) -> Self:
        return self._paired(other, add)

    def __sub__(self, other: Self) -> Self:
        return self._paired(other, sub)

    def __matmul__(self, other: Self) -> Self:
        check_shapes(self.shape[1], len(other))
        return type(self)(plain_product(self.rows, other.rows, self.length, other.length))

    def shifted(self, bits: int) -> Self:
        return type(self)(shifted(self.rows, bits)) if bits else self

    def scaled(self, factors: Sequence[int]) -> Self:
        pairs = zip(self.rows, self.of([list(factors)]).rows[0], strict=True)
        return type(self)([list(map(mul, row, repeat(factor))) for row, factor in pairs])

    def dots(self, other: Self) -> list[int]:
        check_shapes(self.shape, other.shape)
        return [dot(a, b) for a, b in zip(self.rows, other.rows, strict=True)]

    def row_bounds(self) -> list[int]:
        return [max(max(row), -min(row)) for row in self.rows]


class FlintLists(Lists):
    """The same with FLINT's integers, which multiply and divide faster when they are long."""

    @classmethod
    def of(cls, rows: Matrix) -> Self:
        from flint import fmpz

        return cls([list(map(fmpz, row)) for row in rows])

    @cached_property
    def length(self) -> int:
        return max(self.row_bounds()).bit_length()

    def __matmul__(self, other: Self) -> Self:
        from flint import fmpz_mat

        return type(self)((fmpz_mat(self.rows) * fmpz_mat(other.rows)).tolist())

    def plain(self) -> Matrix:
        return [list(map(int, row)) for row in self.rows]
