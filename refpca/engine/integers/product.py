"""Integer matrices as lists of rows, and their exact product. Trusted.

Packing is sound because it is ordinary integer arithmetic. A row (b_0, b_1, ...) becomes
the integer sum of b_j 2^(sj). That map is linear, so a combination of packed rows is the
packed combination. The slot width s exceeds every entry of the product by a sign bit, so
adding 2^(s-1) to each slot leaves digits in [0, 2^s), and digits in a base are unique.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, repeat
from operator import add, mul, sub
from struct import Struct
from struct import error as StructError

from refpca.engine import tuning
from refpca.progress import track

Matrix = list[list[int]]
Rows = Sequence[Sequence[int]]


def plain_product(left: Rows, right: Rows, left_bits: int, right_bits: int) -> Matrix:
    """Multiply with the standard library alone, given matching shapes and each `length`."""
    if min(len(left), len(right[0])) < tuning.PACK_FROM_SIDE:
        return _by_dot_products(left, right)
    if (shorter := min(left_bits, right_bits)) > tuning.PACK_UP_TO_BITS:
        are_alike = max(left_bits, right_bits) < tuning.PAIR_UP_TO_RATIO * shorter
        return (_by_pairing if are_alike else _by_dot_products)(left, right)
    slot_bytes = (left_bits + right_bits + len(right).bit_length()) // 8 + 1
    if (left_bits - 1) // 30 > (right_bits - 1) // 30:  # packing pays most on the longer entries
        return transpose(_by_packing(transpose(right), transpose(left), slot_bytes))
    return _by_packing(left, right, slot_bytes)


def _by_dot_products(left: Rows, right: Rows) -> Matrix:
    columns = list(zip(*right, strict=True))
    return [[sum(map(mul, row, column)) for column in columns] for row in _tracked(left)]


def _by_pairing(left: Rows, right: Rows) -> Matrix:
    """Half the multiplications, by Winograd's a b + c d = (a + d)(c + b) - a c - b d."""

    def halves(line: Sequence[int]) -> tuple[Sequence[int], Sequence[int], int]:
        even, odd = line[::2], [*line[1::2], *[0] * (len(line) % 2)]
        return even, odd, dot(even, odd)

    columns = list(map(halves, zip(*right, strict=True)))
    return [
        [sum(map(mul, map(add, a, d), map(add, c, b))) - ac - bd for b, d, bd in columns]
        for a, c, ac in map(halves, _tracked(left))
    ]


def _by_packing(left: Rows, right: Rows, slot_bytes: int) -> Matrix:
    packing = Packing(slot_bytes, len(right[0]))
    packed = list(map(packing.pack, right))
    return [packing.unpack(sum(map(mul, row, packed))) for row in _tracked(left)]


class Packing:
    """Rows of `width` signed integers as single integers, the first entry in the lowest place."""

    def __init__(self, slot_bytes: int, width: int) -> None:
        self.slot_bytes = slot_bytes
        self._slots = Struct(f"{slot_bytes}s" * width)
        self._words = Struct("<" + f"q{max(0, slot_bytes - 8)}x" * width)
        self._signs = int.from_bytes((1 << 63).to_bytes(max(8, slot_bytes)) * width)
        self._half = 1 << (8 * slot_bytes - 1)
        self._bias = int.from_bytes(self._half.to_bytes(slot_bytes) * width)

    def pack(self, row: Sequence[int]) -> int:
        size, half = self.slot_bytes, self._half
        if size >= 8:
            with suppress(StructError):  # an entry is longer than a word
                # A negative word is written as itself plus 2^64, which is twice its sign bit.
                words = int.from_bytes(self._words.pack(*row), "little")
                return words - 2 * (words & self._signs)
        slots = [(entry + half).to_bytes(size) for entry in reversed(row)]
        return int.from_bytes(b"".join(slots)) - self._bias

    def unpack(self, packed: int, count: int | None = None) -> list[int]:
        """The entries, or the first `count` of them."""
        slots = self._slots.unpack((int(packed) + self._bias).to_bytes(self._slots.size))
        return list(map(sub, map(int.from_bytes, slots[::-1][:count]), repeat(self._half)))


def _tracked(rows: Rows) -> Iterable[Sequence[int]]:
    return rows if len(rows) < 32 else track(rows, "multiplying")


def unit_rows(size: int, indices: Iterable[int] | None = None) -> Matrix:
    """The identity matrix, or the chosen rows of it."""
    chosen = range(size) if indices is None else indices
    return [[int(i == j) for j in range(size)] for i in chosen]


def transpose(rows: Rows) -> Matrix:
    return list(map(list, zip(*rows, strict=True)))


def dot(left: Sequence[int], right: Sequence[int]) -> int:
    total: int = sum(map(mul, left, right))
    return total


def largest(rows: Rows) -> int:
    """The largest absolute value of an entry."""
    return max(map(abs, chain.from_iterable(rows)), default=0)


def length(rows: Rows) -> int:
    """The number of bits in the longest entry."""
    return max(map(int.bit_length, chain.from_iterable(rows)), default=0)


def largest_row_sum(rows: Iterable[Sequence[int]]) -> int:
    """The largest sum of absolute values in a row."""
    return max((sum(map(abs, row)) for row in rows), default=0)


def shifted(rows: Matrix, bits: int) -> Matrix:
    """Multiply by 2^bits, rounding down."""
    if bits == 0:
        return rows
    if bits > 0:
        return [[entry << bits for entry in row] for row in rows]
    drop = -bits
    return [[entry >> drop for entry in row] for row in rows]
