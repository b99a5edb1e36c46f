"""Corrections in binary64, where NumPy holds the integers and 53 bits are enough. Untrusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.product import Matrix


@dataclass(frozen=True)
class Floats:
    """Stands in for `Integers` in a Newton step. Each entry keeps its own 53 leading bits."""

    values: Any

    @property
    def T(self) -> "Floats":
        return Floats(self.values.T)

    @property
    def length(self) -> int:
        return int(abs(self.values).max()).bit_length()

    def __matmul__(self, other: "Floats") -> "Floats":
        return Floats(self.values @ other.values)

    def shifted(self, bits: int) -> "Floats":
        return Floats(self.values * 2.0**bits)

    def take(self, indices: Sequence[int]) -> "Floats":
        return Floats(self.values[list(indices)])

    @classmethod
    def stack(cls, parts: Sequence["Floats"]) -> "Floats":
        return cls(numpy.concatenate([part.values for part in parts]))

    def dots(self, other: "Floats") -> list[int]:
        return list(map(int, numpy.einsum("ij,ij->i", self.values, other.values).tolist()))

    def plain(self) -> Matrix:
        return [list(map(int, row)) for row in self.values.tolist()]

    def whole(self) -> Limbs:
        return Limbs.nearest(self.values)

    def over_gaps(
        self, centres: list[int], lift: int, blocks: Sequence[tuple[range, Matrix]]
    ) -> "Floats":
        """As `newton.over_gaps`."""
        # Two floats for each centre keep the gaps that would cancel in one.
        high = list(map(float, centres))
        low = [float(centre - int(part)) for centre, part in zip(centres, high, strict=True)]
        count = len(self.values)
        gaps = numpy.subtract.outer(high[:count], high) + numpy.subtract.outer(low[:count], low)
        gaps[gaps == 0] = 1
        ratios = numpy.ldexp(self.values / gaps, lift)
        numpy.fill_diagonal(
            ratios, [float(row[k]) for _, block in blocks for k, row in enumerate(block)]
        )
        for span, block in blocks:
            if len(span) > 1:
                ratios[span.start : span.stop, span.start : span.stop] = block
        return Floats(ratios)
