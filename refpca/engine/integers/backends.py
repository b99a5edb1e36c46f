"""Chooses the form in which to hold and multiply integer matrices.

The crossovers come from timings. They choose among exact methods, so they cannot change a result.
"""

from collections.abc import Callable

from refpca.engine import tuning
from refpca.engine.integers.lists import FlintLists, Integers, Lists
from refpca.engine.integers.product import Matrix, length, plain_product, transpose
from refpca.extras import accelerator, at_hand
from refpca.progress import track


def _limbs() -> type[Integers] | None:
    if not accelerator("numpy"):
        return None
    from refpca.engine.integers.limbs import Limbs

    return Limbs


def _flint() -> type[Integers] | None:
    return FlintLists if accelerator("flint") else None


def fastest_form(size: int, bits: int) -> type[Integers]:
    """For many operations on square matrices of this size, whose entries grow to so many bits."""
    suits_limbs = size >= tuning.LIMBS_FROM_SIZE and bits <= min(
        tuning.LIMBS_UP_TO_BITS_PER_ENTRY * size**2,
        tuning.LIMBS_UP_TO_BITS,
        tuning.LIMBS_UP_TO_ALL_BITS // size**2,
    )
    return (
        (suits_limbs and _limbs())
        or (bits >= tuning.FLINT_MATRICES_FROM_BITS and _flint())
        or Lists
    )


def has_floats(form: type[Integers]) -> bool:
    """Whether it is NumPy's, which converts to binary64 cheaply."""
    return hasattr(form, "floats")


def _product_form(shape: tuple[int, int, int], a: int, b: int) -> type[Integers]:
    """For one product of entries with a and b bits."""
    height, inner, width = shape
    if min(a, b) >= 4 * tuning.FLINT_MATRICES_FROM_BITS:
        return _flint() or Lists
    # The larger factor converts cheaply if its entries fit in a word, and then any shape repays it.
    is_cheap = (a if height > width else b) < 64 and inner >= tuning.ACCELERATE_FROM_SIDE
    is_thin = min(shape) < tuning.ACCELERATE_FROM_SIDE and not (is_cheap and at_hand("numpy"))
    if is_thin or height * inner * width * (a + b) < tuning.ACCELERATE_FROM_WORK:
        return Lists
    suits_limbs = (
        max(a, 16) * max(b, 16) <= tuning.LIMBS_UP_TO_AREA and inner <= tuning.LIMBS_UP_TO_INNER
    )
    return (suits_limbs and _limbs()) or _flint() or Lists


def product(left: Matrix, right: Matrix) -> Matrix:
    """Multiply exactly. `right` needs at least one row.

    >>> product([[1, 2], [3, -4]], [[5], [6]])
    [[17], [-9]]
    """
    inner, width = len(right), len(right[0])
    if any(len(row) != inner for row in left) or any(len(row) != width for row in right):
        raise ValueError("the shapes of the factors do not match")
    lengths = length(left), length(right)
    form = _product_form((len(left), inner, width), *lengths)
    if form is Lists:
        return plain_product(left, right, *lengths)
    factor, step = (
        form.of(right),
        max(tuning.LIMBS_FROM_SIZE, tuning.CELLS_AT_ONCE // max(inner, width)),
    )
    slabs = (
        form.of(left[at : at + step]) for at in track(range(0, len(left), step), "multiplying")
    )
    return [row for slab in slabs for row in (slab @ factor).plain()]


def times(right: Matrix) -> Callable[[Matrix], Matrix]:
    """Multiplies by a square matrix again and again, and converts it only once."""
    held = fastest_form(len(right), length(right)).of(right)
    return lambda left: (held.of(left) @ held).plain()


def gram(rows: Matrix) -> Matrix:
    """The inner product of each row with each."""
    bits = length(rows)
    form = _product_form((len(rows), len(rows[0]), len(rows)), bits, bits)
    if form is Lists:
        return plain_product(rows, transpose(rows), bits, bits)
    held = form.of(rows)
    return (held @ held.T).plain()
