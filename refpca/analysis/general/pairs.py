"""Eigenpairs that are known as intervals. What an interval cannot show is withheld."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from refpca.analysis.eigenpairs import Eigenpairs, cut_notice
from refpca.analysis.options import DEFAULT_MAX_BITS, Precision
from refpca.engine import tuning
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram, Pencil, SymmetricMatrix
from refpca.engine.bounds.rounded import ComplexRow, RoundedNumber
from refpca.engine.bounds.rounding import (
    Unsettled,
    round_places,
    round_significant,
    settle,
    surviving_digits,
    surviving_places,
    withheld,
)
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import Undecided
from refpca.messages import listing

Answer = TypeVar("Answer")
Quantity = Callable[[int], Interval]
"""A number, enclosed by arithmetic at so many bits."""
Row = Iterable[RoundedNumber]
ZERO, UNIT_RANGE = Interval.point(0), Interval(-1, 1, Fraction(1))


def unless_open(question: Callable[..., Answer], *arguments: Any) -> Answer | None:
    with suppress(Undecided):
        return question(*arguments)
    return None


def not_negative(interval: Interval) -> Interval:
    """For a number that is known to be 0 or more."""
    return Interval(max(0, interval.lower), max(0, interval.upper), interval.unit)


def has_exact_form(matrix: SymmetricMatrix) -> bool:
    parts = getattr(matrix, "a", matrix), getattr(matrix, "b", matrix)
    return all(isinstance(part, Pencil | Gram) for part in parts)


def open_cap(precision: Precision) -> int:
    """The precision at which a question that no exact test can settle is given up."""
    is_default = precision.max_bits == DEFAULT_MAX_BITS
    return 2 * precision.bits + tuning.OPEN_BITS if is_default else precision.max_bits


class IntervalPairs(Eigenpairs):
    """`rank` and each of the `multiplicities` is None where it is not known."""

    size: int
    step = 1
    """How many real numbers make up an entry."""
    _cap: int
    """The most bits that are worth trying."""
    rank: Any
    multiplicities: Any
    components: Any

    @abstractmethod
    def keep(self, count: int) -> None:
        """Work out the first `count` pairs."""

    @abstractmethod
    def value(self, index: int, bits: int) -> Interval: ...

    @abstractmethod
    def _tried(self, attempt: Callable[[int], Answer]) -> Answer | None:
        """At rising precision, if that can help."""

    def significant(self, quantity: Quantity, zone: bool = False) -> RoundedNumber:
        found = self._tried(lambda bits: round_significant(quantity(bits), self.digits, zone))
        return found or surviving_digits(quantity(self._cap), self.digits)

    def in_places(self, quantity: Quantity) -> RoundedNumber:
        found = self._tried(lambda bits: round_places(quantity(bits), self.digits))
        return found or surviving_places(quantity(self._cap), self.digits)

    def scaled(self, index: int, factor: Quantity) -> RoundedNumber:
        """The eigenvalue times a positive factor."""
        return self.significant(lambda bits: self.value(index, bits) * factor(bits))

    def root(self, index: int, factor: Fraction = Fraction(1)) -> RoundedNumber:
        """sqrt(factor * eigenvalue), where no eigenvalue is negative."""
        return self.significant(
            lambda bits: not_negative(self.value(index, bits)).times(factor).sqrt(bits)
        )

    def is_positive(self, quantity: Quantity) -> bool | None:
        def attempt(bits: int) -> bool:
            if (found := quantity(bits)).lower <= 0 < found.upper:
                raise Unsettled
            return found.lower > 0

        return self._tried(attempt)

    def exceeds(self, index: int, bar: Quantity) -> bool | None:
        return self.is_positive(lambda bits: self.value(index, bits) - bar(bits))

    def cut_notices(self) -> Iterator[str]:
        return iter(())


class PartialPairs(IntervalPairs):
    """Of one true matrix. Without an exact form, no tie or zero of it can be proved."""

    def __init__(
        self, matrix: SymmetricMatrix, precision: Precision, leading: int | None = None
    ) -> None:
        self.is_exact, self._cap = has_exact_form(matrix), open_cap(precision)
        self.precision = precision if self.is_exact else replace(precision, max_bits=self._cap)
        self.digits, self.step, self._finest = precision.digits, matrix.copies, None
        leading = leading and leading * self.step
        self.system = Eigensystem(matrix, precision.bits, self.precision.max_bits, None, leading)
        self.size = self.system.size // self.step

    def keep(self, count: int) -> None:
        system, step, self.count = self.system, self.step, count
        self.eigenvalues = tuple(self.scaled(k, lambda _: Interval.point(1)) for k in range(count))
        self._spans = spans = [unless_open(system.equal_range, step * k) for k in range(count)]
        self.multiplicities = tuple(span and len(span) // step for span in spans)
        rank = unless_open(lambda: system.rank)
        self.rank = rank and rank // step
        # A null space that a theorem gives is what the others leave, so it needs them all.
        needs_all = system.matrix.most_rank if None in spans else None
        stop = count if needs_all is None else min(count, needs_all // step)
        self.known = [k for k in range(stop) if spans[k]]
        self.components = self.rounded_rows("the components", self.axes, self.size)

    def cut_notices(self) -> Iterator[str]:
        if self.count and (tie := self._spans[-1]) and tie.stop > self.step * self.count:
            yield cut_notice(self.count, range(tie.start // self.step, tie.stop // self.step))

    def open_notices(self) -> Iterator[str]:
        remedy = f"is withheld, as {self._cap} bits cannot tell; if it is only near, raise max_bits"
        if self.rank is None:
            yield f"an eigenvalue may be 0, and the rank {remedy}"
        if unknown := [str(k + 1) for k in range(self.count) if k not in self.known]:
            yield f"a tie may take in eigenvalue {listing(unknown)}, and each such vector {remedy}"

    def value(self, index: int, bits: int) -> Interval:
        found = unless_open(self.system.value, self.step * index, bits)
        return found or self.system.bounds(self.step * index)

    def _tried(self, attempt: Callable[[int], Answer]) -> Answer | None:
        return unless_open(settle, attempt, self.precision.bits, self._cap, "")

    def scaled(self, index: int, factor: Quantity) -> RoundedNumber:
        if (own := factor(self.precision.bits)).width:
            return super().scaled(index, factor)
        found = unless_open(self.system.rounded, self.step * index, self.digits, own.low)
        return found or surviving_digits(self.system.bounds(self.step * index) * own, self.digits)

    def root(self, index: int, factor: Fraction = Fraction(1)) -> RoundedNumber:
        if found := unless_open(self.system.rounded_root, self.step * index, self.digits, factor):
            return found
        square = not_negative(self.system.bounds(self.step * index)).times(factor)
        return surviving_digits(square.sqrt(self.precision.bits), self.digits)

    def exceeds(self, index: int, bar: Quantity) -> bool | None:
        if (own := bar(self.precision.bits)).width:
            return super().exceeds(index, bar)
        side = unless_open(self.system.compare, self.step * index, own.low)
        return None if side is None else side > 0

    def axes(self, bits: int) -> Enclosure:
        """The `known` eigenvectors, as rows. A complex one is followed by i times itself."""
        finest, step = self._finest, self.step
        if finest is None or finest[0] < bits:
            wanted = [step * k + part for k in self.known for part in range(step)]
            finest = self._finest = bits, self.system.vectors_at(wanted, bits)
        return finest[1]

    def inverse_roots(self, indices: Iterable[int], bits: int) -> list[Interval]:
        """1 / sqrt(eigenvalue), for each row that these pairs have in `axes`."""
        roots = (self.value(k, bits).sqrt(bits).reciprocal() for k in indices)
        return [root for root in roots for _ in range(self.step)]

    def rounded_rows(
        self,
        subject: str,
        enclose: Callable[[int], Enclosure],
        length: int,
        known: Sequence[int] | None = None,
        places: Callable[[int], int] | None = None,
        bound: Interval = UNIT_RANGE,
    ) -> list[Row]:
        """A row per kept pair, from an enclosure that is laid out like `axes`."""
        step, known = self.step, self.known if known is None else known
        found = self.settle_rows(
            subject,
            lambda bits: enclose(bits).take(range(0, step * len(known), step)),
            [places(k) if places else self.digits for k in known],
        )
        proved: dict[int, Row] = dict(zip(known, found, strict=True))
        rows = [proved.get(k, [withheld(bound)] * (step * length)) for k in range(self.count)]
        return rows if step == 1 else [ComplexRow(row) for row in rows]
