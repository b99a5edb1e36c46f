"""Matrix products that need only their leading bits, for corrections. Untrusted."""

from refpca.exact.product import Matrix, length, product, shifted
from refpca.extras import accelerator

FLOAT_BITS = 52
_NUMPY_FROM_SIDE, _FLOAT_RANGE = 16, 1000


def has_floats(side: int) -> bool:
    """Whether products of this size and up to FLOAT_BITS are nearly free."""
    return side >= _NUMPY_FROM_SIDE and accelerator("numpy") is not None


def rough_product(left: Matrix, right: Matrix, right_bits: int, bits: int, shift: int) -> Matrix:
    """About left @ right / 2^shift, from `bits` bits of each. `right` has `right_bits`."""
    left_bits = length(left)
    numpy = accelerator("numpy") if bits <= FLOAT_BITS + 12 and has_floats(len(right)) else None
    if numpy and max(left_bits, right_bits) < _FLOAT_RANGE:
        a, b = numpy.array(left, dtype=float), numpy.array(right, dtype=float)
        scaled = numpy.ldexp(a, -left_bits) @ numpy.ldexp(b, -right_bits)
        whole = left_bits + right_bits - shift
        kept = min(whole, 61 - len(right).bit_length() // 2)
        return shifted(numpy.ldexp(scaled, kept).astype(numpy.int64).tolist(), whole - kept)
    drop_left, drop_right = max(0, left_bits - bits), max(0, right_bits - bits)
    exact = product(shifted(left, -drop_left), shifted(right, -drop_right))
    return shifted(exact, drop_left + drop_right - shift)
