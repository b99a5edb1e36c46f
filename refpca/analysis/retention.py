"""How many components each rule keeps. Every comparison is exact."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from numbers import Integral

from refpca.data.cells import exact
from refpca.engine.bounds.interval import Interval
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import InputError
from refpca.formulas import broken_stick_lengths, kaiser_threshold

Keep = int | str | None
_STICK_BITS = 96


def kaiser(system: Eigensystem, trace: Fraction) -> int:
    """The number of eigenvalues strictly above their mean."""
    mean = kaiser_threshold(trace, system.size)
    return next(k for k in range(system.size) if system.compare(k, mean) <= 0)


def stick_bounds(size: int) -> Iterator[Interval]:
    """The pieces, enclosed. Exactly, those of a wide table have thousands of digits each."""
    steps = [(1 << _STICK_BITS) // j for j in range(1, size + 1)]
    rest, unit = sum(steps), Fraction(1, size << _STICK_BITS)
    for step in steps:
        yield Interval(rest, rest + size, unit)
        rest -= step


def broken_stick(system: Eigensystem, trace: Fraction) -> int:
    """The number of leading shares strictly above the pieces of a randomly broken stick."""

    def is_above(index: int, piece: Interval) -> bool:
        bar, value = piece.times(trace), system.bounds(index)
        if (side := (value - bar).compare(Fraction(0))) is None:
            exact_piece = next(islice(broken_stick_lengths(system.size), index, None))
            side = system.compare(index, exact_piece * trace)
        return side > 0

    return next(k for k, piece in enumerate(stick_bounds(system.size)) if not is_above(k, piece))


def reaching(system: Eigensystem, trace: Fraction, share: Fraction) -> int:
    """The fewest components whose shares add up to at least `share`."""
    if share == 1:
        return system.rank

    def is_enough(count: int) -> bool:
        return system.compare_leading_sum(count, share * trace, trace) >= 0

    return bisect_left(range(system.rank), True, key=is_enough)


def checked_share(share: Fraction) -> Fraction:
    if not 0 < share <= 1:
        raise InputError("a share of the variance must be above 0 and at most 100%")
    return share


@dataclass(frozen=True)
class Rule:
    """A `keep` option, understood: a count, a share, or the name of a rule."""

    count: int | None = None
    share: Fraction | None = None
    name: str | None = None

    @classmethod
    def parse(cls, keep: object) -> "Rule":
        if keep is None:
            return cls()
        if isinstance(keep, Integral) and not isinstance(keep, bool) and int(keep) >= 0:
            return cls(count=int(keep))
        if isinstance(keep, str):
            text = keep.strip().lower().replace("_", "-")
            if text in ("kaiser", "broken-stick"):
                return cls(name=text)
            if text.endswith("%"):
                return cls(share=checked_share(exact(text[:-1], "keep") / 100))
            if text.isascii() and text.isdigit() and len(text) < 10:
                return cls(count=int(text))
        raise InputError('keep must be a count, a share such as "90%", "kaiser" or "broken-stick"')

    def check(self, size: int) -> None:
        if self.count is not None and self.count > size:
            raise InputError(f"keep is more than the number of components; lower it to {size}")
