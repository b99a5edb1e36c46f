"""An integer matrix as a stack of NumPy matrices of 16-bit digits. Trusted.

The value is the sum of planes[k] * 2^(16 (k + offset)). Once carried, the last plane is signed and
the others lie in [0, 2^16). That is two's complement, so dropping planes rounds down.

The planes are binary64, for the speed of BLAS, but nothing is ever rounded. Each holds integers,
and `bound` is at least the sum of the absolute values of all the terms that went into an entry.
It never exceeds 2^53. So every partial sum is an integer that binary64 holds exactly, in whatever
order it was formed, and with or without fused multiplication.

Builds of BLAS have had faults, so each product is also checked as by casting out nines. Adding
the planes commutes with multiplying, and NumPy's 64-bit integers, which BLAS never sees, compare
the row sums of both sides. That is a guard and no proof.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy

from refpca.engine import tuning
from refpca.engine.integers.lists import Integers, check_shapes
from refpca.engine.integers.product import Matrix, length, shifted
from refpca.errors import RefpcaError
from refpca.progress import track

Planes = Any
_DIGIT = 16
_BASE, _SHORT, _EXACT = 1 << _DIGIT, 1 << 19, 1 << 53

# Once glibc has freed a large block, it keeps smaller ones for reuse. That spares every temporary
# array its page faults, which would be a quarter of the time.
numpy.empty(30 << 20, numpy.uint8)


def _length(plane: Planes) -> int:
    return max(int(plane.max()), ~int(plane.min())).bit_length()


def _carried(planes: Planes) -> Planes:
    """The same value as digits, in the fewest planes. No carry may overflow 64 bits."""
    planes = planes.astype(numpy.int64)
    below = planes[0]
    for plane in planes[1:]:
        plane += below >> _DIGIT
        below = plane
    top, count = below, len(planes) - 1
    spare = _length(top) // _DIGIT
    while count and not spare:  # drop the planes that only repeat the sign
        merged = (top << _DIGIT) + (planes[count - 1] & _BASE - 1)
        if _length(merged) >= _DIGIT:
            break
        top, count = merged, count - 1
    tops = [top >> _DIGIT * k for k in range(spare + 1)]
    digits = numpy.empty((count + len(tops), *top.shape))
    numpy.bitwise_and(planes[:count], _BASE - 1, out=digits[:count], casting="unsafe")
    digits[count:] = [*(plane & _BASE - 1 for plane in tops[:-1]), tops[-1]]
    return digits


def _plane_sum(planes: Planes) -> Any:
    return planes.sum(axis=0).astype(numpy.int64)


def _staggered(parts: Iterable[Planes], count: int, shape: Sequence[int]) -> Planes:
    """The sum of stacks, each one place higher than the last, as in long multiplication."""
    total = numpy.zeros((count, *shape))
    for place, part in enumerate(parts):
        total[place : place + len(part)] += part
    return total


class Limbs(Integers):
    grain = _DIGIT

    def __init__(self, planes: Planes, offset: int = 0, bound: int | None = None) -> None:
        """No bound is given for planes that are already carried."""
        if bound is not None and bound > _EXACT:
            raise OverflowError("too many terms to add exactly in binary64")
        self._planes, self._offset, self._bound = planes, offset, bound

    def _carry(self) -> None:
        """This waits until it is needed, so that a sum of several terms pays for it once."""
        if self._bound is not None:
            self._planes, self._bound = _carried(self._planes), None

    @property
    def _digits(self) -> Planes:
        self._carry()
        return self._planes

    @property
    def _factor(self) -> Planes:
        """Planes that are short enough to multiply. A sum of a few digits need not be carried."""
        return self._digits if self._largest > _SHORT else self._planes

    @property
    def _largest(self) -> int:
        return _BASE if self._bound is None else self._bound

    @classmethod
    def of(cls, rows: Matrix) -> Self:
        with suppress(OverflowError):
            return cls(_carried(numpy.array([rows], numpy.int64)))
        count = length(rows) // _DIGIT + 1
        text = [x.to_bytes(2 * count, "little", signed=True) for row in rows for x in row]
        digits = numpy.frombuffer(b"".join(text), "<u2")
        digits = digits.reshape(len(rows), len(rows[0]), count).transpose(2, 0, 1)
        planes = digits.astype(float, order="C")
        planes[-1] = digits[-1].astype(numpy.int16)
        return cls(planes)

    @classmethod
    def copy_of(cls, other: Integers) -> Self:
        if not isinstance(other, Limbs):
            return super().copy_of(other)
        return cls(_carried(other._planes), max(0, int(other._offset)))  # any planes become digits

    @classmethod
    def nearest(cls, floats: Any) -> Self:
        """The integers nearest to these finite numbers."""
        whole = numpy.rint(floats)
        excess = max(0, int(abs(whole).max()).bit_length() - 47)  # the last plane can be long
        planes = numpy.zeros((excess // _DIGIT + 1, *whole.shape))
        for plane in planes[:-1]:
            higher = numpy.floor(whole / _BASE)
            plane[...], whole = whole - higher * _BASE, higher
        planes[-1] = whole
        return cls(_carried(planes))

    def floats(self, shift: int = 0) -> Any:
        """The entries times 2^shift in binary64, without the planes that fall below 1."""
        planes, lowest = self._factor, _DIGIT * self._offset + shift
        first = min(len(planes) - 1, max(0, -lowest // _DIGIT))
        total = planes[-1].copy()
        for plane in planes[first:-1][::-1]:
            total *= _BASE
            total += plane
        return numpy.ldexp(total, lowest + _DIGIT * first, out=total)

    @staticmethod
    def _window(parts: Sequence["Limbs"], height: int) -> tuple[Planes, int]:
        """Zero planes that span the places of all the parts, and their offset."""
        offset = min(part._offset for part in parts)
        count = max(part._offset + len(part._planes) for part in parts) - offset
        return numpy.zeros((count, height, parts[0]._planes.shape[2])), offset

    def _within(self, window: Planes, offset: int) -> Planes:
        return window[self._offset - offset :][: len(self._planes)]

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        window, offset = cls._window(parts, sum(map(len, parts)))
        row = 0
        for part in parts:
            part._within(window, offset)[:, row : row + len(part)] = part._planes
            row += len(part)
        return cls(window, offset, max(part._largest for part in parts))

    @property
    def shape(self) -> tuple[int, int]:
        return self._planes.shape[1], self._planes.shape[2]

    @cached_property
    def rows(self) -> Matrix:
        digits = self._digits.astype(numpy.int64)
        if len(digits) * _DIGIT <= 64:
            rows = numpy.sum([plane << _DIGIT * k for k, plane in enumerate(digits)], 0).tolist()
        else:
            words = digits.transpose(1, 2, 0).astype("<u2", order="C")
            texts, read = words.view(f"V{2 * len(digits)}")[..., 0].tolist(), int.from_bytes
            rows = [[read(text, "little", signed=True) for text in row] for row in texts]
        return shifted(rows, _DIGIT * self._offset)

    @cached_property
    def length(self) -> int:
        lower, top = len(self._digits) - 1, self._digits[-1]
        return _DIGIT * (lower + self._offset) + _length(top) if lower or top.any() else 0

    @property
    def T(self) -> Self:
        return type(self)(self._digits.transpose(0, 2, 1), self._offset)

    def take(self, indices: Sequence[int]) -> Self:
        # Planes that only the other rows needed are dropped: low ones here, high ones in carrying.
        planes = self._planes.take(indices, axis=1)
        first = next((k for k, plane in enumerate(planes) if plane.any()), 0)
        return type(self)(planes[first:], self._offset + first, self._largest)

    def _paired(self, other: Self, operation: Any) -> Self:
        check_shapes(self.shape, other.shape)
        if self._largest + other._largest > _EXACT:
            self._carry()
            other._carry()
        total, offset = self._window([self, other], len(self))
        self._within(total, offset)[...] = self._planes
        shared = other._within(total, offset)
        operation(shared, other._planes, out=shared)
        return type(self)(total, offset, self._largest + other._largest)

    def __add__(self, other: Self) -> Self:
        return self._paired(other, numpy.add)

    def __sub__(self, other: Self) -> Self:
        return self._paired(other, numpy.subtract)

    def shifted(self, bits: int) -> Self:
        offset, rest = divmod(_DIGIT * self._offset + bits, _DIGIT)
        moved = type(self)(self._digits * (1 << rest), 0, _BASE << rest) if rest else self
        if offset >= 0:
            return type(self)(moved._planes, offset, moved._bound)
        digits = moved._digits
        return type(self)(digits[-offset:] if -offset < len(digits) else -1.0 * (digits[-1:] < 0))

    def _factors(self, other: Self, terms: int) -> tuple[Planes, Planes, int]:
        """The planes of both, and a bound for a product in which each pair gives so many terms."""

        def bound() -> int:
            pairs = min(len(self._factor), len(other._factor))
            return pairs * terms * self._largest * other._largest

        if bound() > _EXACT:
            self._carry()
            other._carry()
        return self._factor, other._factor, bound()

    def _product(self, other: Self, planes: Planes, bound: int, checksums: Any) -> Self:
        product = type(self)(planes, self._offset + other._offset, bound)
        if (planes.sum(axis=(0, 2), dtype=numpy.int64) != checksums).any():
            raise RefpcaError(
                "NumPy's BLAS gave a wrong product; reinstall it, or set REFPCA_FAST=0"
            )
        return product

    def __matmul__(self, other: Self) -> Self:
        (height, inner), width = self.shape, other.shape[1]
        check_shapes(inner, len(other))
        a, b, bound = self._factors(other, inner)
        stacked = a.reshape(-1, inner)
        parts = ((stacked @ plane).reshape(len(a), height, width) for plane in b)
        is_long = max(a[0].size, b[0].size) >= tuning.WATCHED_CELLS
        watched = track(parts, "multiplying") if is_long else parts
        total = _staggered(watched, len(a) + len(b) - 1, (height, width))
        return self._product(other, total, bound, _plane_sum(a) @ _plane_sum(b).sum(axis=1))

    def scaled(self, factors: Sequence[int]) -> Self:
        check_shapes(len(self), len(factors))
        column = self.of([list(factors)])
        a, digits, bound = self._factors(column, 1)
        b = digits[:, 0].T
        count, reach = len(a) + b.shape[1] - 1, len(a) - 1
        # bands[i, k, j] is digit k - j of factor i: its share of plane j that lands in plane k.
        padded = numpy.zeros((len(b), count + reach))
        padded[:, reach:count] = b
        bands = reach + numpy.subtract.outer(numpy.arange(count), numpy.arange(len(a)))
        total = numpy.empty((count, *self.shape))
        for start in range(0, count, tuning.PLANES_AT_ONCE):
            made = slice(start, start + tuning.PLANES_AT_ONCE)
            used = slice(max(0, start - b.shape[1] + 1), start + tuning.PLANES_AT_ONCE)
            band, planes = padded.take(bands[made, used], axis=1), a[used].transpose(1, 0, 2)
            numpy.matmul(band, planes, out=total[made].transpose(1, 0, 2))
        checksums = _plane_sum(a).sum(axis=1) * _plane_sum(digits)[0]
        return self._product(column, total, bound, checksums)

    def dots(self, other: Self) -> list[int]:
        check_shapes(self.shape, other.shape)
        *both, bound = self._factors(other, self.shape[1])
        a, b = sorted(both, key=len)
        parts = (a.transpose(1, 0, 2) @ b.transpose(1, 2, 0)).transpose(1, 2, 0)[:, :, None]
        total = _staggered(parts, len(a) + len(b) - 1, (1, len(self)))
        checksum = (_plane_sum(a) * _plane_sum(b)).sum()
        return self._product(other, total, bound, checksum).rows[0]

    def row_bounds(self) -> list[int]:
        # The digits of a negative x, inverted, are those of |x| - 1.
        digits = self._digits.astype(numpy.int32)
        signs = digits[-1] >> _DIGIT
        tops = ((digits ^ signs) & _BASE - 1).max(axis=2)
        tops[0] -= signs.min(axis=1)
        return type(self)(tops[:, None], self._offset, _BASE).rows[0]
