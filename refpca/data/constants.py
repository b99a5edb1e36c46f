"""Encloses SymPy's real constants, such as sqrt(2) or sin(pi/5)/pi. Trusted.

The intervals are mpmath's. Its arithmetic and square roots round outwards exactly. Its other
functions aim to, but its manual calls them experimental, so each of their results is widened.
"""

import reprlib
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from mpmath import libmp
from mpmath.libmp import libmpi

from refpca.data.cells import MAX_BINARY_EXPONENT
from refpca.engine.bounds.rounding import Unsettled
from refpca.errors import InputError

Ends = tuple[Any, Any]
"""Two numbers in mpmath's raw form."""

SLACK_BITS = 32
"""A function's result is assumed right to within 2^32 units in its last place."""

_ONE = libmpi.mpi_one
_NAMED = {
    "Pi": libmp.mpf_pi,
    "Exp1": libmp.mpf_e,
    "GoldenRatio": libmp.mpf_phi,
    "EulerGamma": libmp.mpf_euler,
    "Catalan": libmp.mpf_catalan,
}
_BASIC = {
    "exp": libmpi.mpi_exp,
    "log": libmpi.mpi_log,
    "sin": libmpi.mpi_sin,
    "cos": libmpi.mpi_cos,
    "atan": libmpi.mpi_atan,
    "gamma": libmpi.mpi_gamma,
}


def _in_basic_terms() -> dict[str, Callable[[Any], Any]]:
    from sympy import Add, Mul, Pow, atan, cos, exp, gamma, pi, sin, sqrt

    def half_angle(x: Any) -> Any:
        return atan(x / (1 + sqrt(1 - x**2)), evaluate=False)

    def over(top: Any, bottom: Any) -> Any:
        return Mul(top, Pow(bottom, -1, evaluate=False), evaluate=False)

    return {
        "tan": lambda x: over(sin(x), cos(x)),
        "cot": lambda x: over(cos(x), sin(x)),
        "sec": lambda x: over(1, cos(x)),
        "csc": lambda x: over(1, sin(x)),
        "sinc": lambda x: over(sin(x), x),
        "asin": lambda x: 2 * half_angle(x),
        "acos": lambda x: pi / 2 - 2 * half_angle(x),
        "sinh": lambda x: (exp(x) - exp(-x)) / 2,
        "cosh": lambda x: (exp(x) + exp(-x)) / 2,
        "tanh": lambda x: over(exp(x) - exp(-x), Add(exp(x), exp(-x))),
        "factorial": lambda x: gamma(x + 1, evaluate=False),
    }


class Evaluator:
    """At one precision. A part that entries share is evaluated once."""

    def __init__(self, bits: int, blurs_floats: bool = False) -> None:
        """With `blurs_floats`, a float stands for all within half a unit in its last place."""
        self.bits, self._blurs_floats = bits + 2 * SLACK_BITS, blurs_floats
        self._known: dict[Any, Ends] = {}
        self._derived = _in_basic_terms()

    def __call__(self, constant: Any) -> Ends:
        """Raises Unsettled where a divisor, or the domain of a function, is not clear."""
        if constant not in self._known:
            try:
                ends = self._evaluated(constant)
            except (libmp.ComplexResult, ZeroDivisionError):
                raise Unsettled from None
            if any(exponent and not mantissa for _, mantissa, exponent, _ in ends):  # infinite
                raise Unsettled
            if any(abs(exponent + size) > MAX_BINARY_EXPONENT for _, _, exponent, size in ends):
                raise InputError(f"{reprlib.repr(constant)} is too large or small; rescale it")
            self._known[constant] = ends
        return self._known[constant]

    def _widened(self, ends: Ends) -> Ends:
        margin = libmp.mpf_shift(libmpi.mpi_abs(ends)[1], SLACK_BITS - self.bits)
        widened: Ends = libmpi.mpi_add(ends, (libmp.mpf_neg(margin), margin), self.bits)
        return widened

    def _basic(self, name: str, argument: Ends) -> Ends:
        if name == "gamma" and libmp.mpf_le(argument[0], libmp.fzero):
            # Reflection, where mpmath would step up to the positive numbers one by one.
            pi, bits = self._widened(libmpi.mpi_pi(self.bits)), self.bits
            sine = self._basic("sin", libmpi.mpi_mul(pi, argument, bits))
            if not libmp.mpf_lt(argument[1], libmp.fone):
                raise Unsettled
            other = self._basic("gamma", libmpi.mpi_sub(_ONE, argument, bits))
            reflected: Ends = libmpi.mpi_div(pi, libmpi.mpi_mul(sine, other, bits), bits)
            return reflected
        return self._widened(_BASIC[name](argument, self.bits))

    def _power(self, base: Any, exponent: Any) -> Any:
        if exponent.is_Integer:
            return self._widened(libmpi.mpi_pow_int(self(base), int(exponent), self.bits))
        if exponent.is_Rational and exponent.q == 2:
            root = libmpi.mpi_sqrt(self(base), self.bits)
            return self._widened(libmpi.mpi_pow_int(root, exponent.p, self.bits))
        logarithm = self._basic("log", self(base))
        return self._basic("exp", libmpi.mpi_mul(logarithm, self(exponent), self.bits))

    def _evaluated(self, constant: Any) -> Any:
        name, parts, bits = type(constant).__name__, constant.args, self.bits
        if constant.is_Rational:
            return tuple(libmp.from_rational(constant.p, constant.q, bits, way) for way in "fc")
        if constant.is_Float:
            half = libmp.mpf_shift(libmp.mpf_abs(constant._mpf_), -constant._prec)
            blur = (libmp.mpf_neg(half), half) if self._blurs_floats else libmpi.mpi_zero
            return libmpi.mpi_add((constant._mpf_,) * 2, blur)
        if name in ("Add", "Mul"):
            combine = libmpi.mpi_add if name == "Add" else libmpi.mpi_mul
            return reduce(partial(combine, prec=bits), map(self, parts))
        if name == "Pow":
            return self._power(*parts)
        # A user's own function may have any name.
        if str(type(constant).__module__).startswith("sympy.") and len(parts) <= 1:
            if name in _NAMED:
                return self._widened((_NAMED[name](bits),) * 2)
            if name in _BASIC:
                return self._basic(name, self(*parts))
            if name in self._derived:
                return self(self._derived[name](*parts))
            if name == "Abs":
                return libmpi.mpi_abs(self(*parts), bits)
        raise InputError(
            f"{reprlib.repr(constant)} is not a real constant that refpca can enclose; use roots, "
            "pi, exp, log, trigonometric and gamma functions, or give a function of the precision"
        )
