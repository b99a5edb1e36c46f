"""Exact square roots and logarithms, for counterexamples. Trusted."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count
from math import isqrt, lcm
from typing import Any

from refpca.formulas import exact_text
from refpca.symbolic.deadline import check_time

_LARGEST_POWER = 2000
_LARGEST_SQUARE_REMOVED = 60
_ages = count()


class Undefined(Exception):
    """A side condition fails here, or a value is not of its declared kind."""


class Inexact(Undefined):
    """The value exists, but these numbers cannot hold it. The instance decides nothing."""


def sign(value: Any) -> int:
    return value.sign() if isinstance(value, Irrational) else int((value > 0) - (value < 0))


class Irrational(ABC):
    """Every comparison is the exact sign of a difference."""

    @abstractmethod
    def sign(self) -> int: ...

    @abstractmethod
    def __add__(self, other: Any) -> Any: ...

    @abstractmethod
    def __mul__(self, other: Any) -> Any: ...

    def __rtruediv__(self, other: Any) -> Any:
        raise Inexact

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (Fraction(1) / other)

    def __bool__(self) -> bool:
        return bool(self.sign())

    def __eq__(self, other: Any) -> bool:
        return not sign(self - other)

    def __lt__(self, other: Any) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Any) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Any) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Any) -> bool:
        return sign(self - other) >= 0


def _wrapped(value: Any) -> str:
    return f"({value})" if isinstance(value, Irrational) else exact_text(value)


def _sum_text(constant: Any, factor: Any, term: str) -> str:
    is_negative = not isinstance(factor, Irrational) and factor < 0
    factor = -factor if is_negative else factor
    term = term if factor == 1 else f"{_wrapped(factor)}*{term}"
    if not constant:
        return "-" * is_negative + term
    return f"{exact_text(constant)} {'-' if is_negative else '+'} {term}"


@dataclass(frozen=True, eq=False)
class Surd(Irrational):
    """a + b sqrt(d), where d > 0, and a, b and d hold only roots of a lower `age`.

    Nothing here needs sqrt(d) to be new to the field of a and b.
    """

    a: Any
    b: Any
    d: Any
    age: int

    def _with(self, a: Any, b: Any) -> Any:
        return Surd(a, b, self.d, self.age) if isinstance(b, Surd) or b else a

    def _parts(self, other: Any) -> tuple[Any, Any]:
        is_alike = isinstance(other, Surd) and other.age == self.age
        return (other.a, other.b) if is_alike else (other, 0)

    def _yields_to(self, other: Any) -> bool:
        return isinstance(other, Logarithm) or (isinstance(other, Surd) and other.age > self.age)

    def __add__(self, other: Any) -> Any:
        if self._yields_to(other):
            return other + self
        a, b = self._parts(other)
        return self._with(self.a + a, self.b + b)

    def __mul__(self, other: Any) -> Any:
        if self._yields_to(other):
            return other * self
        check_time()
        a, b = self._parts(other)
        return self._with(self.a * a + self.b * b * self.d, self.a * b + self.b * a)

    def _norm(self) -> Any:
        return self.a * self.a - self.b * self.b * self.d

    def __rtruediv__(self, other: Any) -> Any:
        if not self:
            raise ZeroDivisionError
        if not (norm := self._norm()):  # then the two terms are equal
            return other * (Fraction(1, 2) / self.a)
        return self._with(self.a, -self.b) * (Fraction(1) / norm) * other

    def sign(self) -> int:
        a, b = sign(self.a), sign(self.b)
        return a or b if a * b >= 0 else a * sign(self._norm())

    def __str__(self) -> str:
        return _sum_text(self.a, self.b, f"sqrt({exact_text(self.d)})")


@lru_cache(maxsize=4096)
def _whole_root(square: int) -> Any:
    if isqrt(square) ** 2 == square:
        return Fraction(isqrt(square))
    for factor in range(2, _LARGEST_SQUARE_REMOVED):
        if square % factor**2 == 0:
            return factor * _whole_root(square // factor**2)
    return Surd(Fraction(0), Fraction(1), Fraction(square), next(_ages))


def square_root(value: Any) -> Any:
    """
    >>> print(square_root(Fraction(8)) + 1, square_root(2) * square_root(3) == square_root(6))
    1 + 2*sqrt(2) True
    """
    if isinstance(value, Logarithm):
        raise Inexact
    if value < 0:
        raise Undefined
    if isinstance(value, Surd):
        return Surd(Fraction(0), Fraction(1), value, next(_ages)) if value else Fraction(0)
    return _whole_root(value.numerator * value.denominator) / value.denominator


def _power(value: Any, exponent: int) -> Any:
    if abs(exponent) > _LARGEST_POWER:
        raise Inexact
    base, total = value if exponent >= 0 else Fraction(1) / value, Fraction(1)
    for _ in range(abs(exponent)):
        total = total * base
    return total


@dataclass(frozen=True, eq=False)
class Logarithm(Irrational):
    """constant + log(of) / divisor, for an algebraic constant and an algebraic `of` > 0."""

    constant: Any
    of: Any
    divisor: int = 1

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Logarithm):
            return Logarithm(self.constant + other, self.of, self.divisor)
        common = lcm(self.divisor, other.divisor)
        of = _power(self.of, common // self.divisor) * _power(other.of, common // other.divisor)
        return logarithm(of) * Fraction(1, common) + self.constant + other.constant

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Irrational):
            raise Inexact
        factor = Fraction(other, self.divisor)
        of = _power(self.of, factor.numerator)
        return Logarithm(self.constant * other, of, factor.denominator) if other else Fraction(0)

    def sign(self) -> int:
        """Compare `of` with exp(x). They differ unless x = 0, by Lindemann's theorem."""
        x = -self.constant * self.divisor
        if not x:
            return sign(self.of - 1)
        if x < 0:
            return -sign(-self)
        total: Any = Fraction(0)
        term: Any = Fraction(1)
        for k in range(1, _LARGEST_POWER):
            total, term = total + term, term * x / k
            if total >= self.of:
                return -1
            if k > 2 * x and total + 2 * term <= self.of:  # the rest at least halves at each step
                return 1
        raise Inexact

    def __str__(self) -> str:
        return _sum_text(self.constant, Fraction(1, self.divisor), f"log({exact_text(self.of)})")


def logarithm(value: Any) -> Any:
    """
    >>> Fraction(69, 100) < logarithm(Fraction(2)) < Fraction(70, 100)
    True
    """
    if isinstance(value, Logarithm):
        raise Inexact
    if value <= 0:
        raise Undefined
    return Fraction(0) if value == 1 else Logarithm(Fraction(0), value)
