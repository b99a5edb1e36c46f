"""Rounded eigenpairs, and the means to round what follows from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from refpca.analysis.options import Precision
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval, sign
from refpca.engine.bounds.rounded import Flipped, RoundedNumber, RoundedRow
from refpca.engine.bounds.rounding import bits_for, round_correctly, round_rows, settle
from refpca.engine.eigensystem import Eigensystem

Answer = TypeVar("Answer")
RoundedVector = tuple[RoundedNumber, ...]
RoundedGrid = Iterable[Iterable[RoundedNumber]]


def round_root(square: Fraction, digits: int) -> RoundedNumber:
    """The square root of a rational, correctly rounded."""
    interval = Interval.point(square).sqrt(bits_for(digits))
    return round_correctly(interval, digits, lambda t: sign(square - t * t))


def cut_notice(count: int, tie: range) -> str:
    return (
        f"keeping {count} cuts through a repeated eigenvalue (components "
        f"{tie.start + 1} to {tie.stop}); which of its axes are kept is a convention"
    )


class Eigenpairs:
    """The first `count` eigenvalues and eigenvectors of a system, to a precision."""

    def __init__(self, system: Eigensystem, precision: Precision, count: int) -> None:
        self.system, self.precision, self.count = system, precision, count
        self.digits = digits = precision.digits
        self._finest: tuple[int, Enclosure] | None = None
        self.eigenvalues = tuple(system.rounded(i, digits) for i in range(count))
        self.multiplicities = tuple(len(system.equal_range(i)) for i in range(count))
        self.rank = system.rank
        self.components = self.settle_rows("the components", self.axes, [digits] * count)

    def cut_notices(self) -> Iterator[str]:
        if self.count and (tie := self.system.equal_range(self.count - 1)).stop > self.count:
            yield cut_notice(self.count, tie)

    def shares_of(self, total: Fraction) -> RoundedVector:
        return tuple(self.system.rounded(i, self.digits, 1 / total) for i in range(self.count))

    def roots(self, factor: Fraction = Fraction(1)) -> RoundedVector:
        """sqrt(factor * eigenvalue) for each."""
        return tuple(self.system.rounded_root(i, self.digits, factor) for i in range(self.count))

    def stretched_axes(self, bits: int) -> Enclosure:
        """Each eigenvector times the square root of its eigenvalue."""
        return self.axes(bits).scale_rows(self.system.roots(self.count, bits), bits)

    def settle_scores(
        self, subject: str, enclose: Callable[[int], Enclosure], height: int
    ) -> RoundedGrid:
        """From a row per component to a column each, with the digits of the eigenvalue's root."""
        rows = self.settle_rows(subject, enclose, self.root_places, self.root_range_bits + 16)
        return Flipped(rows, height)

    def settle(self, subject: str, attempt: Callable[[int], Answer], extra_bits: int = 0) -> Answer:
        bits = self.precision.bits + extra_bits
        return settle(attempt, bits, self.precision.max_bits, f"the rounding of {subject}")

    def settle_rows(
        self,
        subject: str,
        enclose: Callable[[int], Enclosure],
        places: Sequence[int],
        extra_bits: int = 0,
    ) -> tuple[RoundedRow, ...]:
        """Round row i of an enclosed matrix to places[i] decimal places."""
        if not places:
            return ()
        return self.settle(subject, lambda bits: round_rows(enclose(bits), places), extra_bits)

    def axes(self, bits: int) -> Enclosure:
        """The eigenvectors, as rows."""
        finest = self._finest
        if finest is None or finest[0] < bits:
            finest = self._finest = bits, self.system.vectors(self.count, bits)
        return finest[1]

    @cached_property
    def root_places(self) -> list[int]:
        """Decimal places that give each eigenvalue's root its digits; a zero follows the first."""
        decades = [
            self.system.root_decade(i) if value.mantissa else None
            for i, value in enumerate(self.eigenvalues[: self.count])
        ]
        first = decades[0] or 0 if decades else 0
        return [self.digits - 1 - (first if own is None else own) for own in decades]

    @property
    def root_range_bits(self) -> int:
        """What a product with the vectors usually costs in precision."""
        places = self.root_places or [0]
        return (max(places) - min(places)) * 10 // 3 + 2 * self.system.size.bit_length() + 8
