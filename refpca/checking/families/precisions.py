"""Families for the half-precision types, and for those beyond a double."""

from refpca.checking.families.paths import degenerate
from refpca.checking.families.tables import CROSS, TWO, Specs, case, mixed, plain, table


def _half(dtype: str) -> Specs:
    hunts = "a mistake of set-up, in half precision"
    specs = [
        case("cross", hunts, CROSS),
        case("cross-moved", "no centring", [[x + 5, y - 3] for x, y in CROSS]),
        *(case(f"{n}x{p}", hunts, plain(n, p)) for n, p in ((3, 2), (5, 5), (4, 6), (20, 10))),
        case("iris", hunts, table("iris")),
        case("scale", hunts, mixed(10), scale=True),
        case("whiten", hunts, plain(20, 3), whiten=True),
        *degenerate(),
    ]
    hunts = "a sum formed in half precision, which stalls or overflows"
    specs += [case(f"{n}-rows", hunts, mixed(n, [40, 40, 40])) for n in (300, 3000)]
    hunts = "cancellation from forming X'X before centring"
    specs += [
        case(f"offset-{x}", hunts, [[a + x, b + x] for a, b in plain(20, 2)]) for x in (100, 240)
    ]
    return ({**spec, "dtype": dtype} for spec in specs)


def float16() -> Specs:
    return _half("float16")


def bfloat16() -> Specs:
    return _half("bfloat16")


def longdouble() -> Specs:
    hunts = "input that passes through a double on its way in"
    specs = [
        case("iris", hunts, table("iris")),
        case("offset-2^56", hunts, mixed(10, [2**56] * 3)),
        case("near-one", hunts, mixed(6, [1, 1, 1], [TWO**-56] * 3)),
        case("near-duplicate", hunts, [[a, a + b * TWO**-58] for a, b in plain(8, 2)]),
    ]
    return ({**spec, "dtype": "longdouble"} for spec in specs)
