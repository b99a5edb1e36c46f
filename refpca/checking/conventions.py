"""The harmless ways in which PCA implementations differ."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from refpca.analysis.options import MAX_DIGITS, whole_number
from refpca.data.cells import exact
from refpca.engine.bounds.rounded import brief, decimal_context
from refpca.errors import InputError

SIGN_RULES = ("largest", "first", "sum")


@dataclass(frozen=True)
class Conventions:
    ddof: Fraction | str = Fraction(1)
    """Variances divide by n - ddof; "none" means by 1, and "p" by the number of columns."""
    scale_ddof: Fraction | None = None
    """Scales divide by n - scale_ddof; by default they follow `ddof`."""
    vectors_in_columns: bool = False
    ascending: bool = False
    times_deviation: bool = False
    """Whether each vector is multiplied by the square root of its eigenvalue."""
    sign: str | None = None
    """Which entry must be positive, or the sum; by default signs are free."""
    rtol: Decimal = Decimal(0)
    """An error allowed on top of rounding, relative to the largest eigenvalue."""
    min_digits: int | None = None
    """How many correct digits each nonzero eigenvalue or singular value must have."""

    def divisor(self, total_weight: Fraction, p: int) -> Fraction:
        if isinstance(self.ddof, str):
            return Fraction(p if self.ddof == "p" else 1)
        return _positive(total_weight - self.ddof, "--ddof")

    def scale_divisor(self, total_weight: Fraction) -> Fraction:
        lost = self.scale_ddof if self.scale_ddof is not None else self.ddof
        return _positive(total_weight - (0 if isinstance(lost, str) else lost), "--scale-ddof")


def _positive(divisor: Fraction, option: str) -> Fraction:
    if divisor <= 0:
        raise InputError(
            f"the divisor would be {brief(divisor)}; give more rows or a lower {option}"
        )
    return divisor


_N, _N_MINUS_1 = Fraction(0), Fraction(1)

PRESETS = {
    "scikit-learn": Conventions(_N_MINUS_1, _N),
    "statsmodels": Conventions("none", _N, vectors_in_columns=True),
    "prince": Conventions(_N, vectors_in_columns=True, times_deviation=True),
    "wpca": Conventions(_N),
    "prcomp": Conventions(vectors_in_columns=True),
    "princomp": Conventions(_N, vectors_in_columns=True),
    "vegan": Conventions(vectors_in_columns=True),
    "psych": Conventions(vectors_in_columns=True, times_deviation=True),
    "ade4": Conventions(_N, vectors_in_columns=True),
    "octave": Conventions(vectors_in_columns=True),
    "octave-princomp": Conventions(vectors_in_columns=True),
    "ml-pca": Conventions(),
    "pca-js": Conventions("p"),
    "opencv": Conventions(_N),
    "numpy-eigh": Conventions(vectors_in_columns=True, ascending=True),
}


def read_conventions(
    preset: str | Conventions | None = None,
    ddof: object = None,
    scale_ddof: object = None,
    rtol: object = None,
    sign: str | None = None,
    min_digits: int | None = None,
) -> Conventions:
    """A preset, with whatever else is given in place of its own."""
    if isinstance(preset, str) and preset not in PRESETS:
        raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    if sign not in (None, *SIGN_RULES):
        raise InputError(f"the sign rule must be one of {', '.join(SIGN_RULES)}")
    found = PRESETS[preset] if isinstance(preset, str) else preset or Conventions()
    if ddof is not None:
        found = replace(found, ddof=str(ddof) if ddof in ("none", "p") else exact(ddof, "ddof"))
    if scale_ddof is not None:
        found = replace(found, scale_ddof=exact(scale_ddof, "scale_ddof"))
    slack = exact(rtol or 0, "rtol")
    if not 0 <= slack < 1:
        raise InputError("rtol must be at least 0 and below 1")
    if min_digits is not None:
        min_digits = whole_number(min_digits, "min_digits", 1, MAX_DIGITS)
    allowed = decimal_context(20).divide(*slack.as_integer_ratio())
    return replace(found, sign=sign, rtol=allowed, min_digits=min_digits)
