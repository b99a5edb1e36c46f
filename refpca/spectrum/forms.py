"""Chooses the form in which to hold integer matrices. The crossovers come from timings."""

from refpca.exact.integers import FlintLists, Integers, Lists
from refpca.extras import accelerator

_LIMBS_FROM_SIZE = 16
_LIMBS_UP_TO_BITS = 8000
_FLINT_FROM_BITS = 500


def fastest_form(size: int, bits: int) -> type[Integers]:
    """For square matrices of this size, with entries that grow to so many bits."""
    # NumPy is called for each digit, so the longer the entries, the more of them it needs.
    if size >= _LIMBS_FROM_SIZE and bits <= min(2 * size**2, _LIMBS_UP_TO_BITS):
        if accelerator("numpy"):
            from refpca.exact.limbs import Limbs

            return Limbs
    return FlintLists if bits >= _FLINT_FROM_BITS and accelerator("flint") else Lists
